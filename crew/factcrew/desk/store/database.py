"""Opens the desk's database and brings its schema up to date."""

import os
import sqlite3
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy.dialects import postgresql, sqlite
from tenacity import retry, retry_if_exception_type, stop_after_attempt, wait_random

from factcrew.config.environment import prepare_environment
from factcrew.errors import ConfigError
from factcrew.runtime.cache import home

VARIABLE = "FACTCREW_DATABASE_URL"
VERSION_TABLE = "desk_version"
_MIGRATIONS = Path(__file__).with_name("migrations")
_DRIVERS = {"postgres": "postgresql+psycopg", "postgresql": "postgresql+psycopg", "sqlite": "sqlite"}
# A pooler may give the next transaction a connection on which the statement was never prepared.
UNPREPARED = {"prepare_threshold": None}
_LOCK = 0x66616374  # Any number will do, so long as every process uses the same.


def open_database() -> sa.Engine:
    url = _url()
    try:
        database = _sqlite(url) if url.drivername == "sqlite" else _postgresql(url)
        migrate(database)
    except (sa.exc.DBAPIError, OSError) as error:
        raise _unopened(url, error) from None
    except CommandError:
        raise _too_new(url) from None
    return database


def state() -> str:
    """Where the database is and whether it is set up. It is neither created nor changed."""
    url = _url()
    if url.drivername == "sqlite" and not os.path.exists(str(url.database)):  # noqa: PTH110 - never raises
        return f"{where(url)} will be created when it is first needed"
    database = sa.create_engine(url) if url.drivername == "sqlite" else _postgresql(url)
    try:
        with database.connect() as connection:
            context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
            version = context.get_current_revision()
    except sa.exc.DBAPIError as error:
        raise _unopened(url, error) from None
    finally:
        database.dispose()
    known = [one.revision for one in ScriptDirectory(str(_MIGRATIONS)).walk_revisions()]
    if version not in (None, *known):
        raise _too_new(url)
    return f"{where(url)} {'is up to date' if version == known[0] else 'opens, and will be set up when it is needed'}"


def _unopened(url: sa.URL, error: Exception) -> ConfigError:
    remedy = "FACTCREW_HOME" if url.drivername == "sqlite" else f"{VARIABLE} and that the server is up"
    return ConfigError(f"{where(url)}: cannot open the database ({reason(error)}); check {remedy}")


def _too_new(url: sa.URL) -> ConfigError:
    return ConfigError(f"{where(url)}: a newer factcrew wrote this database; upgrade factcrew")


def where(url: sa.URL) -> str:
    """The database's place, without a password."""
    if url.drivername == "sqlite":
        return str(url.database)
    return url.set(drivername="postgresql", query={}).render_as_string()


def reason(error: BaseException) -> str:
    """The driver's first line. SQLAlchemy's own message would go on to show the statement."""
    return str(getattr(error, "orig", None) or error).partition("\n")[0]


def migrate(database: sa.Engine) -> None:
    config = Config()
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with database.begin() as connection:
        lock(connection)
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def lock(connection: sa.Connection) -> None:
    """As a transaction's first statement, makes it wait for any other that began this way."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK)))


def upsert(connection: sa.Connection, table: sa.Table, row: Mapping[str, Any]) -> None:
    insert = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table).values(row)
    changes = {name: insert.excluded[name] for name in row if name not in table.primary_key.columns}
    connection.execute(insert.on_conflict_do_update(index_elements=table.primary_key.columns, set_=changes))


def _url() -> sa.URL:
    prepare_environment()
    if not (given := os.environ.get(VARIABLE, "").strip()):
        return sa.URL.create("sqlite", database=str(home().absolute() / "desk.sqlite"))
    try:
        url = sa.make_url(given)
        url = url.set(drivername=_DRIVERS[url.get_backend_name()])
        if "@" in (url.host or ""):
            raise ConfigError(f"{VARIABLE} has an @ in its password; write that one as %40")
        if url.database not in (None, "", ":memory:"):
            return url
    except (sa.exc.ArgumentError, KeyError, ValueError):
        pass
    raise ConfigError(
        f"{VARIABLE} does not name a PostgreSQL database; write it as postgresql://USER:PASSWORD@HOST/DATABASE, "
        "or unset it to use SQLite"
    )


def _postgresql(url: sa.URL) -> sa.Engine:
    database = sa.create_engine(
        url,
        pool_size=5,
        max_overflow=5,
        pool_pre_ping=True,
        hide_parameters=True,
        connect_args={"connect_timeout": url.query.get("connect_timeout", 10), **UNPREPARED},
    )
    sa.event.listen(database, "begin", _limit_idling)
    return database


def _limit_idling(connection: sa.Connection) -> None:
    """A worker that freezes inside a transaction must not keep its run's row locked against the next one.

    Set for each transaction, since poolers refuse it as a start-up option and lose what a session sets.
    """
    connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '30s'")


def _sqlite(url: sa.URL) -> sa.Engine:
    path = Path(str(url.database))
    path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    if not path.exists():
        path.touch(mode=0o600)
    database = sa.create_engine(url, pool_size=10, hide_parameters=True, connect_args={"timeout": 60})
    sa.event.listen(database, "connect", _prepare)
    return database


# Two processes that switch a new file to WAL at once do not wait for each other.
@retry(
    retry=retry_if_exception_type(sqlite3.OperationalError),
    stop=stop_after_attempt(5),
    wait=wait_random(0.05, 0.3),
    reraise=True,
)
def _prepare(connection: sqlite3.Connection, record: object) -> None:
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON;")
