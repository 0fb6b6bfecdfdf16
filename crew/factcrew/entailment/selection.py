"""Picks what the judge's model reads of each source, from the ranked sentences and rows."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

from factcrew.config.thresholds import ODDS_BEHIND, PREMISE_CHARACTERS, SOURCE_BEHIND, WITNESSES
from factcrew.entailment import network
from factcrew.entailment.premises import Line, Statement
from factcrew.entailment.ranking import Ranker, with_units
from factcrew.entailment.reading import Reader, Reading


class Examination:
    """The reading of one sentence's evidence, in two rounds. Each premise serves all of its phrases."""

    def __init__(self, ranker: Ranker, reader: Reader, phrases: Sequence[Statement]) -> None:
        weights = network.weights()
        self._rankings = {
            one: ranker.ranked(one, weights["by_words"], weights["by_meaning"]) for one in phrases
        }
        self._witnesses = witnesses(list(self._rankings.values()))
        self._reader = reader
        self._first = cache(lambda phrase: [reader.read(phrase, lines) for lines in self._witnesses])

    def readings(self, phrase: Statement) -> list[Reading]:
        further = self._further if self._is_open(phrase) else []
        return self._first(phrase) + [self._reader.read(phrase, lines) for lines in further]

    def _is_open(self, phrase: Statement) -> bool:
        return all(one.says == "context" for one in self._first(phrase))

    @cached_property
    def _further(self) -> list[list[Line]]:
        """One more premise, of the next best lines for the phrases that the first round left open."""
        read = {line.key for lines in self._witnesses for line in lines}
        rest = [
            [line for line in ranked if line.key not in read and line.score > ranked[0].score - ODDS_BEHIND]
            for phrase, ranked in self._rankings.items()
            if self._is_open(phrase)
        ]
        return witnesses(rest)[:1] if rest else []


def witnesses(rankings: Sequence[Sequence[Line]], behind: float = ODDS_BEHIND) -> list[list[Line]]:
    """What is read of each source, given the ranking for each phrase of a sentence. The best source comes first.

    Each phrase's best line comes before any phrase's second.
    """
    sources: dict[object, list[tuple[int, float, Line]]] = {}
    for ranked in rankings:
        tops: dict[object, float] = {}
        for rank, line in enumerate(ranked):
            best, top = ranked[0], tops.setdefault(line.source, line.score - line.for_figures)
            is_newer = (line.date or "") > (best.date or "9999")
            # A line that differs cannot have the draft's own figure, so it is not behind for that.
            if line.score > top - behind and top > best.score - best.for_figures - SOURCE_BEHIND[is_newer]:
                sources.setdefault(line.source, []).append((min(rank, 1), best.score - line.score, line))
    ordered = sorted(
        (sorted(own, key=lambda one: one[:2]) for own in sources.values()), key=lambda own: own[0][:2]
    )
    room = PREMISE_CHARACTERS[min(len(rankings), len(PREMISE_CHARACTERS)) - 1]
    return [_within_room([line for _, _, line in own], room) for own in ordered[:WITNESSES]]


def _within_room(lines: list[Line], room: int) -> list[Line]:
    """The best line, the sentence that leads up to it, and then others; in the order of their source."""
    best, kept = lines[0], dict[object, Line]()
    if best.index and not best.excerpt.opens_block:
        before = replace(best, index=best.index - 1, excerpt=best.passage.excerpts[best.index - 1])
        lines = [*lines[:2], before, *lines[2:]]
    for line in lines:
        more = kept | {line.key: _merged(kept.get(line.key, line), line)}
        if not kept or sum(len(one.text) for one in more.values()) <= room:
            kept = more
    parts = [line.passage.part for line in kept.values()]
    return sorted(kept.values(), key=lambda line: (parts.index(line.passage.part), line.excerpt.at))


def _merged(line: Line, other: Line) -> Line:
    """Two phrases may each want other cells of one wide row."""
    if not (more := [cell for cell in other.excerpt.cells if cell not in line.excerpt.cells]):
        return line
    headers = [header for header, _ in with_units(line.passage.excerpts[line.index]).cells]
    cells = tuple(sorted([*line.excerpt.cells, *more], key=lambda cell: headers.index(cell[0])))
    return replace(line, excerpt=line.excerpt.model_copy(update={"cells": cells}))
