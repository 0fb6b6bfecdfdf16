"""Words that an editor chose to have checked. They have a place of their own in the queue, and the run stays as it is."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from typing_extensions import Self

from factcrew.desk.shapes import Card, Progress
from factcrew.desk.store.attempts import Attempt, Ending, Heritage, StoredVersion
from factcrew.desk.store.cards import read_cards
from factcrew.desk.store.changing import require_open, revise, revise_finding
from factcrew.desk.store.database import upsert
from factcrew.desk.store.runs import Runs
from factcrew.desk.store.tables import findings, runs
from factcrew.extraction.selected import selection_id
from factcrew.schema import Finding, Report, Span

PREFIX = "selection-"  # of their tickets


def select(
    database: sa.Engine, queue: Runs, run_id: str, words: Sequence[tuple[Span, str]], who: str
) -> list[Card]:
    """Each span, with its visible words, gets a card at once. Words that have a verdict keep their card."""
    with database.begin() as connection:
        ticket = queue.take_ticket(connection, run_id, PREFIX)
        revise(connection, run_id)
        require_open(connection, run_id)
        cards = read_cards(connection, run_id, findings.c.verdict != "unchecked")
        judged = {_place(card.finding.span): card.finding.id for card in cards if card.finding.span}
        ids = {card.finding.id for card in cards}  # A fix may have widened a selection's span.
        names = [judged.get(_place(span), selection_id(span)) for span, _ in words]
        for span, text in (one for one, name in zip(words, names, strict=True) if name not in ids):
            reason = "Not checked: an editor chose these words, and no worker has given a verdict."
            finding = Finding(
                id=selection_id(span), claim=text, span=span, verdict="unchecked", reasoning=reason
            )
            row = {"run_id": run_id, "id": finding.id, "verdict": "unchecked", "body": finding.model_dump()}
            waiting = {"selected_by": who, "ticket": ticket, "tries": 0}
            upsert(connection, findings, row | waiting | {"revision": revise(connection, run_id)})
        return read_cards(connection, run_id, findings.c.id.in_(names))


def _place(span: Span) -> tuple[int, str]:
    return span.start, span.text.rstrip(".,;")


@dataclass(frozen=True)
class SelectionAttempt(Attempt):
    """It may write to the findings that still carry its ticket, which is its `holder`."""

    @classmethod
    def begin(cls, database: sa.Engine, run_id: str, ticket: str) -> Self | None:
        tried = findings.update().filter_by(run_id=run_id, ticket=ticket).values(tries=findings.c.tries + 1)
        with database.begin() as connection:
            revise(connection, run_id)
            if not (tries := connection.scalars(tried.returning(findings.c.tries)).all()):
                return None
            uses_collection = connection.execute(
                sa.select(runs.c.uses_collection).filter_by(id=run_id)
            ).scalar_one()
        return cls(database, run_id, ticket, max(tries) - 1, uses_collection)

    def earlier(self) -> StoredVersion | None:
        return None

    def selections(self) -> list[Card]:
        with self.database.connect() as connection:
            return read_cards(connection, self.run_id, findings.c.ticket == self.holder)

    def is_current(self) -> bool:
        return bool(self.selections())

    def record(
        self, progress: Progress, finding: Finding | None = None, heritage: Heritage | None = None
    ) -> None:
        """The verdicts are few, and are stored together at the end."""

    def finish(self, report: Report, ending: Ending | None = None) -> None:
        self._end(report.findings)

    def fail(self, error: str) -> None:
        reason = f"Not checked: {error.rstrip('.')}."
        self._end([card.finding.model_copy(update={"reasoning": reason}) for card in self.selections()])

    def hand_back(self) -> None:
        with self.database.begin() as connection:
            connection.execute(
                findings.update().filter_by(ticket=self.holder).values(tries=findings.c.tries - 1)
            )

    def _end(self, given: Sequence[Finding]) -> None:
        waiting = sa.select(findings.c.id).filter_by(run_id=self.run_id, ticket=self.holder)
        with self.database.begin() as connection:
            revise(connection, self.run_id)
            for name in connection.scalars(waiting).all():
                revise_finding(connection, self.run_id, name, ticket=None)
                for finding in (one for one in given if one.id == name):
                    self._store(connection, finding, Heritage())
