"""Judges a claim's figures by value.

Code decides whether two figures are equal; the model is asked only whether they describe the same thing.
To that end the source's figure is put into the claim. If the source entails the claim so changed, it speaks
of the same attribute of the same subject, and a different value is a contradiction with its fix in hand.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from factcrew.inference import Inference
from factcrew.judging.premises import Premise
from factcrew.judging.readings import Edit, Reading
from factcrew.language.comparison import Agreement, comparable, compare, restyle, value_as
from factcrew.language.figures import Figure, find_figures
from factcrew.language.grammar import is_past_tense
from factcrew.language.names import find_names
from factcrew.language.words import coverage, is_negated, terms

Infer = Callable[[str, str], Inference]

_LIMIT = re.compile(
    r"\b(?:min(?:imum)?|max(?:imum)?|limit|cap|must|shall|may|requir\w+|needs?|threshold|entitled)\b", re.I
)
_REPLACED = re.compile(
    r"(?:\b(?:from|for|previously|formerly|was|instead of|rather than|replac(?:es|ing)|not|old \w+ of) [\"“']?)$",
    re.I,
)
_CHANGE = re.compile(
    r"\b(?:substitut|replac|instead|previously|formerly|r[ia]ise|rose|increas|reduc|lower|cut|fall|fell|chang|"
    r"extend|shorten|up from|down from|goes (?:up|down)|amend|drop)",
    re.I,
)
_SURE = 0.9
_ENTAILED = 0.6
_RIVALS_TRIED = 3


@dataclass(frozen=True)
class Pairing:
    """A claim's figure, the source's figure that agrees with it if any, and those that do not."""

    stated: Figure
    match: Figure | None
    rivals: tuple[tuple[Figure, Agreement], ...]


def firm_figures(text: str) -> list[Figure]:
    """The figures that a source has to bear out: not those inside a name, nor loose words like "monthly"."""
    names = find_names(text)
    return [
        figure
        for figure in find_figures(text)
        if figure.kind != "period" and not any(name.start < figure.start < name.end for name in names)
    ]


def pair_figures(statement: str, text: str, context: str = "") -> list[Pairing]:
    found = find_figures(text)
    is_limit = bool(_LIMIT.search(statement) or _LIMIT.search(text))
    pairings = []
    for stated in firm_figures(statement):
        limit = is_limit or stated.bound == "at most"
        graded = [
            (figure, compare(stated, figure, limit=limit)) for figure in found if comparable(stated, figure)
        ]
        agreeing = [
            figure for wanted in ("same", "within") for figure, agreement in graded if agreement == wanted
        ]
        if not agreeing:
            around = (figure for figure in find_figures(context) if comparable(stated, figure))
            agreeing = [stated for figure in around if compare(stated, figure) == "same"]
        rivals = tuple(pair for pair in graded if pair[1] in ("near", "differs"))
        pairings.append(Pairing(stated, next(iter(agreeing), None), rivals))
    return pairings


def aligned(statement: str, pairings: list[Pairing], swap: tuple[Pairing, Figure] | None = None) -> str:
    """The claim with each figure spelled as the source spells it, and one perhaps swapped for a rival."""
    for pairing in reversed(pairings):
        stated, found = pairing.stated, swap[1] if swap and swap[0] is pairing else pairing.match
        if found and found is not stated:
            is_rule = stated.bound in ("at most", "at least") or (
                found.bound and stated.bound in ("over", "under")
            )
            start = stated.start if is_rule else stated.opening
            if stated.kind == "date":
                spelled = restyle(stated, found) if found is not pairing.match else stated.text
                spelled = (
                    found.text
                    if found.date.covers(stated.date) and stated.date.covers(found.date)
                    else spelled
                )
            else:
                spelled = (
                    restyle(stated, found) if stated.unit == found.unit and "-" in stated.text else found.text
                )
            statement = statement[:start] + spelled + statement[stated.end :]
    return statement


def read_figures(statement: str, premise: Premise, infer: Infer) -> Reading | None:
    """What the premise says of the claim's figures, or None if it does not speak of them."""
    pairings = pair_figures(statement, premise.text, f"{premise.context} {premise.lead}")
    unmatched = [pairing for pairing in pairings if not pairing.match]
    # A source may leave out the date of a figure that it gives; one that gives another date is about another time.
    required = [
        pairing
        for pairing in unmatched
        if pairing.rivals or pairing.stated.kind != "date" or len(pairings) == 1
    ]
    if len(required) > 1 or (required and not required[0].rivals):
        return None
    if not required and not any(
        pairing.match and pairing.match is not pairing.stated for pairing in pairings
    ):
        return None
    if not required and (changed := _replaced(statement, premise, pairings)):
        return changed

    def entailment(swap: tuple[Pairing, Figure] | None = None) -> Inference:
        hypothesis = aligned(statement, pairings, swap)
        return (
            Inference(0.99, 0.01, 0.0)
            if _restates(hypothesis, premise)
            else infer(premise.worded(), hypothesis)
        )

    stated = Inference(0.0, 1.0, 0.0) if required else entailment()
    best: tuple[float, Pairing, Figure, Agreement] | None = None
    if stated.entails < _SURE:
        for pairing, rival, agreement in _swaps(statement, premise, required or pairings, pairings):
            score = entailment((pairing, rival)).entails
            if score > max(_ENTAILED, stated.entails + 0.25, best[0] if best else 0):
                best = (score, pairing, rival, agreement)
                if score >= _SURE:
                    break
    if best:
        return differing(statement, premise, *best)
    if stated.entails >= _ENTAILED or (not required and _same_point(statement, premise, pairings, stated)):
        return Reading("supports", 0.75 + 0.22 * stated.entails, (premise.hit,), _agreement(pairings))
    return None


