// The cards, worst first, with their filters and the one that the keys act on.

import { CardView } from "./card.js";
import { blank, button, fill, h } from "./dom.js";
import { kept } from "./kept.js";
import { showKeys } from "./keys.js";
import { formerNote, skippedNote } from "./notes.js";
import { sentenceOf } from "./spans.js";
import { VERDICTS, badge, isOpen, isTaken, plural, sentence, worstFirst } from "./words.js";

const FILTERS = {
  all: "All",
  open: "To decide",
  decided: "Decided",
  resolved: "Resolved",
  remains: "Remains",
  new: "New",
  ...Object.fromEntries(Object.keys(VERDICTS).map((verdict) => [verdict, null])),
  skipped: "Text not checked",
};

export class CardList {
  selected;
  #run;
  #room;
  #filter;
  #views = new Map();
  #cards = h("div.cards");
  #filters = h("div.filters", { role: "group", "aria-label": "Filter", tabindex: "-1" });
  #tally = h("span", { role: "status" });
  #others = h("div.cards");
  #shownNotes;
  #note = h("div");
  #isDue = false;

  // `room` is what the rest of the page offers: the desk, the side pane, and showing a place in the draft.
  constructor(run, room) {
    this.#run = run;
    this.#room = room;
    this.#filter = kept.get(`filter ${run.id}`) ?? "all";
    this.element = h(
      "section.list",
      { "aria-label": "Claims" },
      h(
        "div.list-head",
        {},
        h("div.tally", {}, this.#tally, button(".quiet.keys", ["Keys", h("kbd", {}, "?")], showKeys)),
        this.#filters,
      ),
      h("div.scroller", {}, this.#cards, this.#others, this.#note),
    );
    for (const card of run.cards.values()) this.#update(card);
    this.#arrange();
    run.on("card", (card) => this.#update(card));
    run.on("change", (span) => this.#showSentenceAt(span));
    run.on("state", () => this.#arrangeSoon());
    let wasLocked = run.isLocked;
    run.on("detail", () => {
      if (wasLocked !== run.isLocked) for (const view of this.#views.values()) view.show();
      wasLocked = run.isLocked;
    });
    run.on("refused", (request) => this.#views.get(request.findingId)?.restore(request));
  }

  reveal(findingId) {
    const view = this.#views.get(findingId);
    if (["skipped", "resolved"].includes(this.#filter)) this.setFilter("all");
    if (!view.element.isConnected) this.#arrange();
    this.#select(view);
    view.element.focus({ preventScroll: true });
    view.element.scrollIntoView({ block: "nearest" });
  }

  move(by) {
    const shown = this.#sorted().filter((view) => !view.element.hidden);
    const next = this.selected ? shown[shown.indexOf(this.selected) + by] : shown[0];
    if (next) this.reveal(next.card.finding.id);
  }

  #select(view) {
    if (view === this.selected) return;
    this.selected?.element.removeAttribute("aria-current");
    view.element.setAttribute("aria-current", "true");
    this.selected = view;
    view.element.hidden = false;
    this.#room.onSelect(view.card);
  }

  #update(card) {
    const { id } = card.finding;
    if (!this.#run.cards.has(id)) {
      this.#views.delete(id);
    } else if (this.#views.has(id)) {
      this.#views.get(id).show(card);
    } else {
      const view = new CardView(this.#run, this.#room, card);
      view.element.addEventListener("focusin", () => this.#select(view));
      this.#views.set(id, view);
    }
    this.#arrangeSoon();
  }

  // A rewrite or a cut is shown with the other changes to its sentence.
  #showSentenceAt(span) {
    const sentence = sentenceOf({ text: "", ...span }, this.#run.layout.sentences);
    for (const card of this.#run.cardsOn(sentence).filter(isTaken))
      this.#views.get(card.finding.id)?.show(card);
  }

  #sorted() {
    return [...this.#views.values()].sort((one, other) => worstFirst(one.card, other.card));
  }

  #arrangeSoon() {
    if (this.#isDue) return;
    this.#isDue = true;
    // Cards hold still under the pointer, so that one arriving above cannot take a click meant for another.
    requestAnimationFrame(() => {
      const held = this.#cards.querySelector(".card:hover");
      const top = held?.getBoundingClientRect().top;
      this.#isDue = false;
      this.#arrange();
      if (held && !held.hidden) this.#cards.parentElement.scrollTop += held.getBoundingClientRect().top - top;
    });
  }

  #arrange() {
    const views = this.#sorted();
    fill(
      this.#cards,
      views.map((view) => view.element),
    );
    for (const view of views)
      view.element.hidden = !matches(view.card, this.#filter) && view !== this.selected;
    const cards = views.map((view) => view.card);
    this.#showFilters(cards);
    this.#showTally(cards);
    const notes = this.#notes(this.#filter);
    const wording = JSON.stringify([this.#filter, notes, this.#run.isLocked]);
    const write = this.#filter === "skipped" ? skippedNote : formerNote;
    if (wording !== this.#shownNotes)
      fill(
        this.#others,
        notes.map((one) => write(one, this.#run, this.#room)),
      );
    this.#shownNotes = wording;
    fill(this.#note, !notes.length && this.#noteFor(views));
  }

  // What a filter shows that is no card.
  #notes(filter) {
    const { former, skipped } = this.#run;
    if (filter === "skipped") return skipped;
    if (filter === "resolved") return former.filter((one) => one.outcome !== "unclaimed");
    const isLeft = (one) => one.outcome === "unclaimed" && !this.#run.cardsOn(one.span).length;
    return filter === "remains" ? former.filter(isLeft) : [];
  }

  #showFilters(cards) {
    const always = [
      "all",
      "open",
      "decided",
      ...(this.#run.isCompared ? ["resolved", "remains", "new"] : []),
    ];
    fill(
      this.#filters,
      Object.entries(FILTERS).map(([filter, label]) => {
        const count = cards.filter((card) => matches(card, filter)).length + this.#notes(filter).length;
        const isOn = filter === this.#filter;
        return (
          (count > 0 || ((isOn || always.includes(filter)) && (cards.length > 0 || this.#run.hasEnded))) &&
          button(
            "",
            [label ?? badge(filter), " ", h("span.count", {}, String(count))],
            () => this.setFilter(isOn ? "all" : filter),
            { "aria-pressed": String(isOn), "data-key": filter },
          )
        );
      }),
    );
  }

  setFilter(filter) {
    this.#filter = filter;
    kept.set(`filter ${this.#run.id}`, filter);
    this.selected?.element.removeAttribute("aria-current");
    this.selected = undefined;
    this.#room.onSelect(undefined);
    this.#arrange();
  }

  #showTally(cards) {
    const open = cards.filter(isOpen).length;
    let text = open ? `${plural(open, "claim")} to decide` : "Claims";
    if (
      !open &&
      cards.length &&
      this.#run.state.status === "done" &&
      !cards.some((card) => matches(card, "unchecked"))
    ) {
      text = cards.some((card) => card.review.decision)
        ? "All decided, and ready to sign off"
        : "Every claim is supported";
    }
    if (this.#run.isLocked) text = open ? `Signed off with ${plural(open, "claim")} undecided` : "Signed off";
    if (this.#tally.textContent !== text) this.#tally.textContent = text;
  }

  #noteFor(views) {
    const { status, ahead } = this.#run.state;
    if (views.length && views.every((view) => view.element.hidden)) {
      return blank("Nothing here", "No claim matches this filter.");
    }
    if (views.length) return !this.#run.hasEnded && h("p.more.soft", {}, "More claims are on their way…");
    const place = ahead
      ? `${plural(ahead, "draft is", "drafts are")} ahead of this one.`
      : "It starts when a worker is free.";
    return {
      queued: () =>
        blank("Waiting in the queue", `${place} You can close this page and come back by its link.`),
      running: () => blank("Reading the draft", "Each claim appears here as soon as it has a verdict."),
      failed: () => blank("No verdicts", "The check ended before any claim had one."),
      done: () => blank("No claims to check", this.#run.warnings.map(sentence).join(" ")),
    }[status]();
  }
}

function matches(card, filter) {
  if (filter === "open") return isOpen(card);
  if (filter === card.review.standing?.kind) return true;
  if (filter === "decided") return Boolean(card.review.decision);
  return filter === "all" || filter === card.finding.verdict;
}
