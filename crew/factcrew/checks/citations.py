"""Whether the source that a claim cites is the one that bears it out."""

from factcrew.checks.case import Case, places_in
from factcrew.checks.values import Values, not_borne_out
from factcrew.config.thresholds import SILENT
from factcrew.handoffs import Passage, Proof
from factcrew.language.words import coverage
from factcrew.llm.exhibits import interleaved, short_name
from factcrew.schema import FLAGGED, Ruling


def reheard(case: Case) -> Ruling | None:
    """The ruling on the cited sources alone, where it settles a claim that was judged without them."""
    ruling, passages = case.ruling, _passages(case)
    deciding = [one.source for one in ruling.evidence if one.stance != "context"]
    if (
        not passages
        or ruling.verdict in ("outdated", "disputed", "unchecked")
        or case.dossier.cited.keys() & deciding
    ):
        return None
    # A page does not overrule a trusted source by being cited.
    standing = max(one.standing for one in passages)
    if ruling.verdict in FLAGGED and any(passage.standing > standing for passage, _ in case.quoted):
        return None
    own = case.rehear(case.claim, passages)
    return (
        own
        if own.verdict == "supported" or (own.verdict in FLAGGED and ruling.verdict == "unverifiable")
        else None
    )


def check(case: Case) -> Proof | None:
    dossier, ruling = case.dossier, case.ruling
    agreeing = [one for one in ruling.evidence if one.stance == "supports"]
    is_cited = any(one.source in dossier.cited for one in agreeing)
    if not dossier.cited or ruling.verdict != "supported" or is_cited or not agreeing:
        return None
    marks = " ".join(dict.fromkeys(one.mark for one in case.claim.cites))
    named = marks.strip() or ", ".join(map(short_name, dossier.cited))
    right = min(agreeing, key=lambda one: one.source not in dossier.marks)
    # A link to the web often only explains a word, unless the draft links to the right page elsewhere.
    if not marks.strip() and right.source not in dossier.marks and all("://" in one for one in dossier.cited):
        return None
    own = case.rehear(case.claim, passages := _passages(case))
    if not _is_silent(case, own, passages):
        return None
    mark = dossier.marks.get(right.source, "")
    other = f"{mark} {short_name(right.source)}" if mark else short_name(right.source)
    return Proof(
        verdict="imprecise",
        reasoning=f"It is cited to {named}, which does not say so. {other} does.",
        evidence=[right, *own.evidence[:1]],
        old=marks * (len(case.claim.cites) == 1),
        new=mark,
        caveat="the citation may be there for other words too",
    )


def _passages(case: Case) -> list[Passage]:
    return interleaved(case.dossier.cited.values())


def _is_silent(case: Case, own: Ruling, passages: list[Passage]) -> bool:
    """A judge can overlook support, so the cited source must lack the claim's figure or most of its words."""
    places = places_in(passages)
    words = case.claim.claim
    if not_borne_out(words, case.claim.own_text, Values.quoted(places)):
        return True
    texts = (" ".join(one.text for one in passage.excerpts) for passage in passages)
    return (own.verdict == "unverifiable" and not own.evidence) or all(
        coverage(words, text) <= SILENT for text in texts
    )
