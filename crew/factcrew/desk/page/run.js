// The review of one run: its bar, the draft, and the cards beside it.

import { api } from "./api.js";
import { runBar } from "./bar.js";
import { blank, button, fill, h } from "./dom.js";
import { DraftPane } from "./draft.js";
import { listenForKeys } from "./keys.js";
import { CardList } from "./list.js";
import { LiveRun } from "./live.js";

export async function showRun(main, desk, id) {
  const run = new LiveRun(id);
  const [layout] = await Promise.all([api("GET", `${run.path}/layout`), run.load()]);
  const list = new CardList(run, desk.user, (card) => draft.select(card));
  const draft = new DraftPane(run, layout, (findingId) => {
    showPane("cards");
    list.reveal(findingId);
  });
  const tabs = h("div.tabs", { role: "group", "aria-label": "Show", tabindex: "-1" });
  const panes = h("div.panes", {}, draft.element, list.element);

  // A narrow window has room for one pane at a time.
  function showPane(name) {
    panes.dataset.showing = name;
    fill(
      tabs,
      Object.entries({ cards: "Claims", draft: "Draft" }).map(([pane, label]) =>
        button("", label, () => showPane(pane), { "aria-pressed": String(pane === name), "data-key": pane }),
      ),
    );
    if (name === "draft") draft.scrollToSelection();
    else list.selected?.element.scrollIntoView({ block: "nearest" });
  }

  showPane("cards");
  document.title = `${run.state.name} · factcrew`;
  fill(main, h("div.run", {}, runBar(run, desk), tabs, panes));
  run.on("deleted", () =>
    fill(
      main,
      blank(
        "This run was deleted",
        "Its draft, findings and decisions are gone.",
        h("a", { href: "/" }, "Start a new check"),
      ),
    ),
  );
  listenForKeys(list);
  run.start();
}
