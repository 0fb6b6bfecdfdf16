"""Copies of the collection's files and the web pages that a run cites. Only a worker can reach the originals."""

import hashlib

import sqlalchemy as sa

from factcrew.desk.store.database import lock, upsert
from factcrew.desk.store.tables import cited, copies, runs


def keep(database: sa.Engine, run_id: str, name: str, content: bytes) -> None:
    """Runs that cite the same content share one copy."""
    digest = hashlib.sha256(content).hexdigest()
    with database.begin() as connection:
        lock(connection)
        if connection.scalar(sa.select(runs.c.id).filter_by(id=run_id)):
            if not connection.scalar(sa.select(copies.c.digest).filter_by(digest=digest)):
                connection.execute(copies.insert().values(digest=digest, content=content))
            upsert(connection, cited, {"run_id": run_id, "name": name, "digest": digest})


def read(database: sa.Engine, run_id: str, name: str) -> bytes | None:
    """The run's own copy, or else the latest that another run has."""
    order = (cited.c.run_id == run_id).desc(), runs.c.created_at.desc()
    chosen = sa.select(cited.c.digest).join(runs).where(cited.c.name == name).order_by(*order).limit(1)
    with database.connect() as connection:
        content: bytes | None = connection.scalar(
            sa.select(copies.c.content).where(copies.c.digest == chosen.scalar_subquery())
        )
    return content


def forget_uncited(connection: sa.Connection) -> None:
    """In a transaction that began with `lock`."""
    connection.execute(copies.delete().where(copies.c.digest.not_in(sa.select(cited.c.digest))))
