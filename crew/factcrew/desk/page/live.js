// One run as the server has it, kept up to date. Fires `state`, `detail`, `card`, `change`, `refused`, `connection` and `deleted`.

import { Refusal, api } from "./api.js";
import { toast } from "./dom.js";
import { reloadToSignIn } from "./kept.js";
import { Outbox } from "./outbox.js";
import { overlaps } from "./spans.js";
import { isTaken } from "./words.js";

const RETRY_MS = 1500;

export class LiveRun extends EventTarget {
  cards = new Map();
  isConnected = true;
  #saved = new Map();
  #taken = new Map(); // the changes of each card whose fix is taken
  #user;
  #stream;
  #retry;
  #outbox;

  constructor(id, user) {
    super();
    this.id = id;
    this.path = `/runs/${id}`;
    this.#user = user;
    this.#outbox = new Outbox(this, {
      onSent: (card) => this.#take(card, true),
      onRefused: (request, error) => this.#refused(request, error),
      onLost: (error) => this.#lost(error),
    });
  }

  get hasEnded() {
    return ["done", "failed"].includes(this.state.status);
  }

  get isLocked() {
    return Boolean(this.state.sign_off);
  }

  get isCompared() {
    return this.state.version > 1 && this.state.status === "done";
  }

  on(type, listener) {
    this.addEventListener(type, (event) => listener(event.detail));
  }

  cardsOn(span) {
    return [...this.cards.values()].filter((card) => overlaps(card.finding.span, span));
  }

  // The taken changes there, in order. Two cards can call for the same one, which is made once.
  changesOn({ start, end }) {
    const near = [...this.#taken.values()].flat().filter(([first, last]) => first <= end && start <= last);
    return [...new Map(near.map((change) => [String(change), change])).values()].sort(([a], [b]) => a - b);
  }

  // Gives the revision that it has read.
  async load() {
    this.layout ??= await api("GET", `${this.path}/layout`);
    const { report, reviews, sources, versions, former, ...state } = await api("GET", this.path);
    const { findings, warnings, notes, error, coverage } = report.documents[0];
    if (!(state.revision < this.state?.revision)) this.state = state;
    Object.assign(this, { sources, versions, notes, error, coverage, former: former ?? [] });
    this.warnings = [...(state.status === "done" && error ? [error] : []), ...warnings];
    for (const [id, card] of this.#saved) {
      if (id in reviews || card.review.revision > state.revision) continue;
      this.#saved.delete(id);
      this.cards.delete(id);
      this.#fire("card", card);
    }
    for (const finding of findings) this.#take({ finding, review: reviews[finding.id] });
    this.skipped = this.#unchecked();
    this.#fire("detail");
    this.#fire("state");
    return state.revision;
  }

  start() {
    // A browser allows six connections to a host, so only a tab in view holds one.
    document.addEventListener("visibilitychange", () => (document.hidden ? this.#hangUp() : this.refresh()));
    this.#follow();
    this.flush();
  }

  async refresh() {
    this.#hangUp();
    try {
      await this.load();
      this.#connected(true);
      this.#follow();
      await this.flush();
    } catch (error) {
      this.#lost(error);
    }
  }

  async act(method, action) {
    try {
      await api(method, `${this.path}/${action}`);
    } finally {
      await this.refresh();
    }
  }

  // Gives the id of the first card that it makes.
  async checkWords({ start, end }) {
    const cards = await api("POST", `${this.path}/selections`, { start, end });
    for (const card of cards) this.#take(card);
    await this.load();
    return cards[0].finding.id;
  }

  // `seen` is the card's revision when the editor began to decide.
  send(findingId, method, part, body, seen) {
    this.#outbox.add({ findingId, method, part, body, seen });
    this.#show(findingId);
    return this.flush();
  }

  flush() {
    return this.#outbox.flush();
  }

  // The revision whose decisions are those on the screen, for whatever must match them.
  async seen() {
    const { refusals } = this.#outbox;
    await this.flush();
    if (!this.#outbox.isEmpty)
      throw new Refusal(0, "some decisions are not saved yet; try again when the connection returns");
    const decisions = () =>
      JSON.stringify([...this.cards.values()].flatMap((card) => card.review.decision ?? []));
    const before = decisions();
    const revision = await this.load();
    if (before === decisions() && refusals === this.#outbox.refusals) return revision;
    throw new Refusal(409, "another editor has just changed a decision; look at it, then try again");
  }

  // A run that was cut short, or is from before coverage was kept, gives no reasons.
  #unchecked() {
    if (!this.hasEnded) return [];
    const reason =
      this.state.status === "done"
        ? "no claim was found here"
        : "it has no verdict from before the check ended";
    const all =
      this.coverage?.skipped ??
      this.layout.sentences.map(([text, start, end]) => ({ span: { text, start, end }, reason }));
    const spans = [...this.cards.values()].map((card) => card.finding.span);
    return all.filter((one) => !spans.some((span) => overlaps(span, one.span)));
  }

  async #refused(request, error) {
    toast(error.message);
    await this.load().catch(() => {});
    this.#show(request.findingId);
    this.#fire("refused", request);
  }

  #follow() {
    this.#hangUp();
    const stream = (this.#stream = new EventSource(
      `/api${this.path}/events?stay=true&after=${this.state.revision}`,
    ));
    stream.addEventListener("finding", (event) => {
      const card = JSON.parse(event.data);
      this.#take(card);
      if (card.review.selected_by && this.hasEnded) this.load().catch(() => {});
    });
    stream.addEventListener("state", (event) => this.#takeState(JSON.parse(event.data)));
    stream.addEventListener("deleted", () => this.refresh());
    stream.addEventListener("error", () => this.#lost({}));
  }

  #takeState(state) {
    if (state.revision < this.state.revision) return;
    const outline = (one) =>
      JSON.stringify([one.status, one.superseded, one.sign_off, one.progress.disclosure]);
    if (outline(state) !== outline(this.state)) return this.refresh();
    this.state = state;
    this.#fire("state");
  }

  #hangUp() {
    this.#stream?.close();
    clearTimeout(this.#retry);
  }

  #lost(error) {
    this.#hangUp();
    if (error.status === 404) return this.#fire("deleted");
    if (error.status === 401) return reloadToSignIn();
    this.#connected(false);
    this.#retry = setTimeout(() => this.refresh(), RETRY_MS);
  }

  #connected(isConnected) {
    if (this.isConnected === isConnected) return;
    this.isConnected = isConnected;
    this.#fire("connection");
    for (const id of this.#saved.keys()) if (this.#outbox.of(id).length) this.#show(id);
  }

  #take(card, isAnswer) {
    const { id } = card.finding;
    const isNews = !(this.#saved.get(id)?.review.revision >= card.review.revision);
    if (isNews) this.#saved.set(id, card);
    if (isNews || isAnswer) this.#show(id);
  }

  #show(id) {
    if (!this.#saved.has(id)) return;
    const card = this.#outbox.foresee(this.#saved.get(id), this.#user, this.isConnected);
    const before = this.#taken.get(id) ?? [];
    if (isTaken(card)) this.#taken.set(id, card.review.changes);
    else this.#taken.delete(id);
    card.review.isCovered = this.#isCovered(card);
    this.cards.set(id, card);
    this.#fire("card", card);
    // A cut or a rewrite can reach beyond its own claim.
    for (const [start, end] of [...before, ...(this.#taken.get(id) ?? [])]) {
      this.#fire("change", { start, end });
      for (const other of this.cardsOn({ start, end }))
        if (other.review.isCovered !== this.#isCovered(other)) this.#show(other.finding.id);
    }
  }

  // Whether most of its words are changed on other cards.
  #isCovered({ finding: { span }, review }) {
    if (review.decision || !span) return false;
    const sizes = this.changesOn(span).map(
      ([start, end]) => Math.min(end, span.end) - Math.max(start, span.start),
    );
    return 2 * sizes.reduce((sum, size) => sum + size, 0) > span.end - span.start;
  }

  #fire(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
