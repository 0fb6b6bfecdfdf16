"""Answers a claim's probes from the code, and leaves the rest to the ordinary researcher."""

from __future__ import annotations

from typing import TYPE_CHECKING

from factcrew.code.index import Codebase
from factcrew.code.index.facts import look_up
from factcrew.code.verdicts import rule_on_code
from factcrew.handoffs import CODE, NAMING_KINDS, Dossier, DraftClaim, Passage
from factcrew.runtime import cause
from factcrew.schema import Brief

if TYPE_CHECKING:
    from factcrew.research import Researcher
    from factcrew.research.copies import Fingerprint
    from factcrew.research.library import Library


def _lacks_a_name(dossier: Dossier) -> bool:
    """Too loosely worded to flag, yet a model would pass it on seeing that something else has the name."""
    return any(
        probe.kind in NAMING_KINDS and not probe.negated and fact.complete and probe.stated not in fact.names
        for probe, fact in zip(dossier.claim.probes, dossier.facts, strict=True)
    )


class CodeResearcher:
    def __init__(self, inner: Researcher, code: Codebase, library: Library) -> None:
        self._inner = inner
        self._code = code
        self._library = library

    def research(self, claims: list[DraftClaim], brief: Brief, draft: Fingerprint) -> list[Dossier]:
        own = [self._dossier(claim, draft) for claim in claims]
        open_claims = [claim for claim, dossier in zip(claims, own, strict=True) if not dossier]
        others = iter(self._inner.research(open_claims, brief, draft) if open_claims else [])
        return [dossier or next(others) for dossier in own]

    def _dossier(self, claim: DraftClaim, draft: Fingerprint) -> Dossier | None:
        if not claim.probes or claim.failure:
            return None
        try:
            dossier = Dossier(claim=claim, facts=[look_up(self._code, probe) for probe in claim.probes])
            if not rule_on_code(dossier):
                return dossier if claim.code_only or _lacks_a_name(dossier) else None
            dossier.history = self._history(claim, draft)
        except Exception as error:
            return Dossier(claim=claim, failure=cause(error))
        return dossier

    def _history(self, claim: DraftClaim, draft: Fingerprint) -> list[Passage]:
        """Prose on the same names, which may show that the claim was once true."""
        words = " ".join(
            f"{probe.name} {probe.stated} {probe.subject.rpartition(':')[2]}" for probe in claim.probes
        )
        return [passage for passage in self._library.passages(words, draft) if passage.standing < CODE]
