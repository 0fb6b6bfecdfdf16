"""Runs as editors see them: adding, reading, cancelling and deleting."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from uuid import uuid4

import sqlalchemy as sa

from factcrew.desk.errors import Conflict, NotFound, QueueFull
from factcrew.desk.layout import lay_out
from factcrew.desk.shapes import Progress, RunDetail, RunState, RunSummary
from factcrew.desk.store.cards import read_cards
from factcrew.desk.store.database import lock
from factcrew.desk.store.tables import files, findings, now, runs
from factcrew.documents import Document
from factcrew.schema import DocumentReport, Report, Verdict

Enqueue = Callable[[sa.Connection, str, str], None]
UNFINISHED = runs.c.status.in_(("queued", "running"))


class File(NamedTuple):
    name: str
    content: bytes


class Pulse(NamedTuple):
    revision: int
    ahead: int | None


def revise(
    connection: sa.Connection, run_id: str, *when: sa.ColumnElement[bool], **values: Any
) -> int | None:
    """Changes the run if the conditions hold, and gives its new revision.

    Every change to a run or its findings starts here. The row's lock puts them in one order, so a reader
    that has seen a revision has seen all before it.
    """
    update = runs.update().where(runs.c.id == run_id, *when).values(revision=runs.c.revision + 1, **values)
    revision: int | None = connection.scalar(update.returning(runs.c.revision))
    return revision


def missing_run() -> NotFound:
    return NotFound("there is no such run; it may have been deleted, or the link may be incomplete")


class Runs:
    def __init__(self, database: sa.Engine, enqueue: Enqueue, max_queue: int) -> None:
        self._database = database
        self._enqueue = enqueue
        self._max_queue = max_queue

    def add(
        self, document: Document, content: bytes, sources: Sequence[File], *, who: str, collection: bool
    ) -> str:
        """The run, its files and its place in the queue are committed together or not at all."""
        run_id, name = uuid4().hex, document.name
        draft = {"name": name, "content": content, "layout": lay_out(document).model_dump_json()}
        uploads: list[dict[str, Any]] = [draft, *(source._asdict() | {"layout": None} for source in sources)]
        run = runs.insert().values(
            id=run_id,
            name=name,
            format=document.format,
            uses_collection=collection,
            created_by=who,
            created_at=now(),
            report=Report(documents=[DocumentReport(path=name)]).model_dump(),
            revision=1,
        )
        with self._database.begin() as connection:
            connection.execute(run.values(self._queue(connection, run_id)))
            connection.execute(
                files.insert(), [row | {"run_id": run_id, "position": at} for at, row in enumerate(uploads)]
            )
        return run_id

    def _queue(self, connection: sa.Connection, run_id: str) -> dict[str, Any]:
        """Takes a place in the queue, and gives the columns of a run that waits."""
        lock(connection)
        waiting = connection.execute(sa.select(sa.func.count()).where(runs.c.status == "queued")).scalar_one()
        if waiting >= self._max_queue:
            raise QueueFull(
                f"the queue is at its limit of {self._max_queue} waiting; try again in a few minutes"
            )
        ticket = uuid4().hex
        self._enqueue(connection, run_id, ticket)
        return {"status": "queued", "ticket": ticket, "crashes": 0, "progress": Progress().model_dump()}

    def cancel(self, run_id: str, who: str) -> None:
        ending = {"status": "failed", "error": f"cancelled by {who}", "finished_at": now(), "holder": None}
        with self._database.begin() as connection:
            if not revise(connection, run_id, UNFINISHED, cancelled_by=who, **ending):
                _row(connection, run_id)
                raise Conflict("this run has ended, so there is nothing to cancel")

    def resume(self, run_id: str) -> None:
        """Queues an ended run again, for the claims that it left unchecked."""
        with self._database.begin() as connection:
            queued = self._queue(connection, run_id)
            if not revise(
                connection, run_id, ~UNFINISHED, cancelled_by=None, error=None, finished_at=None, **queued
            ):
                _row(connection, run_id)
                raise Conflict("this run is still under way; wait for it to end")

    def delete(self, run_id: str) -> None:
        with self._database.begin() as connection:
            if not connection.execute(runs.delete().where(runs.c.id == run_id)).rowcount:
                raise missing_run()

    def state(self, run_id: str) -> RunState:
        with self._database.connect() as connection:
            return RunState(**_row(connection, run_id))

    def detail(self, run_id: str) -> RunDetail:
        sources = sa.select(files.c.name).where(files.c.run_id == run_id, files.c.position > 0)
        with self._database.connect() as connection:
            row = _row(connection, run_id)
            cards = read_cards(connection, run_id)
            names = list(connection.scalars(sources.order_by(files.c.position)))
        detail = RunDetail(**row, reviews={card.finding.id: card.review for card in cards}, sources=names)
        document = detail.report.documents[0]
        document.findings = [card.finding for card in cards]
        if detail.status != "done":
            # Without this, a part of a draft whose claims are all supported would have the outcome "pass".
            document.error = detail.error or "the check is not finished"
        return detail

    def recent(self, limit: int, offset: int) -> list[RunSummary]:
        newest = runs.select().order_by(runs.c.created_at.desc(), runs.c.id).limit(limit).offset(offset)
        counts: dict[str, dict[Verdict, int]] = defaultdict(dict)
        with self._database.connect() as connection:
            rows = connection.execute(newest).mappings().all()
            for run_id, verdict, count in connection.execute(
                sa.select(findings.c.run_id, findings.c.verdict, sa.func.count())
                .where(findings.c.run_id.in_([row["id"] for row in rows]))
                .group_by(findings.c.run_id, findings.c.verdict)
            ):
                counts[run_id][verdict] = count
        return [RunSummary(**row, counts=counts[row["id"]]) for row in rows]

    def pulses(self) -> dict[str, Pulse]:
        """Enough of every unfinished run to tell whether it has changed."""
        query = sa.select(runs.c.id, runs.c.revision, runs.c.status).where(UNFINISHED)
        with self._database.connect() as connection:
            rows = connection.execute(query.order_by(runs.c.created_at)).all()
        ahead = {row.id: at for at, row in enumerate(row for row in rows if row.status == "queued")}
        return {row.id: Pulse(row.revision, ahead.get(row.id)) for row in rows}

    def file(self, run_id: str, position: int) -> File:
        return File(*self._file(run_id, position, files.c.name, files.c.content))

    def layout(self, run_id: str) -> str:
        return str(self._file(run_id, 0, files.c.layout)[0])

    def _file(self, run_id: str, position: int, *columns: sa.Column[Any]) -> Sequence[Any]:
        query = sa.select(*columns).where(files.c.run_id == run_id, files.c.position == position)
        with self._database.connect() as connection:
            if row := connection.execute(query).first():
                return row
            _row(connection, run_id)
        raise NotFound(f"this run has no source number {position}")


def _row(connection: sa.Connection, run_id: str) -> dict[str, Any]:
    if row := connection.execute(runs.select().where(runs.c.id == run_id)).mappings().first():
        return dict(row)
    raise missing_run()
