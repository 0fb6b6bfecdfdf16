// A quote and where it stands. Only http(s) addresses and the run's own uploads become links.

import { button, h } from "./dom.js";
import { placeOf } from "./words.js";

const STANCES = { supports: "Supports", contradicts: "Contradicts", context: "Context" };

export function quotation(evidence, showSource) {
  const { source, section, note, record, date, stance } = evidence;
  const facts = [placeOf(evidence), section, note, record && `record ${record}`, date].filter(Boolean);
  const onclick = () => getSelection().isCollapsed && showSource();
  return h(
    "figure.quote",
    {},
    h("blockquote", { dir: "auto", onclick }, words(evidence)),
    h(
      "figcaption",
      {},
      h("strong", {}, STANCES[stance]),
      " · ",
      button(".link", source, showSource, { title: "Show the quote in its source" }),
      facts.map((fact) => ` · ${fact}`),
    ),
  );
}

function words({ quote, columns }) {
  if (!columns.length) return quote;
  const cells = quote.replace(" | … | ", " | ").split(/(?<=^| )\|(?= |$)/);
  // A cell may hold a bar of its own, and then there is no telling which header is whose.
  if (cells.length !== columns.length) return [h("div.soft", {}, columns.join(" | ")), quote];
  const pairs = cells.map(
    (cell, at) => cell.trim() && h("div", {}, h("dt", {}, columns[at]), h("dd", {}, cell.trim())),
  );
  return h("dl.cells", {}, pairs.filter(Boolean));
}

export function originalOf({ source, page, quote }, run) {
  const upload = run.sources.indexOf(source);
  if (upload >= 0) return `/api${run.path}/sources/${upload + 1}`;
  if (!/^https?:\/\//i.test(source)) return null;
  // A text fragment makes the browser scroll to the quote.
  const all = quote.split(" | ")[0].split(" ");
  const ends = all.length > 10 ? [all.slice(0, 5), all.slice(-5)] : [all];
  const fragment = ends.map((some) => encodeURIComponent(some.join(" ")).replaceAll("-", "%2D")).join();
  return `${source.split("#")[0]}#${page ? `page=${page}` : `:~:text=${fragment}`}`;
}
