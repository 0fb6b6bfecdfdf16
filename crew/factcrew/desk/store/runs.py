"""Runs as editors see them: adding, reading, cancelling, signing off and deleting."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple
from uuid import uuid4

import sqlalchemy as sa

from factcrew.desk.errors import Conflict, NotFound, QueueFull
from factcrew.desk.layout import lay_out
from factcrew.desk.reporting import report_of
from factcrew.desk.shapes import Progress, RunDetail, RunState, RunSummary, Version
from factcrew.desk.store import copies, versions
from factcrew.desk.store.cards import read_cards
from factcrew.desk.store.changing import (
    UNFINISHED,
    missing_run,
    require_open,
    require_seen,
    revise,
    revise_finding,
    run_row,
)
from factcrew.desk.store.database import lock
from factcrew.desk.store.tables import files, findings, now, runs
from factcrew.documents import Document
from factcrew.schema import DocumentReport, Report, Signature, Verdict

Enqueue = Callable[[sa.Connection, str, str], None]


class File(NamedTuple):
    name: str
    content: bytes


class Pulse(NamedTuple):
    revision: int
    ahead: int | None


class Predecessor(NamedTuple):
    """The version that a new one follows, and its revision on the editor's screen."""

    id: str
    seen: int | None


def read_files(connection: sa.Connection, run_id: str) -> list[File]:
    """The draft, then its sources."""
    query = sa.select(files.c.name, files.c.content).filter_by(run_id=run_id).order_by(files.c.position)
    return [File(*row) for row in connection.execute(query)]


def _names(connection: sa.Connection, run_id: str) -> list[str]:
    return list(
        connection.scalars(sa.select(files.c.name).filter_by(run_id=run_id).order_by(files.c.position))
    )


