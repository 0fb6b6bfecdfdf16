"""Tells what a response's bytes are, and decodes the ones that are text."""

import codecs
import re
from contextlib import suppress
from email.message import Message
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from factcrew.web.model import Format, Page, Unreadable

_OFFICE = "application/vnd.openxmlformats-officedocument"
_TYPES: dict[str, Format] = {
    "text/html": "page",
    "application/xhtml+xml": "page",
    "text/plain": "text",
    "text/markdown": "markdown",
    "text/x-markdown": "markdown",
    "text/csv": "csv",
    "text/tab-separated-values": "csv",
    "application/pdf": "pdf",
    f"{_OFFICE}.wordprocessingml.document": "docx",
    f"{_OFFICE}.spreadsheetml.sheet": "xlsx",
}
_SUFFIXES: dict[str, Format] = {
    ".txt": "text",
    ".md": "markdown",
    ".rst": "rst",
    ".csv": "csv",
    ".tsv": "csv",
    ".jsonl": "jsonl",
    ".docx": "docx",
    ".xlsx": "xlsx",
}
_VAGUE_TYPES = ("", "text/plain", "application/octet-stream", "binary/octet-stream")
_LOOKS_LIKE_HTML = re.compile(rb"<(?:!doctype html|html|head|body|h1|p)[\s>]", re.IGNORECASE)
_DECLARED = re.compile(rb"<(?:meta[^>]{0,200}charset|\?xml[^>]{0,50}encoding)\s*=\s*[\"']?([\w-]+)", re.I)
_BOMS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
# As in browsers: pages that declare the first are written in the second.
_SUPERSETS = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932"}


def page_of(url: str, content_type: str, body: bytes) -> Page:
    media_type = content_type.partition(";")[0].strip().lower()
    format = _format(url, media_type, body)
    if not format:
        raise Unreadable(f"{url}: content of type {media_type or 'unknown'} cannot be read")
    if format in ("pdf", "docx", "xlsx") or body.startswith(_BOMS):
        return Page(body, format)
    header = Message()
    header["Content-Type"] = content_type
    declared = _DECLARED.search(body[:4096]) if format == "page" else None
    for charset in filter(None, (header.get_content_charset(), declared and declared[1].decode())):
        with suppress(LookupError, ValueError):
            name = codecs.lookup(charset).name
            return Page(body.decode(_SUPERSETS.get(name, name), "replace"), format)
    return Page(body, format)


def _format(url: str, media_type: str, body: bytes) -> Format | None:
    if body[:1024].lstrip().startswith(b"%PDF-"):
        return "pdf"
    if media_type in _VAGUE_TYPES:
        if format := _SUFFIXES.get(PurePosixPath(urlsplit(url).path).suffix.lower()):
            return format
        if media_type != "text/plain" and _LOOKS_LIKE_HTML.search(body[:1024]):
            return "page"
    return _TYPES.get(media_type)
