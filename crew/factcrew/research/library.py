"""Searches the trusted sources for a claim."""

import threading

from factcrew.handoff import DraftClaim, Hit
from factcrew.research.copies import Fingerprint
from factcrew.research.index import SourceIndex
from factcrew.research.passages import given_passages
from factcrew.research.ranking import Ranker

PASSAGES = 12


class Library:
    def __init__(self, index: SourceIndex, ranker: Ranker) -> None:
        self._index = index
        self._ranker = ranker
        self._copies: dict[Fingerprint, list[str]] = {}
        self._lock = threading.Lock()

    def copies_of(self, draft: Fingerprint) -> list[str]:
        with self._lock:
            if draft not in self._copies:
                self._copies[draft] = self._index.copies_of(draft) if draft.runs else []
            return self._copies[draft]

    def search(self, claim: DraftClaim, draft: Fingerprint, query: str = "") -> list[Hit]:
        if claim.given is not None:
            return self._ranker.rank(claim, [(passage, 1.0) for passage in given_passages(claim.given)])
        found = self._index.search(f"{claim.claim} {query or claim.query}", PASSAGES, self.copies_of(draft))
        return self._ranker.rank(claim, found)
