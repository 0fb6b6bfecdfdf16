"""Which of several sources holds, by their dates."""

from datetime import date

from factcrew.config.thresholds import YEARS_TO_OUTDATE
from factcrew.handoffs import Passage
from factcrew.language.words import is_past_tense
from factcrew.quantities.figures import find_figures
from factcrew.schema import Action, Verdict


def in_force(claim: str, passages: list[Passage], as_of: date) -> list[Passage]:
    """Drops what is dated after the day in question, unless the claim is about the past or names a date."""
    if is_dated(claim):
        return passages
    kept = (
        (passage, [one for one in passage.excerpts if (one.date or passage.date or "") <= as_of.isoformat()])
        for passage in passages
    )
    return [passage.model_copy(update={"excerpts": excerpts}) for passage, excerpts in kept if excerpts]


def is_dated(claim: str) -> bool:
    return is_past_tense(claim) or any(figure.date.year for figure in find_figures(claim))


def supersedes(claim: str, newer: str | None, older: str | None) -> bool:
    """Later word on how things are replaces earlier word. Accounts of a past event are rivals, unless years apart."""
    shared = min(len(newer or ""), len(older or ""))
    if not newer or not older or newer[:shared] <= older[:shared]:
        return False
    return not is_past_tense(claim) or int(newer[:4]) - int(older[:4]) >= YEARS_TO_OUTDATE


def usual_action(verdict: Verdict, suggestion: str | None) -> Action | None:
    actions: dict[Verdict, Action] = {
        "supported": "KEEP",
        "contradicted": "REPLACE" if suggestion else "REMOVE",
        "outdated": "REPLACE",
        "imprecise": "CLARIFY",
        "disputed": "HEDGE",
        "unverifiable": "HEDGE",
    }
    return actions.get(verdict)
