"""Gives a claim its type, its entity and a search query that cannot be about a namesake."""

import re

from factcrew.handoff import DraftClaim
from factcrew.language.figures import find_figures
from factcrew.language.names import ORGANISATION_WORDS, find_names
from factcrew.language.units import CURRENCIES
from factcrew.language.words import FUNCTION_WORDS, WORD, coverage, pieces, stem, terms
from factcrew.schema import Brief, ClaimType

_CUES: dict[ClaimType, str] = {
    "api": r"`|\w\(\)",
    "eligibility_rule": r"\b(?:eligib\w+|qualif\w+|appl(?:y|ies) to|applicants?|open to|entitled)\b",
    "obligation": r"\b(?:must|shall|may|need not|required?|requires|prohibit\w+|mandatory|obliged)\b",
    "definition": r"\b(?:means|is defined as|refers to|stands for|is known as|is an? (?:type|kind|form) of)\b",
}
_TOPIC_WORDS = 6


def describe(claim: DraftClaim, brief: Brief) -> DraftClaim:
    """Fills in whatever of type, entity and query the claim lacks."""
    names = [
        name.text for name in find_names(claim.wording) if not (name.text.isupper() and name.text.isalpha())
    ]
    claim.entity = claim.entity or next(iter([*names, *claim.subjects, *brief.entities, claim.scope]), "")
    if claim.claim_type == "other":
        claim.claim_type = _claim_type(claim.wording)
    claim.query = claim.query or _query(claim, brief)
    return claim


def _query(claim: DraftClaim, brief: Brief) -> str:
    def keywords(text: str) -> list[str]:
        words = (re.sub("['’]s$", "", word) for word in WORD.findall(text))
        return [word for word in words if word.lower() not in FUNCTION_WORDS]

    own = keywords(
        claim.claim if coverage(claim.entity, claim.claim) == 1 else f"{claim.entity} {claim.claim}"
    )
    seen = set(terms(" ".join(own)))
    topic = [word for word in keywords(brief.topic) if stem(word.lower()) not in seen and not word.isdigit()]
    return " ".join(own + topic[:_TOPIC_WORDS])


def _claim_type(statement: str) -> ClaimType:
    kinds = {figure.kind for figure in find_figures(statement)}
    for claim_type, cue in _CUES.items():
        if re.search(cue, statement):
            return claim_type
    if kinds & {"percent", "points"} and re.search(r"\b(?:rates?|AP[RY]|AER|yields?|interest)\b", statement):
        return "numeric_rate"
    if re.search(r"\b(?:fees?|charges?|fine|minimum|maximum|limit|costs?|price)\b", statement) or (
        kinds & set(CURRENCIES) and not re.search(r"illion\b", statement)
    ):
        return "fee_threshold"
    if kinds - {"date", "period", "label"}:
        return "statistic"
    if "date" in kinds:
        return "date"
    if re.search(
        r"\b(?:led|leader|found(?:ed|er)|chair\w*|executive|born|written|invented|designed)\b", statement
    ):
        return "person"
    if re.search(r"\b(?:in|at|near) (?:the )?[A-Z]", statement):
        return "place"
    if any(ORGANISATION_WORDS.intersection(pieces(name.text)) for name in find_names(statement)[1:]):
        return "organization"
    if re.search(r"\b(?:was|were|\w{3,}ed) ", statement) and not re.search(r"\b(?:is|are)\b", statement):
        return "event"
    return "product_mechanic" if find_names(statement) else "other"
