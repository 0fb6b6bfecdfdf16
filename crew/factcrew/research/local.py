"""Corrective research in code: the trusted sources, a grade, and the web only if they fall short."""

from collections.abc import Callable, Sequence

from factcrew.handoff import Dossier, DraftClaim, Hit
from factcrew.research.copies import Fingerprint
from factcrew.research.library import Library
from factcrew.research.online import Online
from factcrew.runtime import Runtime, cause
from factcrew.schema import Brief

_HITS = 10


class LocalResearcher:
    def __init__(
        self, library: Library, online: Online | None, suffices: Callable[[Dossier], bool], runtime: Runtime
    ) -> None:
        self.library = library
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
            read: set[str] = set()
            for query in queries or [claim.query]:
                if not self.online or claim.given is not None or dossier.failure or self.suffices(dossier):
                    break
                found, dossier.failure = self.online.gather(claim, draft, query, read)
                dossier.hits = merged(dossier.hits, found)
        except Exception as error:
            dossier.failure = cause(error)
        return dossier


def merged(hits: list[Hit], more: list[Hit]) -> list[Hit]:
    """The best of both, each excerpt once."""
    distinct = {(hit.passage.source, hit.passage.context, hit.excerpt.text): hit for hit in [*more, *hits]}
    return sorted(distinct.values(), key=lambda hit: (-hit.score, hit.passage.source))[:_HITS]
