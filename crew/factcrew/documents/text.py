"""Plain text: paragraphs, lists, a title and pipe tables, told apart by their layout."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from factcrew.documents.inline import Inline
from factcrew.documents.marking import ListPlace, add_block
from factcrew.documents.model import BlockKind, Document
from factcrew.documents.outline import Outline
from factcrew.documents.positions import lines_of
from factcrew.documents.tables import GridCell
from factcrew.documents.text_lists import OpenLists

_MARKER = re.compile(
    r"(?:[-*+•◦▪‣–]|\(?\d{1,3}[.)]|\(?[a-z]\)|\([A-Z]\)|\([ivx]{1,5}\)|[a-z]\.|[ivx]{2,5}[.)])\s+"
)
_ABBREVIATION = re.compile(r"[a-z]+\.")  # "v. Madison", "p. 12"
_NOTE = re.compile(r"(?:\.\. )?\[[\w#*^]+\]")
_HASHES = re.compile(r"(#{1,6})\s+")
_STARS = re.compile(r"(\*{1,4}) +(?=\w)")
_CODE = re.compile(r"`[^`]+`")
_RULE = re.compile(r"[-=_*~+|: ]{3,}|([#^'\"`])\1{3,}")
_SENTENCE_END = re.compile(r"[.!?:。][\"'”’)\]]*$")
_LONGEST_TITLE = 100
_NARROWEST_WRAP, _WIDEST_WRAP = 30, 160


class _Line(NamedTuple):
    first: int
    text: str
    indent: int
    gap: int  # the blank lines above it

    @property
    def finished(self) -> bool:
        return bool(_SENTENCE_END.search(self.text[-8:]))


def read(text: str, name: str) -> Document:
    outline = Outline()
    write_text(outline, text, titled=True)
    return outline.document(name, "text", text)


def write_text(outline: Outline, text: str, *, titled: bool) -> None:
    """Add the blocks of `text`. With `titled`, its first line may be a title."""
    lines, prose = _lines(text), _Prose(outline)
    chunks = [list(chunk) for filled, chunk in groupby(lines, key=lambda line: bool(line.text)) if filled]
    if titled and chunks and _starts_with_title(chunks):
        title = chunks[0].pop(0)
        outline.heading(0, Inline(title.text, title.first))
    is_outline = (
        sum(line.text.startswith("** ") and not line.indent for chunk in chunks for line in chunk) > 1
    )
    for chunk in chunks:
        while is_outline and chunk and (stars := _outline_stars(chunk)):
            line = chunk.pop(0)
            outline.heading(len(stars[1]), Inline(line.text[stars.end() :], line.first + stars.end()))
        for is_table, part in _parts(chunk):
            if is_table and all(len(_cells(line)) == 1 for line in part if not _RULE.fullmatch(line.text)):
                for is_rule, boxed in groupby(map(_unboxed, part), lambda line: not line.text):
                    if not is_rule:
                        prose.write(list(boxed))
            elif is_table:
                outline.table([_cells(line) for line in part if not _RULE.fullmatch(line.text)])
            else:
                prose.write(part)


def _outline_stars(chunk: list[_Line]) -> re.Match[str] | None:
    """Of a heading in Emacs's outline form, as NEWS files have. A line that runs on is the item of a list."""
    line, below = chunk[0], chunk[1:2]
    runs_on = line.finished and not line.text.endswith(":")
    runs_on |= any(one.text.startswith("* ") or not one.text.startswith(("-", "**")) for one in below)
    stars = None if line.indent else _STARS.match(line.text)
    return stars if stars and (len(stars[1]) > 1 or not runs_on) else None


def _lines(text: str) -> Iterator[_Line]:
    gap = 1
    for first, line in lines_of(text):
        margin = len(line) - len(line.lstrip())
        yield _Line(first + margin, line.strip(), len(line[:margin].expandtabs()), gap)
        gap = 0 if margin < len(line) else gap + 1


def _starts_with_title(chunks: list[list[_Line]]) -> bool:
    title, *below = chunks[0]
    if len(title.text) > _LONGEST_TITLE or title.text.rstrip("\"'”’)").endswith((".", "!", ":", ",", ";")):
        return False
    if any(pattern.match(title.text) for pattern in (_MARKER, _HASHES, _RULE)) or "|" in title.text:
        return False
    if not below:
        return len(chunks) > 1
    if _RULE.fullmatch(below[0].text) and _is_underlined_again(below[0], chunks):
        return False
    if below[0].text[0].islower() or not any(line.finished for chunk in chunks for line in chunk):
        return False
    has_byline = len(below) == 1 and not below[0].finished and len(chunks) > 1
    width = max(len(line.text) for chunk in chunks for line in chunk)
    return has_byline or title.text.isupper() or not _wraps(title, below[0], width)


