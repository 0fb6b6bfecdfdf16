"""Passages by their words, on SQLite FTS5, with the embeddings of those that a search has come near."""

import json
import sqlite3
import threading
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from factcrew.handoffs import Passage
from factcrew.inference import Embedder
from factcrew.language.words import terms
from factcrew.research.scope import file_marks, release_marks
from factcrew.runtime import cache

SCHEMA = """
    CREATE TABLE IF NOT EXISTS files (
        name TEXT PRIMARY KEY, version TEXT, words INTEGER, warnings TEXT, unread INTEGER, first INTEGER
    );
    CREATE TABLE IF NOT EXISTS passages (
        id INTEGER PRIMARY KEY, file TEXT, position INTEGER, size INTEGER, gist TEXT, json TEXT
    );
    CREATE INDEX IF NOT EXISTS by_file ON passages (file, position, size);
    CREATE TABLE IF NOT EXISTS marks (mark TEXT, id INTEGER, PRIMARY KEY (mark, id)) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS by_passage ON marks (id);
    CREATE TABLE IF NOT EXISTS vectors (gist TEXT, model TEXT, vector BLOB, PRIMARY KEY (gist, model));
    CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5 (labels, body, tokenize = "unicode61 tokenchars '.'");
"""
Result = TypeVar("Result")

TABLE = "form:table"  # the mark of every table's passages
_QUERY_TERMS = 96
_HEADING_WORDS = 24
_OPENING = 100  # passages, which are enough to see which words of a title are names
_AMONG = "IN (SELECT value FROM json_each(?))"


