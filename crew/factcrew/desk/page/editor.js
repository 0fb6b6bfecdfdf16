// The sentence of a claim, while an editor rewrites it.

import { button, h } from "./dom.js";
import { SetAside, kept } from "./kept.js";

export const LONGEST = 5000;

export class Editor {
  #key;
  #aside;
  #onSave;
  #onChange;
  #element;
  #state; // while it is open: the text, what it opened with, and the card's revision then

  constructor(key, onSave, onChange) {
    this.#key = key;
    this.#onSave = onSave;
    this.#onChange = onChange;
    this.#aside = new SetAside(`${key} aside`, onChange);
    this.#state = kept.get(key);
  }

  get isOpen() {
    return Boolean(this.#state);
  }

  get hasTyping() {
    return this.isOpen && this.#state.text !== this.#state.opening;
  }

  // Without `opening`, the text counts as typed.
  open(text, seen, opening) {
    this.close();
    this.#keep({ text, opening, seen });
  }

  close() {
    if (this.hasTyping && this.#state.text.trim()) this.#aside.add(this.#state.text);
    this.#keep(null);
  }

  setAside(restore) {
    return this.#aside.lines(restore);
  }

  focus() {
    const area = this.#element.querySelector("textarea");
    area.focus();
    area.setSelectionRange(area.value.length, area.value.length);
    this.#element.scrollIntoView({ block: "nearest" });
  }

  element(hint) {
    return (this.#element ??= this.#build(hint));
  }

  #keep(state) {
    this.#state = state;
    if (!state) this.#element = null;
    kept.set(this.#key, state);
  }

  #build(hint) {
    const save = () => {
      const { text, seen } = this.#state;
      this.#keep(null);
      this.#onSave(text, seen);
    };
    const cancel = () => {
      this.close();
      this.#onChange();
    };
    const area = h(
      "textarea",
      {
        dir: "auto",
        maxlength: LONGEST,
        oninput: () => this.#keep({ ...this.#state, text: area.value }),
        onkeydown(event) {
          if (event.isComposing || event.shiftKey || !["Enter", "Escape"].includes(event.key)) return;
          event.preventDefault();
          (event.key === "Enter" ? save : cancel)();
        },
      },
      this.#state.text,
    );
    return h(
      "div.editor",
      {},
      h("label", {}, h("span", {}, hint), area),
      h(
        "div.actions",
        {},
        button(".primary", ["Save", h("kbd", { "aria-hidden": "true" }, "Enter")], save),
        button("", ["Cancel", h("kbd", { "aria-hidden": "true" }, "Esc")], cancel),
      ),
    );
  }
}
