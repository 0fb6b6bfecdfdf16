// The files on the form. Whatever is not taken, or is lost with a reload, is told in `said`.

import { contentOf, names } from "./files.js";
import { kept } from "./kept.js";

const MOST_NAMED = 12;

export class Choices {
  draft = null;
  sources = [];
  #said = [];
  #key;
  #suffixes;
  #lost;

  constructor(key, suffixes) {
    this.#key = key;
    this.#suffixes = suffixes;
    this.#lost = kept.get(key) ?? [];
  }

  get all() {
    return [this.draft, ...this.sources].filter(Boolean);
  }

  get said() {
    const lost = `A browser cannot keep files over a reload. Choose these again: ${this.#lost.join(", ")}.`;
    return [...(this.#lost.length ? [lost] : []), ...this.#said].join("\n");
  }

  say(...sentences) {
    this.#said = sentences.filter(Boolean);
    this.#lost = this.#lost.filter((name) => !this.all.some((one) => one.name === name));
    kept.set(this.#key, [...this.#lost, ...this.all.map((one) => one.name)]);
  }

  takeDraft(files, said = []) {
    const first = files.find((one) => !one.name.includes("/"));
    const others = files.filter((one) => one !== first);
    const replaced = first && this.draft && this.draft.name !== first.name && this.draft;
    this.draft = first ?? this.draft;
    this.say(
      ...said,
      replaced && `${first.name} has taken the place of ${replaced.name}.`,
      others.length &&
        `A draft is one file, so these were not taken: ${listed(others)}. Drop sources on the part below.`,
    );
  }

  async takeSources(files, said = []) {
    const isKnown = ({ name }) => this.#suffixes.some((suffix) => name.toLowerCase().endsWith(suffix));
    const passed = files.filter(
      (one) => one.name.includes("/") && (!isKnown(one) || /\/(\.|~\$)/.test(one.name)),
    );
    const taken = files.filter((one) => !passed.includes(one));
    const earlier = this.sources;
    this.sources = [...earlier, ...taken];
    for (const old of earlier)
      for (const one of taken) if (old.name === one.name && (await givesWay(old, one))) this.remove(old);
    this.say(
      ...said,
      passed.length && `Left out, as hidden or of a format that is not read: ${listed(passed)}.`,
    );
  }

  remove(chosen) {
    if (chosen === this.draft) this.draft = null;
    this.sources = this.sources.filter((other) => other !== chosen);
    this.say();
  }

  // Gives each its `content`, or throws naming those that cannot be read.
  async read() {
    for (const one of this.all) one.isFaulty = !(one.content = await contentOf(one));
    const changed = this.all.filter((one) => one.isFaulty);
    if (changed.length)
      throw new Error(`${names(changed)}: changed, moved or deleted since you chose it; choose it again.`);
  }

  // The desk names each file that it refuses at the start of a line.
  blame(problem) {
    for (const one of this.all)
      one.isFaulty ||= problem.split("\n").some((line) => line.startsWith(`${one.file.name}:`));
  }

  forget() {
    kept.set(this.#key, null);
  }
}

// To the same file chosen again, but not to another of its name.
async function givesWay(old, one) {
  const [before, now] = await Promise.all([old, one].map(({ file }) => file.text().catch(() => null)));
  return before === null || before === now;
}

function listed(files) {
  return (
    names(files.slice(0, MOST_NAMED)) +
    (files.length > MOST_NAMED ? ` and ${files.length - MOST_NAMED} more` : "")
  );
}
