"""Turns uploads into named files. A name is only ever a label: nothing is read from or written to it."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from fastapi import UploadFile

from factcrew.desk.settings import MAX_DRAFT_CHARACTERS, MAX_SOURCE_FILES
from factcrew.desk.store.runs import File
from factcrew.documents import Document, read_bytes
from factcrew.errors import TooLarge

_LONGEST_STEM = 120
_LONGEST_SUFFIX = 12
_MOST_TEXT_BYTES = 4 * MAX_DRAFT_CHARACTERS  # parsing takes a hundred times as much memory


def read_draft(upload: UploadFile) -> tuple[Document, bytes]:
    """Read now, so that a bad file is refused while the editor is still there."""
    content = upload.file.read()
    document = read_bytes(content, _label(upload.filename) or "draft.md", most_text=_MOST_TEXT_BYTES)
    size = sum(len(block.text) for block in document.blocks)
    if size > MAX_DRAFT_CHARACTERS:
        raise TooLarge(
            f"{document.name}: its {size:,} characters are over the limit of {MAX_DRAFT_CHARACTERS:,}; split it"
        )
    return document, content


def read_sources(uploads: Sequence[UploadFile]) -> list[File]:
    if len(uploads) > MAX_SOURCE_FILES:
        raise TooLarge(f"{len(uploads)} source files are over the limit of {MAX_SOURCE_FILES}; send fewer")
    files: dict[str, bytes] = {}
    # A form whose file field was left empty sends a part with neither name nor content.
    for upload in (upload for upload in uploads if upload.filename or upload.size):
        path = PurePosixPath(_label(upload.filename) or "source.txt")
        numbered = (f"{path.stem} ({number}){path.suffix}" for number in range(2, len(uploads) + 2))
        name = next(name for name in (path.name, *numbered) if name not in files)
        files[name] = upload.file.read()
    return [File(*file) for file in files.items()]


def _label(filename: str | None) -> str:
    last = re.split(r"[/\\]", filename or "")[-1]
    path = PurePosixPath("".join(c if c.isprintable() else " " for c in last).strip(". "))
    return path.stem[:_LONGEST_STEM] + path.suffix[:_LONGEST_SUFFIX]
