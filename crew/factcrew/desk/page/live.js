// One run as the server has it, kept up to date. Fires `state`, `card`, `connection` and `deleted`.

import { api } from "./api.js";
import { kept, toast } from "./dom.js";

const RETRY_MS = 1500;

export class LiveRun extends EventTarget {
  cards = new Map();
  isConnected = true;
  #stream;
  #retry;
  #outbox;
  #sending;

  constructor(id) {
    super();
    this.id = id;
    this.path = `/runs/${id}`;
    this.#outbox = kept.get(`outbox ${id}`) ?? [];
  }

  get hasEnded() {
    return ["done", "failed"].includes(this.state.status);
  }

  on(type, listener) {
    this.addEventListener(type, (event) => listener(event.detail));
  }

  async load() {
    const { report, reviews, sources, ...state } = await api("GET", this.path);
    const { findings, warnings, notes, error } = report.documents[0];
    if (state.revision < this.state?.revision) return;
    this.state = state;
    this.sources = sources;
    this.notes = notes;
    this.warnings = [...(state.status === "done" && error ? [error] : []), ...warnings];
    for (const [id, card] of this.cards) {
      if (!(id in reviews) && this.cards.delete(id)) this.#fire("card", card);
    }
    for (const finding of findings) this.#take({ finding, review: reviews[finding.id] });
    this.#fire("state");
  }

  start() {
    // A browser allows six connections to a host, so only a tab in view holds one.
    document.addEventListener("visibilitychange", () => (document.hidden ? this.#hangUp() : this.refresh()));
    addEventListener("beforeunload", (event) => this.#outbox.length && event.preventDefault());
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

  // Sends a decision or feedback. They go in order, and wait out a lost connection.
  send(findingId, method, part, body) {
    this.#keep([...this.#outbox, { findingId, method, part, body }]);
    this.#fire("card", this.cards.get(findingId));
    return this.flush();
  }

  isUnsent(findingId) {
    return !this.isConnected && this.#outbox.some((request) => request.findingId === findingId);
  }

  flush() {
    this.#sending ??= this.#sendAll().finally(() => (this.#sending = null));
    return this.#sending;
  }

  async #sendAll() {
    while (this.#outbox.length) {
      const { findingId, method, part, body } = this.#outbox[0];
      try {
        this.#take(await api(method, `${this.path}/findings/${encodeURIComponent(findingId)}/${part}`, body));
      } catch (error) {
        if (error.mayPass || error.status === 401) return this.#lost(error);
        toast(error.message);
        this.#fire("refused", { findingId, part, body });
      }
      this.#keep(this.#outbox.slice(1));
    }
  }

  #keep(outbox) {
    this.#outbox = outbox;
    kept.set(`outbox ${this.id}`, outbox.length ? outbox : null);
  }

  #follow() {
    this.#hangUp();
    if (this.hasEnded) return;
    const stream = (this.#stream = new EventSource(`/api${this.path}/events?after=${this.state.revision}`));
    stream.addEventListener("finding", (event) => this.#take(JSON.parse(event.data)));
    stream.addEventListener("state", (event) => {
      this.state = JSON.parse(event.data);
      this.#fire("state");
    });
    stream.addEventListener("end", () => this.refresh());
    stream.addEventListener("deleted", () => this.refresh());
    stream.addEventListener("error", () => this.#lost({}));
  }

  #hangUp() {
    this.#stream?.close();
    clearTimeout(this.#retry);
  }

  #lost(error) {
    this.#hangUp();
    if (error.status === 404) return this.#fire("deleted");
    if (error.status === 401) return location.reload();
    this.#connected(false);
    this.#retry = setTimeout(() => this.refresh(), RETRY_MS);
  }

  #connected(isConnected) {
    if (this.isConnected === isConnected) return;
    this.isConnected = isConnected;
    this.#fire("connection");
    for (const { findingId } of this.#outbox) this.#fire("card", this.cards.get(findingId));
  }

  #take(card) {
    if (this.cards.get(card.finding.id)?.review.revision >= card.review.revision) return;
    this.cards.set(card.finding.id, card);
    this.#fire("card", card);
  }

  #fire(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }
}
