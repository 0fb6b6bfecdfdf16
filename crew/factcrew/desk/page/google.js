// Google's answer goes from the desk straight into a sandboxed frame. This page never reads or keeps it.

import { fill, h } from "./dom.js";

export function askGoogle(side, run, finding) {
  const { about, body } = side.open("Second opinion", "Google’s answer");
  const name = `google-${Date.now()}`;
  const frame = h("iframe", {
    name,
    title: "Google’s answer",
    sandbox: "allow-popups allow-popups-to-escape-sandbox",
  });
  const action = `/api${run.path}/findings/${encodeURIComponent(finding.id)}/google`;
  const form = h("form", { method: "post", action, target: name, hidden: true });
  const waiting = h("p.soft", { role: "status" }, "Asking…");
  fill(
    about,
    h("p.soft", {}, `On “${finding.claim}” Only you see it. It is not kept, and is no part of the verdict.`),
  );
  fill(body, waiting, frame, form);
  frame.addEventListener("load", () => waiting.remove());
  form.submit();
}