def _is_underlined_again(rule: _Line, chunks: list[list[_Line]]) -> bool:
    """Whether a later heading has the same underline, so that the first is its sibling and no title."""
    return any(
        len(chunk) > 1 and chunk[1].text[0] == rule.text[0] and _RULE.fullmatch(chunk[1].text)
        for chunk in chunks[1:]
    )


def _parts(chunk: list[_Line]) -> Iterator[tuple[bool, list[_Line]]]:
    for piped, group in groupby(chunk, key=_is_piped):
        lines = list(group)
        fenced = all(line.text[0] in "|+" for line in lines)
        yield (
            piped and len(lines) > 1 and (fenced or len({line.text.count("|") for line in lines}) == 1),
            lines,
        )


def _is_piped(line: _Line) -> bool:
    """A bar in inline code parts no cells."""
    return "|" in _CODE.sub("", line.text) or line.text.startswith("+-")


def _cells(line: _Line) -> list[GridCell]:
    first = line.first + line.text.startswith("|")
    cells = []
    for text in line.text.removeprefix("|").removesuffix("|").split("|"):
        cells.append(GridCell(Inline(text, first)))
        first += len(text) + 1
    return cells


def _unboxed(line: _Line) -> _Line:
    """A line of a table with one column, which is a frame around ordinary text."""
    text = "" if _RULE.fullmatch(line.text) else line.text.strip("|").strip()
    return line._replace(first=line.first + line.text.find(text), text=text)


class _Prose:
    """Writes chunks of lines. Lists and the ranks of underlines carry over from one chunk to the next."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._lists = OpenLists()
        self._underlines = ["="]

    def write(self, lines: list[_Line]) -> None:
        width = max((len(line.text) for line in lines), default=0)
        punctuated = any(line.finished for line in lines)
        kind: BlockKind = "paragraph"
        content, previous, place, gap, overline = Inline(), None, ListPlace(), 1, ""
        for line in lines:
            if _RULE.fullmatch(line.text):
                if previous and content.first == previous.first and _is_underlined(previous, line):
                    self._outline.heading(self._level(line.text[0], overline), content)
                    overline = ""
                else:
                    add_block(self._outline, kind, content, place, gap)
                    overline = line.text[0]
                content, previous = Inline(), None
                continue
            wrapped = previous is not None and punctuated and _wraps(previous, line, width)
            marker, hashes = _MARKER.match(line.text), _HASHES.match(line.text)
            if marker and wrapped and previous and not previous.finished:
                # A figure or a dash that the wrapping put first on a line starts no list.
                if (kind == "paragraph" and not line.text.startswith(("-", "*", "•", "1.", "1)"))) or (
                    _ABBREVIATION.match(line.text) and not self._lists.has_letters()
                ):
                    marker = None
            wrapped |= bool(previous and line.indent > lines[0].indent and _NOTE.match(lines[0].text))
            if previous and not marker and not hashes and (wrapped or line.text[0].islower()):
                content.add(" ", previous.first + len(previous.text), line.first)
                content.add(line.text, line.first)
            else:
                add_block(self._outline, kind, content, place, gap)
                skip = opening.end() if (opening := marker or hashes) else 0
                kind, content = "item" if marker else "paragraph", Inline(line.text[skip:], line.first + skip)
                place = self._lists.item(marker[0], line.indent) if marker else self._lists.text(line.indent)
                gap = line.gap
            previous = line
            if hashes and not line.indent:  # An indented one is a comment in code.
                self._outline.heading(len(hashes[1]), content)
                content, previous = Inline(), None
        add_block(self._outline, kind, content, place, gap)

    def _level(self, underline: str, overline: str) -> int:
        """As in reStructuredText, each new kind of underline is one level further in."""
        if underline == overline == "=" and len(self._underlines) == 1:
            self._underlines.insert(0, "==")
        style = underline * 2 if underline == overline else underline
        if style not in self._underlines:
            self._underlines.append(style)
        return self._underlines.index(style) + 1


def _is_underlined(line: _Line, rule: _Line) -> bool:
    if "|" in line.text + rule.text:
        return False  # the rules of a table
    return not line.finished or (line.text.endswith("?") and len(rule.text) == len(line.text))


def _wraps(line: _Line, following: _Line, width: int) -> bool:
    """Whether `line` ends where it does because the next word had no room."""
    if line.text.endswith(","):
        return True
    needed = len(line.text) + 1 + len(following.text.split(maxsplit=1)[0])
    return _NARROWEST_WRAP <= width <= _WIDEST_WRAP and needed > 0.85 * width
