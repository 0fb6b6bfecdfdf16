// Thumbs on a verdict or a rewrite, with the right verdict and a note.

import { button, h } from "./dom.js";
import { SetAside, kept } from "./kept.js";
import { VERDICTS, when } from "./words.js";

const THUMB =
  "M2.5 8.5h3v8h-3zM5.5 9l3.6-6.2c1.3 0 2.1 1 1.9 2.3L10.6 7.5h4.9c1.1 0 1.9 1 1.6 2.1l-1.3 5.4c-.2.9-1 1.5-1.9 1.5H5.5";

export class Rating {
  #run;
  #user;
  #view;
  #target;
  #openForm;
  #aside;

  constructor(run, user, view, target) {
    this.#run = run;
    this.#user = user;
    this.#view = view;
    this.#target = target;
    this.#aside = new SetAside(`${this.#key} aside`, () => view.show());
  }

  get #all() {
    return this.#view.card.review.feedback.filter((given) => given.target === this.#target);
  }

  get #mine() {
    return this.#all.find((given) => given.who === this.#user);
  }

  get #applies() {
    const { finding, review } = this.#view.card;
    return this.#target === "verdict" ? finding.verdict !== "unchecked" : review.fix !== null;
  }

  // The form while it is open.
  get #form() {
    return kept.get(this.#key);
  }

  get #key() {
    return `feedback ${this.#run.id} ${this.#view.card.finding.id} ${this.#target}`;
  }

  // The thumb counts at once; a thumb down goes on to ask what was wrong.
  give(thumb) {
    if (!this.#applies) return;
    const isWithdrawn = this.#mine?.thumb === thumb;
    const asks = thumb === "down" && !isWithdrawn;
    this.#setAside(this.#mine);
    this.#setAside(this.#form);
    this.#openForm = null;
    kept.set(this.#key, asks ? { thumb, note: "" } : null);
    this.#send(isWithdrawn ? undefined : { thumb });
    if (asks) this.#focusForm();
  }

  #setAside(given) {
    const { thumb, right_verdict: right, note } = given ?? {};
    if (note || right)
      this.#aside.add(note || `should be ${right}`, { thumb, right_verdict: right || null, note });
  }

  #restore(given) {
    this.#setAside(this.#mine);
    this.#setAside(this.#form);
    kept.set(this.#key, null);
    this.#send(given);
  }

  thumbs() {
    return (
      this.#applies &&
      h(
        "span.thumbs",
        {},
        ["up", "down"].map((thumb) => {
          const label = `The ${this.#target} is ${thumb === "up" ? "right" : "wrong"}`;
          return button(`.quiet.${thumb}`, icon(), () => this.give(thumb), {
            title: label,
            "aria-label": label,
            "aria-pressed": String(this.#mine?.thumb === thumb),
            "data-key": label,
          });
        }),
      )
    );
  }

  details() {
    const form = this.#form;
    const others = this.#all.filter((given) => !form || given !== this.#mine);
    this.#openForm = form && (this.#openForm ?? this.#questions(form));
    return [
      others.map((given) => this.#remark(given)),
      this.#aside.lines((given) => this.#restore(given)),
      this.#openForm,
    ];
  }

  #remark(given) {
    const { who, thumb, right_verdict: right, note, at } = given;
    const reopen = () => {
      kept.set(this.#key, { thumb, right_verdict: right, note });
      this.#view.show();
      this.#focusForm();
    };
    return h(
      "p.remark",
      {},
      `${who}, `,
      when(at),
      `: the ${this.#target} is ${thumb === "up" ? "right" : "wrong"}`,
      right && `, should be ${right}`,
      note && ` · “${note}”`,
      " ",
      given === this.#mine && button(".link", note || right ? "Change" : "Add a note", reopen),
    );
  }

  #questions(form) {
    const target = this.#target;
    const keep = (name) => (event) =>
      kept.set(this.#key, Object.assign(form, { [name]: event.target.value }));
    const close = () => {
      if (form.note !== this.#mine?.note) this.#setAside(form);
      kept.set(this.#key, null);
      this.#view.show();
    };
    const onsubmit = (event) => {
      event.preventDefault();
      kept.set(this.#key, null);
      this.#send({ ...form, right_verdict: form.right_verdict || null });
    };
    const choices = Object.keys(VERDICTS).filter(
      (verdict) => !["unchecked", this.#view.card.finding.verdict].includes(verdict),
    );
    return h(
      `form.feedback.on-${target}`,
      { onsubmit, onkeydown: (event) => event.key === "Escape" && close() },
      target === "verdict" &&
        form.thumb === "down" &&
        h(
          "label",
          {},
          "The right verdict",
          h(
            "select",
            { onchange: keep("right_verdict") },
            h("option", { value: "" }, "Not sure"),
            choices.map((value) =>
              h("option", { value, selected: value === form.right_verdict }, VERDICTS[value].name),
            ),
          ),
        ),
      h("label.note", {}, "Note", h("input", { value: form.note, maxlength: 5000, oninput: keep("note") })),
      h("button", {}, "Send"),
      button(".quiet", "Close", close),
    );
  }

  #focusForm() {
    this.#view.element.querySelector(`.on-${this.#target} :is(select, input)`)?.focus();
  }

  #send(body) {
    this.#run.send(this.#view.card.finding.id, body ? "PUT" : "DELETE", `feedback/${this.#target}`, body);
  }
}

function icon() {
  const [svg, path] = ["svg", "path"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  svg.setAttribute("viewBox", "0 0 20 20");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", THUMB);
  svg.append(path);
  return svg;
}
