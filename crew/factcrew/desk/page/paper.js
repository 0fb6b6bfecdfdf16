// A draft or a source as a document, in passages that can be painted again.

import { h } from "./dom.js";

// A passage is what one claim can stretch over: a block, or the cells of a row.
export function layOut(elements) {
  const paper = h("article.paper");
  const passages = [];

  function passage(tag, cells) {
    const nodes = cells.map(() => h(tag, { dir: "auto" }));
    const pieces = cells.flat();
    const start = pieces.reduce((least, piece) => Math.min(least, piece[1]), Infinity);
    const end = pieces.reduce((most, piece) => Math.max(most, piece[2]), 0);
    passages.push({ nodes, cells, start, end });
    return nodes;
  }

  function build({ kind, level, label, pieces, header, rows, note }) {
    if (kind !== "table") {
      const tag = { heading: `h${Math.min(level + 1, 6)}`, paragraph: "p", item: "li", code: "pre" }[kind];
      const [node] = passage(tag, [pieces]);
      if (label) node.dataset.label = label;
      return node;
    }
    const names = header.map((name) => h("th", { scope: "col" }, name));
    const body = rows.map((cells) => h("tr", {}, passage("td", cells)));
    const head = names.length > 0 && h("thead", {}, h("tr", {}, names));
    return h(
      "div.table",
      {},
      h("table", {}, note ? h("caption", {}, note) : null, head, h("tbody", {}, body)),
    );
  }

  let page;
  for (const element of elements) {
    if (element.page && element.page !== page)
      paper.append(h("div.page-break", {}, `Page ${(page = element.page)}`));
    if (element.kind === "item" && paper.lastChild?.tagName !== "UL") paper.append(h("ul"));
    (element.kind === "item" ? paper.lastChild : paper).append(build(element));
  }
  return { paper, passages };
}

// For each cell, its text in segments that none of these stretches begins or ends in.
export function segmentsOf(passage, stretches) {
  const cuts = stretches.flatMap(({ start, end }) => [start, end]);
  return passage.cells.map((pieces) => pieces.flatMap((piece) => cut(piece, cuts)));
}

function cut([text, start, end], cuts) {
  const characters = Array.from(text);
  // An entity or an escape is spelled at another length than it shows, so it stays whole.
  if (characters.length !== end - start) return [{ text, start, end }];
  const points = [...new Set([start, end, ...cuts.filter((at) => start < at && at < end)])].sort(
    (a, b) => a - b,
  );
  return points.slice(1).map((to, at) => ({
    text: characters.slice(points[at] - start, to - start).join(""),
    start: points[at],
    end: to,
  }));
}
