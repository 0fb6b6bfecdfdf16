// What is being typed or waits to be sent. It survives a reload, goes with the tab, and is cleared by signing out.

import { button, h } from "./dom.js";

const SIGNED_OUT = "signed out";
let isClosed = false;

// Storage may be full or switched off; the page works without it.
function attempt(work) {
  try {
    return work();
  } catch {
    return null;
  }
}

export const kept = {
  get: (key) => attempt(() => JSON.parse(sessionStorage.getItem(key))),
  set(key, value) {
    if (isClosed) return;
    attempt(() =>
      value == null ? sessionStorage.removeItem(key) : sessionStorage.setItem(key, JSON.stringify(value)),
    );
  },
};

// One person's words never reach the next to sign in.
export function keepFor(user) {
  clearIfChanged("owner", user);
}

export function forgetEverywhere() {
  attempt(() => localStorage.setItem(SIGNED_OUT, String(Date.now())));
  forget();
}

// What is unsent stays, for when the same person has signed in again.
export function reloadToSignIn() {
  isClosed = true;
  document.body.replaceChildren();
  location.reload();
}

export function isLeaving() {
  return isClosed;
}

function forget() {
  isClosed = true;
  attempt(() => sessionStorage.clear());
  document.body.replaceChildren();
  location.replace("/");
}

function clearIfChanged(key, value) {
  if ((kept.get(key) ?? value) !== value) attempt(() => sessionStorage.clear());
  kept.set(key, value);
}

// A tab that was closed or asleep at the time has heard no event.
clearIfChanged(SIGNED_OUT, attempt(() => localStorage.getItem(SIGNED_OUT)) ?? "");
addEventListener("storage", (event) => event.key === SIGNED_OUT && forget());

// Typed words that a key or a click has displaced, until they are restored or discarded.
export class SetAside {
  #key;
  #onChange;

  constructor(key, onChange) {
    this.#key = key;
    this.#onChange = onChange;
  }

  add(words, value = words) {
    kept.set(this.#key, [...this.#without(words), { words, value }]);
  }

  lines(restore) {
    return (kept.get(this.#key) ?? []).map(({ words, value }) => {
      const take = (act) => () => {
        kept.set(this.#key, this.#without(words));
        act(value);
      };
      const choices = [
        button(".link", "Restore", take(restore)),
        " · ",
        button(".link", "Discard", take(this.#onChange)),
      ];
      return h("p.aside", { dir: "auto" }, `Set aside: “${words}” `, choices);
    });
  }

  #without(words) {
    return (kept.get(this.#key) ?? []).filter((one) => one.words !== words);
  }
}