def _swaps(
    statement: str, premise: Premise, doubted: list[Pairing], pairings: list[Pairing]
) -> list[tuple[Pairing, Figure, Agreement]]:
    """The rivals to try, amounts before dates, and first those whose neighbouring words the claim shares."""
    taken = [pairing.match for pairing in pairings] if any(not pairing.match for pairing in pairings) else []
    wanted = set(terms(statement))

    def promise(swap: tuple[Pairing, Figure, Agreement]) -> tuple[bool, int]:
        nearby = premise.text[max(0, swap[1].start - 30) : swap[1].end + 30]
        return swap[0].stated.kind == "date", -len(wanted.intersection(terms(nearby)))

    swaps = [(pairing, *rival) for pairing in doubted for rival in pairing.rivals if rival[0] not in taken]
    return sorted(swaps, key=promise)[:_RIVALS_TRIED]


def _restates(hypothesis: str, premise: Premise) -> bool:
    """A table's fact in the claim's own words needs no model."""
    fact = premise.fact
    if not fact or not fact.attribute or is_negated(hypothesis) or is_negated(premise.text):
        return False
    return (
        coverage(hypothesis, premise.worded()) == 1
        and coverage(f"{fact.attribute} {fact.value}", hypothesis) == 1
    )


def _same_point(statement: str, premise: Premise, pairings: list[Pairing], inference: Inference) -> bool:
    """A telling figure that agrees, in a passage on the same matter, outweighs wording that the model doubts."""
    telling = any(
        pairing.match
        and (
            pairing.stated.unit
            or pairing.stated.date.day
            or pairing.stated.kind in "$€£"
            or pairing.stated.value > 20
        )
        for pairing in pairings
        if pairing.stated.kind != "date" or pairing.stated.date.day
    )
    names_agree = all(coverage(name.text, premise.worded()) > 0 for name in find_names(statement)[1:])
    return (
        telling
        and names_agree
        and inference.contradicts < 0.1
        and premise.hit.relevance > 0
        and premise.hit.similarity > 0.4
    )


def _replaced(statement: str, premise: Premise, pairings: list[Pairing]) -> Reading | None:
    """A present-tense claim of the old value in "raised from 45 to 60"."""
    if is_past_tense(statement) or not _CHANGE.search(premise.text) or _CHANGE.search(statement):
        return None
    for pairing in pairings:
        old = pairing.match
        if old and old.kind != "date" and len(pairing.rivals) == 1 and premise.hit.relevance > 0:
            new = pairing.rivals[0][0]
            if _REPLACED.search(premise.text[: old.opening]) and not _REPLACED.search(
                premise.text[: new.opening]
            ):
                edit = Edit.at(
                    statement, pairing.stated.start, pairing.stated.end, restyle(pairing.stated, new)
                )
                return Reading(
                    "supersedes", 0.9, (premise.hit,), f"replaces {old.text} with {new.text}", edit
                )
    return None


def differing(
    statement: str, premise: Premise, score: float, pairing: Pairing, rival: Figure, agreement: Agreement
) -> Reading:
    stated = pairing.stated
    is_near = agreement == "near"
    drops_bound = is_near or (stated.bound in ("about", "nearly", "over", "under") and not rival.bound)
    edit = Edit.at(
        statement, stated.opening if drops_bound else stated.start, stated.end, restyle(stated, rival)
    )
    if stated.kind == "share" and not statement[stated.end :].startswith(" of"):
        edit = edit._replace(new=f"{rival.text} of")
    reason = f"gives {rival.text}, not {statement[stated.opening : stated.end]}"
    return Reading(
        "overstates" if is_near else "contradicts", 0.7 + 0.25 * score, (premise.hit,), reason, edit
    )


def _agreement(pairings: list[Pairing]) -> str:
    for pairing in pairings:
        stated, found = pairing.stated, pairing.match
        if found and found.text.lower() != stated.text.lower() and stated.kind not in ("date", "label"):
            is_equal = abs(value_as(found, stated) - stated.value) <= 1e-9 * abs(stated.value)
            relation = "is" if is_equal else f"fits {stated.bound}".rstrip()
            return f"gives {found.text}, which {relation} {stated.text}"
    return "says the same"
