"""What every change to a run goes through."""

from typing import Any

import sqlalchemy as sa

from factcrew.desk.errors import Conflict, NotFound
from factcrew.desk.store.tables import decisions, findings, runs

UNFINISHED = runs.c.status.in_(("queued", "running"))


def is_decided(run_id: str) -> sa.ColumnElement[bool]:
    """A condition on the run's findings."""
    return findings.c.id.in_(sa.select(decisions.c.finding_id).filter_by(run_id=run_id).correlate(None))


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


def revise_finding(connection: sa.Connection, run_id: str, finding_id: str, **values: Any) -> int:
    """Each gets a revision of its own, so that a stream can resume after any."""
    if not (revision := revise(connection, run_id)):
        raise missing_run()
    connection.execute(
        findings.update().filter_by(run_id=run_id, id=finding_id).values(revision=revision, **values)
    )
    return revision


def run_row(connection: sa.Connection, run_id: str) -> dict[str, Any]:
    if row := connection.execute(runs.select().where(runs.c.id == run_id)).mappings().first():
        return dict(row)
    raise missing_run()


def missing_run() -> NotFound:
    return NotFound("there is no such run; it may have been deleted, or the link may be incomplete")


def require_open(connection: sa.Connection, run_id: str) -> None:
    if signed := run_row(connection, run_id)["sign_off"]:
        raise Conflict(f"{signed['who']} has signed this version off; reopen it to change it")


def require_seen(connection: sa.Connection, run_id: str, seen: int | None) -> None:
    """`seen` is the revision of the run that the editor has on the screen."""
    if seen is None:
        return
    latest = connection.scalar(sa.select(sa.func.max(findings.c.decided_revision)).filter_by(run_id=run_id))
    if (latest or 0) > seen:
        raise Conflict("a decision has changed since your page showed this run; look at it, then try again")
