"""The versions of a draft. Each is a run, and only the latest can be followed by another."""

from typing import Any

import sqlalchemy as sa

from factcrew.desk.errors import Conflict
from factcrew.desk.shapes import Version
from factcrew.desk.store.changing import UNFINISHED, require_seen, revise, run_row
from factcrew.desk.store.tables import cited, runs


def listed(connection: sa.Connection, run: dict[str, Any]) -> list[Version]:
    """All in this run's series, the first first."""
    series = run["series"] or run["id"]
    columns = (runs.c[name] for name in Version.model_fields)
    query = sa.select(*columns).where((runs.c.id == series) | (runs.c.series == series))
    return [Version(**row) for row in connection.execute(query.order_by(runs.c.version)).mappings()]


def supersede(connection: sa.Connection, run_id: str, seen: int | None) -> dict[str, Any]:
    """Gives the columns of the run that follows it."""
    is_free = revise(connection, run_id, ~UNFINISHED, ~runs.c.superseded, superseded=True)
    run = run_row(connection, run_id)
    if not is_free and run["superseded"]:
        latest = listed(connection, run)[-1]
        raise Conflict(
            f"{latest.created_by} has started version {latest.version} already; go on from that one"
        )
    if not is_free:
        raise Conflict("this version is still being checked; wait for it to end, or cancel it")
    require_seen(connection, run_id, seen)
    return {"series": run["series"] or run_id, "version": run["version"] + 1}


def share_copies(connection: sa.Connection, earlier: str, run_id: str) -> None:
    own = sa.select(sa.literal(run_id), cited.c.name, cited.c.digest).filter_by(run_id=earlier)
    connection.execute(cited.insert().from_select(["run_id", "name", "digest"], own))


def reopen_latest(connection: sa.Connection, deleted: dict[str, Any]) -> None:
    for latest in listed(connection, deleted)[-1:]:
        revise(connection, latest.id, runs.c.superseded, superseded=False)
