"""Searches the trusted sources for a claim."""

import threading
from collections.abc import Sequence
from pathlib import PurePath

from factcrew.config.specs import Config
from factcrew.handoffs import DraftClaim, Passage
from factcrew.research.copies import Fingerprint
from factcrew.research.passages import given_passages
from factcrew.research.question import Question
from factcrew.research.retrieval import PER_CLAIM, Retriever, fits
from factcrew.research.source_index import SourceIndex

_BY_KEYWORDS = 48
_NAMED = 3  # unread sources
_TITLES, _LONGEST_TITLE = 12, 120
MOST_SHOWN_WHOLE = 400  # passages


def whole_characters(config: Config) -> int:
    """Sources are sent whole only where several claims share the cost."""
    return min(config.settings.chat.evidence_characters, config.claims_per_call * PER_CLAIM)


class Library:
    """Sources that can be shown in `whole` characters are handed on whole."""

    def __init__(self, index: SourceIndex, retriever: Retriever, whole: int) -> None:
        self.version = index.version
        self.has_sources = index.has_sources
        self._index = index
        self._retriever = retriever
        self._whole = whole
        self._copies: dict[Fingerprint, list[str]] = {}
        self._lock = threading.Lock()

    def copies_of(self, draft: Fingerprint) -> list[str]:
        with self._lock:
            if draft not in self._copies:
                self._copies[draft] = self._index.copies_of(draft) if draft.runs else []
            return self._copies[draft]

    def shortfall(self, draft: Fingerprint) -> str | None:
        """Why a search that finds nothing proves nothing: the sources that could not be read."""
        unread = [name for name in self._index.unread if name not in self.copies_of(draft)]
        if not unread:
            return None
        more = f" and {len(unread) - _NAMED} more" * (len(unread) > _NAMED)
        return (
            f"nothing that was read settles it, and {', '.join(unread[:_NAMED])}{more} could not be read in full; "
            "mend or remove what the warnings name"
        )

    def is_small(self, draft: Fingerprint) -> bool:
        every = self._index.every(MOST_SHOWN_WHOLE, self.copies_of(draft))
        return every is not None and fits(self._index, every, self._whole)

    def described(self, draft: Fingerprint) -> str:
        """What the sources are, in a line, so that a model can guess at their words."""
        openings = self._index.openings(_TITLES + 1, self.copies_of(draft))
        titles = [passage.title or PurePath(passage.source).name for passage in openings]
        return "; ".join(
            [*(title[:_LONGEST_TITLE] for title in titles[:_TITLES]), *["…"] * (len(titles) > _TITLES)]
        )

    def evidence(self, claim: DraftClaim, draft: Fingerprint, queries: Sequence[str] = ()) -> list[Passage]:
        question = Question.of(claim, queries)
        if claim.given is not None:
            return self._retriever.among(question, given_passages(claim.given), self._whole)
        return self._retriever.search(question, self._index, self.copies_of(draft), self._whole)

    def catalogue(self, draft: Fingerprint) -> dict[str, str]:
        """Each source's title, by its name."""
        return {one.source: one.title for one in self._index.openings(-1, self.copies_of(draft))}

    def evidence_in(self, source: str, claim: DraftClaim) -> list[Passage]:
        others = [name for name in self._index.files() if name != source]
        return self._retriever.search(Question.of(claim), self._index, others, self._whole)

    def search(self, query: str, draft: Fingerprint) -> list[Passage]:
        """By a model's query alone."""
        return self._retriever.search(Question.by(query), self._index, self.copies_of(draft))

    def passages(self, words: str, draft: Fingerprint) -> list[Passage]:
        """By keywords alone, which needs no model."""
        return self._index.passages(self._index.search(words, _BY_KEYWORDS, self.copies_of(draft)))

    def close(self) -> None:
        self._index.close()
