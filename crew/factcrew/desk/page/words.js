// How verdicts, numbers and times read. Each verdict has a sign, so that none relies on colour.

import { h } from "./dom.js";

export const VERDICTS = {
  contradicted: { name: "Contradicted", sign: "✕" },
  outdated: { name: "Outdated", sign: "↻" },
  imprecise: { name: "Imprecise", sign: "≈" },
  disputed: { name: "Disputed", sign: "≠" },
  unchecked: { name: "Unchecked", sign: "!" },
  unverifiable: { name: "Unverifiable", sign: "?" },
  supported: { name: "Supported", sign: "✓" },
};
const WORST_FIRST = Object.keys(VERDICTS);

export function worstFirst({ finding: one }, { finding: other }) {
  const byVerdict = WORST_FIRST.indexOf(one.verdict) - WORST_FIRST.indexOf(other.verdict);
  return byVerdict || (one.span?.start ?? 0) - (other.span?.start ?? 0);
}

export function isOpen({ finding, review }) {
  return !review.decision && !review.isCovered && !["supported", "unchecked"].includes(finding.verdict);
}

export function isTaken({ review }) {
  return review.decision?.text != null;
}

export function takesFixes({ format }) {
  return ["markdown", "text", "html", "rst", "docx"].includes(format);
}

export function isCut({ review }) {
  return review.decision?.text === "";
}

export function deed({ choice, text }) {
  return text === "" ? "Cut" : { accept: "Accepted", edit: "Rewritten", reject: "Rejected" }[choice];
}

export function placeOf({ page, line }) {
  return page ? `page\u00a0${page}` : line && `line\u00a0${line}`;
}

export function badge(verdict, label = VERDICTS[verdict].name) {
  const sign = h("span.sign", { "aria-hidden": "true" }, VERDICTS[verdict].sign);
  return h("span.badge", { "data-verdict": verdict }, sign, label);
}

export function plural(count, noun, several = `${noun}s`) {
  return `${count.toLocaleString()} ${count === 1 ? noun : several}`;
}

export function sentence(text) {
  // A message that opens with a file's name keeps its spelling.
  const opening = /^\S+[.:]/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
  return /[.!?]$/.test(opening) ? opening : `${opening}.`;
}

export function when(moment) {
  const time = new Date(moment);
  const isToday = time.toDateString() === new Date().toDateString();
  const text = time.toLocaleString(
    [],
    isToday ? { timeStyle: "short" } : { dateStyle: "medium", timeStyle: "short" },
  );
  return h("time", { datetime: moment, title: time.toLocaleString() }, text);
}
