"""Judges what a claim says in words, by entailment from one source's best sentences."""

import math
from collections.abc import Iterator

from factcrew.handoff import DraftClaim
from factcrew.judging import odds
from factcrew.judging.premises import Premise, hypothesis
from factcrew.judging.probe import Probe
from factcrew.judging.readings import Edit, Reading
from factcrew.judging.substitution import aligned, pair_figures
from factcrew.language.comparison import restyle
from factcrew.language.figures import find_figures
from factcrew.language.names import find_names, parts_of, same_name
from factcrew.language.words import coverage, is_negated, pieces, terms

_SENTENCES = 3
_WORDS = 90
_NEARLY_AS_GOOD = 0.35
_SWAPS_TRIED = 2


def chosen(statement: str, premises: list[Premise]) -> list[Premise]:
    """The best premise, then those that add words of the claim. More than that only distracts the model."""
    kept = premises[:1]
    while len(kept) < _SENTENCES:
        text = " ".join(one.worded() for one in kept)
        missing = set(terms(statement)) - set(terms(text))
        others = [one for one in premises if one not in kept and len(f"{text} {one.text}".split()) < _WORDS]
        gains = {one: one.hit.score + 0.1 * len(missing.intersection(terms(one.text))) for one in others}
        best = max(gains, key=lambda one: gains[one], default=None)
        if not best or gains[best] < kept[0].hit.score - _NEARLY_AS_GOOD + 0.2 * (len(kept) - 1):
            break
        kept.append(best)
    return kept


def _body(premises: list[Premise]) -> str:
    ordered = sorted(premises, key=lambda one: (one.hit.excerpt.line or 0, one.hit.index))
    return " ".join(dict.fromkeys(text for one in ordered for text in (one.lead, one.text) if text))


def _worded(premises: list[Premise]) -> str:
    return f"{premises[0].context}: {_body(premises)}" if premises[0].context else _body(premises)


def signals(claim: DraftClaim, used: list[Premise], probe: Probe) -> odds.Signals:
    best, body, text = used[0], _body(used), _worded(used)
    statement = hypothesis(claim, best)
    pairings = pair_figures(statement, body, best.context)
    inference = probe.infer(text, aligned(statement, pairings))
    names = [coverage(name.text, text) for name in find_names(statement)]
    return odds.Signals(
        entails=math.log((inference.entails + 1e-3) / (inference.neutral + 1e-3)),
        contradicts=math.log((inference.contradicts + 1e-3) / (inference.neutral + 1e-3)),
        relevance=best.hit.relevance,
        similarity=best.hit.similarity,
        affinity=max(probe.affinity(statement, one.text) for one in used),
        coverage=coverage(statement, text),
        passage_coverage=coverage(
            statement, " ".join([text, *(part.text for part in best.hit.passage.excerpts)])
        ),
        best_coverage=coverage(statement, best.text),
        length=math.log(1 + len(terms(statement))),
        names_found=max(names, default=0.0),
        name_missing=float(0 in names),
        figure_agrees=float(any(one.match for one in pairings)),
        figure_differs=float(any(not one.match and one.rivals for one in pairings)),
        figure_missing=float(any(not one.match and not one.rivals for one in pairings)),
        negation_differs=float(is_negated(statement) != is_negated(best.text)),
    )


def read_wording(
    claim: DraftClaim, premises: list[Premise], probe: Probe, *, is_best: bool
) -> Reading | odds.Odds:
    """A reading, or the odds that fell short of one. `premises` share an origin and come best first."""
    statement = hypothesis(claim, premises[0])
    for premise in premises:
        if pieces(premise.text) == pieces(claim.sentence or claim.wording):
            return Reading("supports", 0.97, (premise.hit,), "has this very sentence")
    used = chosen(statement, premises)
    found = signals(claim, used, probe)
    chances = odds.estimate(found)
    hits = tuple(one.hit for one in used)
    handicap = 0 if is_best else odds.FOR_A_RUNNER_UP
    if chances.supported > odds.TO_SUPPORT + handicap and odds.may_support(found):
        return Reading("supports", chances.supported, hits, "says the same")
    if (
        found.contradicts > 0
        and chances.contradicted > odds.TO_TRY_A_FIX
        and (swapped := _by_swapping(claim, statement, used, premises, probe))
    ):
        return swapped
    if chances.contradicted > odds.TO_CONTRADICT + handicap and odds.may_contradict(found):
        return Reading("contradicts", chances.contradicted, hits, "says otherwise")
    return chances


def _by_swapping(
    claim: DraftClaim, statement: str, used: list[Premise], premises: list[Premise], probe: Probe
) -> Reading | None:
    """If the source entails the claim with another name or period in it, that is the fix."""
    swaps = [
        (premise, *swap) for premise in premises[:4] for swap in _replacements(claim, statement, premise.text)
    ]
    for premise, start, end, new in sorted(swaps, key=lambda swap: -probe.affinity(statement, swap[0].text))[
        :_SWAPS_TRIED
    ]:
        if probe.infer(premise.worded(), statement[:start] + new + statement[end:]).entails > 0.8:
            edit = Edit.at(statement, start, end, new)
            hits = (premise.hit, *(one.hit for one in used if one is not premise and edit.old in one.text))
            return Reading("contradicts", 0.85, hits, f"gives {edit.new}, not {edit.old}", edit)
    return None


def _replacements(claim: DraftClaim, statement: str, text: str) -> Iterator[tuple[int, int, str]]:
    """The claim's periods and names, each with one that only the source has."""
    for stated in find_figures(statement):
        for found in reversed(find_figures(text)):
            if stated.kind == found.kind == "period" and stated.value != found.value:
                yield stated.start, stated.end, restyle(stated, found)
    subjects = [parts_of(subject) for subject in claim.subjects]
    own = find_names(statement)
    known = [name.parts for name in own] + subjects
    others = [name for name in find_names(text) if not any(same_name(name.parts, mine) for mine in known)]
    doubted = [
        name
        for name in reversed(own)
        if name.text in (claim.written or statement)
        and not any(same_name(name.parts, subject) for subject in subjects)
    ]
    pairs = sorted(
        ((mine, other) for mine in doubted for other in others),
        key=lambda pair: (abs(len(pair[0].parts) - len(pair[1].parts)), coverage(pair[0].text, text)),
    )
    yield from ((mine.start, mine.end, other.text) for mine, other in pairs)
