"""Ranks the sentences and rows that research found by their odds of deciding a phrase."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from factcrew.checks.arithmetic import amounts_in
from factcrew.config.thresholds import EMBEDDED_LINES, ROW_CELLS
from factcrew.entailment.network import Floats, Tokens, unit
from factcrew.entailment.premises import Line, Statement, opening_words
from factcrew.handoffs import Excerpt, Passage
from factcrew.inference import Embedder
from factcrew.language.words import pieces, terms
from factcrew.quantities.comparison import comparable, is_same
from factcrew.quantities.figures import Figure, find_figures
from factcrew.quantities.units import HEADER_UNIT, with_unit

Signs = NDArray[np.float64]


class Ranker:
    """Two linear models, for one sentence's passages: one by words, and one that embeds the best of those lines too."""

    def __init__(self, embedder: Embedder, passages: Sequence[Passage]) -> None:
        self._embedder = embedder
        self._lines: dict[tuple[str, str, int], tuple[Line, int]] = {}
        for rank, passage in enumerate(passages):
            for index, excerpt in enumerate(passage.excerpts):
                line = Line(passage, index, excerpt)
                self._lines.setdefault(line.key, (line, rank))
        self._words = {key: _terms(line.text) for key, (line, _) in self._lines.items()}
        counts = Counter(word for own in self._words.values() for word in own)
        self._rarity = lambda word: math.log((len(self._words) + 2) / (counts[word] + 0.5))

    def ranked(self, statement: Statement, by_words: Floats, by_meaning: Floats) -> list[Line]:
        if not self._lines:
            return []
        lines, signs = self.best_signs(statement, by_words)
        scored = (
            replace(line, score=float(row @ by_meaning), for_figures=float(row[0] * by_meaning[0]))
            for line, row in zip(lines, signs, strict=True)
        )
        return sorted(scored, key=lambda line: -line.score)

    def signs(self, statement: Statement) -> tuple[list[Line], Signs]:
        """Every line, and what its score by words is made from."""
        # Amounts count in the first sign alone, so that a line which corrects one loses nothing else by it.
        amounts = _terms(" ".join(one.number for one in amounts_in(statement.text)))
        phrase, sentence = _terms(statement.phrase) - amounts, _terms(statement.text) - amounts
        stated = find_figures(statement.phrase)
        rows = []
        for (source, part, at), (line, rank) in self._lines.items():
            own, cells = self._words[source, part, at], line.excerpt.cells
            beside = frozenset[str]().union(*(self._words.get((source, part, at + by), ()) for by in (-1, 1)))
            shares = (
                (phrase, own),
                (sentence, own),
                (own, sentence),
                (sentence, _terms(line.passage.context) - own),
                (sentence, frozenset() if cells else beside - own),
            )
            place = math.log1p(rank), line.passage.likeness, bool(cells)
            # A row's name may follow its number.
            named = max((self._shared(_terms(value), phrase) for _, value in cells[:2]), default=0)
            rows.append(
                [*_matches(stated, line.text), *place, *(self._shared(*pair) for pair in shares), named]
            )
        return [line for line, _ in self._lines.values()], np.array(rows)

    def best_signs(self, statement: Statement, by_words: Floats) -> tuple[list[Line], Signs]:
        """The best lines by words, with two more signs: their likeness to the phrase as a whole, and word by word."""
        every, signs = self.signs(statement)
        best = np.argsort(-(signs @ by_words), kind="stable")[:EMBEDDED_LINES]
        lines = [replace(every[at], excerpt=self._narrowed(every[at].excerpt, statement)) for at in best]
        draft, whole, more = (
            _tokens(self._embedder, statement.text),
            self._embedder.vector(statement.phrase),
            [],
        )
        own = unit(draft.states[draft.within(statement.start, statement.end)])
        for line in lines:
            heading = opening_words([line.passage.title, *line.passage.headings][-1])
            states = _tokens(self._embedder, f"{heading}: {line.text}").states
            more.append(
                [unit(states.mean(0)) @ whole, (own @ unit(states).T).max(1).sum() / max(1, len(own))]
            )
        return lines, np.hstack([signs[best], more])

    def _shared(self, wanted: frozenset[str], own: frozenset[str]) -> float:
        return math.fsum(map(self._rarity, wanted & own)) / (math.fsum(map(self._rarity, wanted)) or 1)

    def _narrowed(self, row: Excerpt, statement: Statement) -> Excerpt:
        """A row with its units. Of a wide one, the cells that name it and those that fit the phrase best."""
        cells = list(with_units(row).cells)
        if len(cells) > ROW_CELLS:
            stated, said = find_figures(statement.phrase), pieces(statement.sentence)
            words = [_terms(header) | _terms(value * value[:1].isalpha()) for header, value in cells]
            counts = Counter(word for own in words for word in own)
            # A header may shorten its word, and a word that many cells have says less of each.
            weights = {
                word: any(one.startswith(word) for one in said) / counts[word] for word in counts if word[1:]
            }
            headers = [header.replace("_", " ") for header, _ in cells]
            fits = [
                likeness + _matches(stated, value)[0] + math.fsum(weights.get(word, 0) for word in own)
                for likeness, (_, value), own in zip(
                    self._embedder.similarities(statement.phrase, headers), cells, words, strict=True
                )
            ]
            naming = 1 + (cells[0][1].isdigit() and cells[1][1][:1].isalpha())
            kept = sorted(range(naming, len(cells)), key=lambda at: -fits[at])[: ROW_CELLS - naming]
            cells = cells[:naming] + [cells[at] for at in sorted(kept)]
        return row.model_copy(update={"cells": tuple(cells)})


def with_units(row: Excerpt) -> Excerpt:
    """A header's unit moves to its value, which may then be restated in another."""
    cells = (
        (header if (new := with_unit(header, value)) == value else HEADER_UNIT.sub("", header).strip(), new)
        for header, value in row.cells
    )
    return row.model_copy(update={"cells": tuple(cells)})


@lru_cache(maxsize=4096)
def _terms(text: str) -> frozenset[str]:
    return frozenset(terms(text))


@lru_cache(maxsize=256)
def _tokens(embedder: Embedder, text: str) -> Tokens:
    encoded = embedder.tokens(text)
    return Tokens(np.array([place[1:] for place in encoded.places]), encoded.output)


def _matches(stated: Sequence[Figure], text: str) -> tuple[float, float]:
    """The shares of the stated figures that the text gives, and that it has one of the same kind for."""
    found = find_figures(text) if stated else ()
    same, alike = (
        sum(any(test(one, other) for other in found) for one in stated) for test in (is_same, comparable)
    )
    return same / (len(stated) or 1), alike / (len(stated) or 1)
