"""The crew's cache, kept in the database so that no worker pays for what another has paid for."""

from contextlib import suppress
from datetime import timedelta

import sqlalchemy as sa

from factcrew.desk.log import log
from factcrew.desk.store.database import upsert
from factcrew.desk.store.tables import now, results
from factcrew.runtime.cache import Cache


class SharedCache(Cache):
    """Results belong to the run that made them and are deleted with it. `reuse` lets it read other runs'."""

    def __init__(self, database: sa.Engine, run_id: str, *, reuse: bool) -> None:
        super().__init__(keep=False, warn=log.warning)
        self._shared = database
        self._run_id = run_id
        self._readable = sa.true() if reuse else results.c.run_id == run_id

    def get(self, key: str) -> str | None:
        if known := super().get(key):
            return known
        query = sa.select(results.c.value).where(results.c.key == key, results.c.expires_at > now())
        with suppress(sa.exc.SQLAlchemyError), self._shared.connect() as connection:
            value: bytes | None = connection.scalar(query.where(self._readable).limit(1))
            return value.decode() if value else None
        return None

    def put(self, key: str, value: str, hours: float = 24 * 90) -> None:
        super().put(key, value, hours)
        row = {"run_id": self._run_id, "key": key, "value": value.encode(errors="replace")}
        # The run may have been deleted. If the database is down, storing the finding will say so.
        with suppress(sa.exc.SQLAlchemyError), self._shared.begin() as connection:
            upsert(connection, results, row | {"expires_at": now() + timedelta(hours=hours)})


def forget_expired(database: sa.Engine) -> None:
    with database.begin() as connection:
        connection.execute(results.delete().where(results.c.expires_at < now()))
