// A source in the side pane, at a quote. A PDF shows its page, and under it the text that was read there.

import { api } from "./api.js";
import { button, fill, h } from "./dom.js";
import { originalOf } from "./evidence.js";
import { layOut, segmentsOf } from "./paper.js";
import { overlaps } from "./spans.js";

export function showSource(side, run, finding, at) {
  const evidence = finding.evidence[at];
  const path = `${run.path}/findings/${encodeURIComponent(finding.id)}/evidence/${at + 1}`;
  const { about, body } = side.open("Source", evidence.source);
  const href = originalOf(evidence, run);
  const original =
    href && h("a", { href, target: "_blank", rel: "noopener noreferrer" }, "Open the original");

  async function show(part) {
    fill(body, h("p.soft", {}, "Reading the source…"));
    try {
      const view = await api("GET", part ? `${path}?part=${part}` : path);
      const isFound = view.marks.length > 0 || view.pictures.some(([, , , boxes]) => boxes.length);
      fill(about, h("div.parts", {}, pager(view, show), original));
      fill(
        body,
        !part &&
          !isFound &&
          h("p.problem", {}, `The quote was not found again in this copy: “${evidence.quote}”`),
        view.pictures.map((page) => picture(page, `/api${path}/pages/${page[0]}`, body)),
        text(view),
      );
      scrollToQuote(body);
    } catch (error) {
      fill(about, original);
      fill(body, h("p.problem", { role: "alert" }, error.message));
    }
  }

  return show();
}

function pager({ part, parts, pictures }, show) {
  const name = pictures.length ? "Page" : "Part";
  return (
    parts > 1 && [
      `${name} ${part} of ${parts}`,
      part > 1 && button(".link", "Previous", () => show(part - 1), { "data-key": "previous" }),
      part < parts && button(".link", "Next", () => show(part + 1), { "data-key": "next" }),
    ]
  );
}

function text({ elements, marks }) {
  const { paper, passages } = layOut(elements);
  const stretches = marks.map(([start, end]) => ({ start, end }));
  const isQuoted = (segment) => stretches.some((stretch) => overlaps(stretch, segment));
  for (const passage of passages) {
    segmentsOf(passage, stretches).forEach((cell, at) => {
      const nodes = [];
      for (const segment of cell) {
        if (isQuoted(segment) && nodes.at(-1)?.tagName !== "MARK") nodes.push(h("mark"));
        if (isQuoted(segment)) nodes.at(-1).append(segment.text);
        else nodes.push(segment.text);
      }
      fill(passage.nodes[at], nodes);
    });
  }
  return paper;
}

function picture([number, width, height, boxes], src, body) {
  const marks = boxes.map((box) => {
    const mark = h("mark");
    ["left", "top", "width", "height"].forEach((side, at) => (mark.style[side] = `${100 * box[at]}%`));
    return mark;
  });
  function onclick() {
    body.toggleAttribute("data-zoomed");
    scrollToQuote(body);
  }
  const size = { width: Math.round(width), height: Math.round(height) };
  return h("div.picture", { onclick }, h("img", { src, alt: `Page ${number}`, ...size }), marks);
}

function scrollToQuote(body) {
  const mark = body.querySelector("mark");
  if (!mark) return body.scrollTo(0, 0);
  const [own, pane] = [mark, body].map((element) => element.getBoundingClientRect());
  const isAside = own.left < pane.left || own.right > pane.right;
  body.scrollBy(
    isAside ? own.left - pane.left - 24 : 0,
    own.top - pane.top - Math.max((pane.height - own.height) / 3, 0),
  );
}
