// The keyboard: every action on a card is one key.

import { button, dialog, h } from "./dom.js";

const KEYS = [
  ["j", "Next claim", (list) => list.move(1)],
  ["k", "Previous claim", (list) => list.move(-1)],
  ["a", "Accept the fix", (list) => list.selected?.accept()],
  ["e", "Edit the wording", (list) => list.selected?.edit()],
  ["r", "Reject the fix", (list) => list.selected?.reject()],
  ["u", "Undo the decision", (list) => list.selected?.undo()],
  ["+", "The verdict is right", (list) => list.selected?.ratings.verdict.give("up")],
  ["-", "The verdict is wrong", (list) => list.selected?.ratings.verdict.give("down")],
  ["]", "The rewrite is right", (list) => list.selected?.ratings.rewrite.give("up")],
  ["[", "The rewrite is wrong", (list) => list.selected?.ratings.rewrite.give("down")],
  ["?", "Show these keys", showKeys],
];

export function listenForKeys(list) {
  document.addEventListener("keydown", (event) => {
    const [, , act] = KEYS.find(([key]) => key === event.key?.toLowerCase()) ?? [];
    const isElsewhere = event.target.closest("input, textarea, select, dialog");
    if (!act || isElsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    act(list);
  });
}

export function showKeys() {
  const box = dialog(
    "Keys",
    h(
      "dl.key-list",
      {},
      KEYS.map(([key, purpose]) => [h("dt", {}, h("kbd", {}, key.toUpperCase())), h("dd", {}, purpose)]),
    ),
    h(
      "div.actions",
      {},
      button("", "Close", () => box.close()),
    ),
  );
}
