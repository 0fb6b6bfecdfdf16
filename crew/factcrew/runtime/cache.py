"""Results kept between runs, in one SQLite file under FACTCREW_HOME. Deleting it loses nothing but time."""

import hashlib
import json
import os
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

# SQLite's fixed wording of its result codes, since Python 3.10 does not give the codes themselves.
_BUSY = "database is locked"
_CIRCUMSTANCES = (
    _BUSY,
    "access permission denied",
    "attempt to write a readonly database",
    "database or disk is full",
    "database schema has changed",
    "database schema is locked",
    "database table is locked",
    "disk I/O error",
    "interrupted",
    "locking protocol",
    "query aborted",
    "unable to open",
)


def home() -> Path:
    return Path(os.environ.get("FACTCREW_HOME") or platformdirs.user_data_path("factcrew")).expanduser()


@cache
def code_version() -> str:
    """A digest of this package, so that no result outlives the code that made it."""
    package = Path(__file__).parents[1]
    files = sorted(path for path in package.rglob("*") if path.suffix in (".py", ".npz"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def file_digest(path: Path) -> str:
    hashed = hashlib.sha256()
    with path.open("rb") as file:
        while part := file.read(1 << 20):
            hashed.update(part)
    return hashed.hexdigest()


def connect(path: Path | None, schema: str, warn: Callable[[str], None]) -> sqlite3.Connection:
    """A database of derived data. With no path, or one that is unusable, it lasts for this run only."""
    if path:
        try:
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            try:
                return _open(str(path), schema)
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                if is_damage(error):
                    discard(path)
                else:
                    time.sleep(0.2)  # Two processes that create the file at once do not wait for each other.
            return _open(str(path), schema)
        except (OSError, sqlite3.Error) as error:
            warn(unusable(path, error))
    return _open("", schema)


def unusable(path: Path, error: Exception) -> str:
    return (
        f"{path}: cannot keep a cache here ({error}); set FACTCREW_HOME to a writable folder with free space"
    )


def is_damage(error: Exception) -> bool:
    """Whether the file's content is at fault, rather than the disk or a lock."""
    return not (isinstance(error, sqlite3.OperationalError) and str(error).startswith(_CIRCUMSTANCES))


def is_busy(error: sqlite3.OperationalError) -> bool:
    return str(error).startswith(_BUSY)


def discard(path: Path) -> None:
    """Other runs keep the file that they have open, until they meet the damage too."""
    for suffix in ("-wal", "-shm", ""):
        with suppress(OSError):
            path.with_name(path.name + suffix).unlink()


def _open(path: str, schema: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=600, check_same_thread=False, isolation_level=None)
    try:
        connection.executescript(f"PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; {schema}")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


class Cache:
    """Text by key, with an expiry. Safe to use from many threads and processes."""

    _SCHEMA = """
        CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, value TEXT NOT NULL, expires REAL NOT NULL);
        CREATE INDEX IF NOT EXISTS by_expiry ON results (expires);
        DELETE FROM results WHERE expires < CAST(strftime('%s') AS REAL);
    """

    def __init__(self, *, keep: bool, warn: Callable[[str], None]) -> None:
        self._path = home() / "cache" / "results.sqlite" if keep else None
        self._warn = warn
        self._database = connect(self._path, self._SCHEMA, warn)
        self._lock = threading.Lock()

    def get(self, key: str) -> str | None:
        rows = self._rows("SELECT value FROM results WHERE key = ? AND expires > ?", key, time.time())
        # SQLite does not notice when the last page of a long value is zeroed.
        return next((str(value) for (value,) in rows if "\x00" not in value), None)

    def put(self, key: str, value: str, hours: float = 24 * 90) -> None:
        self._rows("REPLACE INTO results VALUES (?, ?, ?)", key, value, time.time() + 3600 * hours)

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        """A damaged file or a full disk should cost the next run time, not this run its verdicts."""
        # A stopped run's threads may come here after it has closed the database.
        with self._lock, suppress(sqlite3.Error):
            try:
                return self._database.execute(query, parameters).fetchall()
            except sqlite3.ProgrammingError:
                raise
            except sqlite3.DatabaseError as error:
                if self._path and is_damage(error):
                    self._database.close()
                    discard(self._path)
                    self._database = connect(self._path, self._SCHEMA, self._warn)
                    return self._database.execute(query, parameters).fetchall()
        return []

    def close(self) -> None:
        with self._lock:
            self._database.close()
