"""Evidence from the web: the pages that the draft cites, then those that a search finds. Always whole pages."""

from collections.abc import Callable, Iterator
from functools import lru_cache

from factcrew.errors import FactcrewError
from factcrew.handoffs import DraftClaim, Passage
from factcrew.llm.exhibits import interleaved
from factcrew.research.copies import Fingerprint, body
from factcrew.research.passages import passages_of
from factcrew.research.question import Question
from factcrew.research.retrieval import Retriever
from factcrew.runtime import Runtime
from factcrew.web import Result, Unreadable, Web, site

_PER_PAGE = 4


class Online:
    def __init__(self, web: Web, retriever: Retriever, runtime: Runtime, pages_per_claim: int) -> None:
        self.web = web
        self._retriever = retriever
        self._runtime = runtime
        self._pages_per_claim = pages_per_claim
        self._passages: Callable[[str, Fingerprint], list[Passage]] = lru_cache(32)(self._read_passages)

    def gather(
        self, claim: DraftClaim, draft: Fingerprint, query: str, read: set[str]
    ) -> tuple[list[Passage], str | None]:
        """Passages of pages not yet in `read`, and the failure, if any, that left the search unfinished."""
        pages: list[list[Passage]] = []
        failure = None
        tried = 0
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
                pages += [found] if found else []
                if len(pages) >= self._pages_per_claim or tried >= 2 * self._pages_per_claim:
                    break
        except FactcrewError as error:
            failure = str(error)
        return interleaved(pages), failure

    def read(self, claim: DraftClaim, draft: Fingerprint, url: str) -> list[Passage]:
        return self._retriever.among(Question.of(claim), self._passages(url, draft))[:_PER_PAGE]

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
