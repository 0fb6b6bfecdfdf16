"""A claim whose words stand in a source that denies them, or says them of some cases only."""

import re

from factcrew.checks.case import Case, Place, said
from factcrew.config.thresholds import SAME_WORDS, SILENT
from factcrew.handoffs import Proof
from factcrew.inference import Embedder
from factcrew.inference.sentences import doubted, is_denial
from factcrew.language.words import coverage, is_past_tense, terms
from factcrew.quantities.comparison import comparable, compare, is_same
from factcrew.quantities.figures import NAMING, Figure, find_figures, without_figures

_CONDITION = re.compile(r"\b(?:if|unless|provided|only when|as long as) [^,;.]+", re.I)
_SOME_CASES = "The source says so of some cases only, and has another rule for the others."
_THE_REST = re.compile(
    r"Otherwise\b|(?:Every|Any)(?:one|body) else|Others\b|(?:For |All |Any )*[A-Za-z]+er (\w+)"
)


def unasserted(case: Case, embedder: Embedder) -> Proof | None:
    """Every quote that bears it out is a myth, or is followed by a denial."""
    claim = case.claim
    if (
        case.ruling.verdict not in ("supported", "unverifiable")
        or not case.quoted
        or doubted(claim.wording, embedder)
    ):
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
    """A rule says it in more words than the draft, and goes on to say something else of the other cases."""
    claim = case.claim
    if (
        is_past_tense(claim.wording)
        or case.ruling.verdict in ("disputed", "outdated")
        or _CONDITION.search(claim.wording)
    ):
        return None
    words, known = without_figures(claim.wording), " ".join([*claim.headings, claim.paragraph, claim.wording])
    stated = [one for one in find_figures(claim.own_text) if one.kind not in NAMING]
    for passage, _ in case.quoted[:1]:
        lines = {
            at: line.text
            for at, line in enumerate(passage.excerpts)
            if not line.cells and not _is_dated(line.text)
        }
        alike = [at for at, text in lines.items() if coverage(words, text) == 1]
        narrower = {at for at in alike if coverage(without_figures(lines[at]), known) < 1}
        for own in (
            at
            for at in alike
            if coverage(lines[at], known) < 1 and all(_gives(one, lines[at]) for one in stated)
        ):
            condition = _CONDITION.search(lines[own])
            if condition and coverage(condition[0], known) > SILENT:
                continue
            differing = [at for at, text in lines.items() if len(stated) == 1 and _differs(stated[0], text)]
            rest = _THE_REST.match(lines.get(own + 1, ""))
            is_next = (condition and own + 1 in differing) or (
                rest and set(terms(rest[1] or "")) <= set(terms(words))
            )
            # With nothing else left out, a closing condition needs no other case beside it.
            if (
                condition
                and condition.start()
                and coverage(lines[own][: condition.start()], known) == 1
                and not is_next
            ):
                return Proof(
                    verdict="imprecise",
                    reasoning=f"The source adds: {condition[0]}.",
                    evidence=[passage.cite(own, "contradicts")],
                )
            for other in [own + 1] if is_next else [at for at in differing if at in narrower][:1]:
                evidence = [passage.cite(other, "contradicts"), passage.cite(own, "context")]
                return Proof(verdict="imprecise", reasoning=_SOME_CASES, evidence=evidence)
    return None


def _is_dated(text: str) -> bool:
    """What has a date differs by time, not by case."""
    return any(one.kind == "date" for one in find_figures(text))


def _gives(stated: Figure, text: str) -> bool:
    return any(is_same(stated, one) for one in find_figures(text))


def _differs(stated: Figure, text: str) -> bool:
    alike = [
        one
        for one in find_figures(text)
        if comparable(stated, one) and one.unit == stated.unit and one.noun in ("", stated.noun)
    ]
    return bool(alike) and all(compare(stated, one, limit=True) == "differs" for one in alike)
