// The form that starts a check: a pasted or uploaded draft, and its sources. With `earlier`, of its next version.

import { api, poll } from "./api.js";
import { Choices } from "./choices.js";
import { button, fill, h } from "./dom.js";
import { catchStrayDrops, chip, dropZone, picker, sizeOf } from "./files.js";
import { kept } from "./kept.js";
import { isTaken, plural, takesFixes } from "./words.js";

export function composer(desk, earlier) {
  const key = `form ${earlier?.id ?? "new"}`;
  const canFix = Boolean(earlier) && takesFixes(earlier);
  const form = kept.get(key) ?? {
    text: "",
    usesFixes: canFix,
    collection: earlier?.uses_collection ?? true,
    leftOut: [],
  };
  const choices = new Choices(`${key} files`, desk.source_suffixes);
  const placeholder = "Paste the draft here, as plain text or Markdown…";
  const text = h(
    "textarea",
    { id: "text", placeholder, oninput: () => kept.set(key, Object.assign(form, { text: text.value })) },
    form.text,
  );
  const chosenDraft = h("div.chosen", { tabindex: "-1" });
  const chosenSources = h("ul.files", { tabindex: "-1" });
  const onchange = () => change({ collection: useCollection.checked });
  const useCollection = h("input", { type: "checkbox", checked: form.collection, onchange });
  const collectionNames = h("span");
  const collection = h("label.collection", {}, useCollection, collectionNames);
  const useFixes = button("", "Use the draft with its fixes", () =>
    remove(choices.draft, { usesFixes: true }),
  );
  const keepSources = button("", "Bring back the earlier sources", () => change({ leftOut: [] }));
  const disclosure = h("p.disclosure");
  const said = h("p.said", { role: "status" });
  const problem = h("p.problem", { role: "alert" });
  const submit = h("button.primary", {}, earlier ? "Check this version" : "Check the facts");
  const keptSources = () => (earlier?.sources ?? []).filter((name) => !form.leftOut.includes(name));

  function change(values) {
    if (values) kept.set(key, Object.assign(form, values));
    problem.textContent = "";
    show();
  }

  function remove(chosen, values) {
    choices.remove(chosen);
    change(values);
  }

  const takeDraft = (...given) => change(choices.takeDraft(...given));
  const takeSources = async (...given) => change(await choices.takeSources(...given));
  const fileChip = (tag, one) => chip(tag, one.name, sizeOf(one.file), () => remove(one), one.isFaulty);

  function fixedDraft() {
    const fixes = Object.values(earlier.reviews).filter((review) => isTaken({ review })).length;
    return chip("div", earlier.name, `with its ${plural(fixes, "fix", "fixes")}`, () =>
      change({ usesFixes: false }),
    );
  }

  function show() {
    const names = [...new Set(desk.crews.flatMap((crew) => crew.collection))];
    const hasSources =
      choices.sources.length + keptSources().length > 0 || (names.length > 0 && form.collection);
    text.hidden = Boolean(choices.draft) || form.usesFixes;
    chosenDraft.hidden = !text.hidden;
    collection.hidden = !names.length;
    useFixes.hidden = !canFix || (form.usesFixes && !choices.draft);
    keepSources.hidden = !form.leftOut.length;
    collectionNames.textContent = `The desk’s collection: ${names.join(", ")}`;
    fill(chosenDraft, choices.draft ? fileChip("div", choices.draft) : form.usesFixes && fixedDraft());
    fill(
      chosenSources,
      keptSources().map((name) => {
        const isReplaced = choices.sources.some((one) => one.file.name === name);
        return chip("li", name, isReplaced ? "replaced" : "as before", () =>
          change({ leftOut: [...form.leftOut, name] }),
        );
      }),
      choices.sources.map((one) => fileChip("li", one)),
    );
    if (said.textContent !== choices.said) said.textContent = choices.said;
    disclosure.textContent = disclose(desk, hasSources);
  }

  async function start() {
    const pasted = !text.hidden && new File([text.value], nameOf(text.value));
    if (pasted && !text.value.trim()) throw new Error("Paste a draft, or choose a file.");
    requireWithinLimits(desk, [pasted, ...choices.all.map((one) => one.file)], choices.sources.length);
    await choices.read();
    const body = new FormData();
    if (choices.draft || pasted) body.append("document", choices.draft?.content ?? pasted);
    body.append("collection", form.collection);
    if (!earlier) body.append("strict", true);
    for (const source of choices.sources) body.append("sources", source.content);
    for (const name of form.leftOut) body.append("leave_out", name);
    if (earlier && !body.has("document")) body.append("seen", earlier.revision);
    const { id } = await api("POST", earlier ? `/runs/${earlier.id}/versions` : "/runs", body);
    kept.set(key, pasted || earlier ? null : form);
    choices.forget();
    location.assign(`/runs/${id}`);
  }

  // The button stays off after a start, since the page is still there for a moment.
  async function onsubmit(event) {
    event.preventDefault();
    if (submit.disabled) return;
    submit.disabled = true;
    problem.textContent = "";
    try {
      await start();
    } catch (error) {
      if (error.status === 409) earlier = await api("GET", `/runs/${earlier.id}`).catch(() => earlier);
      choices.blame((problem.textContent = error.message));
      submit.disabled = false;
      show();
    }
  }

  // Workers come and go, and with them the services that would see the draft.
  poll(async () => {
    const latest = await api("GET", "/desk");
    if (JSON.stringify(latest) === JSON.stringify(desk)) return;
    desk = latest;
    show();
  });
  catchStrayDrops("Drop files on the draft or on the sources.", (words) => change(choices.say(words)));
  show();
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && submit.click();
  return h(
    "form.compose",
    { onsubmit, onkeydown },
    introduction(earlier),
    h(
      "div.sheet",
      {},
      dropZone(
        takeDraft,
        h("label.part", { for: "text" }, "Draft"),
        text,
        chosenDraft,
        h(
          "div.picker",
          {},
          useFixes,
          picker("Choose a file", { id: "document", accept: desk.draft_suffixes.join() }, takeDraft),
          h("span.soft", {}, "or drop one here: Word, PDF, Markdown, HTML, text"),
        ),
      ),
      dropZone(
        takeSources,
        h("h2.part", {}, "Trusted sources"),
        collection,
        chosenSources,
        h(
          "div.picker",
          {},
          keepSources,
          picker(
            "Add source files",
            { id: "sources", accept: desk.source_suffixes.join(), multiple: true },
            takeSources,
          ),
          picker("Add a folder", { id: "folder", webkitdirectory: true }, takeSources),
          h(
            "span.soft",
            {},
            `or drop them here: up to ${desk.max_source_files} files, ${desk.max_upload_mb} MB with the draft`,
          ),
        ),
        earlier && h("p.hint", {}, "With other sources than before, every claim is judged again."),
      ),
    ),
    said,
    problem,
    h("div.send", {}, submit, disclosure),
  );
}

