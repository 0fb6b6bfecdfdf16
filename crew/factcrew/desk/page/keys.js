// The keyboard: every action on a card is one key.

import { h, inform } from "./dom.js";

const KEYS = [
  ["j", "Next claim", (list) => list.move(1)],
  ["k", "Previous claim", (list) => list.move(-1)],
  ["a", "Accept the fix", (list) => list.selected?.accept()],
  ["e", "Edit the sentence", (list) => list.selected?.edit()],
  ["x", "Cut the claim", (list) => list.selected?.cut()],
  ["r", "Reject the fix", (list) => list.selected?.reject()],
  ["u", "Undo the decision", (list) => list.selected?.undo()],
  ["s", "Show the first quote in its source", (list) => list.selected?.showSource(0)],
  ["c", "Check the selected words", (_, draft) => draft.selection.check()],
  ["+", "The verdict is right", (list) => list.selected?.ratings.verdict.give("up")],
  ["-", "The verdict is wrong", (list) => list.selected?.ratings.verdict.give("down")],
  ["]", "The rewrite is right", (list) => list.selected?.ratings.rewrite.give("up")],
  ["[", "The rewrite is wrong", (list) => list.selected?.ratings.rewrite.give("down")],
  ["?", "Show these keys", showKeys],
];

export function listenForKeys(list, draft) {
  document.addEventListener("keydown", (event) => {
    const [, , act] = KEYS.find(([key]) => key === event.key?.toLowerCase()) ?? [];
    const isElsewhere = event.target.closest("input, textarea, select, dialog");
    if (!act || isElsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act(list, draft);
  });
}

export function showKeys() {
  const rows = KEYS.map(([key, purpose]) => [
    h("dt", {}, h("kbd", {}, key.toUpperCase())),
    h("dd", {}, purpose),
  ]);
  inform("Keys", h("dl.key-list", {}, rows));
}
