"""Applies replacements by span to a copy of a text file, leaving every other byte as it was."""

import codecs
import difflib
import html
import re
from collections.abc import Iterable

from factcrew.documents.decoding import decode, encoding_of
from factcrew.documents.visibility import changes_only_visible_words, visible_places
from factcrew.errors import InputError
from factcrew.schema import Span

__all__ = [
    "EDITABLE_FORMATS",
    "apply_edits",
    "as_text",
    "changes_only_visible_words",
    "replace_spans",
    "visible_places",
]

EDITABLE_FORMATS = ("markdown", "text", "html", "rst")

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}
_OPENER = re.compile(r"</?[A-Za-z][^<>]*>|(?<!\\)\[")
_PIECE = re.compile(r"</?[A-Za-z][^<>]*>|&#?\w+;|\w+|.", re.S)


def apply_edits(data: bytes, name: str, format: str, edits: Iterable[tuple[Span, str]]) -> bytes:
    """The file with each span replaced by a fix, whose new words stay text. Spans must not overlap."""
    return replace_spans(data, name, format, ((span, as_text(span.text, new, format)) for span, new in edits))


def replace_spans(data: bytes, name: str, format: str, edits: Iterable[tuple[Span, str]]) -> bytes:
    """The file with each span replaced by exactly its text, in the file's own encoding."""
    text = decode(data, name)
    mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    encoding = _MARKS.get(mark) or encoding_of(data)
    parts, at = [data[: len(data) - len(text.encode(encoding))]], 0
    for span, new in sorted(edits, key=lambda edit: (edit[0].start, edit[0].end)):
        if span.start < at or text[span.start : span.end] != span.text:
            raise InputError(
                f"{name}: the fix for line {span.line} overlaps another, or the file has changed"
            )
        try:
            written = new.encode(encoding, "xmlcharrefreplace" if format == "html" else "strict")
        except UnicodeEncodeError:
            raise InputError(
                f"{name}: its encoding cannot hold the fix for line {span.line}; save it as UTF-8"
            ) from None
        parts += [text[at : span.start].encode(encoding), written]
        at = span.end
    return b"".join([*parts, text[at:].encode(encoding)])


def as_text(old: str, new: str, format: str) -> str:
    """What a fix adds came from a source or a model, so it must not become markup."""
    olds, news = _OPENER.split(old), _OPENER.split(new)
    # Words may move past a tag, which a comparison of the whole would then take for a new one.
    if len(olds) > 1 and _OPENER.findall(old) == _OPENER.findall(new) and "`" not in old:
        pairs = zip(olds, news, [*_OPENER.findall(old), ""], strict=True)
        return "".join(as_text(was, now, format) + markup for was, now, markup in pairs)
    before, after = _PIECE.findall(old), _PIECE.findall(new)
    parts = []
    for kind, _, _, start, end in difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        part = "".join(after[start:end])
        if kind != "equal" and format == "html":
            part = html.escape(html.unescape(part), quote=False)
        elif kind != "equal" and format == "markdown" and "`" not in old:
            part = re.sub(r"(?<!\\)(?:<(?=[A-Za-z/!])|\[|\|)", r"\\\g<0>", part)
        parts.append(part)
    return "".join(parts)
