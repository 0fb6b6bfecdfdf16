"""Evidence from the web: the pages that the draft cites, then those that a search finds. Always whole pages."""

import threading
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from factcrew.errors import FactcrewError
from factcrew.handoffs import Dossier, DraftClaim, Passage
from factcrew.research.copies import Fingerprint, body
from factcrew.research.index import Index
from factcrew.research.passages import passages_of
from factcrew.research.question import Question
from factcrew.research.retrieval import Retriever
from factcrew.runtime import Runtime
from factcrew.runtime.services import Fatal, ServiceError
from factcrew.runtime.urls import is_url
from factcrew.web import PREFERRED, Web, site

_PER_PAGE = 4  # passages of a page that is read alone
_WARNINGS = 5  # sites that are named as failing


class Online:
    def __init__(self, web: Web, retriever: Retriever, runtime: Runtime, pages_per_claim: int) -> None:
        self.web = web
        self._retriever = retriever
        self._runtime = runtime
        self._pages_per_claim = pages_per_claim
        self._passages: Callable[[str, Fingerprint], list[Passage]] = lru_cache(64)(self._read_passages)
        self._index: Callable[[tuple[str, ...], Fingerprint], Index] = lru_cache(16)(self._new_index)
        self._failing: set[str] = set()
        self._lock, self._indexing = threading.Lock(), threading.Lock()

    def gather(
        self, dossier: Dossier, draft: Fingerprint, queries: Sequence[str], tried: set[str]
    ) -> list[Passage]:
        """The best passages of pages not yet `tried`, ranked together as the trusted sources are.

        `queries` are a model's wordings of the claim: the first is searched for, and all rank the passages.
        A page that fails gives way to the next. A service that fails leaves the search unfinished.
        If several pages are all of one site, one of another is read too, so that there is a second witness.
        """
        pages: list[str] = []
        most = self._pages_per_claim
        offered = self._addresses(dossier.claim, dossier.claim.first_query(queries), tried)
        wanted = (url for url in offered if len(pages) < most or site(url) != site(pages[0]))
        try:
            for count, url in enumerate(wanted, 1):
                tried.add(url)
                pages += [url] * self.visit(dossier, draft, url)
                lacks_witness = len(pages) > 1 and len(set(map(site, pages))) == 1
                if (len(pages) >= most and not lacks_witness) or (pages and count >= 2 * most):
                    break
        except FactcrewError as error:
            dossier.failure = dossier.failure or str(error)
        return self._best(Question.of(dossier.claim, queries), draft, pages) if pages else []

    def may_read(self, url: str) -> bool:
        """A link to a file, or to a domain that the user ruled out, is not a page that failed."""
        return is_url(url) and self.web.settings.permits(url)

    def visit(self, dossier: Dossier, draft: Fingerprint, url: str) -> bool:
        """Whether the page has evidence to give. The dossier keeps the outcome."""
        try:
            has_text = bool(self._passages(url, draft))
        except Fatal:
            raise
        except ServiceError as error:
            dossier.pages[url] = str(error)
            self.warn_of(dossier)
            return False
        if has_text:
            dossier.pages[url] = None
        return has_text

    def read(self, claim: DraftClaim, draft: Fingerprint, url: str, query: str = "") -> list[Passage]:
        """Its passages on the claim, or on a model's query."""
        return self._best(Question.by(query) if query else Question.of(claim), draft, [url])[:_PER_PAGE]

    def warn_of(self, dossier: Dossier) -> None:
        """Of its pages that were not read. A cited page has a warning of its own."""
        for url, reason in dossier.pages.items():
            if reason and url not in dossier.claim.links:
                self._warn(url, f"page not read: {reason}")

    def _warn(self, url: str, message: str) -> None:
        """Once for each of the first few sites, since on a long run many fail."""
        with self._lock:
            if site(url) in self._failing:
                return
            self._failing.add(site(url))
            is_named = len(self._failing) <= _WARNINGS
        self._runtime.warn(message if is_named else "pages of further sites were not read, or not in full")

    def _best(self, question: Question, draft: Fingerprint, urls: list[str]) -> list[Passage]:
        """Of all the pages, and of the first alone: a page on a like subject must not push its passages out."""
        with self._indexing:
            index = self._index(tuple(sorted(urls)), draft)
        left_out = dict.fromkeys([(), tuple(urls[1:])])
        return self._retriever.merged(self._retriever.search(question, index, one) for one in left_out)

    def _new_index(self, urls: tuple[str, ...], draft: Fingerprint) -> Index:
        """One for each set of pages, so that a claim's evidence does not depend on what others have read."""
        index = Index()
        for url in urls:
            index.add(url, self._passages(url, draft), self._runtime.proceed)
        return index

    def _addresses(self, claim: DraftClaim, query: str, tried: set[str]) -> Iterator[str]:
        yield from (url for url in claim.links if url not in tried and self.may_read(url))
        results = [result for result in self.web.search(query) if result.url not in tried]
        # Standing says nothing of relevance, so it must not crowd out the search's best, unless that is a blog.
        best = min(results, key=lambda result: (not self.web.standing(result.url), result.rank), default=None)
        results.sort(key=lambda result: (self.web.standing(result.url) < PREFERRED, result is not best))
        yield from (result.url for result in results)

    def _read_passages(self, url: str, draft: Fingerprint) -> list[Passage]:
        page = self.web.read(url)
        if draft.is_copy(body(page), page.title):
            self._runtime.warn(f"{url} is a copy of the draft, so it is not used as evidence")
            return []
        if page.warnings:
            self._warn(url, page.warnings[0])
        standing = self.web.standing(url)
        return [passage.model_copy(update={"standing": standing}) for passage in passages_of(page)]
