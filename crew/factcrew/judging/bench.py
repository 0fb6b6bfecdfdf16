"""What surrounds any judge: the cache, and the rule that a failure is never a verdict."""

from datetime import date

from factcrew.cache import Cache, code_version, digest
from factcrew.handoff import Dossier
from factcrew.judging import Judge
from factcrew.judging.code import UNSETTLED, rule_on_code
from factcrew.judging.standing import in_force
from factcrew.runtime import Runtime, cause
from factcrew.schema import Finding, Ruling

NOTHING_FOUND = Ruling(
    verdict="unverifiable", confidence=0.85, action="HEDGE", reasoning="No source says anything about this."
)


class Bench:
    def __init__(self, judge: Judge, cache: Cache, runtime: Runtime, as_of: date) -> None:
        self.judge = judge
        self._cache = cache
        self._runtime = runtime
        self._as_of = as_of

    def finding(self, dossier: Dossier) -> Finding:
        try:
            ruling = self._ruling(dossier)
        except Exception as error:
            ruling = _unchecked(cause(error))
        return Finding(**dict(dossier.claim.public()), **dict(ruling))

    def _ruling(self, dossier: Dossier) -> Ruling:
        claim = dossier.claim
        if dossier.facts:
            return rule_on_code(dossier) or UNSETTLED
        hits = in_force(claim.wording, dossier.hits, self._as_of)
        ruling = self._cached(Dossier(claim=claim, hits=hits)) if hits else NOTHING_FOUND
        # "Unverifiable" promises that the search was finished.
        return _unchecked(dossier.failure) if dossier.failure and ruling.verdict == "unverifiable" else ruling

    def _cached(self, dossier: Dossier) -> Ruling:
        claim = dossier.claim
        stated = (
            claim.model_dump(exclude={"id", "span", "query", "links", "given"}),
            claim.span and claim.span.text,
        )
        evidence = [hit.model_dump() for hit in dossier.hits]
        key = digest("ruling", code_version(), self.judge.identity, stated, evidence)
        if stored := self._cache.get(key):
            return Ruling.model_validate_json(stored)
        self._runtime.proceed()
        ruling = self.judge.rule(dossier)
        self._cache.put(key, ruling.model_dump_json())
        return ruling


def _unchecked(reason: str) -> Ruling:
    return Ruling(verdict="unchecked", reasoning=f"Not checked: {reason.rstrip('.')}.")
