// Files from a picker or a drop. Each is { file, name }, where the name has the folders that it was found in.

import { button, h } from "./dom.js";

export function picker(label, attributes, take) {
  const input = h("input", {
    type: "file",
    hidden: true,
    ...attributes,
    onchange() {
      take([...input.files].map((file) => ({ file, name: file.webkitRelativePath || file.name })));
      input.value = "";
    },
  });
  return [input, button("", label, () => input.click())];
}

// `take` also gets what there is to say about things that could not be read.
export function dropZone(take, ...content) {
  const zone = h(
    "section.zone",
    {
      ondragover: (event) => hasFiles(event) && zone.classList.add("over"),
      ondragleave: () => zone.classList.remove("over"),
      async ondrop(event) {
        if (!hasFiles(event)) return;
        event.preventDefault();
        zone.classList.remove("over");
        // The items are gone once this handler has waited for anything.
        const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
        const dropped = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
        const [found, said] = [[], []];
        for (const [entry, file] of dropped) {
          if (entry?.isDirectory) await walk(entry, found, said);
          else found.push({ file, name: file.name });
        }
        take(found, said);
      },
    },
    content,
  );
  return zone;
}

// Left alone, a browser opens a file that misses a zone in place of the page.
export function catchStrayDrops(advice, say) {
  addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  addEventListener("drop", (event) => {
    if (!hasFiles(event) || event.defaultPrevented) return;
    event.preventDefault();
    say(`Not taken: ${names(event.dataTransfer.files)}. ${advice}`);
  });
}

export function names(files) {
  return [...files].map((one) => one.name).join(", ");
}

export function chip(tag, name, detail, remove, isFaulty) {
  return h(
    `${tag}.file`,
    { "data-faulty": Boolean(isFaulty) },
    h("span", { title: name }, name),
    h("span.soft", {}, detail),
    button(".quiet", "✕", remove, { "aria-label": `Remove ${name}` }),
  );
}

export function sizeOf({ size }) {
  return size < 1e6 ? `${Math.ceil(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

// The content as it was when it was chosen, or null: a browser refuses to read a file that has changed since.
export function contentOf({ file }) {
  return file.arrayBuffer().then(
    (content) => new File([content], file.name),
    () => null,
  );
}

function hasFiles(event) {
  return event.dataTransfer.types.includes("Files");
}

async function walk(entry, found, said) {
  const name = entry.fullPath.slice(1);
  try {
    if (entry.isFile) return found.push({ file: await new Promise((...ends) => entry.file(...ends)), name });
    const [reader, entries] = [entry.createReader(), []];
    for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length;)
      entries.push(...some);
    if (!entries.length) said.push(`The folder ${name} is empty.`);
    for (const one of entries.sort((a, b) => a.name.localeCompare(b.name))) await walk(one, found, said);
  } catch {
    said.push(`${name} could not be read.`);
  }
}
