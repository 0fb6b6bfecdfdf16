"""Searches the trusted sources for a claim."""

import threading

from factcrew.handoff import DraftClaim, Hit, Passage
from factcrew.research.copies import Fingerprint
from factcrew.research.index import SourceIndex
from factcrew.research.passages import given_passages
from factcrew.research.ranking import Ranker

PASSAGES = 12


class Library:
    def __init__(self, index: SourceIndex, ranker: Ranker) -> None:
        self.version = index.version
        self.has_sources = index.has_sources
        self._index = index
        self._ranker = ranker
        self._copies: dict[Fingerprint, list[str]] = {}
        self._lock = threading.Lock()

    def copies_of(self, draft: Fingerprint) -> list[str]:
        with self._lock:
            if draft not in self._copies:
                self._copies[draft] = self._index.copies_of(draft) if draft.runs else []
            return self._copies[draft]

    def search(
        self, claim: DraftClaim, draft: Fingerprint, query: str = "", *, alone: bool = False
    ) -> list[Hit]:
        """Retrieves by the claim and `query`, or by `query` alone, and grades against the claim."""
        if claim.given is not None:
            return self._ranker.rank(claim, [(passage, 1.0) for passage in given_passages(claim.given)])
        words = query if alone else f"{claim.claim} {query or claim.query} {' '.join(claim.subjects[:2])}"
        return self._ranker.rank(
            claim, self._index.search(words, PASSAGES, self.copies_of(draft)), query=query
        )

    def passages(self, words: str, draft: Fingerprint) -> list[Passage]:
        """By keywords alone, which needs no model."""
        return [passage for passage, _ in self._index.search(words, 2 * PASSAGES, self.copies_of(draft))]

    def close(self) -> None:
        self._index.close()
