"""Judging without a chat model: arithmetic in code, and an entailment model for the words."""

from functools import cache

from factcrew.handoff import Dossier, DraftClaim
from factcrew.inference import Embedder, Entailment, Inference
from factcrew.judging.derived import read_derived
from factcrew.judging.premises import Premise, premises
from factcrew.judging.readings import Reading
from factcrew.judging.standing import weigh
from factcrew.judging.substitution import Infer, firm_figures, read_figures
from factcrew.judging.wording import read_wording
from factcrew.language.comparison import comparable
from factcrew.language.figures import find_figures
from factcrew.language.words import coverage
from factcrew.runtime import Runtime
from factcrew.schema import Ruling

_FACTS_PER_ROW = 2
_PREMISES_TRIED = 4
_ORIGINS_TRIED = 2
_FAR_LESS_RELEVANT = 8.0
_LESS_RELEVANT = 4.0


class LocalJudge:
    def __init__(self, entailment: Entailment, embedder: Embedder, runtime: Runtime) -> None:
        self._entailment = entailment
        self._embedder = embedder
        self._runtime = runtime

    @property
    def identity(self) -> object:
        return "local", self._entailment.identity, self._embedder.identity

    def rule(self, dossier: Dossier) -> Ruling:
        @cache
        def infer(premise: str, hypothesis: str) -> Inference:
            self._runtime.count("entailment_pairs")
            return self._entailment.infer(premise, hypothesis)

        claim = dossier.claim
        usable = self._best_facts(claim, premises(claim, dossier.hits))
        readings = self._by_figures(claim, usable, infer) or self._by_wording(claim, usable, infer)
        if readings:
            return weigh(claim, readings)
        nearest = usable[0].hit if usable and usable[0].hit.relevance > 0 else None
        return Ruling(
            verdict="unverifiable",
            confidence=0.6 if nearest else 0.8,
            action="HEDGE",
            reasoning="The sources touch on this but do not settle it."
            if nearest
            else "No source settles this.",
            evidence=[nearest.passage.cite(nearest.index, "context")] if nearest else [],
        )

    def _best_facts(self, claim: DraftClaim, found: list[Premise]) -> list[Premise]:
        """Of each row's facts, keeps those whose column the claim is most likely about."""
        stated = [figure for figure in firm_figures(claim.wording) if figure.kind not in ("ratio", "share")]

        @cache
        def fit(premise: Premise) -> float:
            if not (fact := premise.fact):
                return 0.0
            values = find_figures(fact.value)
            words = fact.attribute if values else f"{fact.attribute} {fact.value}"
            is_comparable = any(comparable(one, other) for one in stated for other in values)
            similarity = self._embedder.similarities(claim.wording, [words or fact.value])[0]
            return similarity + 0.3 * coverage(words, claim.wording) + 0.5 * is_comparable

        kept = []
        for hit in {id(premise.hit): premise.hit for premise in found}.values():
            own = sorted((premise for premise in found if premise.hit is hit), key=fit, reverse=True)
            kept += [premise for premise in own[:_FACTS_PER_ROW] if fit(premise) > fit(own[0]) - 0.15]
        return kept

    def _by_figures(self, claim: DraftClaim, usable: list[Premise], infer: Infer) -> list[Reading]:
        if not firm_figures(claim.wording) or not usable:
            return []
        near = [
            premise
            for premise in usable
            if premise.hit.relevance > usable[0].hit.relevance - _FAR_LESS_RELEVANT
        ]
        by_origin: dict[object, Reading] = {}
        for premise in near[:_PREMISES_TRIED]:
            earlier = by_origin.get(premise.origin)
            if earlier and earlier.says == "supports":
                continue
            reading = read_figures(_hypothesis(claim, premise), premise, infer)
            if reading and (not earlier or reading.says == "supports"):
                by_origin[premise.origin] = reading
        if not any(reading.says == "supports" for reading in by_origin.values()) and (
            derived := read_derived(claim.wording, usable)
        ):
            return [derived]
        return list(by_origin.values())

    def _by_wording(self, claim: DraftClaim, usable: list[Premise], infer: Infer) -> list[Reading]:
        by_origin: dict[object, list[Premise]] = {}
        for premise in usable:
            by_origin.setdefault(premise.origin, []).append(premise)
        groups = [
            group
            for group in by_origin.values()
            if group[0].hit.relevance > usable[0].hit.relevance - _LESS_RELEVANT
        ]
        readings = (
            read_wording(_hypothesis(claim, group[0]), group, infer) for group in groups[:_ORIGINS_TRIED]
        )
        return [reading for reading in readings if reading]


def _hypothesis(claim: DraftClaim, premise: Premise) -> str:
    """The heading's scope helps where the premise speaks of it, and would only block entailment elsewhere."""
    return claim.claim if claim.scope and coverage(claim.scope, premise.worded()) >= 0.5 else claim.wording
