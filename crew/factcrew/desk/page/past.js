// The list of past runs, newest first.

import { api, download } from "./api.js";
import { button, h } from "./dom.js";
import { VERDICTS, badge, when } from "./words.js";

const AT_ONCE = 20;
const STATUSES = { queued: "Queued", running: "Checking…", failed: "Failed" };

export async function pastRuns() {
  const list = h("ul.past");
  const more = button("", "Show older runs", load);
  const seen = new Set();

  async function load() {
    const runs = await api("GET", `/runs?limit=${AT_ONCE}&offset=${seen.size}`);
    list.append(...runs.filter((run) => !seen.has(run.id)).map(row));
    for (const run of runs) seen.add(run.id);
    more.hidden = runs.length < AT_ONCE;
  }

  await load();
  const labels = button(".quiet", "Export labelled claims", () => downloadLabels(""));
  const none = h(
    "p.soft",
    {},
    "Nothing has been checked yet. Each run will be listed here, with a link of its own.",
  );
  return h(
    "section",
    { id: "past" },
    h("div.past-head", {}, h("h2", {}, "Past runs"), seen.size > 0 && labels),
    seen.size ? list : none,
    more,
  );
}

export function downloadLabels(query) {
  return download(`/labels${query}`, "No claim has a label yet. Accept a fix, or rate a verdict.");
}

function row(run) {
  const status = run.cancelled_by ? "Cancelled" : STATUSES[run.status];
  const counts = Object.keys(VERDICTS).filter((verdict) => run.counts[verdict]);
  return h(
    "li",
    {},
    h(
      "a",
      { href: `/runs/${run.id}` },
      h("span.name", {}, run.name),
      h("span.soft.by", {}, `${run.created_by} · `, when(run.created_at)),
      h(
        "span.counts",
        {},
        status && h("strong", {}, status),
        !status && !counts.length && h("span.soft", {}, "No claims"),
        counts.map((verdict) => badge(verdict, `${run.counts[verdict]} ${verdict}`)),
      ),
    ),
  );
}
