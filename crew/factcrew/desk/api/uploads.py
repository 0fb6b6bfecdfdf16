"""Turns uploads into named files. A name is only ever a label: nothing is read from or written to it.

They are read at once, so that a bad file is refused while the editor is still there.
"""

import mimetypes
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath

from fastapi import UploadFile

from factcrew.desk.settings import MAX_DRAFT_CHARACTERS, MAX_SOURCE_FILES
from factcrew.desk.store.runs import File
from factcrew.documents import Document, read_bytes
from factcrew.documents.reading import is_pdf
from factcrew.errors import InputError, TooLarge

_LONGEST_STEM = 120
_LONGEST_SUFFIX = 12
_MOST_TEXT_BYTES = 4 * MAX_DRAFT_CHARACTERS  # parsing takes a hundred times as much memory
_FIRST_PAGES = range(1, 4)


def read_draft(upload: UploadFile) -> tuple[Document, bytes]:
    return as_draft(_label(upload.filename) or "draft.md", upload.file.read())


def as_draft(name: str, content: bytes) -> tuple[Document, bytes]:
    document = read_bytes(content, name, most_text=_MOST_TEXT_BYTES)
    size = sum(len(block.text) for block in document.blocks)
    if size > MAX_DRAFT_CHARACTERS:
        raise TooLarge(
            f"{document.name}: its {size:,} characters are over the limit of {MAX_DRAFT_CHARACTERS:,}; split it"
        )
    return document, content


def read_sources(uploads: Sequence[UploadFile]) -> list[File]:
    _require_few(len(uploads))
    files: dict[str, bytes] = {}
    # A form whose file field was left empty sends a part with neither name nor content.
    for upload in (upload for upload in uploads if upload.filename or upload.size):
        path = PurePosixPath(_label(upload.filename) or "source.txt")
        numbered = (f"{path.stem} ({number}){path.suffix}" for number in range(2, len(uploads) + 2))
        name = next(name for name in (path.name, *numbered) if name not in files)
        files[name] = upload.file.read()
    return [File(*file) for file in files.items()]


def require_readable(sources: Sequence[File], *, every: bool) -> None:
    """Every one, or else at least one. The error has a line for each that is not."""
    problems = []
    for source in sources:
        if problem := _problem(*source):
            problems.append(problem)
        elif not every:
            return
    if problems:
        raise InputError("\n".join(problems))


def with_earlier(earlier: Sequence[File], added: Sequence[File], megabytes: int) -> list[File]:
    """An added source takes the place of an earlier one of its name."""
    files = list({file.name: file for file in (*earlier, *added)}.values())
    _require_few(len(files))
    if added and sum(len(file.content) for file in files) > megabytes * 1_000_000:
        raise TooLarge(
            f"with the earlier ones, the sources are over the limit of {megabytes} MB; leave some out"
        )
    return files


def _require_few(count: int) -> None:
    if count > MAX_SOURCE_FILES:
        raise TooLarge(f"{count} source files are over the limit of {MAX_SOURCE_FILES}; send fewer")


def _problem(name: str, content: bytes) -> str | None:
    if (mimetypes.guess_type(name)[0] or "").startswith("image/"):
        return f"{name}: it is a picture, which has no text to read; give the document that it shows"
    with suppress(InputError):
        # A long PDF is slow to read, and its first pages nearly always tell.
        if is_pdf(content) and read_bytes(content, name, pages=_FIRST_PAGES).blocks:
            return None
    try:
        document = read_bytes(content, name)
    except InputError as error:
        return str(error)
    if document.is_report:
        return f"{name}: it is a factcrew report, which repeats a draft's claims; remove it"
    if document.blocks or (document.format in ("python", "pyproject") and not document.warnings):
        return None
    return next(
        iter(document.warnings), f"{name}: it has no text to read; check that the right file was saved"
    )


def _label(filename: str | None) -> str:
    last = re.split(r"[/\\]", filename or "")[-1]
    path = PurePosixPath("".join(c if c.isprintable() else " " for c in last).strip(". "))
    return path.stem[:_LONGEST_STEM] + path.suffix[:_LONGEST_SUFFIX]
