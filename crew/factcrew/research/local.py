"""Research without a chat model: each claim's own query, run by code."""

from factcrew.handoff import Dossier, DraftClaim
from factcrew.research.copies import Fingerprint
from factcrew.research.library import Library
from factcrew.runtime import Runtime, cause
from factcrew.schema import Brief


class LocalResearcher:
    def __init__(self, library: Library, runtime: Runtime) -> None:
        self._library = library
        self._runtime = runtime

    def research(self, claims: list[DraftClaim], brief: Brief, draft: Fingerprint) -> list[Dossier]:
        return self._runtime.map(lambda claim: self._dossier(claim, draft), claims)

    def _dossier(self, claim: DraftClaim, draft: Fingerprint) -> Dossier:
        if claim.failure:
            return Dossier(claim=claim, failure=claim.failure)
        try:
            self._runtime.proceed()
            return Dossier(claim=claim, hits=self._library.search(claim, draft))
        except Exception as error:
            return Dossier(claim=claim, failure=cause(error))
