"""Sentences with their parts marked, in the form that parts/README.md gives."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from factcrew.inference import parts

FOLDER = Path(__file__).with_name("parts")
_MARK = re.compile(rf"\[([{parts.KINDS}])\] ")


class Marked(NamedTuple):
    text: str
    opened: list[tuple[int, str]]  # the words that open parts, and their kinds

    @classmethod
    def of(cls, line: str) -> "Marked":
        _, *pieces = _MARK.split(line)
        kinds, texts = pieces[::2], pieces[1::2]
        starts, places = parts.word_starts("".join(texts)), accumulate(map(len, texts[:-1]), initial=0)
        return cls(
            "".join(texts), [(bisect_left(starts, at), kind) for at, kind in zip(places, kinds, strict=True)]
        )

    def line(self) -> str:
        text, starts = self.text, parts.word_starts(self.text)
        for at, kind in reversed(self.opened):
            text = f"{text[: starts[at]]}[{kind}] {text[starts[at] :]}"
        return text

    def labels(self) -> list[int]:
        """For each word, in the order of the scores that `parts.likeliest` takes."""
        opened, kind, labels = dict(self.opened), parts.WHOLE, []
        for at in range(len(parts.word_starts(self.text))):
            kind = opened.get(at, kind)
            labels.append(parts.KINDS.index(kind) + len(parts.KINDS) * (at not in opened))
        return labels


def marked_sentences() -> list[Marked]:
    texts = (path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*.txt")))
    return [Marked.of(line) for text in texts for line in text.splitlines()]


def agreement(expected: Sequence[Marked], found: Sequence[Marked]) -> str:
    def share(view: Callable[[Marked], object]) -> float:
        return sum(view(one) == view(other) for one, other in zip(expected, found, strict=True)) / len(found)

    every, main = (
        share(lambda one: one.opened),
        share(lambda one: [at for at in one.opened if at[1] in "SPWJ"]),
    )
    return (
        f"every part right in {every:.2f} of {len(found)} sentences, the clauses and predicates in {main:.2f}"
    )
