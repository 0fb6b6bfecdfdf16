// The form that starts a check: a pasted or uploaded draft, and its sources.

import { api } from "./api.js";
import { button, fill, h, kept } from "./dom.js";

const REFRESH_MS = 5000;

export function composer(desk) {
  let draft = null;
  let sources = [];
  const text = h(
    "textarea",
    {
      id: "text",
      placeholder: "Paste the draft here, as plain text or Markdown…",
      oninput: () => kept.set("pasted", text.value),
    },
    kept.get("pasted") ?? "",
  );
  const chosenDraft = h("div.chosen", { tabindex: "-1" });
  const chosenSources = h("ul.files", { tabindex: "-1" });
  const useCollection = h("input", { type: "checkbox", checked: true, onchange: show });
  const collectionNames = h("span");
  const collection = h("label.collection", {}, useCollection, collectionNames);
  const disclosure = h("p.disclosure");
  const problem = h("p.problem", { role: "alert" });
  const submit = h("button.primary", {}, "Check the facts");

  function takeDraft([file]) {
    draft = file ?? draft;
    problem.textContent = "";
    show();
  }

  function takeSources(files) {
    sources = [...sources, ...files];
    problem.textContent = "";
    show();
  }

  function show() {
    const names = [...new Set(desk.crews.flatMap((crew) => crew.collection))];
    const hasSources = sources.length > 0 || (names.length > 0 && useCollection.checked);
    text.hidden = Boolean(draft);
    chosenDraft.hidden = !draft;
    collection.hidden = !names.length;
    collectionNames.textContent = `The desk’s collection: ${names.join(", ")}`;
    fill(
      chosenDraft,
      draft &&
        fileChip("div", draft, () => {
          draft = null;
          show();
          text.focus();
        }),
    );
    fill(
      chosenSources,
      sources.map((file) =>
        fileChip("li", file, () => {
          sources = sources.filter((other) => other !== file);
          show();
        }),
      ),
    );
    disclosure.textContent = disclose(desk.crews, hasSources);
  }

  async function onsubmit(event) {
    event.preventDefault();
    const file = draft ?? new File([text.value], nameOf(text.value));
    problem.textContent =
      !draft && !text.value.trim() ? "Paste a draft, or choose a file." : overLimit(desk, file, sources);
    if (problem.textContent || submit.disabled) return;
    const form = new FormData();
    form.append("document", file);
    form.append("collection", useCollection.checked);
    for (const source of sources) form.append("sources", source);
    submit.disabled = true;
    try {
      const { id } = await api("POST", "/runs", form);
      if (!draft) kept.set("pasted", null);
      location.assign(`/runs/${id}`);
    } catch (error) {
      problem.textContent = error.message;
    } finally {
      submit.disabled = false;
    }
  }

  // Workers come and go, and with them the services that would see the draft.
  setInterval(async () => {
    const latest = document.hidden ? desk : await api("GET", "/desk").catch(() => desk);
    if (JSON.stringify(latest) === JSON.stringify(desk)) return;
    desk = latest;
    show();
  }, REFRESH_MS);
  show();
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit.click();
  return h(
    "form.compose",
    { onsubmit, onkeydown },
    h("h1", {}, "Check a draft"),
    h("p.soft.lead", {}, "Each claim is checked against sources you trust. You decide every fix."),
    h(
      "div.sheet",
      {},
      dropZone(
        takeDraft,
        h("label.part", { for: "text" }, "Draft"),
        text,
        chosenDraft,
        picker(
          "Choose a file",
          { id: "document", accept: desk.draft_suffixes.join() },
          takeDraft,
          "or drop one here: Word, PDF, Markdown, HTML, text",
        ),
      ),
      dropZone(
        takeSources,
        h("h2.part", {}, "Trusted sources"),
        collection,
        chosenSources,
        picker(
          "Add source files",
          { id: "sources", accept: desk.source_suffixes.join(), multiple: true },
          takeSources,
          `or drop them here: up to ${desk.max_source_files} files, ${desk.max_upload_mb} MB with the draft`,
        ),
      ),
    ),
    problem,
    h("div.send", {}, submit, disclosure),
  );
}

function disclose(crews, hasSources) {
  if (!crews.length) return "No worker is running, so a draft will wait in the queue until one starts.";
  const said = crews.map((crew) => (hasSources ? crew.with_sources : crew.without_sources));
  if (!said.some(Boolean)) return `Add a source: this desk does not search the web. ${crews[0].with_sources}`;
  return [...new Set(said.filter(Boolean))].join(" On other workers: ");
}

function overLimit(desk, draft, sources) {
  const megabytes = [draft, ...sources].reduce((sum, file) => sum + file.size, 0) / 1e6;
  if (megabytes <= desk.max_upload_mb) return "";
  return `These files come to ${megabytes.toFixed(1)} MB, over the limit of ${desk.max_upload_mb} MB. Send fewer or smaller ones.`;
}

function nameOf(text) {
  const words = text
    .trim()
    .split("\n")[0]
    .match(/[\p{L}\p{N}]+/gu) ?? ["Pasted draft"];
  return `${words.slice(0, 8).join(" ")}.md`;
}

function fileChip(tag, file, remove) {
  const size = file.size < 1e6 ? `${Math.ceil(file.size / 1e3)} kB` : `${(file.size / 1e6).toFixed(1)} MB`;
  return h(
    `${tag}.file`,
    {},
    h("span", {}, file.name),
    h("span.soft", {}, size),
    button(".quiet", "✕", remove, { "aria-label": `Remove ${file.name}` }),
  );
}

function picker(label, attributes, take, hint) {
  const input = h("input", {
    type: "file",
    hidden: true,
    ...attributes,
    onchange() {
      take([...input.files]);
      input.value = "";
    },
  });
  return h(
    "div.picker",
    {},
    input,
    button("", label, () => input.click()),
    h("span.soft", {}, hint),
  );
}

function dropZone(take, ...content) {
  const hasFiles = (event) => event.dataTransfer.types.includes("Files");
  const zone = h(
    "section.zone",
    {
      ondragover(event) {
        if (!hasFiles(event)) return;
        event.preventDefault();
        zone.classList.add("over");
      },
      ondragleave: () => zone.classList.remove("over"),
      ondrop(event) {
        if (!hasFiles(event)) return;
        event.preventDefault();
        zone.classList.remove("over");
        take([...event.dataTransfer.files]);
      },
    },
    content,
  );
  return zone;
}
