"""The index of the trusted sources, kept between runs."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path

from pydantic import ValidationError

from factcrew.documents import Document, read_bytes, read_document
from factcrew.errors import ConfigError, FactcrewError, InputError, encodable
from factcrew.handoffs import Passage
from factcrew.research.copies import Fingerprint, body
from factcrew.research.index import SCHEMA, Index, Result
from factcrew.research.passages import passages_of
from factcrew.research.sources import source_files
from factcrew.runtime import Runtime, Stopped, cache
from factcrew.runtime.urls import is_url

_Readers = dict[str, tuple[str, Callable[[], Document]]]  # each source's version, and how to read it
_BATCH = 200  # passages


class SourceIndex(Index):
    """The index of one set of source paths. Opening it reads again the files that have changed.

    A run that is stopped meanwhile checks nothing more, and the next one reads the files that are left.
    An index that proves damaged is rebuilt at once, and its passages keep their ids.
    `unread` names the sources that could not be read, wholly or in part.
    """

    def __init__(
        self,
        sources: Sequence[str],
        read_page: Callable[[str], Document],
        *,
        keep: bool,
        runtime: Runtime,
    ) -> None:
        self._runtime, warn = runtime, runtime.warn
        urls = [source for source in sources if is_url(source)]
        paths = [Path(source).expanduser() for source in sources if not is_url(source)]
        self.unread: list[str] = []
        readers: _Readers = {}
        for file in source_files(paths, warn, lambda folder: self.unread.append(encodable(folder))):
            name = encodable(str(file))
            readers[name] = _version(file), partial(read_document, file, name=name)
        for url in urls:
            try:
                readers[url] = (
                    cache.digest(read_page(url).text, cache.code_version()),
                    partial(read_page, url),
                )
            except FactcrewError as error:
                warn(f"source not read: {error}")
                self.unread.append(url)
        name = cache.digest(SCHEMA, urls, [(path, path.resolve()) for path in paths])[:24]
        self._path = cache.home() / "cache" / f"index-{name}.sqlite" if keep and sources else None
        super().__init__(self._path, warn)
        self.has_sources = bool(sources)
        self.version = cache.digest({name: version for name, (version, _) in readers.items()})
        self._readers = readers
        self._first_ids: dict[str, int] = {}
        self._is_guarded = False
        self._guarded(self._fill)

    def attach(self, files: Sequence[tuple[str, bytes]], warn: Callable[[str], None]) -> None:
        """Adds sources given by name and content, in a private copy, since other runs share the kept index."""
        for name, data in files:
            version = hashlib.sha256(data).hexdigest()
            self._readers[name] = version, partial(read_bytes, data, name)
            self.version = cache.digest(self.version, name, version)
        self.has_sources = True
        self._first_ids = {}

        def copy() -> None:
            private = cache.connect(None, SCHEMA, warn)
            self._database.backup(private)
            self._database.close()
            self._database = private
            self._fill()

        # Without a path a rebuilt index is private too. The next run without uploads mends the kept one.
        self._path = None
        self._guarded(copy)

    def _fill(self) -> None:
        self._database.execute("PRAGMA busy_timeout = 1000")
        known = dict(self._rows("SELECT name, version FROM files"))
        with suppress(Stopped):
            for gone in known.keys() - self._readers.keys():
                with self._transaction():
                    self._remove(gone)
            for name, (version, read) in self._readers.items():
                if version != known.get(name):
                    self._store(name, version, read)
            if known and known != {name: version for name, (version, _) in self._readers.items()}:
                with self._transaction():
                    self._rows("DELETE FROM vectors WHERE gist NOT IN (SELECT gist FROM passages)")
        files = self._rows("SELECT name, warnings, unread, first FROM files ORDER BY name")
        for name, warnings, is_unread, _ in files:
            if is_unread and name not in self.unread:
                self.unread.append(name)
            for warning in json.loads(warnings):
                self._runtime.warn(warning)
        self._first_ids = {name: first for name, _, _, first in files}

    def _guarded(self, work: Callable[[], Result]) -> Result:
        with self._lock:
            if self._is_guarded:
                return work()
            self._is_guarded = True
            try:
                return self._mending(work)
            finally:
                self._is_guarded = False

    def _mending(self, work: Callable[[], Result]) -> Result:
        """Tries the index as it is, then a new file, then one that lasts for this run only."""
        for tries_left in (2, 1, 0):
            try:
                if tries_left < 2:
                    self._database.close()
                    self._database = cache.connect(self._path, SCHEMA, self._runtime.warn)
                    is_in_use = bool(self._first_ids)
                    self._fill()
                    if is_in_use:
                        self._runtime.proceed()  # Half an index must not pass for a finished search.
                return work()
            except sqlite3.ProgrammingError:
                raise
            except (sqlite3.DatabaseError, ValidationError, json.JSONDecodeError) as error:
                failure = error
                if self._path and cache.is_damage(error) and tries_left == 2:
                    cache.discard(self._path)
                elif self._path:
                    self._runtime.warn(cache.unusable(self._path, error))
                    self._path = None
        message = (
            f"cannot index the sources ({failure}); free some space in the temporary folder, or set TMPDIR"
        )
        self._runtime.stop(message)
        raise ConfigError(message) from failure

    def copies_of(self, draft: Fingerprint) -> list[str]:
        """The source files that are the draft or a copy of it."""
        sized = "SELECT name FROM files WHERE words BETWEEN ? AND ? ORDER BY name"
        names = [name for (name,) in self._rows(sized, draft.words // 2, draft.words * 2 + 10)]
        return [name for name in names if self._guarded(partial(self._is_copy, name, draft))]

    def _is_copy(self, name: str, draft: Fingerprint) -> bool:
        rows = self._database.execute("SELECT json FROM passages WHERE file = ? ORDER BY position", (name,))
        passages = [Passage.model_validate_json(text) for (text,) in rows]
        excerpts = {(passage.part, one.at): one for passage in passages for one in passage.excerpts}
        marked = (("\n" if one.opens_block else " ") + one.text for one in excerpts.values())
        title = passages[0].title if passages else ""
        return draft.is_copy("".join(marked).strip().split("\n"), title, Path(name).resolve())

    def _store(self, name: str, version: str, read: Callable[[], Document]) -> None:
        passages: Iterable[Passage] = ()
        is_unread = True
        self._runtime.proceed()
        try:
            document = self._runtime.interruptibly(read)
            if document.is_report:
                is_unread = False
                raise InputError(f"{name}: it is a factcrew report, which repeats the draft's claims")
            passages, warnings = self._in_time(passages_of(document)), document.warnings
            words = sum(len(text.split()) for text in body(document))
            is_unread = _has_gaps(document)
        except InputError as error:
            is_unread = is_unread and "the document is empty" not in str(error)
            words, warnings = None, [f"source not read: {error}"]
        with self._transaction():
            self._remove(name)
            if not self._rows("SELECT 1 FROM files LIMIT 1"):
                # Pieces of this size need no overflow page, the one kind whose loss SQLite can miss.
                self._rows("INSERT INTO search (search, rank) VALUES ('pgsz', 1900)")
            [(free,)] = self._rows("SELECT coalesce(max(id), 0) + 1 FROM passages")
            first = self._first_ids.get(name, free)
            self.add(name, passages, self._runtime.proceed, first)
            row = name, version, words, json.dumps(warnings), is_unread, first
            self._rows("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)", *row)

    def _in_time(self, passages: Iterator[Passage]) -> Iterator[Passage]:
        """Cutting up one large table can outlast the run's limit."""
        while batch := self._runtime.interruptibly(lambda: list(islice(passages, _BATCH))):
            yield from batch

    def _remove(self, name: str) -> None:
        own = "IN (SELECT id FROM passages WHERE file = ?)"
        self._database.execute(f"DELETE FROM search WHERE rowid {own}", (name,))
        self._database.execute(f"DELETE FROM marks WHERE id {own}", (name,))
        self._database.execute("DELETE FROM passages WHERE file = ?", (name,))
        self._database.execute("DELETE FROM files WHERE name = ?", (name,))

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._lock, self._database:
            while not self._database.in_transaction:
                try:
                    self._database.execute("BEGIN IMMEDIATE")
                except sqlite3.OperationalError as error:
                    if not cache.is_busy(error):
                        raise
                    self._runtime.proceed()  # Another run is indexing the same sources.
            yield


def _has_gaps(document: Document) -> bool:
    """The readers of these formats warn only of what they had to skip."""
    skips = document.format in ("jsonl", "python", "pyproject") and document.warnings
    return bool(document.unread_pages or skips)


def _version(file: Path) -> str:
    """By content, since an edit can keep both a file's size and its time."""
    if not file.is_file():
        return "unreadable"
    try:
        return cache.file_digest(file) + cache.code_version()
    except OSError:
        return "unreadable"
