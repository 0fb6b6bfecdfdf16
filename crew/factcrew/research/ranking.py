"""Narrows retrieved passages to the few sentences or rows that bear on a claim, or to none."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from itertools import chain

from factcrew.cache import Cache, code_version, digest
from factcrew.handoff import DraftClaim, Hit, Passage
from factcrew.inference import Embedder, Reranker
from factcrew.language.comparison import comparable, compare
from factcrew.language.figures import find_figures
from factcrew.language.words import coverage, terms
from factcrew.research.passages import in_words

_WORDS_EMBEDDED = 700
_RERANKED = 6
_IRRELEVANT = -8.0
_CONTEXT_WORDS = 24


class Ranker:
    """Three sieves, each dearer than the last: shared words, embeddings, then a cross-encoder."""

    def __init__(self, embedder: Embedder, reranker: Reranker, cache: Cache) -> None:
        self._embedder = embedder
        self._reranker = reranker
        self._cache = cache

    def rank(
        self,
        claim: DraftClaim,
        found: Sequence[tuple[Passage, float]],
        words: int = _WORDS_EMBEDDED,
        query: str = "",
    ) -> list[Hit]:
        """`found` holds passages with search scores. Up to `words` of them, chosen by the claim and `query`, are read."""
        wording = claim.claim if coverage(claim.entity, claim.claim) else f"{claim.entity}: {claim.claim}"
        places = _by_words(f"{wording} {query}", found, words)
        texts = [(_context(passage), in_words(passage.excerpts[index])) for passage, index, _ in places]
        overlaps = [round(overlap, 2) for _, _, overlap in places]
        models = (self._embedder.identity, self._reranker.identity)
        key = digest("ranking", code_version(), models, wording, claim.wording, texts, overlaps)
        if not (graded := self._cache.get(key)):
            graded = json.dumps(self._grade(claim, wording, texts, overlaps))
            self._cache.put(key, graded)
        return [
            Hit(passage=places[at][0], index=places[at][1], relevance=relevance, similarity=similarity)
            for relevance, similarity, at in json.loads(graded)
            if relevance > _IRRELEVANT
        ]

    def _grade(
        self, claim: DraftClaim, wording: str, texts: list[tuple[str, str]], overlaps: list[float]
    ) -> list[tuple[float, float, int]]:
        similarities = (
            self._embedder.similarities(claim.wording, [text for _, text in texts]) if texts else []
        )
        promise = [
            similarity + 0.4 * overlap + _figure_bonus(claim.wording, text)
            for similarity, overlap, (_, text) in zip(similarities, overlaps, texts, strict=True)
        ]
        best = sorted(range(len(texts)), key=lambda at: -promise[at])[:_RERANKED]
        graded = [
            (
                round(self._reranker.relevance(wording, ": ".join(filter(None, texts[at]))), 2),
                round(similarities[at], 3),
                at,
            )
            for at in best
            if promise[at] > promise[best[0]] - 0.5
        ]
        return sorted(graded, reverse=True)


def _context(passage: Passage) -> str:
    return " ".join(passage.context.split()[-_CONTEXT_WORDS:])


def _by_words(
    wording: str, found: Sequence[tuple[Passage, float]], budget: int
) -> list[tuple[Passage, int, float]]:
    """The excerpts with most of the claim's rarer words, each with its share of them, up to a budget."""
    wanted = set(terms(wording))
    places = []
    for passage, score in found:
        headers = " ".join(header for header, _ in passage.excerpts[0].cells)
        around = wanted.intersection(terms(passage.context))
        for index, excerpt in enumerate(passage.excerpts):
            places.append(
                (passage, index, score, wanted.intersection(terms(f"{headers} {excerpt.text}")), around)
            )
    spread = Counter(chain.from_iterable(own | around for *_, own, around in places))
    weight = {term: math.log(1 + len(places) / (1 + spread[term])) for term in sorted(wanted)}
    total, top = sum(weight.values()) or 1.0, max((score for _, score in found), default=0) or 1.0
    scored = []
    for passage, index, score, own, around in places:
        overlap = (
            sum(worth * (1 if term in own else 0.7 * (term in around)) for term, worth in weight.items())
            / total
        )
        scored.append((overlap + 0.3 * score / top, passage, index, overlap))
    kept, words = [], 0
    for _, passage, index, overlap in sorted(scored, key=lambda place: -place[0]):
        if words > budget:
            break
        kept.append((passage, index, overlap))
        words += 3 + len(passage.excerpts[index].text.split())
    return kept


def _figure_bonus(claim: str, text: str) -> float:
    """Models do not see that "twelve weeks" is "84 days", nor that a price calls for a price."""
    pairs = [
        (stated, found)
        for stated in find_figures(claim)
        for found in find_figures(text)
        if comparable(stated, found)
    ]
    if any(compare(*pair) == "same" for pair in pairs):
        return 0.15
    return 0.08 if any(stated.kind != "count" for stated, _ in pairs) else 0.0
