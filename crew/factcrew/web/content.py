"""Tells what a response's bytes are, and decodes text that declares its encoding."""

import re
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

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


def page_of(url: str, content_type: str, body: bytes) -> Page:
    media_type = content_type.partition(";")[0].strip().lower()
    format = _format(url, media_type, body)
    if not format:
        raise Unreadable(f"{url}: content of type {media_type or 'unknown'} cannot be read")
    if format in ("pdf", "docx", "xlsx"):
        return Page(body, format)
    declared = http_content_type_encoding(content_type) or (
        format == "page" and html_body_declared_encoding(body)
    )
    return Page(html_to_unicode(content_type, body)[1] if declared else body, format)


def _format(url: str, media_type: str, body: bytes) -> Format | None:
    if body[:1024].lstrip().startswith(b"%PDF-"):
        return "pdf"
    if media_type in _VAGUE_TYPES:
        if format := _SUFFIXES.get(PurePosixPath(urlsplit(url).path).suffix.lower()):
            return format
        if media_type != "text/plain" and _LOOKS_LIKE_HTML.search(body[:1024]):
            return "page"
    return _TYPES.get(media_type)
