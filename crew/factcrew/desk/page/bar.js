// The top of a run: its name, the three steps, what can be done with it, and notices.

import { Refusal, api, download } from "./api.js";
import { ask, button, fill, h, inform, toast } from "./dom.js";
import { menu } from "./menu.js";
import { notices } from "./notices.js";
import { downloadLabels } from "./past.js";
import { isOpen, isTaken, plural, takesFixes, when } from "./words.js";

const STEPS = { extract: "Extract", research: "Research", judge: "Judge" };
const FORMAT_NAMES = {
  text: "Plain text",
  markdown: "Markdown",
  concise: "One line a finding",
  github: "GitHub annotations",
};

export function runBar(run, desk) {
  const heading = h("div.heading");
  const byline = h("p.soft");
  const steps = h("ol.steps", { "aria-label": "Progress" });
  const cancel = button("", "Cancel", () => run.act("POST", "cancel"));
  const next = button("", "New version", () => settled(run).then(() => location.assign(`${run.path}/next`)));
  const signOff = button("", "Sign off", () => confirmSignOff(run, desk));

  function describe() {
    const { state } = run;
    fill(heading, h("h1", {}, state.name), versionsOf(run));
    fill(
      byline,
      [`${state.created_by} · `, when(state.created_at), " · ", sourcesOf(run, desk)],
      state.progress.disclosure && ` · ${state.progress.disclosure}`,
      desk.google && ` Ask Google sends a claim to ${desk.google}.`,
    );
  }

  function show() {
    fill(
      steps,
      Object.keys(STEPS).map((name, at) => step(run, name, at + 1)),
    );
    steps.toggleAttribute("data-done", run.state.status === "done");
    cancel.hidden = run.hasEnded;
    next.hidden = !run.hasEnded || run.state.superseded;
    signOff.hidden = run.state.status !== "done" || run.isLocked;
  }

  describe();
  show();
  run.on("detail", describe);
  run.on("state", show);
  const menus = [
    menu(run, "More", () => moreChoices(run)),
    menu(run, "Download", () => downloads(run, desk), ".primary"),
  ];
  return h(
    "div",
    {},
    h(
      "div.bar",
      {},
      h("div.title", {}, heading, byline),
      steps,
      h("div.tools", {}, cancel, next, signOff, menus),
    ),
    notices(run),
  );
}

function step(run, name, number) {
  const { status, progress } = run.state;
  const { claims, state: reached } = progress.steps[name];
  const isPaused = status !== "running" && reached === "working";
  const state = status === "done" ? "finished" : isPaused ? "waiting" : reached;
  const count =
    name === "extract" ? plural(claims, "claim") : `${claims} of ${progress.steps.extract.claims}`;
  return h(
    "li",
    { "data-state": state, "aria-current": state === "working" && "step" },
    h("span.dot", { "aria-hidden": "true" }, state === "finished" ? "✓" : String(number)),
    h(
      "span",
      {},
      STEPS[name],
      h("span.unseen", {}, `, ${state},`),
      h("small", {}, reached === "waiting" ? "–" : count),
    ),
  );
}

function downloads(run, desk) {
  const fixes = plural([...run.cards.values()].filter(isTaken).length, "fix", "fixes");
  const tracked = run.state.format === "docx" ? " as tracked changes" : "";
  const [label, hint] = takesFixes(run.state)
    ? ["Corrected draft", `with ${fixes}${tracked}`]
    : ["List of corrections", `${fixes}; this format cannot be edited`];
  const get = (path) => async () => download(`${run.path}${path}seen=${await run.seen()}`);
  return [
    button("", [label, h("small", {}, hint)], get("/corrected?")),
    h("h2", {}, run.state.status === "done" ? "Report" : "Report so far"),
    desk.formats.map((format) =>
      button("", FORMAT_NAMES[format] ?? format.toUpperCase(), get(`/report?format=${format}&`)),
    ),
  ];
}

function moreChoices(run) {
  async function copyLink() {
    // The clipboard is offered only to pages on HTTPS or localhost.
    await navigator.clipboard?.writeText(location.href);
    toast(navigator.clipboard ? "The link is copied." : "Copy the link from the address bar.");
  }
  return [
    button("", "Copy link", copyLink),
    button("", ["Export labelled claims", h("small", {}, "for factcrew eval")], () =>
      run.flush().then(() => downloadLabels(`?run=${run.id}`)),
    ),
    button("", "Delete this run…", () => confirmDeletion(run)),
  ];
}

function confirmDeletion(run) {
  const others = run.versions.length > 1 ? " Its other versions stay." : "";
  const text = `The draft, its sources, findings, decisions and feedback are removed for everyone. This cannot be undone.${others}`;
  ask("Delete this run?", h("p", {}, text), "Keep it", ".danger", "Delete", async () => {
    await api("DELETE", run.path);
    location.assign("/");
  });
}

async function settled(run) {
  const open = document.querySelector(".editor textarea");
  if (!open) return run.seen();
  open.focus();
  throw new Refusal(409, "a rewrite is still open; save or cancel it first");
}

async function confirmSignOff(run, desk) {
  const seen = await settled(run);
  const cards = [...run.cards.values()];
  const counts = [
    [cards.filter(isOpen).length, "claim is", "claims are", "still to decide."],
    [
      cards.filter((card) => card.finding.verdict === "unchecked").length,
      "claim is",
      "claims are",
      "unchecked.",
    ],
    [
      cards.filter(isTaken).length,
      "fix has",
      "fixes have",
      "been taken since the check. Only a new version checks the changed text.",
    ],
  ];
  const left = counts.map(
    ([count, one, several, what]) => count > 0 && h("li", {}, `${plural(count, one, several)} ${what}`),
  );
  const text = [
    h(
      "p",
      {},
      `It is recorded under the name ${desk.user}, and no decision can change until someone reopens it.`,
    ),
    left.some(Boolean) && h("ul", {}, left),
  ];
  ask("Sign this version off?", text, "Not yet", ".primary", "Sign off", () =>
    run.act("PUT", `sign-off?seen=${seen}`),
  );
}

function sourcesOf(run, desk) {
  const collection = run.state.uses_collection
    ? [...new Set(desk.crews.flatMap((crew) => crew.collection))]
    : [];
  const link = (name, at) => h("a", { href: `/api${run.path}/sources/${at + 1}`, target: "_blank" }, name);
  const items = [...run.sources.map(link), ...collection.map((name) => `${name} (the desk’s collection)`)];
  const list = () =>
    h(
      "ul.sources",
      {},
      items.map((item) => h("li", {}, item)),
    );
  return items.length
    ? button(".link", plural(items.length, "source"), () => inform("Sources", list()))
    : "No files";
}

function versionsOf({ versions, id }) {
  const link = (one) =>
    h(
      "a",
      {
        href: `/runs/${one.id}`,
        title: `${one.name}, by ${one.created_by}`,
        "aria-current": one.id === id && "page",
      },
      String(one.version),
    );
  return (
    versions.length > 1 && h("nav.versions", { "aria-label": "Versions" }, "Version ", versions.map(link))
  );
}
