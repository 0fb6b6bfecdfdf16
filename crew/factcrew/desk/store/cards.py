"""Reads findings together with what editors have made of them, and keeps their cuts in step."""

from collections import defaultdict
from typing import Any

import sqlalchemy as sa

from factcrew.desk.cuts import cut_changes
from factcrew.desk.fixes import is_cut, proposed, replaced_span
from factcrew.desk.shapes import Card, Feedback, Review
from factcrew.desk.store.changing import is_decided, revise_finding
from factcrew.desk.store.tables import decisions, feedback, findings
from factcrew.documents import Document
from factcrew.documents.changes import word_changes
from factcrew.schema import Decision, Finding


def read_cards(connection: sa.Connection, run_id: str, *when: sa.ColumnElement[bool]) -> list[Card]:
    """In the order of the text."""
    chosen = (findings.c.run_id == run_id, *when)
    rows = connection.execute(findings.select().where(*chosen)).all()
    if not rows:
        return []
    decided = {
        row.finding_id: row for row in connection.execute(decisions.select().join(findings).where(*chosen))
    }
    rated: dict[str, list[Feedback]] = defaultdict(list)
    for row in connection.execute(feedback.select().join(findings).where(*chosen).order_by(feedback.c.at)):
        rated[row.finding_id].append(Feedback.model_validate(row, from_attributes=True))
    cards = [_card(row, decided.get(row.id), rated[row.id]) for row in rows]
    return sorted(
        cards, key=lambda card: (card.finding.span.start if card.finding.span else 0, card.finding.id)
    )


def _card(row: Any, decided: Any, given: list[Feedback]) -> Card:
    finding = Finding(**row.body)
    fix, decision = proposed(finding), decided and Decision(**decided._mapping)
    text = decision.text if decision and decision.text is not None else fix
    span = (decision and decision.span) or finding.span
    changes = (decided and decided.changes) or (word_changes(span, text) if span and text is not None else [])
    review = Review(
        revision=row.revision,
        fix=fix,
        changes=changes,
        decision=decision,
        feedback=given,
        replaced=row.replaced or [],
        standing=row.standing,
        selected_by=row.selected_by,
        is_waiting=bool(row.ticket),
    )
    return Card(finding=finding, review=review)


def settle_cuts(connection: sa.Connection, run_id: str, draft: Document) -> None:
    """What goes with a cut depends on the cuts beside it. It is stored, so the page and the download agree."""
    cards = read_cards(connection, run_id, is_decided(run_id))
    cut = {card.finding.id: span for card in cards if is_cut(card) and (span := replaced_span(card))}
    settled = cut_changes(draft, cut)
    for card in cards:
        if (changes := settled.get(name := card.finding.id)) and changes != card.review.changes:
            connection.execute(
                decisions.update().filter_by(run_id=run_id, finding_id=name).values(changes=changes)
            )
            revise_finding(connection, run_id, name)
