// The draft as a document, with each claim marked and each accepted fix in its place.
// Offsets count code points, so text is cut with Array.from, never with String.slice.

import { fill, h } from "./dom.js";
import { VERDICTS, isTaken, worstFirst } from "./words.js";

const MARGIN = 48;

export class DraftPane {
  #run;
  #passages = [];
  #selected;

  constructor(run, layout, onPick) {
    this.#run = run;
    const paper = h("article.paper", {
      onclick(event) {
        const mark = event.target.closest("mark");
        if (mark && getSelection().isCollapsed) onPick(mark.dataset.ids.split(" ")[0]);
      },
    });
    let page;
    for (const element of layout.elements) {
      if (element.page && element.page !== page)
        paper.append(h("div.page-break", {}, `Page ${(page = element.page)}`));
      if (element.kind === "item" && paper.lastChild?.tagName !== "UL") paper.append(h("ul"));
      (element.kind === "item" ? paper.lastChild : paper).append(this.#build(element));
    }
    this.element = h("section.draft", { "aria-label": "Draft", tabindex: "0" }, paper);
    for (const passage of this.#passages) this.#paint(passage);
    run.on("card", (card) => this.#touching(card).forEach((passage) => this.#paint(passage)));
  }

  select(card) {
    const before = this.#selected;
    this.#selected = card;
    for (const passage of [...this.#touching(before), ...this.#touching(card)]) this.#paint(passage);
    this.scrollToSelection();
  }

  scrollToSelection() {
    const mark = this.element.querySelector("mark.selected");
    if (!mark) return;
    const { top, bottom } = mark.getBoundingClientRect();
    const paneTop = Math.max(this.element.getBoundingClientRect().top, MARGIN);
    if (top < paneTop + MARGIN || bottom > innerHeight - MARGIN) mark.scrollIntoView({ block: "center" });
  }

  #build({ kind, level, pieces, header, rows }) {
    if (kind !== "table") {
      const tag = { heading: `h${Math.min(level + 1, 6)}`, paragraph: "p", item: "li", code: "pre" }[kind];
      return this.#passage(tag, [pieces])[0];
    }
    return h(
      "div.table",
      {},
      h(
        "table",
        {},
        header.length > 0 &&
          h(
            "thead",
            {},
            h(
              "tr",
              {},
              header.map((name) => h("th", { scope: "col" }, name)),
            ),
          ),
        h(
          "tbody",
          {},
          rows.map((cells) => h("tr", {}, this.#passage("td", cells))),
        ),
      ),
    );
  }

  // A passage is what one claim can stretch over: a block, or the cells of a row.
  #passage(tag, cells) {
    const nodes = cells.map(() => h(tag, { dir: "auto" }));
    const pieces = cells.flat();
    const start = pieces.reduce((least, piece) => Math.min(least, piece[1]), Infinity);
    const end = pieces.reduce((most, piece) => Math.max(most, piece[2]), 0);
    this.#passages.push({ nodes, cells, start, end });
    return nodes;
  }

  #touching(card) {
    return card ? this.#passages.filter((passage) => overlaps(card.finding.span, passage)) : [];
  }

  #paint(passage) {
    const cards = [...this.#run.cards.values()]
      .filter((card) => overlaps(card.finding.span, passage))
      .sort(worstFirst);
    const changes = takenChanges(cards);
    const cuts = [...cards.map((card) => card.finding.span), ...changes].flatMap(({ start, end }) => [
      start,
      end,
    ]);
    const cells = passage.cells.map((pieces) => pieces.flatMap((piece) => cut(piece, cuts)));
    const segments = cells.flat();
    for (const segment of segments) {
      segment.cards = cards.filter((card) => overlaps(card.finding.span, segment));
      segment.isDeleted = changes.some((change) => change.start < change.end && overlaps(change, segment));
    }
    for (const change of changes)
      insert(
        change,
        segments.filter((segment) => segment.cards.includes(change.card)),
      );
    passage.nodes.forEach((node, at) => fill(node, this.#marked(cells[at], segments)));
  }

  #marked(cell, all) {
    const nodes = [];
    for (const segment of cell) {
      const { cards, text, isDeleted, before, after } = segment;
      const content = [
        before && h("ins", {}, before),
        isDeleted ? h("del", {}, text) : text,
        after && h("ins", {}, after),
      ];
      if (!cards.length) {
        nodes.push(text);
        continue;
      }
      const ids = cards.map((card) => card.finding.id);
      if (nodes.at(-1)?.dataset?.ids !== ids.join(" ")) nodes.push(this.#mark(cards[0], ids));
      nodes.at(-1).append(...content.filter(Boolean));
      const { finding, review } = cards[0];
      const endsClaim = all.findLast((other) => other.cards[0] === cards[0]) === segment;
      if (endsClaim && finding.verdict !== "supported" && !review.decision) {
        nodes.at(-1).dataset.sign = VERDICTS[finding.verdict].sign;
      }
    }
    return nodes;
  }

  #mark({ finding, review }, ids) {
    return h(ids.includes(this.#selected?.finding.id) ? "mark.selected" : "mark", {
      title: VERDICTS[finding.verdict].name,
      "data-ids": ids.join(" "),
      "data-verdict": finding.verdict,
      "data-decided": Boolean(review.decision),
    });
  }
}

// Two claims of one sentence can call for the same change, which is made once.
function takenChanges(cards) {
  const changes = new Map();
  for (const card of cards.filter(isTaken)) {
    for (const [start, end, text] of card.review.changes)
      changes.set(`${start} ${end}`, { start, end, text, card });
  }
  return [...changes.values()];
}

function overlaps(one, other) {
  return Boolean(one) && one.start < other.end && other.start < one.end;
}

function cut([text, start, end], cuts) {
  const characters = Array.from(text);
  // An entity or an escape is spelled at another length than it shows, so it stays whole.
  if (characters.length !== end - start) return [{ text, start, end }];
  const points = [...new Set([start, end, ...cuts.filter((at) => start < at && at < end)])].sort(
    (a, b) => a - b,
  );
  return points
    .slice(1)
    .map((to, at) => ({
      text: characters.slice(points[at] - start, to - start).join(""),
      start: points[at],
      end: to,
    }));
}

function insert({ end, text }, segments) {
  const last = segments.findLast((segment) => segment.start < end);
  if (last) last.after = (last.after ?? "") + text;
  else if (segments.length) segments[0].before = text;
}
