"""A worker's hold on a run. Only the latest attempt can write, so a worker that was given up on does no harm."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import sqlalchemy as sa
from typing_extensions import Self

from factcrew.desk.shapes import Progress
from factcrew.desk.store.database import upsert
from factcrew.desk.store.runs import UNFINISHED, File, revise
from factcrew.desk.store.tables import files, findings, now, runs
from factcrew.schema import Finding, Report


class Superseded(Exception):
    """The run was cancelled, deleted or taken over."""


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
        query = (
            sa.select(files.c.name, files.c.content).filter_by(run_id=self.run_id).order_by(files.c.position)
        )
        with self.database.connect() as connection:
            if found := [File(*row) for row in connection.execute(query)]:
                return found
        raise Superseded

    def is_current(self) -> bool:
        with self.database.connect() as connection:
            return bool(connection.scalar(sa.select(runs.c.id).where(runs.c.id == self.run_id, self._held)))

    def record(self, progress: Progress, finding: Finding | None = None) -> None:
        with self._writing(progress=progress.model_dump()) as connection:
            if finding:
                self._store(connection, finding)

    def finish(self, report: Report) -> None:
        given = report.findings
        outline = report.model_dump(exclude={"documents": {0: {"findings"}}})
        with self._writing() as connection:
            stored = dict(
                connection.execute(
                    sa.select(findings.c.id, findings.c.verdict).filter_by(run_id=self.run_id)
                ).all()
            )
            # Sections that a limit cut off have findings but had no events.
            for finding in given:
                if stored.pop(finding.id, "unchecked") == "unchecked":
                    self._store(connection, finding)
            # An earlier attempt that could not extract a section left a placeholder for each sentence.
            for stale in (name for name, verdict in stored.items() if verdict == "unchecked"):
                connection.execute(findings.delete().filter_by(run_id=self.run_id, id=stale))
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

    def _store(self, connection: sa.Connection, finding: Finding) -> None:
        """A verdict that an editor may have seen is never replaced."""
        key = {"run_id": self.run_id, "id": finding.id}
        if connection.scalar(sa.select(findings.c.verdict).filter_by(**key)) in (None, "unchecked"):
            revision = revise(connection, self.run_id)
            row = {"revision": revision, "verdict": finding.verdict, "body": finding.model_dump()}
            upsert(connection, findings, key | row)
