// Words that the editor selects in the draft, and the button that has them checked.

import { button, h } from "./dom.js";

export class Selection {
  #segments = new WeakMap();
  #paper;
  #onCheck;

  constructor(paper, isOffered, onCheck) {
    this.#paper = paper;
    this.#onCheck = onCheck;
    const label = ["Check these words", h("kbd", { "aria-hidden": "true" }, "C")];
    // Pressing the button would otherwise clear the selection.
    const check = button(".primary", label, () => this.check(), {
      onmousedown: (event) => event.preventDefault(),
    });
    const why = h("p", {}, "A table’s headers are checked with its cells. Select those.");
    this.element = h("div.selection", { hidden: true }, check, why);
    document.addEventListener("selectionchange", () => {
      const selection = getSelection();
      const isHeader =
        !selection.isCollapsed && paper.contains(selection.anchorNode.parentElement?.closest("th") ?? null);
      check.hidden = !this.#stretch();
      why.hidden = !check.hidden;
      this.element.hidden = !isOffered() || (check.hidden && !isHeader);
    });
  }

  // A text node whose place in the draft is remembered.
  textOf(segment) {
    const node = new Text(segment.text);
    if (segment.start < segment.end) this.#segments.set(node, segment);
    return node;
  }

  check() {
    const stretch = this.#stretch();
    if (!stretch) return;
    getSelection().removeAllRanges();
    return this.#onCheck(stretch);
  }

  #stretch() {
    const selection = getSelection();
    if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(this.#paper)) return null;
    const range = selection.getRangeAt(0);
    const root = range.commonAncestorContainer;
    const nodes = document.createNodeIterator(
      this.#paper.contains(root) ? root : this.#paper,
      NodeFilter.SHOW_TEXT,
    );
    let [start, end] = [Infinity, 0];
    for (let node; (node = nodes.nextNode());) {
      const segment = this.#segments.get(node);
      if (!segment || !range.intersectsNode(node)) continue;
      const from = node === range.startContainer ? range.startOffset : 0;
      const to = node === range.endContainer ? range.endOffset : node.length;
      if (!node.data.slice(from, to).trim()) continue;
      start = Math.min(start, segment.start + Array.from(node.data.slice(0, from)).length);
      end = Math.max(end, segment.end - Array.from(node.data.slice(to)).length);
    }
    return start < end ? { start, end } : null;
  }
}
