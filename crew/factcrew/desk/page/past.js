// The list of past runs, newest first, kept up to date.

import { api, download, poll } from "./api.js";
import { button, fill, h } from "./dom.js";
import { VERDICTS, badge, when } from "./words.js";

const AT_ONCE = 20;
const MOST_AT_ONCE = 200;
const STATUSES = { queued: "Queued", running: "Checking…", failed: "Failed" };

export async function pastRuns() {
  const list = h("ul.past");
  const none = h(
    "p.soft",
    {},
    "Nothing has been checked yet. Each run will be listed here, with a link of its own.",
  );
  const labels = button(".quiet", "Export labelled claims", () => downloadLabels(""));
  const more = button("", "Show older runs", () => load(AT_ONCE));
  let rows = new Map();
  let oldest;
  let loading = Promise.resolve();

  // Every run down to the oldest that is shown, and this many after it.
  function load(further) {
    return (loading = loading.catch(() => {}).then(() => show(further)));
  }

  async function show(further) {
    const shown = [];
    const isAll = await collect(shown, further);
    rows = new Map(shown.map((run) => [JSON.stringify(run), rows.get(JSON.stringify(run)) ?? row(run)]));
    if (further) oldest = isAll ? { created_at: 0 } : shown.at(-1);
    more.hidden = isAll;
    fill(list, [...rows.values()]);
    none.hidden = shown.length > 0;
    labels.hidden = !none.hidden;
  }

  // Tells whether that is all of them.
  async function collect(shown, further) {
    const limit = Math.min(rows.size + further + 1, MOST_AT_ONCE);
    for await (const run of everyRun(Math.max(limit, AT_ONCE))) {
      const isOlder = !oldest || new Date(run.created_at) < new Date(oldest.created_at);
      if (isOlder && further-- <= 0) return false;
      shown.push(run);
    }
    return true;
  }

  await load(AT_ONCE);
  poll(() => load(0));
  return h(
    "section",
    { id: "past" },
    h("div.past-head", {}, h("h2", {}, "Past runs"), labels),
    none,
    list,
    more,
  );
}

async function* everyRun(limit) {
  let runs = await api("GET", `/runs?limit=${limit}`);
  yield* runs;
  while (runs.length === limit) {
    const { created_at: before, id } = runs.at(-1);
    runs = await api("GET", `/runs?${new URLSearchParams({ limit, before, after_id: id })}`);
    yield* runs;
  }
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
      h(
        "span.name",
        {},
        run.name,
        (run.version > 1 || run.superseded) && h("small", {}, ` version ${run.version}`),
      ),
      h("span.soft.by", {}, `${run.created_by} · `, when(run.created_at)),
      h(
        "span.counts",
        {},
        status && h("strong", {}, status),
        run.sign_off && h("strong", {}, `Signed off by ${run.sign_off.who}`),
        run.superseded && h("span.soft", {}, "Has a later version"),
        !status && !counts.length && h("span.soft", {}, "No claims"),
        counts.map((verdict) => badge(verdict, `${run.counts[verdict]} ${verdict}`)),
      ),
    ),
  );
}
