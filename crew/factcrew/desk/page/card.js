// One claim: its verdict, its evidence, the fix, and what the editor does about it.

import { button, fill, h, toast } from "./dom.js";
import { Editor, LONGEST } from "./editor.js";
import { quotation } from "./evidence.js";
import { askGoogle } from "./google.js";
import { Rating } from "./rating.js";
import { showSource } from "./source.js";
import { applied, changed, meet, sentenceOf } from "./spans.js";
import { VERDICTS, badge, deed, isCut, isOpen, isTaken, placeOf, when } from "./words.js";

const SIGNS = { Accepted: "✓", Rewritten: "✎", Rejected: "✕", Cut: "✂" };
const ADVICE = {
  HEDGE: "No source gives a wording. Attribute it, soften it or cut it.",
  CLARIFY: "No source gives a wording. Make it more exact.",
};

export class CardView {
  #run;
  #room;
  #editor;

  constructor(run, room, card) {
    this.#run = run;
    this.#room = room;
    this.card = card;
    this.#editor = new Editor(
      `sentence ${run.id} ${card.finding.id}`,
      (text, seen) => this.#save(text, seen),
      () => this.show(),
    );
    this.element = h("article.card", { tabindex: "0", "data-id": card.finding.id });
    this.ratings = {
      verdict: new Rating(run, room.desk.user, this, "verdict"),
      rewrite: new Rating(run, room.desk.user, this, "rewrite"),
    };
    this.show(card);
  }

  show(card = this.card) {
    this.card = card;
    const { finding, review } = card;
    const isEditing = this.#editor.isOpen;
    this.element.dataset.verdict = finding.verdict;
    this.element.toggleAttribute("data-decided", Boolean(review.decision));
    this.element.setAttribute("aria-label", `${VERDICTS[finding.verdict].name}: ${finding.claim}`);
    fill(
      this.element,
      this.#header(),
      this.ratings.verdict.details(),
      h("h2.claim", { dir: "auto" }, finding.claim),
      h("p.reasoning", {}, review.is_waiting ? "The verdict will appear here." : finding.reasoning),
      finding.fix_caveat && h("p.soft", {}, `Take care with the fix, as ${finding.fix_caveat}.`),
      finding.evidence.map((evidence, at) => quotation(evidence, () => this.showSource(at))),
      (!isEditing || review.decision) && [this.#fix(), this.ratings.rewrite.details()],
      isEditing ? [this.#decided(), this.#editor.element(this.#hint())] : this.#actions(),
      this.#replaced(),
      this.#editor.setAside((text) => this.#open(text)),
      review.isUnsent &&
        h(
          "p.unsent",
          {},
          this.#run.isConnected ? "Saving…" : "Not saved yet. It will be when the connection returns.",
        ),
    );
  }

  accept() {
    if (this.card.review.fix !== null) this.#decideOver({ choice: "accept" });
  }

  reject() {
    if (this.card.finding.verdict !== "supported") this.#decideOver({ choice: "reject" });
  }

  cut() {
    this.#decideOver({ choice: "edit", text: "" });
  }

  undo() {
    this.#editor.close();
    this.#send("DELETE");
  }

  edit() {
    if (this.#run.isLocked || !this.card.finding.span) return;
    if (this.#editor.isOpen) return this.#editor.focus();
    const { review } = this.card;
    const taken = this.#run.changesOn(this.#sentence);
    const isOffered =
      review.fix &&
      !review.decision &&
      !review.changes.some((one) => taken.some((other) => meet(one, other)));
    const changes = [...taken, ...(isOffered ? review.changes : [])].sort(([a], [b]) => a - b);
    const text = applied(this.#sentence, changes).trim() || this.#sentence.text;
    this.#open(text, text.replaceAll("\r\n", "\n"));
  }

  showSource(at) {
    if (this.card.finding.evidence[at]) showSource(this.#room.side, this.#run, this.card.finding, at);
  }

  // A rewrite that the desk refused goes back into the editor.
  restore({ body }) {
    if (!body?.text) return;
    this.#editor.open(body.text, this.#seen);
    this.show();
  }

  // What the editor rewrites: the claim's sentence, unless that is too long to send.
  get #sentence() {
    const { span } = this.card.finding;
    const sentence = sentenceOf(span, this.#run.layout.sentences);
    return sentence.text.length < LONGEST / 2
      ? { ...sentence, scope: "sentence" }
      : { ...span, scope: "claim" };
  }

  get #neighbours() {
    return this.#run.cardsOn(this.#sentence).filter((card) => card.finding.id !== this.card.finding.id);
  }

  // A rewrite may go over the fixes on the sentence's other cards, so it has to have seen those too.
  get #seen() {
    return Math.max(...[this.card, ...this.#neighbours].map((card) => card.review.revision));
  }

  #open(text, opening) {
    this.#editor.open(text.replaceAll("\r\n", "\n"), this.#seen, opening);
    this.show();
    this.#editor.focus();
  }

  #save(typed, seen) {
    const { text: old, scope } = this.#sentence;
    // A textarea has one kind of line end, and the draft keeps its own.
    const text = typed.trim() && (old.includes("\r\n") ? typed.replaceAll("\n", "\r\n") : typed);
    if (text !== old) this.#send("PUT", { choice: "edit", text, scope }, seen);
    else if (isTaken(this.card)) this.#send("DELETE", undefined, seen);
    else this.show();
  }

  // One key never takes the place of a rewrite.
  #decideOver(decision) {
    const { decision: old } = this.card.review;
    if (old?.choice === "edit" && old.text)
      return toast(`This claim has a rewrite by ${old.who}. Undo it first.`);
    this.#editor.close();
    this.#send("PUT", decision);
  }

  #send(method, body, seen = this.card.review.revision) {
    this.#run.send(this.card.finding.id, method, "decision", body, seen);
  }

  #hint() {
    return `Your wording, in place of “${this.#sentence.text}”`;
  }

  #header() {
    const { finding, review } = this.card;
    const { kind, was } = review.standing ?? {};
    const facts = [
      finding.verdict !== "unchecked" && `${Math.round(100 * finding.confidence)}% confident`,
      finding.span && placeOf(finding.span),
      review.selected_by && `selected by ${review.selected_by}`,
    ];
    return h(
      "header",
      {},
      badge(finding.verdict, review.is_waiting ? "Checking…" : undefined),
      kind &&
        h(
          "span.tag",
          {},
          kind === "new" ? "New" : "Remains",
          was && was !== finding.verdict && `, was ${was}`,
        ),
      h("span.soft", {}, facts.filter(Boolean).join(" · ")),
      this.ratings.verdict.thumbs(),
    );
  }

  #fix() {
    const { finding, review } = this.card;
    const isOwn = isCut(this.card) || (isTaken(this.card) && review.decision.text !== review.fix);
    if (review.fix === null && !isOwn)
      return !review.decision && finding.action in ADVICE && h("p.advice", {}, ADVICE[finding.action]);
    const span = isOwn ? this.#sentence : finding.span;
    const title = isCut(this.card)
      ? "Cut"
      : isOwn
        ? "Rewrite"
        : review.fix === ""
          ? "Suggested cut"
          : "Suggested fix";
    const changes = isOwn ? this.#run.changesOn(span) : review.changes;
    const diff = changed(span, changes).map(([same, removed, added]) => [
      same,
      removed && h("del", {}, removed),
      added && h("ins", {}, added),
    ]);
    const isPartlyCut = isCut(this.card) && /[\p{L}\p{N}]/u.test(applied(span, changes));
    return h(
      "div.fix",
      { "data-rejected": review.decision?.choice === "reject" },
      h("header", {}, h("h3", {}, title), review.fix !== null && this.ratings.rewrite.thumbs()),
      h("p.diff", { dir: "auto" }, diff),
      isPartlyCut &&
        h("p.advice", {}, "Read what is left of the sentence, and edit it if it does not stand."),
    );
  }

  #decided() {
    const { decision } = this.card.review;
    const name = decision && deed(decision);
    return (
      decision &&
      h(
        "span.decided",
        {},
        h("strong", {}, `${SIGNS[name]} ${name}`),
        ` by ${decision.who}, `,
        when(decision.at),
      )
    );
  }

  #replaced() {
    const lines = this.card.review.replaced.map(({ who, text, span }) => {
      const restore = () =>
        this.#send("PUT", { choice: "edit", text, scope: span ? "sentence" : "claim" }, this.#seen);
      return h(
        "p.aside",
        { dir: "auto" },
        `Earlier wording by ${who}: “${text}” `,
        button(".link", "Restore", restore),
      );
    });
    const more =
      lines.length > 2 &&
      h("details.aside", {}, h("summary", {}, `${lines.length - 2} more`), lines.slice(2));
    return !this.#run.isLocked && [lines.slice(0, 2), more];
  }

  #actions() {
    const { finding, review } = this.card;
    const { desk, side, checkWords } = this.#room;
    const action = (style, label, key, act) =>
      !this.#run.isLocked &&
      button(style, [label, h("kbd", { "aria-hidden": "true" }, key)], act, {
        "data-key": label,
        "aria-keyshortcuts": key,
      });
    const isAsking = isOpen(this.card);
    const canRetry =
      review.selected_by && finding.verdict === "unchecked" && !review.is_waiting && !this.#run.isLocked;
    const actions = [
      this.#decided(),
      review.isCovered && h("span.decided", {}, "Its words are changed on another card."),
      isAsking && review.fix !== null && action(".primary", "Accept", "A", () => this.accept()),
      finding.span && action(isAsking ? "" : ".quiet", "Edit", "E", () => this.edit()),
      finding.span &&
        !review.decision &&
        !review.isCovered &&
        action(isAsking ? "" : ".quiet", "Cut", "X", () => this.cut()),
      isAsking && action("", "Reject", "R", () => this.reject()),
      review.decision && action("", "Undo", "U", () => this.undo()),
      canRetry && button("", "Check again", () => checkWords(finding.span)),
      desk.google &&
        button(".quiet.google", "Ask Google", () => askGoogle(side, this.#run, finding), {
          title: `Sends this claim and its sentence to ${desk.google}`,
        }),
    ];
    return actions.some(Boolean) && h("div.actions", {}, actions);
  }
}
