"""Corrective research in code: the trusted sources, a grade, and the web only if they fall short."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from factcrew.errors import FactcrewError
from factcrew.handoffs import Dossier, DraftClaim, Passage
from factcrew.llm.exhibits import interleaved
from factcrew.research.copies import Fingerprint
from factcrew.research.library import Library
from factcrew.research.online import Online
from factcrew.research.plugins import EvidenceSource, Plugins
from factcrew.runtime import Runtime, cause
from factcrew.schema import Brief


class LocalResearcher:
    """Its steps serve a chat researcher too. Each adds to a dossier, and notes there any failure."""

    def __init__(
        self,
        library: Library,
        plugins: Plugins,
        online: Online | None,
        suffices: Callable[[Dossier], bool],
        runtime: Runtime,
    ) -> None:
        self.library = library
        self.plugins = plugins
        self.online = online
        self._suffices = suffices
        self._runtime = runtime

    def research(self, claims: list[DraftClaim], brief: Brief, draft: Fingerprint) -> list[Dossier]:
        def work(claim: DraftClaim) -> Dossier:
            dossier = self.open(claim, draft)
            if claim.given is None and not claim.failure:
                self.look_outside(dossier, draft, (), set(), self._suffices)
            return dossier

        # The phrases of a sentence share one search, which the first pays for.
        sentences = [list(group) for _, group in groupby(claims, lambda claim: claim.wording)]
        return [
            one for found in self._runtime.map(lambda own: list(map(work, own)), sentences) for one in found
        ]

    def open(self, claim: DraftClaim, draft: Fingerprint, queries: Sequence[str] = ()) -> Dossier:
        """A dossier of what the trusted sources have. `queries` are other wordings of the claim."""
        dossier = Dossier(claim=claim, failure=claim.failure)
        if not claim.failure:
            with self._step(dossier):
                dossier.passages = self.library.evidence(claim, draft, queries)
                for source in self.plugins.sources if claim.given is None else ():
                    self._consult(source, dossier, draft, claim.first_query(queries))
        return dossier

    def look_again(self, dossier: Dossier, draft: Fingerprint, query: str) -> None:
        """In the trusted sources, by this query alone."""
        with self._step(dossier):
            _add(dossier, self.library.search(query, draft))
            for source in self.plugins.sources:
                self._consult(source, dossier, draft, query)

    def look_outside(
        self,
        dossier: Dossier,
        draft: Fingerprint,
        queries: Sequence[str],
        read: set[str],
        suffices: Callable[[Dossier], bool] = lambda dossier: False,
    ) -> None:
        """With the user's tools, and then on the web, in pages that are not yet in `read`."""
        with self._step(dossier):
            for tool in self.plugins.tools:
                if not suffices(dossier):
                    self._consult(tool, dossier, draft, dossier.claim.first_query(queries))
            if self.online and not suffices(dossier):
                _add(dossier, self.online.gather(dossier, draft, queries, read))

    def _consult(self, source: EvidenceSource, dossier: Dossier, draft: Fingerprint, query: str) -> None:
        try:
            _add(dossier, self.plugins.search(source, dossier.claim, draft, query))
        except FactcrewError as error:
            dossier.failure = str(error)
            self._runtime.warn(str(error))

    @contextmanager
    def _step(self, dossier: Dossier) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            dossier.failure = cause(error)


def _add(dossier: Dossier, found: list[Passage]) -> None:
    dossier.passages = interleaved([dossier.passages, found])
