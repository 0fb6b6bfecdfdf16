"""The fixes that editors have taken, and the copy of the draft that has them."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from pathlib import PurePosixPath

from factcrew.desk.errors import Conflict
from factcrew.desk.layout import Layout
from factcrew.desk.shapes import Card
from factcrew.documents import Document, decode, read_bytes
from factcrew.documents.changes import Change, word_changes
from factcrew.documents.docx_tracking import Revision, track_changes
from factcrew.documents.editing import EDITABLE_FORMATS, as_text, replace_spans
from factcrew.documents.rst_fitting import fitted
from factcrew.reports.common import one_line, place, signature
from factcrew.schema import Finding, Span


def proposed(finding: Finding) -> str | None:
    if finding.span is None:
        return None
    if finding.suggested_text is None and finding.action == "REMOVE":
        return ""
    return finding.suggested_text


def is_cut(card: Card) -> bool:
    return bool(card.review.decision and card.review.decision.text == "")


def replaced_span(card: Card) -> Span | None:
    return (card.review.decision and card.review.decision.span) or card.finding.span


def taken(cards: Iterable[Card]) -> list[Card]:
    return [card for card in cards if card.review.decision and card.review.decision.text is not None]


def clash(one: Change, other: Change) -> bool:
    return one != other and (one[:2] == other[:2] or (one.start < other.end and other.start < one.end))


def combined(
    cards: Iterable[Card], changes_of: Callable[[Card], list[Change]] = lambda card: card.review.changes
) -> list[Revision]:
    """The taken changes in order. Claims can share a sentence, so long as their fixes touch different words."""
    revisions = {
        change: (Revision(change, decision.who, decision.at, is_cut(card)), card.finding)
        for card in taken(cards)
        for change in changes_of(card)
        if (decision := card.review.decision)
    }
    for first, second in pairwise(sorted(revisions)):
        if clash(first, second):
            claims = " and ".join(f'"{revisions[change][1].claim}"' for change in (first, second))
            raise Conflict(
                f"the fixes of {claims} change the same words; keep one, and edit it to cover both"
            )
    return [revisions[change][0] for change in sorted(revisions)]


def takes_fixes(format: str) -> bool:
    return format in ("docx", *EDITABLE_FORMATS)


def corrected(name: str, format: str, data: bytes, layout: str, cards: list[Card]) -> tuple[str, bytes]:
    """A file's name and content. A draft that cannot be edited, such as a PDF, gets a list of corrections."""
    path = PurePosixPath(name)
    if format == "docx":
        _require_in_place(read_bytes(data, name), taken(cards))
        return f"{path.stem}.revised.docx", track_changes(data, name, combined(cards))
    if format in EDITABLE_FORMATS:
        draft = Document(name, format, decode(data, name), [])
        changes = [revision.change for revision in combined(cards, lambda card: _written(card, format))]
        changes = fitted(draft.text, changes) if format == "rst" else changes
        edits = [
            (draft.place(Span(text=draft.text[at:to], start=at, end=to)), new) for at, to, new in changes
        ]
        return f"{path.stem}.revised{path.suffix}", replace_spans(data, name, format, edits)
    lines = _corrections(name, Layout.model_validate_json(layout), taken(cards))
    return f"{path.stem}.corrections.txt", "\n".join(lines).encode()


def _written(card: Card, format: str) -> list[Change]:
    """An editor's markup is kept as typed. What a suggested fix adds came from a source, and stays text."""
    decision, span = card.review.decision, replaced_span(card)
    if decision and span and decision.choice == "accept" and decision.text:
        if (escaped := as_text(span.text, decision.text, format)) != decision.text:
            return word_changes(span, escaped)
    return card.review.changes


def _require_in_place(draft: Document, cards: list[Card]) -> None:
    for card in cards:
        if (span := replaced_span(card)) and not draft.text.startswith(span.text, span.start):
            raise Conflict(
                f'{draft.name}: this release reads "{card.finding.claim}" differently from the one that checked it; '
                "undo that decision, and make the change in the downloaded file"
            )


def _corrections(name: str, layout: Layout, cards: list[Card]) -> Iterator[str]:
    """An entry for each sentence, so that none undoes another."""
    yield f"Corrections to {name}\n" if cards else f"No fix to {name} has been accepted.\n"
    entries: list[tuple[Span, list[Card]]] = []
    for card in cards:
        span, own = layout.sentence_of(replaced_span(card) or Span(text="", start=0, end=0)), [card]
        if entries and span.start < entries[-1][0].end:
            earlier, own = entries.pop()
            span, own = max(earlier, span, key=lambda one: len(one.text)), [*own, card]
        entries.append((span, own))
    for span, own in entries:
        text = span.text
        for start, end, new in reversed([revision.change for revision in combined(own)]):
            text = text[: max(start - span.start, 0)] + new + text[max(end - span.start, 0) :]
        yield place(name, own[0].finding)
        yield f"  Now reads:    {one_line(span.text)}"
        yield f"  Should read:  {one_line(text)}" if text.strip() else "  Remove it."
        signed = dict.fromkeys(signature(card.review.decision) for card in own if card.review.decision)
        yield f"  Decided by:   {'; '.join(signed)}\n"
