"""Picks the reader for a file and turns every failure into an InputError."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path, PurePath

from factcrew.documents import limits
from factcrew.documents.decoding import decode
from factcrew.documents.model import EXTRACTED_FORMATS, Document
from factcrew.errors import InputError

_DRAFT_FORMATS = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".txt", ".text"), "text"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".rst": "rst",
    ".pdf": "pdf",
    ".docx": "docx",
}
_FORMATS = {
    **_DRAFT_FORMATS,
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".jsonl", ".ndjson"), "jsonl"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    ".py": "python",
}
DRAFT_SUFFIXES = frozenset(_DRAFT_FORMATS)
SOURCE_SUFFIXES = frozenset(_FORMATS)

_MODULES = {"csv": "delimited"}
_OLE_MAGIC = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


def format_of(path: PurePath) -> str | None:
    return "pyproject" if path.name == "pyproject.toml" else _FORMATS.get(path.suffix.lower())


def read_document(
    path: Path, *, name: str | None = None, pages: Collection[int] | None = None, most_text: int | None = None
) -> Document:
    """Read a file. `name` is what reports call it, and `pages` restricts a PDF."""
    name = name or str(path)
    try:
        if path.is_dir():
            raise InputError(f"{name}: this is a folder; name a file inside it")
        limits.check_size(name, path.stat().st_size, limits.MAX_FILE_BYTES)
        with path.open("rb") as file:
            # A pipe or a device reports no size, so the limit applies while reading.
            data = file.read() if path.is_file() else file.read(limits.MAX_FILE_BYTES + 1)
    except FileNotFoundError as error:
        raise InputError(f"{name}: no such file; check the path") from error
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{name}: cannot be opened ({cause}); check the path and its permissions") from error
    return read_bytes(data, name, format=format_of(path), pages=pages, most_text=most_text)


def read_bytes(
    data: bytes,
    name: str,
    *,
    format: str | None = None,
    pages: Collection[int] | None = None,
    most_text: int | None = None,
) -> Document:
    """Read a file's content, in the format that its first bytes, `format` or the suffix of `name` give.

    `most_text` is a lower limit, in bytes, for a draft in a text format.
    """
    limits.check_size(name, len(data), limits.MAX_FILE_BYTES)
    if not data or data.isspace():
        raise _empty(name)
    format = _sniff(data, name) or format or format_of(PurePath(name)) or "text"
    if format not in EXTRACTED_FORMATS:
        if most_text:
            limits.check_draft(name, data, most_text)
        limits.check_size(name, len(data), _size_limit(format))
        return read_text(decode(data, name), name, format)
    with _reading(name, format):
        reader = import_module(f"factcrew.documents.{format}")
        document: Document = reader.read(data, name, pages) if format == "pdf" else reader.read(data, name)
    if not document.blocks and not document.unread_pages:
        raise _empty(name)
    return document


def read_text(text: str, name: str = "<text>", format: str = "markdown") -> Document:
    """Read text that is already decoded."""
    formats = sorted({*_FORMATS.values(), "pyproject"} - EXTRACTED_FORMATS)
    if format not in formats:
        raise InputError(f'{name}: text cannot be read as "{format}"; use one of {", ".join(formats)}')
    limits.check_size(name, len(text), _size_limit(format))
    if not text.strip():
        raise _empty(name)
    with _reading(name, format):
        document: Document = import_module(f"factcrew.documents.{_MODULES.get(format, format)}").read(
            text, name
        )
    return document


def _size_limit(format: str) -> int:
    return limits.MAX_TEXT_BYTES if format in ("text", "jsonl") else limits.MAX_MARKUP_BYTES


def _empty(name: str) -> InputError:
    return InputError(f"{name}: the document is empty; check that the right file was saved")


def is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip().startswith(b"%PDF-")


def _sniff(data: bytes, name: str) -> str | None:
    if is_pdf(data):
        return "pdf"
    if data.startswith(_OLE_MAGIC):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise InputError(f"{name}: the file is encrypted; save a copy without the password")
        raise InputError(f"{name}: this is an old Office file (.doc or .xls); save it as .docx or .xlsx")
    if data.startswith(b"{\\rtf"):
        raise InputError(f"{name}: this is a Rich Text file; save it as .docx")
    if data.startswith(b"PK\x03\x04"):
        # A ZIP file lists its members' names uncompressed.
        return "docx" if b"word/document" in data else "xlsx" if b"xl/workbook.xml" in data else None
    return None


@contextmanager
def _reading(name: str, format: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except RecursionError as error:
        raise limits.too_deep(name) from error
    except MemoryError as error:
        raise InputError(
            f"{name}: there is not enough memory to read it; split it into smaller files"
        ) from error
    except Exception as error:  # parsers raise nearly anything on a damaged file
        cause = str(error)[:200] or type(error).__name__
        raise InputError(
            f"{name}: the file is corrupt or is not {format.upper()} ({cause}); save or export it again"
        ) from error
