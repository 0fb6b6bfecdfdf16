// A button that opens a list of choices.

import { button, fill, h } from "./dom.js";

// `choices` is asked again whenever the run changes, so an open menu stays true.
export function menu(run, label, choices, style = "") {
  const panel = h("div.choices", {
    hidden: true,
    onclick: (event) => event.target.closest("button") && close(),
  });
  const opener = button(`.opener${style}`, label, () => toggle(panel.hidden), { "aria-expanded": "false" });
  const element = h("div.menu", { onkeydown: (event) => event.key === "Escape" && close() }, opener, panel);

  function toggle(isOpen) {
    if (isOpen) fill(panel, choices());
    panel.hidden = !isOpen;
    opener.setAttribute("aria-expanded", isOpen);
  }

  function close() {
    toggle(false);
    if (!document.querySelector("dialog[open]")) opener.focus();
  }

  run.on("card", () => panel.hidden || toggle(true));
  for (const type of ["click", "focusin"]) {
    document.addEventListener(type, (event) => element.contains(event.target) || toggle(false));
  }
  return element;
}
