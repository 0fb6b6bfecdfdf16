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

import platformdirs


def home() -> Path:
    return Path(os.environ.get("FACTCREW_HOME") or platformdirs.user_data_path("factcrew")).expanduser()


@cache
def code_version() -> str:
    """A digest of this package, so that no result outlives the code that made it."""
    package = Path(__file__).parent
    files = sorted(path for path in package.rglob("*") if path.suffix in (".py", ".npz"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()


def connect(path: Path | None, schema: str, warn: Callable[[str], None]) -> sqlite3.Connection:
    """A database of derived data. With no path, or one that is unusable, it lasts for this run only."""
    if path:
        try:
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            try:
                return _open(str(path), schema)
            except sqlite3.OperationalError:
                time.sleep(0.2)  # Two processes that create the file at once do not wait for each other.
            except sqlite3.DatabaseError:
                path.unlink()
            return _open(str(path), schema)
        except (OSError, sqlite3.Error) as error:
            warn(f"{path}: cannot keep a cache here ({error}); set FACTCREW_HOME to a writable folder")
    return _open("", schema)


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
        self._database = connect(home() / "cache" / "results.sqlite" if keep else None, self._SCHEMA, warn)
        self._lock = threading.Lock()

    def get(self, key: str) -> str | None:
        with self._lock, suppress(sqlite3.Error):
            query = "SELECT value FROM results WHERE key = ? AND expires > ?"
            for (value,) in self._database.execute(query, (key, time.time())).fetchall():
                return str(value)
        return None

    def put(self, key: str, value: str, hours: float = 24 * 90) -> None:
        # A full disk should cost the next run time, not this run its verdicts.
        with self._lock, suppress(sqlite3.Error):
            self._database.execute(
                "REPLACE INTO results VALUES (?, ?, ?)", (key, value, time.time() + 3600 * hours)
            )

    def close(self) -> None:
        with self._lock:
            self._database.close()
