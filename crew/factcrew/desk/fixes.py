"""The fixes that editors have taken, and the copy of the draft that has them."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import PurePosixPath

from factcrew.desk.errors import Conflict
from factcrew.desk.shapes import Card
from factcrew.documents.changes import Change
from factcrew.documents.docx_tracking import Revision, track_changes
from factcrew.documents.editing import EDITABLE_FORMATS, apply_edits
from factcrew.reports.common import one_line, place
from factcrew.schema import Finding, Span


def proposed(finding: Finding) -> str | None:
    if finding.span is None:
        return None
    if finding.suggested_text is None and finding.action == "REMOVE":
        return ""
    return finding.suggested_text


def taken(cards: Iterable[Card]) -> list[Card]:
    return [card for card in cards if card.review.decision and card.review.decision.text is not None]


def combined(cards: Iterable[Card]) -> list[Revision]:
    """The taken changes in order. Claims can share a sentence, so long as their fixes touch different words."""
    revisions = {
        change: (Revision(change, card.review.decision.who, card.review.decision.at), card.finding)
        for card in taken(cards)
        for change in card.review.changes
        if card.review.decision
    }
    for first, second in pairwise(sorted(revisions)):
        if second.start < first.end or first[:2] == second[:2]:
            claims = " and ".join(f'"{revisions[change][1].claim}"' for change in (first, second))
            raise Conflict(
                f"the fixes of {claims} change the same words; keep one, and edit it to cover both"
            )
    return [revisions[change][0] for change in sorted(revisions)]


def corrected(name: str, format: str, data: bytes, cards: list[Card]) -> tuple[str, bytes]:
    """A file's name and content. A PDF cannot be edited, so it gets a list of corrections."""
    path, revisions = PurePosixPath(name), combined(cards)
    if format == "docx":
        return f"{path.stem}.revised.docx", track_changes(data, name, revisions)
    if format in EDITABLE_FORMATS:
        changes = [revision.change for revision in revisions]
        edits = [(span, _changed(span, changes)) for span in _joined(taken(cards))]
        return f"{path.stem}.revised{path.suffix}", apply_edits(data, name, format, edits)
    return f"{path.stem}.corrections.txt", "\n".join(_corrections(name, taken(cards))).encode()


def _joined(cards: list[Card]) -> list[Span]:
    """The cards' spans, with those that meet or overlap made one."""
    spans: list[Span] = []
    for span in sorted(filter(None, (card.finding.span for card in cards)), key=lambda span: span.start):
        if spans and span.start <= (last := spans[-1]).end:
            last.text += span.text[last.end - span.start :]
            last.end = max(last.end, span.end)
        else:
            spans.append(span.model_copy())
    return spans


def _changed(span: Span, changes: list[Change]) -> str:
    text = span.text
    for start, end, new in reversed(changes):
        if span.start <= start and end <= span.end:
            text = text[: start - span.start] + new + text[end - span.start :]
    return text


def _corrections(name: str, cards: list[Card]) -> Iterator[str]:
    yield f"Corrections to {name}\n" if cards else f"No fix to {name} has been accepted.\n"
    for card in cards:
        finding, decision = card.finding, card.review.decision
        assert finding.span and decision
        yield place(name, finding)
        yield f"  Now reads:    {one_line(finding.span.text)}"
        yield f"  Should read:  {one_line(decision.text)}" if decision.text else "  Remove it."
        yield f"  Decided by:   {decision.who}, {decision.at:%Y-%m-%d %H:%M} UTC\n"
