// Entries of the list that are no claims: text that was not checked, and problems of the version before.

import { button, h } from "./dom.js";
import { badge, deed, placeOf, sentence } from "./words.js";

const LONGEST = 400;
const OUTCOMES = {
  supported: "Now supported:",
  gone: "These words are no longer in the draft.",
  unclaimed: "Not resolved: these words stand there now, and were not taken for a claim.",
};

export function skippedNote({ span, reason }, run, room) {
  const words = span.text.length > LONGEST ? `${span.text.slice(0, LONGEST)}…` : span.text;
  return note(
    [h("strong", {}, "Not checked"), h("span.soft", {}, placeOf(span) || "")],
    h("p.diff", { dir: "auto" }, words),
    h("p.soft", {}, sentence(reason)),
    actions(span, run, room),
  );
}

export function formerNote({ outcome, claim, verdict, decision, span, finding }, run, room) {
  return note(
    [
      badge(verdict, `Was ${verdict}`),
      decision && h("span.soft", {}, `${deed(decision)} by ${decision.who}`),
    ],
    h("p.diff", { dir: "auto" }, outcome === "unclaimed" ? claim : h("s", {}, claim)),
    h("p.soft", {}, OUTCOMES[outcome]),
    span && h("p.diff", { dir: "auto" }, run.cards.get(finding)?.finding.claim ?? span.text),
    finding
      ? h(
          "div.actions",
          {},
          button("", "Show the claim", () => room.showCard(finding)),
        )
      : span && actions(span, run, room),
  );
}

function note(header, ...content) {
  return h("article.card.note", {}, h("header", {}, header), content);
}

// Such text as a running head is in no part of the draft that is shown.
function actions(span, run, room) {
  return (
    room.isShown(span) &&
    h(
      "div.actions",
      {},
      !run.isLocked && button("", "Check it", () => room.checkWords(span)),
      button(".quiet", "Show in the draft", () => room.showSpan(span)),
    )
  );
}
