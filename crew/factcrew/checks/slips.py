"""The source's digits with another meaning: percent for points, or an amount that has lost its scale."""

import re
from itertools import combinations
from math import isclose

from factcrew.checks.case import Case, said
from factcrew.checks.values import numbers_in
from factcrew.config.thresholds import SAME_WORDS, SILENT
from factcrew.handoffs import Proof
from factcrew.inference.sentences import without_citations
from factcrew.language.words import coverage
from factcrew.quantities.comparison import comparable, compare, value_as, write_number
from factcrew.quantities.figures import Figure, find_figures, without_figures
from factcrew.quantities.units import CURRENCIES, with_unit

_LEVEL = re.compile(r"\b(?:is|are|was|were|at|to|from|reached) $")  # and not a change
_SCALES = (1e12, "trillion"), (1e9, "billion"), (1e6, "million")


def check(case: Case) -> Proof | None:
    given = [
        (passage, at, figure)
        for passage, at in case.quoted
        for text in [with_unit(*cell) for cell in passage.excerpts[at].cells] or [said((passage, at))]
        for figure in find_figures(text)
    ]
    words = without_citations(case.claim.own_text)
    for stated in find_figures(words):
        if not stated.number or any(_gives(stated, found) for _, _, found in given):
            continue
        is_a_level = bool(_LEVEL.search(words, 0, stated.opening))
        for passage, at, found in given:
            excerpt = passage.excerpts[at]
            line = f"{passage.context} {excerpt.header} {excerpt.text}"
            is_named = bool(excerpt.cells) and coverage(excerpt.cells[0][1], words) == 1
            is_same_subject = is_named or coverage(without_figures(words), line) >= SAME_WORDS
            if case.ruling.verdict == "unverifiable" and not is_same_subject:
                continue
            beside = [one for *place, one in given if place[0] is passage and place[1] == at]
            measure = _other_measure(stated, found, beside) * (not is_a_level)
            if new := measure or _with_scale(stated, found, case):
                is_sure = (measure or excerpt.cells) and coverage(without_figures(words), line) > SILENT
                return Proof(
                    verdict="contradicted",
                    reasoning=f"The source gives {new}, not {stated.text}.",
                    evidence=[passage.cite(at, "contradicts")],
                    old=stated.text,
                    new=new,
                    caveat=None if is_sure else "its quote may be about something else",
                )
    return None


def points(stated: Figure) -> str:
    return f"{stated.number} percentage point{'s' * (stated.value != 1)}"


def _gives(stated: Figure, found: Figure) -> bool:
    return comparable(stated, found) and compare(stated, found) in ("same", "within")


def _other_measure(stated: Figure, found: Figure, beside: list[Figure]) -> str:
    rates = [one.value for one in beside if one.kind == "percent" and one.value]
    if (stated.kind, found.kind) == ("points", "percent"):
        is_a_gap = any(
            abs(abs(one - other) - stated.value) < stated.step for one, other in combinations(rates, 2)
        )
        return found.text * (stated.value == found.value and "percentage" in stated.text and not is_a_gap)
    if stated.kind != "percent" or not stated.unit:
        return ""
    if found.kind == "points":
        return points(stated) * isclose(
            abs(stated.value), abs(found.value) / (100 if "basis" in found.unit else 1)
        )
    for one, other in combinations(rates, 2) if len(rates) == 2 else ():
        relative = (100 * abs(one - other) / abs(base) for base in (one, other))
        if abs(abs(one - other) - stated.value) < stated.step / 2 and all(
            abs(size - stated.value) > stated.step for size in relative
        ):
            return points(stated)
    return ""


def _with_scale(stated: Figure, found: Figure, case: Case) -> str:
    """A draft may say once that its amounts are in millions, and "$67.3" shows by its one decimal that it is no price."""
    is_bare = stated.scale == 1 < found.scale and stated.kind in (*CURRENCIES, "count")
    if not is_bare or case.claim.has_scale_note or len(stated.number.partition(".")[2]) == 1:
        return ""
    if numbers_in(stated.text) != numbers_in(found.text) or found.kind not in (stated.kind, "count"):
        return ""
    value = abs(value_as(found, stated) if found.unit else found.value)
    size, word = next((scale for scale in _SCALES if value >= scale[0]), (1, ""))
    return stated.text.replace(stated.number, f"{write_number(value / size)} {word}".strip(), 1)
