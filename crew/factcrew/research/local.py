"""Corrective research in code: the trusted sources, a grade, and the web only if they fall short."""

from collections.abc import Callable, Sequence

from factcrew.errors import FactcrewError
from factcrew.handoff import Dossier, DraftClaim, Hit
from factcrew.research.copies import Fingerprint
from factcrew.research.library import Library
from factcrew.research.online import Online
from factcrew.research.plugins import EvidenceSource, Plugins
from factcrew.runtime import Runtime, cause
from factcrew.schema import Brief

_HITS = 10


class LocalResearcher:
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
        self.suffices = suffices
        self._runtime = runtime

    def research(self, claims: list[DraftClaim], brief: Brief, draft: Fingerprint) -> list[Dossier]:
        return self._runtime.map(lambda claim: self.dossier(claim, draft), claims)

    def dossier(self, claim: DraftClaim, draft: Fingerprint, queries: Sequence[str] = ()) -> Dossier:
        """`queries` are tried on the web in turn, in place of the claim's own."""
        dossier = Dossier(claim=claim, failure=claim.failure)
        if claim.failure:
            return dossier
        try:
            self._runtime.proceed()
            dossier.hits = self.library.search(claim, draft, " ".join(queries))
            if claim.given is not None:
                return dossier
            queries = queries or [claim.query]
            for source in self.plugins.sources:
                self._consult(source, dossier, draft, queries[0])
            for tool in self.plugins.tools:
                if not self.suffices(dossier):
                    self._consult(tool, dossier, draft, queries[0])
            read: set[str] = set()
            for query in queries:
                if not self.online or self.suffices(dossier):
                    break
                found, failure = self.online.gather(claim, draft, query, read)
                dossier.hits, dossier.failure = merged(dossier.hits, found), dossier.failure or failure
                if failure:
                    break
        except Exception as error:
            dossier.failure = cause(error)
        return dossier

    def _consult(self, source: EvidenceSource, dossier: Dossier, draft: Fingerprint, query: str) -> None:
        try:
            dossier.hits = merged(dossier.hits, self.plugins.search(source, dossier.claim, draft, query))
        except FactcrewError as error:
            dossier.failure = str(error)
            self._runtime.warn(str(error))


def merged(hits: list[Hit], more: list[Hit]) -> list[Hit]:
    """The best of both, each excerpt once."""
    distinct = {(hit.passage.source, hit.passage.context, hit.excerpt.text): hit for hit in [*more, *hits]}
    return sorted(distinct.values(), key=lambda hit: (-hit.score, hit.passage.source))[:_HITS]
