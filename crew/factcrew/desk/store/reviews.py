"""Editors' decisions and feedback. A finding has one decision, and one thumb per editor and target."""

from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from factcrew.desk.errors import Conflict, NotFound
from factcrew.desk.fixes import combined
from factcrew.desk.shapes import Card, Decide, Rate, Target
from factcrew.desk.store.cards import read_cards
from factcrew.desk.store.database import upsert
from factcrew.desk.store.runs import missing_run, revise
from factcrew.desk.store.tables import decisions, feedback, findings, now, runs
from factcrew.errors import InputError


class Reviews:
    def __init__(self, database: sa.Engine) -> None:
        self._database = database

    def cards(self, run_id: str, *when: sa.ColumnElement[bool]) -> list[Card]:
        with self._database.connect() as connection:
            return read_cards(connection, run_id, *when)

    def card(self, run_id: str, finding_id: str) -> Card:
        for card in self.cards(run_id, findings.c.id == finding_id):
            return card
        raise missing_run()

    def changed(self, run_id: str, after: int, until: int) -> list[Card]:
        cards = self.cards(run_id, findings.c.revision > after, findings.c.revision <= until)
        return sorted(cards, key=lambda card: card.review.revision)

    def decide(self, run_id: str, finding_id: str, given: Decide, who: str) -> None:
        with self._changing(run_id, finding_id) as (connection, card):
            text = card.review.fix if given.choice == "accept" else given.text
            if given.choice == "accept" and text is None:
                raise Conflict("no source gives a fix for this claim; edit it to write your own")
            row = {"run_id": run_id, "finding_id": finding_id, "choice": given.choice, "text": text}
            upsert(connection, decisions, row | {"who": who, "at": now()})
            decided = sa.select(decisions.c.finding_id).filter_by(run_id=run_id).correlate(None)
            # Fixes that clash are refused now, while the editor is looking at them, not at the download.
            combined(read_cards(connection, run_id, findings.c.id.in_(decided)))

    def undo(self, run_id: str, finding_id: str) -> None:
        with self._changing(run_id, finding_id) as (connection, _):
            connection.execute(decisions.delete().filter_by(run_id=run_id, finding_id=finding_id))

    def rate(self, run_id: str, finding_id: str, target: Target, given: Rate | None, who: str) -> None:
        """None takes the editor's feedback back."""
        key = {"run_id": run_id, "finding_id": finding_id, "target": target, "who": who}
        with self._changing(run_id, finding_id) as (connection, card):
            if given is None:
                connection.execute(feedback.delete().filter_by(**key))
            elif given.right_verdict and (target, given.thumb) != ("verdict", "down"):
                raise InputError('"right_verdict" goes only with a thumb down on the verdict; leave it out')
            elif target == "rewrite" and card.review.fix is None:
                raise Conflict("this finding has no rewrite to rate; rate its verdict instead")
            else:
                upsert(connection, feedback, key | given.model_dump() | {"at": now()})

    def reviewed(self, run_id: str | None) -> Iterator[tuple[str, str, Card]]:
        """The run's id, the draft's name and the card, for each finding with a decision or feedback."""
        touched = sa.union(sa.select(decisions.c.run_id), sa.select(feedback.c.run_id))
        query = sa.select(runs.c.id, runs.c.name).where(
            runs.c.id == run_id if run_id else runs.c.id.in_(touched)
        )
        with self._database.connect() as connection:
            chosen = connection.execute(query.order_by(runs.c.created_at)).all()
        if run_id and not chosen:
            raise missing_run()
        for run in chosen:
            for card in self.cards(run.id):
                if card.review.decision or card.review.feedback:
                    yield run.id, run.name, card

    @contextmanager
    def _changing(self, run_id: str, finding_id: str) -> Iterator[tuple[sa.Connection, Card]]:
        with self._database.begin() as connection:
            if not (revision := revise(connection, run_id)):
                raise missing_run()
            connection.execute(
                findings.update().filter_by(run_id=run_id, id=finding_id).values(revision=revision)
            )
            if not (cards := read_cards(connection, run_id, findings.c.id == finding_id)):
                raise NotFound(f"this run has no finding {finding_id}; reload it to see those that it has")
            yield connection, cards[0]
