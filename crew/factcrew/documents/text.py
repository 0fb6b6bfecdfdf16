"""Plain text: paragraphs, lists, a title and pipe tables, told apart by their layout."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from factcrew.documents.inline import Inline
from factcrew.documents.model import BlockKind, Document
from factcrew.documents.outline import Outline
from factcrew.documents.positions import lines_of
from factcrew.documents.tables import GridCell

_MARKER = re.compile(r"(?:[-*+•◦▪‣–]|\(?\d{1,3}[.)]|\(?[a-z]\)|\([ivx]{1,4}\))\s+")
_HASHES = re.compile(r"(#{1,6})\s+")
_RULE = re.compile(r"[-=_*~+|: ]{3,}")
_SENTENCE_END = re.compile(r"[.!?:。][\"'”’)\]]*$")
_LONGEST_TITLE = 100
_NARROWEST_WRAP, _WIDEST_WRAP = 30, 160


class _Line(NamedTuple):
    first: int
    text: str

    @property
    def finished(self) -> bool:
        return bool(_SENTENCE_END.search(self.text[-8:]))


def read(text: str, name: str) -> Document:
    outline = Outline()
    write_text(outline, text, titled=True)
    return outline.document(name, "text", text)


def write_text(outline: Outline, text: str, *, titled: bool) -> None:
    """Add the blocks of `text`. With `titled`, its first line may be a title."""
    lines = [_Line(first + len(line) - len(line.lstrip()), line.strip()) for first, line in lines_of(text)]
    chunks = [list(chunk) for filled, chunk in groupby(lines, key=lambda line: bool(line.text)) if filled]
    if titled and chunks and _starts_with_title(chunks):
        title = chunks[0].pop(0)
        outline.heading(0, Inline(title.text, title.first))
    for chunk in chunks:
        for is_table, part in _parts(chunk):
            if is_table:
                outline.table([_cells(line) for line in part if not _RULE.fullmatch(line.text)])
            else:
                _write_prose(outline, part)


def _starts_with_title(chunks: list[list[_Line]]) -> bool:
    title, *below = chunks[0]
    if len(title.text) > _LONGEST_TITLE or title.text.rstrip("\"'”’)").endswith((".", "!", ":", ",", ";")):
        return False
    if any(pattern.match(title.text) for pattern in (_MARKER, _HASHES, _RULE)) or "|" in title.text:
        return False
    if not below:
        return len(chunks) > 1
    if below[0].text[0].islower() or not any(line.finished for chunk in chunks for line in chunk):
        return False
    has_byline = len(below) == 1 and not below[0].finished and len(chunks) > 1
    width = max(len(line.text) for chunk in chunks for line in chunk)
    return has_byline or title.text.isupper() or not _wraps(title, below[0], width)


def _parts(chunk: list[_Line]) -> Iterator[tuple[bool, list[_Line]]]:
    for piped, group in groupby(chunk, key=lambda line: "|" in line.text or line.text.startswith("+-")):
        lines = list(group)
        fenced = all(line.text[0] in "|+" for line in lines)
        yield (
            piped and len(lines) > 1 and (fenced or len({line.text.count("|") for line in lines}) == 1),
            lines,
        )


def _cells(line: _Line) -> list[GridCell]:
    first = line.first + line.text.startswith("|")
    cells = []
    for text in line.text.removeprefix("|").removesuffix("|").split("|"):
        cells.append(GridCell(Inline(text, first)))
        first += len(text) + 1
    return cells


def _write_prose(outline: Outline, lines: list[_Line]) -> None:
    width = max((len(line.text) for line in lines), default=0)
    punctuated = any(line.finished for line in lines)
    kind: BlockKind = "paragraph"
    content, previous = Inline(), None
    for line in lines:
        if _RULE.fullmatch(line.text):
            if previous and content.first == previous.first and not previous.finished:
                outline.heading(1 if "=" in line.text else 2, content)
            else:
                outline.add(kind, content)
            content, previous = Inline(), None
            continue
        wrapped = previous is not None and punctuated and _wraps(previous, line, width)
        marker, hashes = _MARKER.match(line.text), _HASHES.match(line.text)
        if marker and wrapped and kind == "paragraph" and previous and not previous.finished:
            # A figure or a dash that the wrapping put first on a line starts no list.
            marker = marker if line.text[0] in "-*•" or line.text.startswith(("1.", "1)")) else None
        if previous and not marker and not hashes and (wrapped or line.text[0].islower()):
            content.add(" ", previous.first + len(previous.text), line.first)
            content.add(line.text, line.first)
        else:
            outline.add(kind, content)
            skip = opening.end() if (opening := marker or hashes) else 0
            kind, content = "item" if marker else "paragraph", Inline(line.text[skip:], line.first + skip)
        previous = line
        if hashes:
            outline.heading(len(hashes[1]), content)
            content, previous = Inline(), None
    outline.add(kind, content)


def _wraps(line: _Line, following: _Line, width: int) -> bool:
    """Whether `line` ends where it does because the next word had no room."""
    if line.text.endswith(","):
        return True
    needed = len(line.text) + 1 + len(following.text.split(maxsplit=1)[0])
    return _NARROWEST_WRAP <= width <= _WIDEST_WRAP and needed > 0.85 * width
