"""Which workers are alive. Times are the database's, so the machines' clocks need not agree."""

import math
import time
from collections.abc import Collection
from datetime import timedelta

import sqlalchemy as sa

from factcrew.desk.shapes import Crew
from factcrew.desk.store.database import upsert
from factcrew.desk.store.tables import Moment, now, workers

_SHORTEST_STALL = 3  # seconds; a worker reports in and looks at the others every second


def beat(database: sa.Engine, worker: str, crew: Crew) -> None:
    with database.begin() as connection:
        upsert(connection, workers, {"id": worker, "seen_at": sa.func.now(), "crew": crew.model_dump()})


def leave(database: sa.Engine, worker: str) -> None:
    """Also forgets workers that died long ago."""
    long_gone = workers.c.seen_at < now() - timedelta(days=2)
    with database.begin() as connection:
        connection.execute(workers.delete().where((workers.c.id == worker) | long_gone))


def alive(database: sa.Engine, lost_seconds: float) -> dict[str, Crew]:
    query = sa.select(workers, sa.func.now(type_=Moment()).label("now")).order_by(workers.c.id)
    with database.connect() as connection:
        return {
            row.id: Crew(**row.crew)
            for row in connection.execute(query)
            if (row.now - row.seen_at).total_seconds() <= lost_seconds
        }


class Lookout:
    """One worker's view of who is alive. What kept it from the database may have silenced every worker."""

    def __init__(self, database: sa.Engine, lost_seconds: float) -> None:
        self._database = database
        self._lost_seconds = lost_seconds
        self._looked = time.monotonic()
        self._stall_ended = -math.inf

    def alive(self) -> Collection[str]:
        """After a stall or an outage, each worker has `lost_seconds` afresh to report in."""
        heard = alive(self._database, self._lost_seconds)
        before, self._looked = self._looked, time.monotonic()
        if self._looked - before > max(_SHORTEST_STALL, self._lost_seconds / 2):
            self._stall_ended = self._looked
        is_too_soon = self._looked - self._stall_ended < self._lost_seconds
        return alive(self._database, math.inf) if is_too_soon else heard
