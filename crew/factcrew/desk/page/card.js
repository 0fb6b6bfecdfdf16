// One claim: its verdict, its evidence, the fix, and what the editor does about it.

import { button, fill, h, kept } from "./dom.js";
import { quotation } from "./evidence.js";
import { Rating } from "./rating.js";
import { VERDICTS, badge, when } from "./words.js";

const DECIDED = { accept: "✓ Accepted", edit: "✎ Rewritten", reject: "✕ Rejected" };
const ADVICE = {
  HEDGE: "No source gives a wording. Attribute it, soften it or cut it.",
  CLARIFY: "No source gives a wording. Make it more exact.",
};

export class CardView {
  #run;
  #key;
  #typed; // the rewrite in progress, or null
  #openEditor;

  constructor(run, user, card) {
    this.#run = run;
    this.#key = `rewrite ${run.id} ${card.finding.id}`;
    this.#typed = kept.get(this.#key);
    this.element = h("article.card", { tabindex: "0", "data-id": card.finding.id });
    this.ratings = {
      verdict: new Rating(run, user, this, "verdict"),
      rewrite: new Rating(run, user, this, "rewrite"),
    };
    this.show(card);
  }

  show(card = this.card) {
    this.card = card;
    const { finding, review } = card;
    const place = finding.span?.page
      ? `page ${finding.span.page}`
      : finding.span?.line && `line ${finding.span.line}`;
    const facts = [
      finding.verdict !== "unchecked" && `${Math.round(100 * finding.confidence)}% confident`,
      place,
    ];
    this.element.dataset.verdict = finding.verdict;
    this.element.toggleAttribute("data-decided", Boolean(review.decision));
    this.element.setAttribute("aria-label", `${VERDICTS[finding.verdict].name}: ${finding.claim}`);
    fill(
      this.element,
      h(
        "header",
        {},
        badge(finding.verdict),
        h("span.soft", {}, facts.filter(Boolean).join(" · ")),
        this.ratings.verdict.thumbs(),
      ),
      this.ratings.verdict.details(),
      h("h2.claim", { dir: "auto" }, finding.claim),
      h("p.reasoning", {}, finding.reasoning),
      finding.fix_caveat && h("p.soft", {}, `Take care with the fix, as ${finding.fix_caveat}.`),
      finding.evidence.map((evidence) => quotation(evidence, this.#run)),
      this.#typed === null
        ? [this.#fix(), this.ratings.rewrite.details(), this.#actions()]
        : (this.#openEditor ??= this.#editor()),
      this.#run.isUnsent(finding.id) &&
        h("p.unsent", {}, "Not saved yet. It will be when the connection returns."),
    );
  }

  accept() {
    if (this.card.review.fix !== null) this.#decide({ choice: "accept" });
  }

  reject() {
    if (this.card.finding.verdict !== "supported") this.#decide({ choice: "reject" });
  }

  undo() {
    this.#run.send(this.card.finding.id, "DELETE", "decision");
  }

  edit() {
    const { finding, review } = this.card;
    this.#type(this.#typed ?? review.decision?.text ?? (review.fix || finding.span.text));
    this.show();
    const area = this.element.querySelector(".editor textarea");
    area.focus();
    area.setSelectionRange(area.value.length, area.value.length);
    this.element.querySelector(".editor").scrollIntoView({ block: "nearest" });
  }

  // A rewrite that the desk refused goes back into the editor.
  restore({ body }) {
    if (body?.choice !== "edit") return;
    this.#type(body.text);
    this.show();
  }

  #decide(decision) {
    this.#type(null);
    this.#run.send(this.card.finding.id, "PUT", "decision", decision);
  }

  #type(text) {
    this.#typed = text;
    if (text === null) this.#openEditor = null;
    kept.set(this.#key, text);
  }

  #fix() {
    const { finding, review } = this.card;
    const isRewritten = review.decision?.choice === "edit";
    if (review.fix === null && !isRewritten)
      return !review.decision && finding.action in ADVICE && h("p.advice", {}, ADVICE[finding.action]);
    const title = isRewritten ? "Rewrite" : review.fix === "" ? "Suggested cut" : "Suggested fix";
    return h(
      "div.fix",
      { "data-rejected": review.decision?.choice === "reject" },
      h("header", {}, h("h3", {}, title), review.fix !== null && this.ratings.rewrite.thumbs()),
      h("p.diff", { dir: "auto" }, diff(finding.span, review.changes)),
    );
  }

  #actions() {
    const {
      finding,
      review: { decision, fix },
    } = this.card;
    const action = (style, label, act) =>
      button(style, [label, h("kbd", { "aria-hidden": "true" }, label[0])], act, {
        "data-key": label,
        "aria-keyshortcuts": label[0],
      });
    if (decision) {
      return h(
        "div.actions",
        {},
        h(
          "span.decided",
          {},
          h("strong", {}, DECIDED[decision.choice]),
          ` by ${decision.who}, `,
          when(decision.at),
        ),
        action(".quiet", "Edit", () => this.edit()),
        action("", "Undo", () => this.undo()),
      );
    }
    return (
      !["supported", "unchecked"].includes(finding.verdict) &&
      h(
        "div.actions",
        {},
        fix !== null && action(".primary", "Accept", () => this.accept()),
        action("", "Edit", () => this.edit()),
        action("", "Reject", () => this.reject()),
      )
    );
  }

  #editor() {
    const save = () => this.#decide({ choice: "edit", text: this.#typed });
    const cancel = () => {
      this.#type(null);
      this.show();
    };
    const area = h(
      "textarea",
      {
        dir: "auto",
        maxlength: 5000,
        oninput: () => this.#type(area.value),
        onkeydown(event) {
          if (event.isComposing || event.shiftKey || !["Enter", "Escape"].includes(event.key)) return;
          event.preventDefault();
          (event.key === "Enter" ? save : cancel)();
        },
      },
      this.#typed,
    );
    return h(
      "div.editor",
      {},
      h("label", {}, h("span", {}, "Your wording, in place of “", this.card.finding.span.text, "”"), area),
      h(
        "div.actions",
        {},
        button(".primary", ["Save", h("kbd", { "aria-hidden": "true" }, "Enter")], save),
        button("", ["Cancel", h("kbd", { "aria-hidden": "true" }, "Esc")], cancel),
      ),
    );
  }
}

// The offsets count code points, which a JavaScript string does not.
function diff(span, changes) {
  const characters = Array.from(span.text);
  const part = (start, end) => characters.slice(start - span.start, end - span.start).join("");
  let at = span.start;
  const parts = changes.map(([start, end, text]) => {
    const same = part(at, start);
    at = end;
    return [same, start < end && h("del", {}, part(start, end)), text && h("ins", {}, text)];
  });
  return [parts, part(at, span.end)];
}
