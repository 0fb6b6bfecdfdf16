// What an editor should know about a run as a whole.

import { button, fill, h } from "./dom.js";
import { plural, sentence, when } from "./words.js";

export function notices(run) {
  const element = h("div.notices", { role: "status", tabindex: "-1" });
  let shown;

  function show() {
    const latest = noticesOf(run);
    const wording = latest.map((notice) => notice.textContent).join();
    if (wording !== shown) fill(element, latest);
    shown = wording;
  }

  show();
  for (const type of ["state", "detail", "connection"]) run.on(type, show);
  return element;
}

function noticesOf(run) {
  const { status, cancelled_by: canceller, sign_off: signed, superseded } = run.state;
  const isLeft = ({ finding, review }) => finding.verdict === "unchecked" && !review.is_waiting;
  const unchecked = [...run.cards.values()].filter(isLeft).length;
  const resume = !signed && button("", "Check the rest", () => run.act("POST", "resume"));
  const latest = run.versions.at(-1);
  return [
    !run.isConnected &&
      h("p.notice", {}, "The connection is lost. Reconnecting… Your decisions are kept until it returns."),
    signed &&
      h(
        "p.notice.signed",
        {},
        [h("strong", {}, `Signed off by ${signed.who}`), ", ", when(signed.at), "."],
        button("", "Reopen", () => run.act("DELETE", "sign-off")),
      ),
    superseded &&
      latest.id !== run.id &&
      h(
        "p.notice",
        {},
        `${latest.created_by} has started a later version, and what you decide here may not reach it. `,
        h("a", { href: `/runs/${latest.id}` }, `Go to version ${latest.version}`),
      ),
    status === "failed" &&
      run.error &&
      h("p.notice", {}, sentence(canceller ? run.error : `the check failed: ${run.error}`), resume),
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
      h(
        "details.notice",
        {},
        h("summary", {}, `${task} (by a model, not checked)`),
        h("p.written", {}, text),
      ),
    ),
  ].filter(Boolean);
}
