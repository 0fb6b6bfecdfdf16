// The draft, with each claim marked, each taken fix in its place, and the text that was not checked.

import { button, fill, h } from "./dom.js";
import { layOut, segmentsOf } from "./paper.js";
import { Selection } from "./selection.js";
import { overlaps } from "./spans.js";
import { VERDICTS, sentence, worstFirst } from "./words.js";

const MARGIN = 48;

export class DraftPane {
  #run;
  #room;
  #passages;
  #selected; // a card, or just the span of a note
  #skipped = [];
  #legend = h("p.legend");

  constructor(run, room) {
    this.#run = run;
    this.#room = room;
    const { paper, passages } = layOut(run.layout.elements);
    this.#passages = passages;
    paper.addEventListener("click", (event) => {
      const mark = event.target.closest("mark");
      if (mark && getSelection().isCollapsed) room.showCard(mark.dataset.ids.split(" ")[0]);
    });
    this.selection = new Selection(paper, () => !run.isLocked, room.checkWords);
    this.element = h(
      "section.draft",
      { "aria-label": "Draft", tabindex: "0" },
      this.#legend,
      paper,
      this.selection.element,
    );
    this.#takeSkipped();
    for (const passage of passages) this.#paint(passage);
    run.on("card", (card) => this.#repaint([card.finding.span]));
    run.on("change", (span) => this.#repaint([span]));
    run.on("detail", () => this.#takeSkipped());
  }

  select(card) {
    const before = this.#selected;
    this.#selected = card;
    this.#repaint([before?.finding.span, card?.finding.span]);
    this.scrollToSelection();
  }

  point(span) {
    this.select({ finding: { span } });
  }

  has(span) {
    return span.start < span.end && this.#passages.some((passage) => overlaps(span, passage));
  }

  scrollToSelection() {
    const mark = this.element.querySelector(".selected");
    if (!mark) return;
    const { top, bottom } = mark.getBoundingClientRect();
    const paneTop = Math.max(this.element.getBoundingClientRect().top, MARGIN);
    if (top < paneTop + MARGIN || bottom > innerHeight - MARGIN) mark.scrollIntoView({ block: "center" });
  }

  #takeSkipped() {
    const { skipped, coverage, isLocked } = this.#run;
    const before = this.#skipped;
    this.#skipped = skipped;
    if (JSON.stringify(before) !== JSON.stringify(skipped))
      this.#repaint([...before, ...skipped].map((one) => one.span));
    fill(
      this.#legend,
      coverage && `${Math.floor(100 * coverage.share)}% of the text was checked. `,
      skipped.length > 0 && [
        button(".link", "Shaded text", () => this.#room.showFilter("skipped")),
        " was not. ",
      ],
      !isLocked && "Select any words to have them checked.",
    );
  }

  #repaint(spans) {
    for (const passage of this.#passages)
      if (spans.some((span) => overlaps(span, passage))) this.#paint(passage);
  }

  #paint(passage) {
    const cards = this.#run.cardsOn(passage).sort(worstFirst);
    const spans = cards.map((card) => card.finding.span);
    const skipped = this.#skipped.filter(
      ({ span }) => overlaps(span, passage) && !spans.some((one) => overlaps(one, span)),
    );
    const changes = this.#run.changesOn(passage).map(([start, end, text]) => ({ start, end, text }));
    const pointed = this.#selected?.finding.id ? [] : [this.#selected?.finding.span].filter(Boolean);
    const cells = segmentsOf(passage, [...spans, ...changes, ...skipped.map((one) => one.span), ...pointed]);
    const segments = cells.flat();
    for (const segment of segments) {
      segment.cards = cards.filter((card) => overlaps(card.finding.span, segment));
      segment.skipped = skipped.find((one) => overlaps(one.span, segment));
      segment.isPointed = overlaps(pointed[0], segment);
      segment.isDeleted = changes.some((change) => change.start < change.end && overlaps(change, segment));
    }
    for (const change of changes.filter((one) => one.text)) insert(change, segments);
    passage.nodes.forEach((node, at) => fill(node, this.#marked(cells[at], segments)));
  }

  #marked(cell, all) {
    const nodes = [];
    for (const segment of cell) {
      const { cards, skipped, isPointed, isDeleted, before, after } = segment;
      const text = this.selection.textOf(segment);
      const content = [
        before && h("ins", {}, before),
        isDeleted ? h("del", {}, text) : text,
        after && h("ins", {}, after),
      ];
      if (!cards.length) {
        const classes = `${skipped ? ".skipped" : ""}${isPointed ? ".selected" : ""}`;
        nodes.push(
          h(`span${classes}`, { title: skipped && `Not checked. ${sentence(skipped.reason)}` }, content),
        );
        continue;
      }
      const ids = cards.map((card) => card.finding.id);
      if (nodes.at(-1)?.dataset.ids !== ids.join(" ")) nodes.push(this.#mark(cards[0], ids, isPointed));
      nodes.at(-1).append(...content.filter(Boolean));
      const { finding, review } = cards[0];
      const endsClaim = all.findLast((other) => other.cards[0] === cards[0]) === segment;
      if (endsClaim && finding.verdict !== "supported" && !review.decision) {
        nodes.at(-1).dataset.sign = VERDICTS[finding.verdict].sign;
      }
    }
    return nodes;
  }

  #mark({ finding, review }, ids, isPointed) {
    return h(isPointed || ids.includes(this.#selected?.finding.id) ? "mark.selected" : "mark", {
      title: VERDICTS[finding.verdict].name,
      "data-ids": ids.join(" "),
      "data-verdict": finding.verdict,
      "data-decided": Boolean(review.decision),
    });
  }
}

// After what it replaces or follows; at the start of a cell or a block, before what follows it.
function insert({ start, end, text }, segments) {
  const last = segments.findLast((segment) => segment.start < end);
  const next = segments.find((segment) => segment.start >= end);
  if (next && (!last || (start === end && last.end < start && next.start === start)))
    next.before = (next.before ?? "") + text;
  else if (last) last.after = (last.after ?? "") + text;
}
