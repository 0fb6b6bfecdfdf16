// Shows the view that the address names, after signing in if the desk asks for a token.

import { Refusal, api } from "./api.js";
import { composer } from "./compose.js";
import { blank, button, fill, h, toast } from "./dom.js";
import { forgetEverywhere, keepFor } from "./kept.js";
import { pastRuns } from "./past.js";
import { showRun } from "./run.js";

const main = document.getElementById("main");

async function start() {
  const desk = await api("GET", "/desk");
  keepFor(desk.user);
  fill(
    document.getElementById("user"),
    h("span", {}, desk.user),
    desk.uses_tokens && button(".quiet", "Sign out", signOut),
  );
  const [, runId, isNext] = location.pathname.match(/^\/runs\/([^/]+)(\/next)?/) ?? [];
  if (isNext) return fill(main, h("div.home", {}, composer(desk, await api("GET", `/runs/${runId}`))));
  if (runId) return showRun(main, desk, runId);
  fill(main, h("div.home", {}, composer(desk), await pastRuns()));
  if (location.hash === "#past") document.getElementById("past").scrollIntoView();
}

async function signOut() {
  await api("DELETE", "/session");
  forgetEverywhere();
}

function signIn() {
  const token = h("input", {
    id: "token",
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const problem = h("p.problem", { role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    try {
      await api("POST", "/session", { token: token.value });
      location.reload();
    } catch (error) {
      problem.textContent = error.message;
    }
  }
  const form = h(
    "form.sign-in",
    { onsubmit },
    h("h1", {}, "Sign in"),
    h(
      "p.soft",
      {},
      "Whoever runs this desk can give you a token. Your decisions are recorded under its name.",
    ),
    h("label", { for: "token" }, "Access token"),
    token,
    problem,
    h("button.primary", {}, "Sign in"),
  );
  fill(main, form);
  token.focus();
}

addEventListener("pageshow", (event) => event.persisted && location.reload());
addEventListener("unhandledrejection", (event) => {
  toast(event.reason.message);
  if (event.reason instanceof Refusal) event.preventDefault();
});

start().catch((error) => {
  if (error.status === 401) signIn();
  else if (error.status === 404)
    fill(main, blank("Run not found", error.message, h("a", { href: "/" }, "Start a new check")));
  else
    fill(
      main,
      blank(
        "The desk did not load",
        error.message,
        button("", "Try again", () => location.reload()),
      ),
    );
});
