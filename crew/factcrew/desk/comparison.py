"""A version against the one before: what is resolved, what remains, what is new, and which decisions still hold."""

from collections.abc import Sequence

from factcrew.checks.names import find_names
from factcrew.desk.fixes import is_cut, proposed, replaced_span
from factcrew.desk.shapes import Card, Former, Standing
from factcrew.desk.store.attempts import Heritage
from factcrew.documents import Document
from factcrew.documents.alignment import Alignment
from factcrew.documents.changes import word_changes
from factcrew.documents.ranges import Ranges
from factcrew.extraction.selected import selected_spans, selection_id
from factcrew.reports.common import is_typed
from factcrew.schema import Decision, Finding, Span


class Comparison:
    def __init__(self, old: Document, cards: Sequence[Card], new: Document) -> None:
        self._old, self._new = old, new
        self._alignment = Alignment(old, new)
        self._placed = [
            (card, card.finding.span and self._alignment.follow(card.finding.span)) for card in cards
        ]
        self._found = Ranges(
            (place.start, place.end, (card, place))
            for card, place in self._placed
            if place and not card.review.selected_by
        )
        self._selected = {
            selection_id(span): (span, card)
            for card, place in self._placed
            if card.review.selected_by and place
            for span in selected_spans(new, place.start, place.end)
        }

    @property
    def selected(self) -> list[Span]:
        """The words that editors had checked, where they are still there."""
        return [span for span, _ in self._selected.values()]

    def heritage(self, finding: Finding) -> Heritage:
        card = self._match(finding)
        was_problem, standing = card and _is_problem(card.finding), None
        if _is_problem(finding) or (was_problem and finding.verdict == "unchecked"):
            standing = Standing(
                kind="remains" if was_problem else "new", was=card.finding.verdict if card else None
            )
        if not card:
            return Heritage(standing)
        decision, review = self._decision(card, finding), card.review
        if _is_ruled_alike(card.finding, finding):
            return Heritage(standing, decision, review.feedback, review.selected_by)
        # It is to be decided again, but typed words are not lost.
        typed = decision if decision and is_typed(decision) else None
        return Heritage(standing, selected_by=review.selected_by, replaced=typed)

    def former(self, findings: Sequence[Finding]) -> list[Former]:
        """The earlier problems that are none now."""
        remaining = {id(self._match(one)) for one in findings if one.verdict != "supported"}
        present, former = Ranges((one.span.start, one.span.end, one) for one in findings if one.span), []
        for card, place in self._placed:
            if id(card) in remaining or not _is_problem(card.finding):
                continue
            if is_cut(card) and place and _words(place) != _words(card.finding.span):
                place = None  # What is left of its words belongs to the claim beside it.
            there = present.meeting(place.start, place.end) if place else []
            passed = max(there, key=lambda one: _overlap(one.span, place), default=None)
            if passed and passed.verdict != "supported":
                continue
            former.append(
                Former(
                    outcome="supported" if passed else "unclaimed" if place else "gone",
                    claim=card.finding.claim,
                    verdict=card.finding.verdict,
                    decision=card.review.decision,
                    span=place,
                    finding=passed.id if passed else None,
                )
            )
        return former

    def _match(self, finding: Finding) -> Card | None:
        if finding.id in self._selected:
            return self._selected[finding.id][1]

        def likeness(pair: tuple[Card, Span]) -> tuple[int, ...]:
            old, place = pair[0].finding, pair[1]
            is_same = _words(old.span) == _words(finding.span)
            is_alike = _is_problem(old) == _is_problem(finding)
            return old.claim == finding.claim, is_same, is_alike, _overlap(place, finding.span)

        near = self._found.meeting(finding.span.start, finding.span.end) if finding.span else []
        return max(near, key=likeness)[0] if near else None

    def _decision(self, card: Card, finding: Finding) -> Decision | None:
        """At its place in the new version. A fix that this has taken in is not made a second time."""
        decision, span = card.review.decision, replaced_span(card)
        if not decision or decision.text is None or not span:
            return decision and decision.model_copy(update={"span": None})
        place = self._alignment.follow(span)
        if not place or not (place := _widened(place, span.text, self._new.text)):
            return None
        is_taken_in = _reads_as(decision.text, self._new, place) and not _reads_as(
            decision.text, self._old, span
        )
        if is_taken_in or self._alignment.is_doubtful(span):
            return None
        is_own = finding.span and (place.start, place.end) == (finding.span.start, finding.span.end)
        return decision.model_copy(update={"span": None if is_own else place})


def _is_problem(finding: Finding) -> bool:
    return finding.flagged or finding.verdict == "unverifiable"


def _is_ruled_alike(old: Finding, new: Finding) -> bool:
    """The same claim, verdict and fix. A claim may be worded anew, with more names or fewer but not with others."""
    before, now = (set(find_names(one.claim)) for one in (old, new))
    is_reworded = _words(old.span) == _words(new.span) and (before <= now or now <= before)
    return (old.claim == new.claim or is_reworded) and old.verdict == new.verdict and _fix(old) == _fix(new)


def _fix(finding: Finding) -> list[str] | None:
    fix = proposed(finding)
    return (
        [change.text for change in word_changes(finding.span, fix)]
        if finding.span and fix is not None
        else None
    )


def _words(span: Span | None) -> list[str]:
    """A claim gains a full stop when the one after it is cut."""
    return span.text.rstrip(".,;").split() if span else []


def _overlap(one: Span | None, other: Span | None) -> int:
    return max(0, min(one.end, other.end) - max(one.start, other.start)) if one and other else 0


def _widened(place: Span, words: str, text: str) -> Span | None:
    """The place, with the markup around it that `words` has too. None if it has other words."""
    if place.text.split() == words.split():
        return place
    start = place.start - words.find(place.text)
    is_there = place.text in words and start >= 0 and text.startswith(words, start)
    return (
        place.model_copy(update={"text": words, "start": start, "end": start + len(words)})
        if is_there
        else None
    )


def _reads_as(words: str, document: Document, span: Span) -> bool:
    around = document.text[max(0, span.start - len(words)) : span.end + len(words)]
    return " ".join(words.split()) in " ".join(around.split())
