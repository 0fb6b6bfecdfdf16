"""Reads findings together with what editors have made of them."""

from collections import defaultdict

import sqlalchemy as sa

from factcrew.desk.fixes import proposed
from factcrew.desk.shapes import Card, Decision, Feedback, Review
from factcrew.desk.store.tables import decisions, feedback, findings
from factcrew.documents.changes import word_changes
from factcrew.schema import Finding


def read_cards(connection: sa.Connection, run_id: str, *when: sa.ColumnElement[bool]) -> list[Card]:
    """In the order of the text."""
    chosen = (findings.c.run_id == run_id, *when)
    rows = connection.execute(findings.select().where(*chosen)).all()
    if not rows:
        return []
    decided = {
        row.finding_id: Decision.model_validate(row, from_attributes=True)
        for row in connection.execute(decisions.select().join(findings).where(*chosen))
    }
    rated: dict[str, list[Feedback]] = defaultdict(list)
    for row in connection.execute(feedback.select().join(findings).where(*chosen).order_by(feedback.c.at)):
        rated[row.finding_id].append(Feedback.model_validate(row, from_attributes=True))
    cards = [_card(Finding(**row.body), row.revision, decided.get(row.id), rated[row.id]) for row in rows]
    return sorted(
        cards, key=lambda card: (card.finding.span.start if card.finding.span else 0, card.finding.id)
    )


def _card(finding: Finding, revision: int, decision: Decision | None, given: list[Feedback]) -> Card:
    fix = proposed(finding)
    text = decision.text if decision and decision.text is not None else fix
    changes = word_changes(finding.span, text) if finding.span and text is not None else []
    review = Review(revision=revision, fix=fix, changes=changes, decision=decision, feedback=given)
    return Card(finding=finding, review=review)
