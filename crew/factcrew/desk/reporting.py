"""A stored run as a report."""

from factcrew.desk.shapes import Card, RunState
from factcrew.extraction.coverage import word_count
from factcrew.reports.common import plural
from factcrew.schema import Coverage, Report, Span


def report_of(state: RunState, outline: Report, cards: list[Card]) -> Report:
    """`outline` is what the worker stored, which has no findings."""
    document = outline.documents[0]
    document.findings = [card.finding.model_copy(update={"decision": card.review.decision}) for card in cards]
    document.sign_off = state.sign_off
    if state.status != "done":
        # Without this, a part of a draft whose claims are all supported would have the outcome "pass".
        document.error = (
            f"{state.error}; {_left(state, cards)}" if state.error else "the check is not finished"
        )
    if document.coverage:
        judged = (card for card in cards if card.review.selected_by and card.finding.verdict != "unchecked")
        _cover(document.coverage, [span for card in judged if (span := card.finding.span)])
    return outline


def _left(state: RunState, cards: list[Card]) -> str:
    progress = state.progress
    judged = sum(card.finding.verdict != "unchecked" and not card.review.selected_by for card in cards)
    found = max(progress.steps["extract"].claims, sum(not card.review.selected_by for card in cards))
    if not found:
        return "the whole draft is left"
    left = f"{found - judged} of the {plural(found, 'claim')} found {'is' if found - judged == 1 else 'are'} left"
    if progress.steps["extract"].state == "finished":
        return left
    more = f"about {plural(progress.unread, 'sentence')}" if progress.unread else "text"
    return f"{left}, besides those in {more} not yet read"


def _cover(coverage: Coverage, selected: list[Span]) -> None:
    """Text that was skipped counts as checked once an editor has had words of it checked."""
    for one in list(coverage.skipped):
        if any(span.start < one.span.end and one.span.start < span.end for span in selected):
            coverage.skipped.remove(one)
            words = word_count(one.span.text)
            coverage.checked_words = min(coverage.words, coverage.checked_words + words)