function introduction(earlier) {
  if (!earlier) {
    return [
      h("h1", {}, "Check a draft"),
      h("p.soft.lead", {}, "Each claim is checked against sources you trust. You decide every fix."),
    ];
  }
  const link = h("a", { href: `/runs/${earlier.id}` }, `version ${earlier.version} of ${earlier.name}`);
  return [
    h("h1", {}, "Check a new version"),
    h(
      "p.soft.lead",
      {},
      "It follows ",
      link,
      ". Claims that have not changed keep their verdicts and your decisions.",
    ),
  ];
}

function disclose({ crews, google }, hasSources) {
  if (!crews.length) return "No worker is running, so a draft will wait in the queue until one starts.";
  const said = crews.map((crew) => (hasSources ? crew.with_sources : crew.without_sources));
  const asking = google ? ` Ask Google sends a claim to ${google}.` : "";
  if (!said.some(Boolean))
    return `Add a source: this desk does not search the web. ${crews[0].with_sources}${asking}`;
  return [...new Set(said.filter(Boolean))].join(" On other workers: ") + asking;
}

function requireWithinLimits({ max_upload_mb: most, max_source_files: files }, all, sources) {
  const megabytes = all.reduce((sum, file) => sum + (file.size ?? 0), 0) / 1e6;
  if (sources > files)
    throw new Error(`These ${sources} sources are over the limit of ${files}. Send fewer.`);
  if (megabytes > most) {
    throw new Error(
      `These files come to ${megabytes.toFixed(1)} MB, over the limit of ${most} MB. Send fewer or smaller ones.`,
    );
  }
}

function nameOf(text) {
  const words = text
    .trim()
    .split("\n")[0]
    .match(/[\p{L}\p{N}]+/gu) ?? ["Pasted draft"];
  return `${words.slice(0, 8).join(" ")}.md`;
}
