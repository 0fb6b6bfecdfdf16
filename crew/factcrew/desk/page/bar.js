// The top of a run: its name, the three steps, what can be done with it, and notices.

import { api, download } from "./api.js";
import { button, dialog, fill, h, toast } from "./dom.js";
import { downloadLabels } from "./past.js";
import { isTaken, plural, sentence, when } from "./words.js";

const STEPS = { extract: "Extract", research: "Research", judge: "Judge" };
const FORMAT_NAMES = {
  text: "Plain text",
  markdown: "Markdown",
  concise: "One line a finding",
  github: "GitHub annotations",
};

export function runBar(run, desk) {
  const byline = h("p.soft");
  const steps = h("ol.steps", { "aria-label": "Progress" });
  const notices = h("div.notices", { role: "status", tabindex: "-1" });
  const cancel = button("", "Cancel", () => act(run, "cancel"));
  let shownNotices;

  function show() {
    const { state } = run;
    fill(
      byline,
      `${state.created_by} · `,
      when(state.created_at),
      state.progress.disclosure && ` · ${state.progress.disclosure}`,
    );
    fill(
      steps,
      Object.keys(STEPS).map((name, at) => step(run, name, at + 1)),
    );
    cancel.hidden = run.hasEnded;
    const latest = noticesOf(run);
    const wording = latest.map((notice) => notice.textContent).join();
    if (wording !== shownNotices) fill(notices, latest);
    shownNotices = wording;
  }

  show();
  run.on("state", show);
  run.on("connection", show);
  return h(
    "div",
    {},
    h(
      "div.bar",
      {},
      h("div.title", {}, h("h1", {}, run.state.name), byline),
      steps,
      h(
        "div.tools",
        {},
        cancel,
        menu("More", () => moreChoices(run)),
        menu("Download", () => downloads(run, desk), ".primary"),
      ),
    ),
    notices,
  );
}

async function act(run, action) {
  try {
    await api("POST", `${run.path}/${action}`);
  } finally {
    await run.refresh();
  }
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

function noticesOf(run) {
  const { status, error, cancelled_by: canceller } = run.state;
  const unchecked = [...run.cards.values()].filter((card) => card.finding.verdict === "unchecked").length;
  const resume = button("", "Check the rest", () => act(run, "resume"));
  return [
    !run.isConnected &&
      h("p.notice", {}, "The connection is lost. Reconnecting… Your decisions are kept until it returns."),
    status === "failed" &&
      h("p.notice", {}, canceller ? `Cancelled by ${canceller}.` : `The check failed: ${error}.`, resume),
    status === "done" &&
      unchecked > 0 &&
      h("p.notice", {}, `${plural(unchecked, "claim")} could not be checked.`, resume),
    run.cards.size > 0 &&
      run.warnings.length > 0 &&
      h(
        "details.notice",
        { open: run.warnings.length === 1 },
        h("summary", {}, plural(run.warnings.length, "warning")),
        run.warnings.map((warning) => h("p", {}, sentence(warning))),
      ),
    ...Object.entries(run.notes).map(([task, text]) =>
      h("details.notice", {}, h("summary", {}, `${task} (by a model, not checked)`), h("p.written", {}, text)),
    ),
  ].filter(Boolean);
}

function downloads(run, desk) {
  const fixes = plural([...run.cards.values()].filter(isTaken).length, "fix", "fixes");
  const [label, hint] = {
    docx: ["Corrected draft", `with ${fixes} as tracked changes`],
    pdf: ["List of corrections", `${fixes}, by page; a PDF cannot be edited`],
  }[run.state.format] ?? ["Corrected draft", `with ${fixes}`];
  const get = (path) => () => run.flush().then(() => download(run.path + path));
  return [
    button("", [label, h("small", {}, hint)], get("/corrected")),
    h("h2", {}, run.state.status === "done" ? "Report" : "Report so far"),
    desk.formats.map((format) =>
      button("", FORMAT_NAMES[format] ?? format.toUpperCase(), get(`/report?format=${format}`)),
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
      downloadLabels(`?run=${run.id}`),
    ),
    button("", "Delete this run…", () => confirmDeletion(run)),
  ];
}

function confirmDeletion(run) {
  async function remove() {
    box.close();
    await api("DELETE", run.path);
    location.assign("/");
  }
  const box = dialog(
    "Delete this run?",
    h(
      "p",
      {},
      "The draft, its sources, findings, decisions and feedback are removed for everyone. This cannot be undone.",
    ),
    h(
      "div.actions",
      {},
      button("", "Keep it", () => box.close()),
      button(".danger", "Delete", remove),
    ),
  );
}

function menu(label, choices, style = "") {
  const panel = h("div.choices", {
    hidden: true,
    onclick: (event) => event.target.closest("button") && close(),
  });
  const opener = button(`.opener${style}`, label, () => toggle(panel.hidden), { "aria-expanded": "false" });
  const element = h("div.menu", { onkeydown: (event) => event.key === "Escape" && close() }, opener, panel);

  function toggle(isOpen) {
    if (isOpen) fill(panel, choices());
    panel.hidden = !isOpen;
    opener.setAttribute("aria-expanded", isOpen);
  }

  function close() {
    toggle(false);
    if (!document.querySelector("dialog[open]")) opener.focus();
  }

  for (const type of ["click", "focusin"]) {
    document.addEventListener(type, (event) => element.contains(event.target) || toggle(false));
  }
  return element;
}