def heading_of(passage: Passage) -> str:
    """As much of the heading path as the small models are given: the opening words of the nearest headings."""
    names = dict.fromkeys(filter(None, (passage.title, *passage.headings)))
    return " ".join(
        ". ".join(" ".join(name.split()[: _HEADING_WORDS // 2]) for name in names).split()[-_HEADING_WORDS:]
    )


def gist(passage: Passage) -> str:
    """What is embedded. A table's figures say nothing of its subject, and would fill the model's window."""
    if not passage.excerpts[0].cells:
        return f"{heading_of(passage)}: {' '.join(excerpt.text for excerpt in passage.excerpts)}"
    words = (
        text
        for row in passage.excerpts
        for text in (row.section, row.cells[0][1], *(value for _, value in row.cells if value[:1].isalpha()))
    )
    headers = (header for header, _ in passage.excerpts[0].cells)
    return f"{heading_of(passage)}: {'; '.join(filter(None, dict.fromkeys([*headers, *words])))}"


class Index:
    """With no `path` it lasts as long as the object. Safe to use from many threads.

    A passage is known by its id. `without` names files to leave out.
    """

    def __init__(self, path: Path | None = None, warn: Callable[[str], None] = print) -> None:
        self._database = cache.connect(path, SCHEMA, warn)
        self._lock = threading.RLock()

    def add(
        self, file: str, passages: Iterable[Passage], proceed: Callable[[], None], first: int | None = None
    ) -> None:
        """The passages are stored as they come, so that a large file's are never all in memory. Ids count from `first`."""
        passages = iter(passages)
        opening = list(islice(passages, _OPENING))
        shared = file_marks(opening)
        with self._lock:
            for position, passage in enumerate(chain(opening, passages)):
                proceed()
                size = sum(len(excerpt.text) for excerpt in passage.excerpts)
                stored = passage.model_dump_json(exclude_defaults=True)
                row = self._database.execute(
                    "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?)",
                    (
                        first and first + position,
                        file,
                        position,
                        size,
                        cache.digest(gist(passage))[:24],
                        stored,
                    ),
                ).lastrowid
                stems = (" ".join(terms(text)) for text in _searchable(passage))
                self._database.execute(
                    "INSERT INTO search (rowid, labels, body) VALUES (?, ?, ?)", (row, *stems)
                )
                form = [TABLE] * bool(passage.excerpts[0].cells)
                marks = [(mark, row) for mark in (*shared, *release_marks(passage), *form)]
                self._database.executemany("INSERT INTO marks VALUES (?, ?)", marks)

    def every(self, most: int, without: Collection[str] = ()) -> dict[int, int] | None:
        """The characters in each passage, in the order of the files, unless there are more than `most` passages."""
        query = f"SELECT id, size FROM passages WHERE file NOT {_AMONG} ORDER BY file, position LIMIT ?"
        rows = self._rows(query, json.dumps(list(without)), most + 1)
        return dict(rows) if len(rows) <= most else None

    def search(
        self,
        words: str,
        limit: int,
        without: Collection[str] = (),
        *,
        labels: Iterable[str] = (),
        marks: Collection[str] = (),
    ) -> list[int]:
        """By BM25. `labels` count only in headings and row labels; `marks` keeps to passages that have one."""
        # Terms hold only letters, digits and points, so quoting them keeps a claim from being read as syntax.
        wanted = [f'"{term}"' for term in list(dict.fromkeys(terms(words)))[:_QUERY_TERMS]]
        wanted += [f'labels : "{term}"' for term in dict.fromkeys(labels)]
        marked = f"AND EXISTS (SELECT 1 FROM marks WHERE marks.id = passages.id AND mark {_AMONG})"
        query = f"""SELECT id FROM search JOIN passages ON id = search.rowid
                    WHERE search MATCH ? AND file NOT {_AMONG} {marked * bool(marks)}
                    ORDER BY bm25(search), file, position LIMIT ?"""
        lists = [json.dumps(list(without)), *[json.dumps(list(marks))] * bool(marks)]
        return [row for (row,) in self._rows(query, " OR ".join(wanted), *lists, limit)] if wanted else []

    def passages(self, ids: Sequence[int]) -> list[Passage]:
        def read() -> list[Passage]:
            stored = dict(self._rows(f"SELECT id, json FROM passages WHERE id {_AMONG}", json.dumps(ids)))
            return [Passage.model_validate_json(stored[row]) for row in ids]

        return self._guarded(read)

    def files(self) -> list[str]:
        return [name for (name,) in self._rows("SELECT name FROM files")]

    def openings(self, most: int, without: Collection[str] = ()) -> list[Passage]:
        """The first passage of each of the first files. With -1, of all files."""
        query = f"SELECT id FROM passages WHERE position = 0 AND file NOT {_AMONG} ORDER BY file LIMIT ?"
        return self.passages([row for (row,) in self._rows(query, json.dumps(list(without)), most)])

    def marks(self, ids: Sequence[int]) -> dict[int, set[str]]:
        found: dict[int, set[str]] = {row: set() for row in ids}
        for row, mark in self._rows(f"SELECT id, mark FROM marks WHERE id {_AMONG}", json.dumps(ids)):
            found[row].add(mark)
        return found

    def telling(self, marks: Iterable[str]) -> set[str]:
        """Those marks that some passages have and others lack."""
        query = f"""SELECT mark FROM marks WHERE mark {_AMONG}
                    GROUP BY mark HAVING count(*) < (SELECT count(*) FROM passages)"""
        return {mark for (mark,) in self._rows(query, json.dumps(list(marks)))}

    def vectors(
        self, ids: Sequence[int], embedder: Embedder, proceed: Callable[[], None]
    ) -> NDArray[np.float32]:
        """One row for each passage. What has not been embedded before is embedded now, and kept."""
        known = dict(self._rows(_VECTORS, embedder.identity, json.dumps(ids)))
        for row in ids:
            # Another claim's search may have embedded it meanwhile.
            if row not in known:
                known.update(self._rows(_VECTORS, embedder.identity, json.dumps([row])))
            if row not in known:
                proceed()
                known[row] = embedder.vector(gist(self.passages([row])[0])).astype(np.float16).tobytes()
                self._guarded(partial(self._keep_vector, embedder.identity, known[row], row))
        return np.array([np.frombuffer(known[row], np.float16) for row in ids], np.float32)

    def _keep_vector(self, model: str, vector: bytes, row: int) -> None:
        # A full disk should cost the next run time, not this run its verdicts.
        with suppress(sqlite3.OperationalError):
            keep = "REPLACE INTO vectors SELECT gist, ?, ? FROM passages WHERE id = ?"
            self._database.execute(keep, (model, vector, row))

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        return self._guarded(lambda: self._database.execute(query, parameters).fetchall())

    def _guarded(self, work: Callable[[], Result]) -> Result:
        """Every use of the database goes through here, so that an index that can be rebuilt may try again."""
        with self._lock:
            return work()

    def close(self) -> None:
        with self._lock:
            self._database.close()


_VECTORS = f"SELECT id, vector FROM passages JOIN vectors USING (gist) WHERE model = ? AND id {_AMONG}"


def _searchable(passage: Passage) -> tuple[str, str]:
    """What names the passage and its values, and the rest of its text."""
    rows = [excerpt for excerpt in passage.excerpts if excerpt.cells]
    names = dict.fromkeys(text for row in rows for text in (row.header, row.section, row.cells[0][1]))
    rest = (
        " ".join(value for _, value in excerpt.cells[1:] if not value[-1:].isdigit())
        if excerpt.cells
        else excerpt.text
        for excerpt in passage.excerpts
    )
    return " ".join([passage.context, *names]), " ".join(rest)
