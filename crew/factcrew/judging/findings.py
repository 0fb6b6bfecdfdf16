"""What surrounds any judge: the cache, the exact checks, and the rule that a failure is no verdict."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby

from factcrew.checks.case import Case
from factcrew.checks.fixes import widened
from factcrew.checks.standing import in_force, is_dated
from factcrew.code.verdicts import UNSETTLED, rule_on_code
from factcrew.errors import FactcrewError
from factcrew.handoffs import Dossier, DraftClaim, FullRuling, Passage
from factcrew.inference import Embedder
from factcrew.judging import Hearing, Judge
from factcrew.judging.cache import VerdictCache
from factcrew.judging.proofs import proofread
from factcrew.runtime import Runtime, cause
from factcrew.runtime.cache import Cache
from factcrew.schema import Finding, Ruling

_NOT_CHECKED = "Not checked: "


class CheckedJudge:
    def __init__(
        self,
        judge: Judge,
        embedder: Embedder,
        cache: Cache,
        runtime: Runtime,
        as_of: date,
        on_evidence: Callable[[DraftClaim, list[Passage]], None] | None = None,
    ) -> None:
        self.judge = judge
        self._embedder = embedder
        self._verdicts = VerdictCache(cache, judge.identity)
        self._runtime = runtime
        self._as_of = as_of
        self._on_evidence = on_evidence

    def _alone(self, dossier: Dossier) -> Ruling:
        current = self._current([dossier])
        hearings = self._hearings([dossier], current, "")
        heard = [ruling for hearing in hearings for _, ruling in self._rulings(hearing, current)]
        return heard[0] if heard else _unheard(dossier, self.judge)

    def _proofread(self, dossier: Dossier, shown: list[Passage], ruling: Ruling) -> Ruling:
        def rehear(claim: DraftClaim, passages: list[Passage]) -> Ruling:
            if (other := self._alone(Dossier(claim=claim, passages=passages))).verdict == "unchecked":
                raise FactcrewError(other.reasoning.removeprefix(_NOT_CHECKED))
            return other

        try:
            case = Case(dossier, shown, FullRuling(**dict(ruling)), rehear)
            return proofread(case, self._embedder, by_words=not self.judge.knows_subjects)
        except Exception as error:
            return _unchecked(cause(error))

    def findings(
        self, dossiers: Sequence[Dossier], topic: str, tell: Callable[[Finding], None]
    ) -> list[Finding]:
        """In the order of the dossiers. `tell` gets each as it is reached."""
        by_claim = {id(dossier.claim): dossier for dossier in dossiers}
        current = self._current(dossiers)
        found: dict[int, Finding] = {}

        def record(claim: int, ruling: Ruling, shown: list[Passage]) -> None:
            if claim in current and not (current[claim].claim.failure or current[claim].claim.code_only):
                ruling = self._proofread(current[claim], shown, ruling)
            found[claim] = _finding(by_claim[claim], ruling)
            tell(found[claim])

        def hear(hearing: Hearing) -> None:
            if self._on_evidence:
                for claim in hearing.claims:
                    self._on_evidence(claim, hearing.passages)
            for ruled in self._rulings(hearing, current):
                record(*ruled, hearing.passages)

        hearings = self._hearings(dossiers, current, topic)
        heard = {id(claim) for hearing in hearings for claim in hearing.claims}
        for claim, dossier in by_claim.items():
            if claim not in heard:
                record(claim, _unheard(dossier, self.judge), [])
        self._runtime.map(hear, hearings)
        return [found[claim] for claim in by_claim]

    def _current(self, dossiers: Sequence[Dossier]) -> dict[int, Dossier]:
        """By the `id` of each claim that code does not settle, its dossier with only the passages in force."""
        return {
            id(one.claim): one.model_copy(
                update={"passages": in_force(one.claim.wording, one.passages, self._as_of)}
            )
            for one in dossiers
            if not one.facts
        }

    def _hearings(
        self, dossiers: Sequence[Dossier], current: Mapping[int, Dossier], topic: str
    ) -> list[Hearing]:
        # What is not yet in force must not reach a claim about the present by way of a neighbour's evidence.
        has_future = any(in_force("", one.passages, self._as_of) != one.passages for one in dossiers)

        def sees_future(dossier: Dossier) -> bool:
            return has_future and is_dated(dossier.claim.wording)

        groups = groupby(
            sorted((one for one in current.values() if one.passages), key=sees_future), sees_future
        )
        return [hearing for _, group in groups for hearing in self.judge.hearings(list(group), topic)]

    def _rulings(self, hearing: Hearing, current: Mapping[int, Dossier]) -> Iterator[tuple[int, Ruling]]:
        """For the `id` of each claim. A ruling is stored before it is given, so that a killed run resumes."""
        keys, waiting = {}, {}
        for claim in hearing.claims:
            own = current[id(claim)]
            keys[id(claim)] = self._verdicts.key(own, hearing.topic)
            if known := self._verdicts.get(keys[id(claim)], [*own.passages, *hearing.passages]):
                yield id(claim), known
            else:
                waiting[id(claim)] = claim
        reason = "the judge gave no ruling"
        try:
            if waiting:
                self._runtime.proceed()
                for claim, ruling in self.judge.rule(replace(hearing, claims=list(waiting.values()))):
                    del waiting[id(claim)]
                    if isinstance(ruling, Ruling):
                        self._verdicts.put(keys[id(claim)], ruling)
                    yield id(claim), ruling if isinstance(ruling, Ruling) else _unchecked(str(ruling))
        except Exception as error:
            reason = cause(error)
        yield from ((claim, _unchecked(reason)) for claim in waiting)


def unchecked(claim: DraftClaim, reason: str) -> Finding:
    return _finding(Dossier(claim=claim), _unchecked(reason))


def _unheard(dossier: Dossier, judge: Judge) -> Ruling:
    try:
        return (rule_on_code(dossier) or UNSETTLED) if dossier.facts else judge.nothing_found()
    except Exception as error:
        return _unchecked(cause(error))


def _finding(dossier: Dossier, ruling: Ruling) -> Finding:
    # "Unverifiable" promises that the search was finished.
    if dossier.shortfall and ruling.verdict == "unverifiable":
        ruling = _unchecked(dossier.shortfall)
    claim = dict(dossier.claim.public())
    if isinstance(ruling, FullRuling) and ruling.stretch:
        claim["span"] = widened(dossier.claim, *ruling.stretch)
    if dossier.claim.marked and ruling.verdict == "contradicted":
        claim["span"] = dossier.claim.marked
    return Finding(**claim, **{name: getattr(ruling, name) for name in Ruling.model_fields})


def _unchecked(reason: str) -> Ruling:
    return Ruling(verdict="unchecked", reasoning=f"{_NOT_CHECKED}{reason.rstrip('.')}.")
