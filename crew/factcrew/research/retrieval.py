"""Ranks passages for a question, by words and by embeddings together.

A chat judge gets a few, ranked again by a cross-encoder. The local judge ranks their lines itself, so it gets more.
"""

import json
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import closing
from itertools import chain, groupby
from pathlib import PurePath

import numpy as np

from factcrew.handoffs import Passage
from factcrew.inference import Embedder, Reranker
from factcrew.inference.sentences import phrases
from factcrew.language.words import terms
from factcrew.llm.exhibits import interleaved, within
from factcrew.research.index import TABLE, Index, heading_of
from factcrew.research.question import Question, blind
from factcrew.research.scope import is_elsewhere, marks_in
from factcrew.runtime.cache import Cache, digest

PER_CLAIM = 7000  # characters of evidence
_ALL_EMBEDDED = (
    400  # passages; of more, only those that share words with a claim or its paragraph are embedded
)
_BY_WORDS = 40
_RERANKED = 16
_BY_PHRASE = 14  # passages for each phrase of a sentence, by words and in the end
_TABLES = 3
_ROWS_READ = 4
_CONTEXT = 0.5  # the weight of the draft's paragraph, against 1 for the claim
_RERANKER = 2.0
_FUSION = 10  # reciprocal rank fusion's constant: the larger, the less a first place counts

Lane = tuple[Sequence[int], float]  # a ranking and its weight


