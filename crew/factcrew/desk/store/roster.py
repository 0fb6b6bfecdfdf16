"""Which workers are alive. Times are the database's, so the machines' clocks need not agree."""

from datetime import timedelta

import sqlalchemy as sa

from factcrew.desk.shapes import Crew
from factcrew.desk.store.database import upsert
from factcrew.desk.store.tables import Moment, now, workers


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
