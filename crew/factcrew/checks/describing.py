"""Gives a claim its type, its entity and a search query that cannot be about a namesake."""

import re

from factcrew.checks.names import find_names
from factcrew.documents import split_sentences
from factcrew.handoffs import DraftClaim
from factcrew.language.words import FUNCTION_WORDS, WORD, terms
from factcrew.quantities.figures import NAMING, find_figures
from factcrew.quantities.units import CURRENCIES
from factcrew.schema import Brief, ClaimType

_CONTEXT_WORDS = 6


def describe(claim: DraftClaim, brief: Brief) -> DraftClaim:
    """Fills in whatever of type, entity and query the claim lacks."""
    around = (claim.paragraph[start:end] for start, end in split_sentences(claim.paragraph))
    near = (claim.wording, claim.before, *around)
    names = [name for text in near for name in find_names(text) if not name.isupper()]
    claim.entity = claim.entity or next(iter([*names, *brief.entities]), "")
    if claim.claim_type == "other":
        claim.claim_type = _claim_type(claim.claim)
    claim.query = claim.query or _query(f"{claim.entity} {claim.wording}", " ".join(names), brief.topic)
    return claim


def _query(own: str, *contexts: str) -> str:
    """The claim's words, then a few new ones from each context. A search that needs every word drops the last first."""
    words = _keywords(own)
    for context in contexts:
        known = set(terms(" ".join(words)))
        new = [word for word in _keywords(context) if set(terms(word)) - known and not word.isdigit()]
        words += new[:_CONTEXT_WORDS]
    return " ".join(words)


def _keywords(text: str) -> list[str]:
    words = (re.sub("['’]s$", "", word) for word in WORD.findall(text))
    return list(dict.fromkeys(word for word in words if word.lower() not in FUNCTION_WORDS))


def _claim_type(words: str) -> ClaimType:
    """By the kinds of figure that it has. The finer types take a chat model."""
    figures = find_figures(words)
    kinds = {figure.kind for figure in figures}
    cues: dict[ClaimType, object] = {
        "api": "`" in words,
        "numeric_rate": kinds & {"percent", "points"},
        "fee_threshold": any(figure.kind in CURRENCIES and figure.scale == 1 for figure in figures),
        "statistic": kinds - {*NAMING, "period"},
        "date": "date" in kinds,
    }
    return next((name for name, holds in cues.items() if holds), "other")
