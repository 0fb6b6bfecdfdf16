// The cards, worst first, with their filters and the one that the keys act on.

import { CardView } from "./card.js";
import { blank, button, fill, h, kept } from "./dom.js";
import { showKeys } from "./keys.js";
import { VERDICTS, badge, isOpen, plural, sentence, worstFirst } from "./words.js";

export class CardList {
  selected;
  #run;
  #user;
  #onSelect;
  #filter;
  #views = new Map();
  #cards = h("div.cards");
  #filters = h("div.filters", { role: "group", "aria-label": "Filter", tabindex: "-1" });
  #tally = h("span", { role: "status" });
  #note = h("div");
  #isDue = false;

  constructor(run, user, onSelect) {
    this.#run = run;
    this.#user = user;
    this.#onSelect = onSelect;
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
      h("div.scroller", {}, this.#cards, this.#note),
    );
    for (const card of run.cards.values()) this.#update(card);
    this.#arrange();
    run.on("card", (card) => this.#update(card));
    run.on("state", () => this.#arrangeSoon());
    run.on("refused", (request) => this.#views.get(request.findingId)?.restore(request));
  }

  reveal(findingId) {
    const view = this.#views.get(findingId);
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
    this.#onSelect(view.card);
  }

  #update(card) {
    const { id } = card.finding;
    if (!this.#run.cards.has(id)) {
      this.#views.delete(id);
    } else if (this.#views.has(id)) {
      this.#views.get(id).show(card);
    } else {
      const view = new CardView(this.#run, this.#user, card);
      view.element.addEventListener("focusin", () => this.#select(view));
      this.#views.set(id, view);
    }
    this.#arrangeSoon();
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
    fill(this.#note, this.#noteFor(views));
  }

  #showFilters(cards) {
    fill(
      this.#filters,
      cards.length > 0 &&
        ["all", "open", "decided", ...Object.keys(VERDICTS)].map((filter) => {
          const count = cards.filter((card) => matches(card, filter)).length;
          const label = { all: "All", open: "To decide", decided: "Decided" }[filter] ?? badge(filter);
          const isOn = filter === this.#filter;
          return (
            (count > 0 || isOn || !(filter in VERDICTS)) &&
            button(
              "",
              [label, " ", h("span.count", {}, String(count))],
              () => this.#setFilter(isOn ? "all" : filter),
              { "aria-pressed": String(isOn), "data-key": filter },
            )
          );
        }),
    );
  }

  #setFilter(filter) {
    this.#filter = filter;
    kept.set(`filter ${this.#run.id}`, filter);
    this.selected?.element.removeAttribute("aria-current");
    this.selected = undefined;
    this.#onSelect(undefined);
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
        ? "All decided, and ready to download"
        : "Every claim is supported";
    }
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
  if (filter === "decided") return Boolean(card.review.decision);
  return filter === "all" || filter === card.finding.verdict;
}
