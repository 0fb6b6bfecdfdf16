"""The index of the trusted sources, kept between runs."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from factcrew import cache
from factcrew.documents import Document, read_bytes, read_document
from factcrew.errors import FactcrewError, InputError
from factcrew.handoff import Passage
from factcrew.research.copies import Fingerprint, body
from factcrew.research.index import SCHEMA, Index
from factcrew.research.passages import passages_of
from factcrew.research.sources import is_url, source_files
from factcrew.runtime import Runtime, Stopped
from factcrew.schema import REPORT_MARK


class SourceIndex(Index):
    """The index of one set of source paths. Opening it reads again the files that have changed.

    A run that is stopped meanwhile checks nothing more, and the next one reads the files that are left.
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
        warn, self._proceed = runtime.warn, runtime.proceed
        urls = [source for source in sources if is_url(source)]
        paths = [Path(source).expanduser() for source in sources if not is_url(source)]
        self.unread: list[str] = []
        readers = {
            str(file): (_version(file), partial(read_document, file))
            for file in source_files(paths, warn, self.unread.append)
        }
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
        super().__init__(cache.home() / "cache" / f"index-{name}.sqlite" if keep and sources else None, warn)
        self.has_sources = bool(sources)
        self.version = cache.digest({name: version for name, (version, _) in readers.items()})
        with self._transaction():
            known = dict(self._database.execute("SELECT name, version FROM files").fetchall())
            for gone in known.keys() - readers.keys():
                self._remove(gone)
        with suppress(Stopped):
            for name, (version, read) in readers.items():
                if version != known.get(name):
                    self._store(name, version, read)
        if known != {name: version for name, (version, _) in readers.items()}:
            self._rows("DELETE FROM vectors WHERE gist NOT IN (SELECT gist FROM passages)")
        self._tell(warn)

    def attach(self, files: Sequence[tuple[str, bytes]], warn: Callable[[str], None]) -> None:
        """Adds sources given by name and content, in a private copy, since other runs share the kept index."""
        shared, self._database = self._database, cache.connect(None, SCHEMA, warn)
        shared.backup(self._database)
        shared.close()
        for name, data in files:
            version = hashlib.sha256(data).hexdigest()
            with suppress(Stopped):
                self._store(name, version, partial(read_bytes, data, name))
            self.version = cache.digest(self.version, name, version)
        self.has_sources = True
        self._tell(warn)

    def _tell(self, warn: Callable[[str], None]) -> None:
        for name, warnings, is_unread in self._rows("SELECT name, warnings, unread FROM files ORDER BY name"):
            if is_unread and name not in self.unread:
                self.unread.append(name)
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
        excerpts = {(passage.part, one.at): one for passage in passages for one in passage.excerpts}
        marked = (("\n" if one.opens_block else " ") + one.text for one in excerpts.values())
        title = passages[0].title if passages else ""
        return draft.is_copy("".join(marked).strip().split("\n"), title, Path(name).resolve())

    def _store(self, name: str, version: str, read: Callable[[], Document]) -> None:
        passages: Iterable[Passage] = ()
        is_unread = True
        self._proceed()
        try:
            document = read()
            if REPORT_MARK in document.text[:60]:
                is_unread = False
                raise InputError(f"{name}: it is a factcrew report, which repeats the draft's claims")
            passages, warnings = passages_of(document), document.warnings
            words = sum(len(text.split()) for text in body(document))
            is_unread = _has_gaps(document)
        except InputError as error:
            is_unread = is_unread and "the document is empty" not in str(error)
            words, warnings = None, [f"source not read: {error}"]
        with self._transaction():
            self._remove(name)
            self.add(name, passages, self._proceed)
            self._database.execute(
                "INSERT INTO files VALUES (?, ?, ?, ?, ?)",
                (name, version, words, json.dumps(warnings), is_unread),
            )

    def _remove(self, name: str) -> None:
        own = "IN (SELECT id FROM passages WHERE file = ?)"
        self._database.execute(f"DELETE FROM search WHERE rowid {own}", (name,))
        self._database.execute(f"DELETE FROM marks WHERE id {own}", (name,))
        self._database.execute("DELETE FROM passages WHERE file = ?", (name,))
        self._database.execute("DELETE FROM files WHERE name = ?", (name,))

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._lock, self._database:
            self._database.execute("BEGIN IMMEDIATE")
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
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() + cache.code_version()
    except OSError:
        return "unreadable"
