"""Holds a chat judge's answer to the figures in its own quotes."""

from factcrew.handoff import DraftClaim, Hit
from factcrew.judging.derived import read_derived
from factcrew.judging.premises import premises_of
from factcrew.judging.readings import Reading
from factcrew.judging.subjects import about_another
from factcrew.judging.substitution import differing, firm_figures, pair_figures
from factcrew.language.comparison import comparable, compare
from factcrew.language.figures import find_figures, without_figures
from factcrew.language.words import coverage, pieces


def doubt_support(claim: DraftClaim, quoted: list[Hit]) -> Reading | str | None:
    """What is wrong with calling the claim supported by these quotes: a sure mismatch, a reason, or nothing.

    The model has vouched that the quotes are about the claim, so code need only compare the values.
    """
    statement = claim.wording
    cited = [premise for hit in quoted for premise in premises_of(hit)]
    usable = [premise for premise in cited if not about_another(claim, premise)]
    if not usable:
        return "the quote is about a look-alike of the claim's subject"
    # In a row only the best-matching column counts, or a neighbouring column could vouch for a wrong figure.
    best = max((coverage(premise.fact.attribute, statement) for premise in usable if premise.fact), default=0)
    usable = [
        one
        for one in usable
        if not one.fact
        or best < 1
        or len(firm_figures(statement)) > 2
        or coverage(one.fact.attribute, statement)
    ]
    around = " ".join(f"{premise.context} {premise.lead} {premise.hit.date or ''}" for premise in usable)
    pairings = pair_figures(statement, " ".join(premise.text for premise in usable), around)
    unmatched = [
        one
        for one in pairings
        if not one.match and (one.rivals or one.stated.kind != "date" or len(pairings) == 1)
    ]
    if not unmatched:
        is_related = pairings or any(
            coverage(statement, one.text) > 0 or one.hit.similarity > 0.3 for one in usable
        )
        return None if is_related else "the quote has nothing to do with the claim"
    if derived := read_derived(statement, usable):
        return None if derived.says == "supports" else derived
    missing = unmatched[0]
    rivals = [pair for pair in missing.rivals if pair[0] not in [pairing.match for pairing in pairings]]
    if len(unmatched) == 1 == len(rivals) and missing.stated.kind != "ratio":
        premise = next(one for one in usable if rivals[0][0].text in one.text)
        if missing.stated.kind != "count" or coverage(missing.stated.noun, premise.text) or rivals[0][0].noun:
            return differing(statement, premise, 0.8, missing, *rivals[0])
    # A model can count the items of a list, or know that a pair is two; code cannot.
    is_countable = missing.stated.kind in ("count", "share", "ratio") and not missing.rivals
    if is_countable and (missing.stated.kind != "count" or missing.stated.value <= 12):
        return None
    return f"the quote does not bear out {missing.stated.text}"


def changes_nothing(old: str, new: str) -> bool:
    """Whether a correction only spells the same values another way."""
    before, after = find_figures(old), find_figures(new)
    if (
        not before
        or len(before) != len(after)
        or pieces(without_figures(old)) != pieces(without_figures(new))
        or pieces(old) == pieces(new)
    ):
        return False
    pairs = zip(before, after, strict=True)
    return all(
        comparable(one, other) and compare(one, other) == compare(other, one) == "same"
        for one, other in pairs
    )


def is_sourced(old: str, new: str, quoted: list[Hit]) -> bool:
    """Whether every figure that a correction brings in comes from the quotes."""
    known = [
        one
        for text in (old, *(p.worded() for hit in quoted for p in premises_of(hit)))
        for one in find_figures(text)
    ]
    return all(
        any(
            figure.text == one.text
            or figure.number == one.number != ""
            or (comparable(figure, one) and compare(figure, one) in ("same", "within"))
            for one in known
        )
        for figure in firm_figures(new)
    )