class Runs:
    def __init__(self, database: sa.Engine, enqueue: Enqueue, max_queue: int) -> None:
        self._database = database
        self._enqueue = enqueue
        self._max_queue = max_queue

    def add(
        self,
        document: Document,
        content: bytes,
        sources: Sequence[File],
        *,
        who: str,
        collection: bool,
        after: Predecessor | None = None,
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
            is_caught_up=True,
        )
        with self._database.begin() as connection:
            queued = self._queue(connection, run_id)
            connection.execute(run.values(queued | (versions.supersede(connection, *after) if after else {})))
            connection.execute(
                files.insert(), [row | {"run_id": run_id, "position": at} for at, row in enumerate(uploads)]
            )
            if after:
                versions.share_copies(connection, after.id, run_id)
        return run_id

    def take_ticket(self, connection: sa.Connection, run_id: str, prefix: str = "") -> str:
        """A place in the queue. This must be the transaction's first statement."""
        lock(connection)
        drafts = sa.select(sa.func.count()).where(runs.c.status == "queued")
        selections = sa.select(sa.func.count(findings.c.ticket.distinct())).where(
            findings.c.ticket.is_not(None)
        )
        if sum(connection.execute(query).scalar_one() for query in (drafts, selections)) >= self._max_queue:
            raise QueueFull(
                f"the queue is at its limit of {self._max_queue} waiting; try again in a few minutes"
            )
        ticket = prefix + uuid4().hex
        self._enqueue(connection, run_id, ticket)
        return ticket

    def _queue(self, connection: sa.Connection, run_id: str) -> dict[str, Any]:
        """Takes a place in the queue, and gives the columns of a run that waits."""
        ticket = self.take_ticket(connection, run_id)
        return {"status": "queued", "ticket": ticket, "crashes": 0, "progress": Progress().model_dump()}

    def cancel(self, run_id: str, who: str) -> None:
        ending = {"status": "failed", "error": f"cancelled by {who}", "finished_at": now(), "holder": None}
        with self._database.begin() as connection:
            if not revise(connection, run_id, UNFINISHED, cancelled_by=who, **ending):
                run_row(connection, run_id)
                raise Conflict("this run has ended, so there is nothing to cancel")

    def resume(self, run_id: str) -> None:
        """Queues an ended run again, for the claims that it left unchecked."""
        with self._database.begin() as connection:
            queued = self._queue(connection, run_id)
            is_queued = revise(
                connection, run_id, ~UNFINISHED, cancelled_by=None, error=None, finished_at=None, **queued
            )
            require_open(connection, run_id)
            if not is_queued:
                raise Conflict("this run is still under way; wait for it to end")

    def sign_off(self, run_id: str, who: str, seen: int | None) -> None:
        with self._database.begin() as connection:
            is_done = revise(connection, run_id, runs.c.status == "done")
            require_open(connection, run_id)
            if not is_done:
                raise Conflict("this draft is not checked to its end; sign it off when it is")
            require_seen(connection, run_id, seen)
            revise(connection, run_id, sign_off=Signature(who=who, at=now()).model_dump(mode="json"))
            # No verdict may arrive under a signature.
            waiting = sa.select(findings.c.id).where(
                findings.c.run_id == run_id, findings.c.ticket.is_not(None)
            )
            for finding_id in connection.scalars(waiting).all():
                revise_finding(connection, run_id, finding_id, ticket=None)

    def reopen(self, run_id: str) -> None:
        with self._database.begin() as connection:
            revise(connection, run_id, sign_off=None)

    def delete(self, run_id: str) -> None:
        with self._database.begin() as connection:
            lock(connection)
            row = run_row(connection, run_id)
            connection.execute(runs.delete().where(runs.c.id == run_id))
            versions.reopen_latest(connection, row)
            copies.forget_uncited(connection)

    def state(self, run_id: str) -> RunState:
        with self._database.connect() as connection:
            return RunState(**run_row(connection, run_id))

    def detail(self, run_id: str) -> RunDetail:
        with self._database.connect() as connection:
            row = run_row(connection, run_id)
            cards, names = read_cards(connection, run_id), _names(connection, run_id)
            series = (
                versions.listed(connection, row) if row["series"] or row["superseded"] else [Version(**row)]
            )
        return RunDetail(
            **row | {"report": report_of(RunState(**row), Report(**row["report"]), cards)},
            reviews={card.finding.id: card.review for card in cards},
            sources=names[1:],
            versions=series,
        )

    def recent(self, limit: int, offset: int, before: datetime | None, after_id: str) -> list[RunSummary]:
        """`before` and `after_id` are those of the last run already listed."""
        newest = runs.select().order_by(runs.c.created_at.desc(), runs.c.id).limit(limit).offset(offset)
        if before:
            newest = newest.where(
                (runs.c.created_at < before) | ((runs.c.created_at == before) & (runs.c.id > after_id))
            )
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

    def pulses(self, watched: Collection[str]) -> dict[str, Pulse]:
        """Enough of these runs, and of every unfinished one, to tell whether it has changed."""
        query = sa.select(runs.c.id, runs.c.revision, runs.c.status).where(
            UNFINISHED | runs.c.id.in_(watched)
        )
        with self._database.connect() as connection:
            rows = connection.execute(query.order_by(runs.c.created_at)).all()
        ahead = {row.id: at for at, row in enumerate(row for row in rows if row.status == "queued")}
        return {row.id: Pulse(row.revision, ahead.get(row.id)) for row in rows}

    def names(self, run_id: str) -> list[str]:
        """Of the draft and then its sources."""
        with self._database.connect() as connection:
            return _names(connection, run_id)

    def files(self, run_id: str) -> list[File]:
        with self._database.connect() as connection:
            if found := read_files(connection, run_id):
                return found
        raise missing_run()

    def file(self, run_id: str, position: int) -> File:
        return File(*self._file(run_id, position, files.c.name, files.c.content))

    def layout(self, run_id: str) -> str:
        return str(self._file(run_id, 0, files.c.layout)[0])

    def _file(self, run_id: str, position: int, *columns: sa.Column[Any]) -> Sequence[Any]:
        query = sa.select(*columns).where(files.c.run_id == run_id, files.c.position == position)
        with self._database.connect() as connection:
            if row := connection.execute(query).first():
                return row
            run_row(connection, run_id)
        raise NotFound(f"this run has no source number {position}")
