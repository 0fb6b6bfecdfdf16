"""Finds the words of one version of a document in the next."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel, Levenshtein

from factcrew.documents.changes import WORD
from factcrew.documents.model import Block, Document
from factcrew.documents.sentences import sentences_of
from factcrew.schema import Span

_ALIKE = 60  # percent of the shorter one's words; below this, one sentence was cut and another written


class _Sentence(NamedTuple):
    block: Block
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.block.text[self.start : self.end]


class Alignment:
    """Sentences are paired wherever they have moved to, and then their words."""

    def __init__(self, old: Document, new: Document) -> None:
        self._old, self._new = old, new
        self._pairs: defaultdict[int, list[tuple[_Sentence, _Sentence]]] = defaultdict(list)
        olds, news = _sentences(old), _sentences(new)
        self._lost = Counter(one.text for one in olds) - Counter(one.text for one in news)
        for before, after in _paired(olds, news):
            self._pairs[id(before.block)].append((before, after))

    def is_doubtful(self, span: Span) -> bool:
        """Whether its sentence stood more often before, so that the copy that is left may be another."""
        return any(
            before.text == after.text
            and before.text in self._lost
            and before.start < end
            and start < before.end
            for block, start, end in self._old.stretches(span.start, span.end)
            for before, after in self._pairs[id(block)]
        )

    def follow(self, span: Span) -> Span | None:
        """What stands in the place of these words, or None if they are gone."""
        for block, start, end in self._old.stretches(span.start, span.end):
            found = [
                (after.block, *stretch)
                for before, after in self._pairs[id(block)]
                if before.start < end and start < before.end
                for stretch in _counterparts(before, after, start, end)
            ]
            if own := [stretch for other, *stretch in found if other is found[0][0]]:
                return self._new.span(found[0][0], min(one[0] for one in own), max(one[1] for one in own))
        return None


def _sentences(document: Document) -> list[_Sentence]:
    return [_Sentence(block, *place) for block in document.blocks for place in sentences_of(block)]


def same_items(olds: Sequence[Hashable], news: Sequence[Hashable]) -> dict[int, int]:
    """For each new item, the old one that it is: by their order, and then wherever it has moved from."""
    numbers: dict[Hashable, int] = {}
    before, after = ([numbers.setdefault(item, len(numbers)) for item in side] for side in (olds, news))
    runs = Levenshtein.opcodes(before, after).as_matching_blocks()
    pairs = {run.b + by: run.a + by for run in runs for by in range(run.size)}
    moved: defaultdict[int, deque[int]] = defaultdict(deque)
    for at in sorted(set(range(len(olds))) - set(pairs.values())):
        moved[before[at]].append(at)
    return pairs | {
        at: moved[one].popleft() for at, one in enumerate(after) if at not in pairs and moved[one]
    }


def _paired(olds: list[_Sentence], news: list[_Sentence]) -> Iterator[tuple[_Sentence, _Sentence]]:
    for headings in (slice(None), slice(0)):
        pairs = same_items(
            *([(one.text, one.block.headings[headings]) for one in side] for side in (olds, news))
        )
        yield from ((olds[old], news[new]) for new, old in pairs.items())
        taken = set(pairs.values())
        olds = [one for at, one in enumerate(olds) if at not in taken]
        news = [one for at, one in enumerate(news) if at not in pairs]
    if olds and news:
        yield from _most_alike(olds, news)


def _most_alike(olds: list[_Sentence], news: list[_Sentence]) -> Iterator[tuple[_Sentence, _Sentence]]:
    """By the words that they share, so that a sentence is known again with half of it cut."""
    words = [[re.findall(r"\w+", one.text.lower()) or [""] for one in side] for side in (olds, news)]
    scores = process.cdist(words[0], words[1], scorer=fuzz.ratio, dtype=np.uint8)
    for at in np.argsort(-scores.max(axis=1).astype(int), kind="stable"):
        best = int(scores[at].argmax())
        sizes = len(words[0][at]), len(words[1][best])
        if int(scores[at, best]) * sum(sizes) >= _ALIKE * 2 * min(sizes):
            scores[:, best] = 0
            yield olds[at], news[best]


def _counterparts(old: _Sentence, new: _Sentence, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Stretches of the new sentence's block, for `start:end` of the old one's."""
    if old.text == new.text:
        yield max(start, old.start) - old.start + new.start, min(end, old.end) - old.start + new.start
        return
    before, after = (
        [word for word in WORD.finditer(one.block.text, one.start, one.end) if not word[0].isspace()]
        for one in (old, new)
    )
    inside = [at for at, word in enumerate(before) if start < word.end() and word.start() < end]
    steps = Indel.opcodes(*([word[0].lower() for word in words] for words in (before, after)))
    twins = {block.a + by: block.b + by for block in steps.as_matching_blocks() for by in range(block.size)}
    if not inside:
        return
    # A word that has changed at either end reaches to the next one that has not.
    first = twins.get(inside[0], max((twins[at] + 1 for at in twins if at < inside[0]), default=0))
    last = twins.get(inside[-1], min((twins[at] for at in twins if at > inside[-1]), default=len(after)) - 1)
    if any(word[0][-1].isalnum() for word in after[first : last + 1]):
        yield after[first].start(), after[last].end()
