"""A claim whose words stand in a source that denies them, or says them of some cases only."""

import re

from factcrew.checks.case import Case, Place, said
from factcrew.handoff import Proof
from factcrew.inference import Embedder
from factcrew.language.comparison import comparable, compare, is_same
from factcrew.language.figures import NAMING, Figure, find_figures, without_figures
from factcrew.language.sentences import doubted, is_denial
from factcrew.language.words import coverage, is_past_tense
from factcrew.thresholds import SAME_WORDS, SILENT

_CONDITION = re.compile(r"\b(?:if|unless|provided|only when|as long as) [^,;.]+", re.I)


def unasserted(case: Case, embedder: Embedder) -> Proof | None:
    """Every quote that bears it out is a myth, or is followed by a denial."""
    claim = case.claim
    if case.ruling.verdict != "supported" or not case.quoted or doubted(claim.wording, embedder):
        return None
    denials = [_denial(place, claim.claim, case, embedder) for place in case.quoted]
    asserting = (
        place
        for place, found in zip(case.quoted, denials, strict=True)
        if not found and coverage(claim.claim, said(place)) >= SAME_WORDS
    )
    if not any(denials) or any(asserting):
        return None
    return Proof(
        verdict="contradicted",
        reasoning="The source has these words only to deny them.",
        evidence=[passage.cite(at, "contradicts") for passage, at in next(filter(None, denials))],
    )


def _denial(place: Place, words: str, case: Case, embedder: Embedder) -> list[Place]:
    passage, at = place
    text = said(place)
    # A draft that negates the myth agrees with its source.
    if _negations(words) > _negations(text) or passage.excerpts[at].cells or text.endswith("?"):
        return []
    if (end := doubted(text, embedder)) and coverage(words, text[:end]) >= SAME_WORDS:
        return [place]
    following = (
        (other, index)
        for other in case.passages
        for index, one in enumerate(other.excerpts)
        if other.key[:2] == passage.key[:2] and one.at == passage.excerpts[at].at + 1
    )
    after = next(following, None)
    is_denied = after and coverage(words, text) >= SAME_WORDS and is_denial(said(after), embedder)
    return [place, after] if after and is_denied else []


def _negations(text: str) -> int:
    return len(re.findall(r"\b(?:not|no|never|cannot)\b|n['’]t\b", text, re.I))


def dropped_condition(case: Case) -> Proof | None:
    """A rule gives the draft's value in words that the draft leaves out, and another value beside it for other cases."""
    claim = case.claim
    stated = [one for one in find_figures(claim.own_text) if one.kind not in NAMING]
    if len(stated) != 1 or is_past_tense(claim.wording) or case.ruling.verdict in ("disputed", "outdated"):
        return None
    words, known = without_figures(claim.wording), " ".join([*claim.headings, claim.paragraph, claim.wording])
    for passage, _ in case.quoted[:1]:
        lines = {at: line.text for at, line in enumerate(passage.excerpts) if not line.cells}
        values = {at: figures[0] for at, text in lines.items() if (figures := _rivals(stated[0], text))}
        for own in (
            at for at, one in values.items() if is_same(stated[0], one) and coverage(words, lines[at]) == 1
        ):
            condition = _CONDITION.search(lines[own])
            is_dropped = bool(
                condition and not _CONDITION.search(claim.wording) and coverage(condition[0], known) <= SILENT
            )
            for at, other in values.items():
                is_alike = coverage(words, lines[at]) == 1 and all(
                    coverage(without_figures(lines[one]), known) < 1 for one in (own, at)
                )
                if compare(stated[0], other, limit=True) == "differs" and (
                    is_alike or (is_dropped and at == own + 1)
                ):
                    return Proof(
                        verdict="imprecise",
                        reasoning=f"The source gives {stated[0].text} for some cases only, and {other.text} for others.",
                        evidence=[passage.cite(at, "contradicts"), passage.cite(own, "context")],
                    )
    return None


def _rivals(stated: Figure, text: str) -> list[Figure]:
    """Its figures of the same kind, the same value first. What has a date is a matter of time, not of cases."""
    figures = find_figures(text)
    alike = [
        one
        for one in figures
        if comparable(stated, one) and (one.unit, one.noun) == (stated.unit, stated.noun)
    ]
    return (
        []
        if any(one.kind == "date" for one in figures)
        else sorted(alike, key=lambda one: not is_same(stated, one))
    )
