// Decisions and feedback on their way to the desk. They go in order, and wait out a lost connection.

import { api } from "./api.js";
import { isLeaving, kept } from "./kept.js";
import { roughChanges, sentenceOf } from "./spans.js";

export class Outbox {
  refusals = 0;
  #run;
  #handlers;
  #requests;
  #sending;

  // The handlers are `onSent` with the card, `onRefused` with the request and the error, and `onLost`.
  constructor(run, handlers) {
    this.#run = run;
    this.#handlers = handlers;
    this.#requests = kept.get(`outbox ${run.id}`) ?? [];
    addEventListener("beforeunload", (event) => !this.isEmpty && !isLeaving() && event.preventDefault());
  }

  get isEmpty() {
    return !this.#requests.length;
  }

  of(findingId) {
    return this.#requests.filter((request) => request.findingId === findingId);
  }

  add(request) {
    this.#keep([...this.#requests, { ...request, at: new Date().toISOString() }]);
  }

  flush() {
    this.#sending ??= this.#sendAll().finally(() => (this.#sending = null));
    return this.#sending;
  }

  // The card as it will be. With a connection only a rewrite is shown ahead, since its words would vanish otherwise.
  foresee(card, who, isConnected) {
    const requests = this.of(card.finding.id).filter(({ body }) => !isConnected || body?.text);
    const review = { ...card.review, isUnsent: requests.length > 0 };
    for (const { part, body, at } of requests) {
      const target = part.split("/")[1];
      if (target) {
        review.feedback = review.feedback.filter((given) => given.who !== who || given.target !== target);
        if (body) review.feedback.push({ ...body, target, who, at });
        continue;
      }
      const text = body?.choice === "accept" ? review.fix : (body?.text ?? null);
      const { span } = card.finding;
      const replaced = body?.scope === "sentence" ? sentenceOf(span, this.#run.layout.sentences) : span;
      if (review.decision?.choice === "edit" && review.decision.text)
        review.replaced = [review.decision, ...review.replaced];
      review.decision = body ? { choice: body.choice, text, span: replaced, who, at } : null;
      review.changes = (text ?? review.fix) === null ? [] : roughChanges(replaced, text ?? review.fix);
    }
    return { ...card, review };
  }

  async #sendAll() {
    while (!this.isEmpty) {
      const request = this.#requests[0];
      const outcome = await this.#send(request).catch((error) => error);
      if (outcome.mayPass || outcome.status === 401) return this.#handlers.onLost(outcome);
      this.#keep(this.#requests.slice(1));
      this.refusals += outcome instanceof Error;
      await (outcome instanceof Error
        ? this.#handlers.onRefused(request, outcome)
        : this.#handlers.onSent(outcome));
    }
  }

  // A card is not stale for a decision that this tab has made itself.
  async #send({ findingId, method, part, body, seen }) {
    const path = `${this.#run.path}/findings/${encodeURIComponent(findingId)}/${part}`;
    if (seen === undefined) return api(method, path, body);
    const key = `decided ${this.#run.id} ${findingId}`;
    seen = Math.max(seen, kept.get(key) ?? 0);
    const card = await (body ? api(method, path, { ...body, seen }) : api(method, `${path}?seen=${seen}`));
    kept.set(key, card.review.revision);
    return card;
  }

  #keep(requests) {
    this.#requests = requests;
    kept.set(`outbox ${this.#run.id}`, requests.length ? requests : null);
  }
}
