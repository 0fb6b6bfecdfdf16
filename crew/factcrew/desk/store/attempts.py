"""A worker's hold on a run. Only the latest attempt can write, so a worker that was given up on does no harm."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple
from uuid import uuid4

import sqlalchemy as sa
from typing_extensions import Self

from factcrew.desk.fixes import replaced_span
from factcrew.desk.shapes import Card, Feedback, Former, Progress, Standing
from factcrew.desk.store import versions
from factcrew.desk.store.cards import read_cards, settle_cuts
from factcrew.desk.store.changing import UNFINISHED, is_decided, revise, run_row
from factcrew.desk.store.database import upsert
from factcrew.desk.store.runs import File, read_files
from factcrew.desk.store.tables import decisions, feedback, findings, now, runs
from factcrew.documents import Document
from factcrew.schema import Decision, Finding, Report


class Superseded(Exception):
    """The run was cancelled, deleted or taken over."""


class Heritage(NamedTuple):
    """What a finding has from the version before."""

    standing: Standing | None = None
    decision: Decision | None = None
    feedback: Sequence[Feedback] = ()
    selected_by: str | None = None
    replaced: Decision | None = None


class StoredVersion(NamedTuple):
    run: dict[str, Any]
    files: list[File]
    cards: list[Card]


class Ending(NamedTuple):
    """What is stored with a finished run, besides its report."""

    draft: Document
    former: list[Former]
    heritages: dict[str, Heritage]  # by finding


@dataclass(frozen=True)
class Attempt:
    database: sa.Engine
    run_id: str
    holder: str
    crashes: int  # attempts before this one that ended without a word
    uses_collection: bool

    @classmethod
    def begin(cls, database: sa.Engine, run_id: str, ticket: str) -> Self | None:
        """None if the run has ended or is gone."""
        holder = uuid4().hex
        crashes = runs.c.crashes + sa.case((runs.c.status == "running", 1), else_=0)
        taken = {"status": "running", "holder": holder, "crashes": crashes}
        with database.begin() as connection:
            if not revise(connection, run_id, UNFINISHED, runs.c.ticket == ticket, **taken):
                return None
            row = connection.execute(runs.select().filter_by(id=run_id)).one()
        return cls(database, run_id, holder, row.crashes, row.uses_collection)

    def files(self) -> list[File]:
        """The draft, then its sources."""
        with self.database.connect() as connection:
            if found := read_files(connection, self.run_id):
                return found
        raise Superseded

    def earlier(self) -> StoredVersion | None:
        """The version before this one, unless there is none or it was deleted."""
        with self.database.connect() as connection:
            own = run_row(connection, self.run_id)
            for one in reversed(versions.listed(connection, own)):
                if one.version < own["version"] and (found := read_files(connection, one.id)):
                    return StoredVersion(run_row(connection, one.id), found, read_cards(connection, one.id))
        return None

    def selections(self) -> list[Card]:
        """The words that editors chose and that this attempt is to check."""
        with self.database.connect() as connection:
            is_left = findings.c.selected_by.is_not(None) & findings.c.ticket.is_(None)
            return read_cards(connection, self.run_id, is_left, findings.c.verdict == "unchecked")

    def note_basis(self, basis: str) -> None:
        """Verdicts that an earlier attempt reached on another basis stay, so the run then has no one basis."""
        judged = sa.exists().where(findings.c.run_id == self.run_id, findings.c.verdict != "unchecked")
        noted = sa.case((~judged | (runs.c.basis == basis), basis), else_="mixed")
        with self.database.begin() as connection:
            revise(connection, self.run_id, basis=noted)

    def is_current(self) -> bool:
        with self.database.connect() as connection:
            return bool(connection.scalar(sa.select(runs.c.id).where(runs.c.id == self.run_id, self._held)))

    def record(
        self, progress: Progress, finding: Finding | None = None, heritage: Heritage | None = None
    ) -> None:
        with self._writing(progress=progress.model_dump()) as connection:
            if finding:
                self._store(connection, finding, heritage or Heritage())

    def finish(self, report: Report, ending: Ending | None = None) -> None:
        outline = report.model_dump(exclude={"documents": {0: {"findings"}}})
        own = sa.select(findings.c.id, findings.c.verdict).filter_by(run_id=self.run_id)
        with self._writing() as connection:
            stored = dict(connection.execute(own).all())
            # Sections that a limit cut off have findings but had no events.
            for finding in report.findings:
                if stored.pop(finding.id, "unchecked") == "unchecked":
                    self._store(connection, finding, ending.heritages[finding.id] if ending else Heritage())
            # An earlier attempt that could not extract a section left a placeholder for each sentence.
            for stale in (name for name, verdict in stored.items() if verdict == "unchecked"):
                placeholder = findings.delete().filter_by(run_id=self.run_id, id=stale, selected_by=None)
                connection.execute(placeholder.where(~is_decided(self.run_id)))
            if ending:
                settle_cuts(connection, self.run_id, ending.draft)
                former = [one.model_dump(mode="json") for one in ending.former]
                revise(connection, self.run_id, former=former)
            revise(connection, self.run_id, status="done", report=outline, finished_at=now(), holder=None)

    def fail(self, error: str) -> None:
        with self.database.begin() as connection:
            revise(
                connection,
                self.run_id,
                self._held,
                status="failed",
                error=error,
                finished_at=now(),
                holder=None,
            )

    def hand_back(self) -> None:
        """Shows the run as waiting again, and keeps this ending from counting as a crash."""
        with self.database.begin() as connection:
            revise(connection, self.run_id, self._held, status="queued")

    @property
    def _held(self) -> sa.ColumnElement[bool]:
        return runs.c.holder == self.holder

    @contextmanager
    def _writing(self, **values: Any) -> Iterator[sa.Connection]:
        with self.database.begin() as connection:
            if not revise(connection, self.run_id, self._held, **values):
                raise Superseded
            yield connection

    def _store(self, connection: sa.Connection, finding: Finding, heritage: Heritage) -> None:
        """A verdict that an editor may have seen is never replaced, nor are the words that one has decided on."""
        key, own = (
            {"run_id": self.run_id, "id": finding.id},
            {"run_id": self.run_id, "finding_id": finding.id},
        )
        old = next(iter(read_cards(connection, self.run_id, findings.c.id == finding.id)), None)
        if old and old.finding.verdict != "unchecked":
            return
        revision = revise(connection, self.run_id)
        row: dict[str, Any] = {
            "revision": revision,
            "verdict": finding.verdict,
            "body": finding.model_dump(),
            "standing": heritage.standing and heritage.standing.model_dump(mode="json"),
            "selected_by": old.review.selected_by if old else heritage.selected_by,
        }
        if heritage.replaced:
            row["replaced"] = [heritage.replaced.model_dump(mode="json")]
        upsert(connection, findings, key | row)
        if old and old.review.decision:
            if (span := replaced_span(old)) and span != finding.span:
                connection.execute(decisions.update().filter_by(**own).values(span=span.model_dump()))
        elif heritage.decision:
            upsert(connection, decisions, own | heritage.decision.model_dump())
            connection.execute(findings.update().filter_by(**key).values(decided_revision=revision))
        for given in heritage.feedback:
            upsert(connection, feedback, own | given.model_dump())