class Retriever:
    """The result depends on the question and the sources alone, not on what happens to be embedded already."""

    def __init__(
        self, embedder: Embedder, reranker: Reranker | None, cache: Cache, proceed: Callable[[], None]
    ) -> None:
        self._embedder = embedder
        self._reranker = reranker
        self._cache = cache
        self._proceed = proceed

    def among(self, question: Question, passages: Sequence[Passage], whole: int = 0) -> list[Passage]:
        """Of passages that are in no index, such as a page's."""
        with closing(Index()) as index:
            for source, own in groupby(passages, lambda passage: passage.source):
                index.add(source, own, self._proceed)
            return self.search(question, index, whole=whole)

    def search(
        self, question: Question, index: Index, without: Collection[str] = (), whole: int = 0
    ) -> list[Passage]:
        """The best passages first; all of them, if they can be shown in `whole` characters."""
        self._proceed()
        scope = index.telling(marks_in(question.scope))
        lanes = _by_words(question, index, without, scope, _BY_WORDS if self._reranker else _BY_WORDS // 2)
        tables = _among(question, index, without, {TABLE}) if question.has_amount else []
        cuts = () if self._reranker else phrases(question.sentence, self._embedder)
        by_phrase = {
            phrase: index.search(phrase, _BY_PHRASE, without, labels=question.labels)
            for phrase in (question.sentence[start:end] for start, end in cuts)
        }
        every = index.every(_ALL_EMBEDDED, without)
        pool = list(
            every or dict.fromkeys(chain(*(ranking for ranking, _ in lanes), tables, *by_phrase.values()))
        )
        if not pool:
            return []
        vectors = index.vectors(pool, self._embedder, self._proceed)

        def by_meaning(text: str) -> list[int]:
            return [pool[at] for at in np.argsort(-(vectors @ self._embedder.vector(text)), kind="stable")]

        lanes += [(by_meaning(text), weight) for text, weight in _weighted(question)]
        is_whole = bool(every and fits(index, every, whole))
        if self._reranker and is_whole:
            return _scoped(question, index, _fused(lanes), scope)
        if self._reranker:
            ranked = _with_tables(self._reranked(self._reranker, question, index, lanes), lanes, tables)
            if question.labels and not question.sentence:
                # A model's query may be little more than a date, which only the search by words sees.
                ranked = list(dict.fromkeys([*lanes[0][0][:1], *ranked]))
            return within(_scoped(question, index, ranked[: 2 * _RERANKED], scope), PER_CLAIM)
        own = [[(found, 1.0), (by_meaning(blind(phrase)), 1.0)] for phrase, found in by_phrase.items()]
        rankings = [_with_tables(_fused([*lanes, *more]), [*lanes, *more], tables) for more in own or [[]]]
        ranked = list(dict.fromkeys(chain(*zip(*(one[:_BY_PHRASE] for one in rankings), strict=True))))
        asked = np.mean([self._embedder.vector(text) for text, _ in _weighted(question)], axis=0)
        likeness = {row: round(float(vectors[pool.index(row)] @ asked), 2) for row in ranked}
        return _scoped(question, index, ranked, scope, likeness)

    def merged(self, rankings: Iterable[Sequence[Passage]]) -> list[Passage]:
        """Several results as one, of no more than a judge is given."""
        passages = sorted(interleaved(rankings), key=lambda passage: passage.out_of_scope)
        return within(passages, PER_CLAIM) if self._reranker else passages

    def _reranked(self, reranker: Reranker, question: Question, index: Index, lanes: list[Lane]) -> list[int]:
        best = _fused(lanes)[:_RERANKED]
        wording, texts = question.wordings[0], [_for_reranker(question, one) for one in index.passages(best)]
        key = digest("relevance", reranker.identity, wording, texts)
        if not (stored := self._cache.get(key)):
            self._proceed()
            stored = json.dumps([round(reranker.relevance(wording, text), 3) for text in texts])
            self._cache.put(key, stored)
        relevance = dict(zip(best, json.loads(stored), strict=True))
        return _fused([*lanes, (sorted(best, key=lambda row: -relevance[row]), _RERANKER)])


def fits(index: Index, sizes: dict[int, int], characters: int) -> bool:
    """Whether all these passages can be shown in so many characters."""
    # Neighbouring passages share a sentence, so their sizes add up to more than is shown.
    return sum(sizes.values()) < 2 * characters and len(
        within(index.passages(list(sizes)), characters)
    ) == len(sizes)


def _weighted(question: Question) -> list[tuple[str, float]]:
    return [(text, 1.0) for text in question.wordings] + [(question.context, _CONTEXT)] * bool(
        question.context
    )


def _by_words(
    question: Question, index: Index, without: Collection[str], scope: set[str], most: int
) -> list[Lane]:
    lanes: list[Lane] = [
        (index.search(text, round(most * weight), without, labels=question.labels), weight)
        for text, weight in _weighted(question)
    ]
    return lanes + [(_among(question, index, without, scope), 1.0)] * bool(scope)


def _among(question: Question, index: Index, without: Collection[str], marks: set[str]) -> list[int]:
    """The best by words of the passages that have one of the marks."""
    words = " ".join(question.wordings)
    return index.search(words, _BY_WORDS // 2, without, labels=question.labels, marks=marks) if marks else []


def _with_tables(ranked: list[int], lanes: list[Lane], tables: list[int]) -> list[int]:
    """Prose on a subject outranks the table that has its figure, so the best tables take every other place."""
    best = _fused(([row for row in ranking if row in tables], weight) for ranking, weight in lanes) or tables
    return list(dict.fromkeys([*chain.from_iterable(zip(ranked, best[:_TABLES], strict=False)), *ranked]))


def _fused(lanes: Iterable[Lane]) -> list[int]:
    scores: dict[int, float] = {}
    for ranking, weight in lanes:
        for rank, row in enumerate(ranking):
            scores[row] = scores.get(row, 0) + weight / (_FUSION + rank)
    return sorted(scores, key=lambda row: -scores[row])


def _scoped(
    question: Question,
    index: Index,
    ranked: list[int],
    scope: set[str],
    likeness: dict[int, float] | None = None,
) -> list[Passage]:
    """The passages, with those that are filed under a rival of the draft's scope marked and put last."""
    passages = index.passages(ranked)
    for row, passage in zip(ranked, passages, strict=True):
        passage.likeness = likeness[row] if likeness else 0.0
    if scope:
        marks, said = index.marks(ranked), marks_in(question.said)
        for row, passage in zip(ranked, passages, strict=True):
            text = " ".join(
                [
                    PurePath(passage.source).stem,
                    *passage.headings,
                    *(f"{one.header} {one.text}" for one in passage.excerpts),
                ]
            )
            passage.out_of_scope = is_elsewhere(marks[row], scope, said, text)
    return sorted(passages, key=lambda passage: passage.out_of_scope)


def _for_reranker(question: Question, passage: Passage) -> str:
    """Of a table, the rows that share most words with the question."""
    excerpts = passage.excerpts
    if header := excerpts[0].header:
        wanted = {*terms(" ".join(question.wordings)), *question.labels}
        excerpts = sorted(
            excerpts, key=lambda row: -len(wanted.intersection(terms(f"{row.section} {row.text}")))
        )
        excerpts = excerpts[:_ROWS_READ]
    return f"{heading_of(passage)}: {' '.join([*(excerpt.text for excerpt in excerpts), header])}"
