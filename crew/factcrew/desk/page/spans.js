// Stretches of a document. Offsets count code points, so text is cut with Array.from, never with String.slice.

export function overlaps(one, other) {
  return Boolean(one && other) && one.start < other.end && other.start < one.end;
}

export function meet([start, end], [first, last]) {
  return start === first || overlaps({ start, end }, { start: first, end: last });
}

// The span with the rest of the sentence or the cells that it lies in, as the server has them.
export function sentenceOf(span, sentences) {
  let { text, start, end } = span;
  for (const [words, first, last] of sentences) {
    if (!overlaps(span, { start: first, end: last })) continue;
    const characters = Array.from(words);
    text =
      characters.slice(0, Math.max(start - first, 0)).join("") +
      text +
      characters.slice(end - first).join("");
    [start, end] = [Math.min(start, first), Math.max(end, last)];
  }
  return { text, start, end };
}

// The span as [kept, removed, added] texts. Changes may reach beyond it.
export function changed(span, changes) {
  const characters = Array.from(span.text);
  const part = (...ends) => characters.slice(...ends.map((at) => Math.max(at - span.start, 0))).join("");
  let at = span.start;
  const parts = changes.map(([start, end, text]) => {
    const same = part(at, start);
    at = end;
    return [same, part(start, end), text];
  });
  return [...parts, [part(at, span.end), "", ""]];
}

export function applied(span, changes) {
  return changed(span, changes)
    .map(([same, , added]) => same + added)
    .join("");
}

// One change from the first word that differs to the last, for as long as the server has not been asked.
export function roughChanges(span, text) {
  const [old, now] = [span.text, text].map((words) => words.match(/\s+|\S+/g) ?? []);
  let { start, end } = span;
  while (old.length && old[0] === now[0]) start += Array.from(old.shift() && now.shift()).length;
  while (old.length && old.at(-1) === now.at(-1)) end -= Array.from(old.pop() && now.pop()).length;
  return [[start, end, now.join("")]];
}
