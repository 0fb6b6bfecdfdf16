// The pane beside the draft, for a source or for Google's answer.

import { button, fill, h } from "./dom.js";

export class SidePane {
  #onToggle;
  #opener;

  constructor(onToggle) {
    this.#onToggle = onToggle;
    const onkeydown = (event) => event.key === "Escape" && this.close();
    this.element = h("section.side", { hidden: true, onkeydown });
  }

  // Gives the places to fill. They are let go of when the pane is closed or opened for something else.
  open(kind, title) {
    if (!this.element.contains(document.activeElement)) this.#opener = document.activeElement;
    const [about, body] = [h("div"), h("div.side-body", { tabindex: "0" })];
    const close = button(".quiet", "✕", () => this.close(), { "aria-label": `Close ${kind.toLowerCase()}` });
    fill(this.element, h("header", {}, h("div", {}, h("h2", {}, title), about), close), body);
    this.element.setAttribute("aria-label", kind);
    this.element.hidden = false;
    this.#onToggle(kind);
    body.focus({ preventScroll: true });
    return { about, body };
  }

  close() {
    this.element.hidden = true;
    this.element.replaceChildren();
    this.#onToggle(null);
    this.#opener?.focus({ preventScroll: true });
  }
}
