"""Evidence from the web: the pages that the draft cites, then those that a search finds. Always whole pages."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from factcrew.errors import FactcrewError
from factcrew.handoff import DraftClaim, Hit, Passage
from factcrew.research.copies import Fingerprint, body
from factcrew.research.passages import passages_of
from factcrew.research.ranking import Ranker
from factcrew.runtime import Runtime
from factcrew.web import Result, Unreadable, Web, site

_HITS_PER_PAGE = 3
_WORDS_PER_PAGE = 300


class Online:
    def __init__(self, web: Web, ranker: Ranker, runtime: Runtime, pages_per_claim: int) -> None:
        self.web = web
        self._ranker = ranker
        self._runtime = runtime
        self._pages_per_claim = pages_per_claim
        self._passages: Callable[[str, Fingerprint], list[Passage]] = lru_cache(32)(self._read_passages)

    def gather(
        self, claim: DraftClaim, draft: Fingerprint, query: str, read: set[str]
    ) -> tuple[list[Hit], str | None]:
        """Hits from pages not yet in `read`, and the failure, if any, that left the search unfinished."""
        hits: list[Hit] = []
        failure = None
        useful = tried = 0
        try:
            for url in self._addresses(claim, query, read):
                read.add(url)
                tried += 1
                try:
                    found = self.read(claim, draft, url)
                except Unreadable:
                    found = []
                except FactcrewError as error:
                    found, failure = [], failure or str(error)
                hits += found
                useful += bool(found)
                if useful >= self._pages_per_claim or tried >= 2 * self._pages_per_claim:
                    break
        except FactcrewError as error:
            failure = str(error)
        return hits, failure

    def read(self, claim: DraftClaim, draft: Fingerprint, url: str) -> list[Hit]:
        passages = self._passages(url, draft)
        return self._ranker.rank(claim, [(passage, 1.0) for passage in passages], _WORDS_PER_PAGE)[
            :_HITS_PER_PAGE
        ]

    def _addresses(self, claim: DraftClaim, query: str, read: set[str]) -> Iterator[str]:
        yield from (url for url in claim.links if url not in read)
        results = [result for result in self.web.search(query) if result.url not in read]
        yield from _independent_first(results, {site(url) for url in read})

    def _read_passages(self, url: str, draft: Fingerprint) -> list[Passage]:
        page = self.web.read(url)
        if draft.is_copy(body(page), page.title):
            self._runtime.warn(f"{url} is a copy of the draft, so it is not used as evidence")
            return []
        standing = self.web.standing(url)
        return [passage.model_copy(update={"standing": standing}) for passage in passages_of(page)]


def _independent_first(results: list[Result], sites: set[str]) -> Iterator[str]:
    repeats = []
    for result in results:
        if site(result.url) in sites:
            repeats.append(result.url)
        else:
            sites.add(site(result.url))
            yield result.url
    yield from repeats
