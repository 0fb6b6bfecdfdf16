// The review of one run: its bar, the draft, the cards, and the pane between them.

import { runBar } from "./bar.js";
import { blank, button, fill, h, toast } from "./dom.js";
import { DraftPane } from "./draft.js";
import { catchStrayDrops } from "./files.js";
import { listenForKeys } from "./keys.js";
import { CardList } from "./list.js";
import { LiveRun } from "./live.js";
import { SidePane } from "./side.js";

export async function showRun(main, desk, id) {
  const run = new LiveRun(id, desk.user);
  await run.load();
  let sideName = null;
  const side = new SidePane((name) => {
    sideName = name;
    showPane(name ? "side" : "cards");
    draft.scrollToSelection();
    list.selected?.element.scrollIntoView({ block: "nearest" });
  });

  // What the parts of the page may ask of each other.
  const room = {
    desk,
    side,
    onSelect: (card) => draft.select(card),
    isShown: (span) => draft.has(span),
    showCard(findingId) {
      showCards();
      list.reveal(findingId);
    },
    showFilter(filter) {
      showCards();
      list.setFilter(filter);
    },
    showSpan(span) {
      draft.point(span);
      showPane("draft");
    },
    checkWords: async (stretch) => room.showCard(await run.checkWords(stretch)),
  };
  const draft = new DraftPane(run, room);
  const list = new CardList(run, room);
  const tabs = h("div.tabs", { role: "group", "aria-label": "Show", tabindex: "-1" });
  const panes = h("div.panes", {}, draft.element, side.element, list.element);

  // A narrow window has room for one pane at a time.
  function showPane(name) {
    panes.dataset.showing = name;
    fill(
      tabs,
      Object.entries({ cards: "Claims", draft: "Draft", side: sideName }).map(
        ([pane, label]) =>
          label &&
          button("", label, () => showPane(pane), {
            "aria-pressed": String(pane === name),
            "data-key": pane,
          }),
      ),
    );
    if (name === "draft") draft.scrollToSelection();
    else (name === "side" ? side : list.selected)?.element.scrollIntoView({ block: "nearest" });
  }

  // In a window of middle width, the side pane covers the cards.
  function showCards() {
    showPane("cards");
    if (!list.element.checkVisibility()) side.close();
  }

  showPane("cards");
  document.title = `${run.state.name} · factcrew`;
  fill(main, h("div.run", {}, runBar(run, desk), tabs, panes));
  run.on("deleted", () => {
    const link = h("a", { href: "/" }, "Start a new check");
    fill(main, blank("This run was deleted", "Its draft, findings and decisions are gone.", link));
  });
  catchStrayDrops("New version takes another draft or more sources.", toast);
  listenForKeys(list, draft);
  run.start();
}
