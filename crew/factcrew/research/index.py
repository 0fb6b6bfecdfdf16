"""A full-text index of the trusted sources on SQLite FTS5, kept between runs."""

import hashlib
import json
import threading
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from factcrew import cache
from factcrew.documents import Document, read_bytes, read_document
from factcrew.errors import FactcrewError, InputError
from factcrew.handoff import Passage
from factcrew.language.words import terms
from factcrew.research.copies import Fingerprint, body
from factcrew.research.passages import passages_of, searchable
from factcrew.research.sources import is_url, source_files
from factcrew.schema import REPORT_MARK

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS files (name TEXT PRIMARY KEY, version TEXT, words INTEGER, warnings TEXT);
    CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, file TEXT, position INTEGER, json TEXT);
    CREATE INDEX IF NOT EXISTS by_file ON passages (file);
    CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5 (context, body, tokenize = "unicode61 tokenchars '.'");
"""
_QUERY_TERMS = 48


class Index:
    """Passages by BM25. With no `path` it lasts as long as the object. Safe to use from many threads."""

    def __init__(self, path: Path | None = None, warn: Callable[[str], None] = print) -> None:
        self._database = cache.connect(path, _SCHEMA, warn)
        self._lock = threading.RLock()

    def add(self, file: str, passages: Iterable[Passage]) -> None:
        with self._lock:
            for position, passage in enumerate(passages):
                stored = (file, position, passage.model_dump_json(exclude_defaults=True))
                row = self._database.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?)", stored).lastrowid
                stems = (" ".join(terms(text)) for text in (passage.context, searchable(passage)))
                self._database.execute(
                    "INSERT INTO search (rowid, context, body) VALUES (?, ?, ?)", (row, *stems)
                )

    def search(self, query: str, limit: int, without: Collection[str] = ()) -> list[tuple[Passage, float]]:
        """The best passages with their scores, leaving out the files named."""
        # Terms hold only letters, digits and points, so quoting them keeps a claim from being read as syntax.
        expression = " OR ".join(f'"{term}"' for term in list(dict.fromkeys(terms(query)))[:_QUERY_TERMS])
        if not expression:
            return []
        with self._lock:
            best = self._database.execute(
                """SELECT id, -bm25(search) AS score FROM search JOIN passages ON id = search.rowid
                   WHERE search MATCH ? AND file NOT IN (SELECT value FROM json_each(?))
                   ORDER BY score DESC, file, position LIMIT ?""",
                (expression, json.dumps(list(without)), limit),
            ).fetchall()
            read = "SELECT json FROM passages WHERE id = ?"
            stored = [(self._database.execute(read, (row,)).fetchall()[0][0], score) for row, score in best]
        return [(Passage.model_validate_json(text), score) for text, score in stored]

    def close(self) -> None:
        with self._lock:
            self._database.close()


class SourceIndex(Index):
    """The index of one set of source paths. Opening it reads again the files that have changed."""

    def __init__(
        self,
        sources: Sequence[str],
        read_page: Callable[[str], Document],
        *,
        keep: bool,
        warn: Callable[[str], None],
    ) -> None:
        urls = [source for source in sources if is_url(source)]
        paths = [Path(source).expanduser() for source in sources if not is_url(source)]
        readers = {
            str(file): (_version(file), partial(read_document, file)) for file in source_files(paths, warn)
        }
        for url in urls:
            try:
                readers[url] = (
                    cache.digest(read_page(url).text, cache.code_version()),
                    partial(read_page, url),
                )
            except FactcrewError as error:
                warn(f"source not read: {error}")
        name = cache.digest(urls, [(path, path.resolve()) for path in paths])[:24]
        super().__init__(cache.home() / "cache" / f"index-{name}.sqlite" if keep and sources else None, warn)
        self.has_sources = bool(sources)
        self.version = cache.digest({name: version for name, (version, _) in readers.items()})
        with self._transaction():
            known = dict(self._database.execute("SELECT name, version FROM files").fetchall())
            for gone in known.keys() - readers.keys():
                self._remove(gone)
        for name, (version, read) in readers.items():
            if version != known.get(name):
                self._store(name, version, read)
        self._tell(warn)

    def attach(self, files: Sequence[tuple[str, bytes]], warn: Callable[[str], None]) -> None:
        """Adds sources given by name and content, in a private copy, since other runs share the kept index."""
        shared, self._database = self._database, cache.connect(None, _SCHEMA, warn)
        shared.backup(self._database)
        shared.close()
        for name, data in files:
            version = hashlib.sha256(data).hexdigest()
            self._store(name, version, partial(read_bytes, data, name))
            self.version = cache.digest(self.version, name, version)
        self.has_sources = True
        self._tell(warn)

    def _tell(self, warn: Callable[[str], None]) -> None:
        for (warnings,) in self._database.execute("SELECT warnings FROM files ORDER BY name").fetchall():
            for warning in json.loads(warnings):
                warn(warning)

    def copies_of(self, draft: Fingerprint) -> list[str]:
        """The source files that are the draft or a copy of it."""
        with self._lock:
            sized = "SELECT name FROM files WHERE words BETWEEN ? AND ? ORDER BY name"
            names = [
                name for (name,) in self._database.execute(sized, (draft.words // 2, draft.words * 2 + 10))
            ]
            return [name for name in names if self._is_copy(name, draft)]

    def _is_copy(self, name: str, draft: Fingerprint) -> bool:
        rows = self._database.execute("SELECT json FROM passages WHERE file = ? ORDER BY position", (name,))
        passages = [Passage.model_validate_json(text) for (text,) in rows]
        marked = (
            ("\n" if part.opens_block else " ") + part.text
            for passage in passages
            for part in passage.excerpts
        )
        title = passages[0].title if passages else ""
        return draft.is_copy("".join(marked).strip().split("\n"), title, Path(name).resolve())

    def _store(self, name: str, version: str, read: Callable[[], Document]) -> None:
        passages: Iterable[Passage] = ()
        try:
            document = read()
            if REPORT_MARK in document.text[:60]:
                raise InputError(f"{name}: it is a factcrew report, which repeats the draft's claims")
            passages, warnings = passages_of(document), document.warnings
            words = sum(len(text.split()) for text in body(document))
        except InputError as error:
            words, warnings = None, [f"source not read: {error}"]
        with self._transaction():
            self._remove(name)
            self.add(name, passages)
            self._database.execute(
                "INSERT INTO files VALUES (?, ?, ?, ?)", (name, version, words, json.dumps(warnings))
            )

    def _remove(self, name: str) -> None:
        self._database.execute(
            "DELETE FROM search WHERE rowid IN (SELECT id FROM passages WHERE file = ?)", (name,)
        )
        self._database.execute("DELETE FROM passages WHERE file = ?", (name,))
        self._database.execute("DELETE FROM files WHERE name = ?", (name,))

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._lock, self._database:
            self._database.execute("BEGIN IMMEDIATE")
            yield


def _version(file: Path) -> str:
    """By content, since an edit can keep both a file's size and its time."""
    if not file.is_file():
        return "unreadable"
    try:
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() + cache.code_version()
    except OSError:
        return "unreadable"
