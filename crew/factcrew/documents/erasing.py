"""Takes visible words out of a document, with the markup, spaces and empty blocks that they would leave behind."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from factcrew.documents.changes import Change
from factcrew.documents.model import BLOCK_GAP, EXTRACTED_FORMATS, Block, Document

_Range = tuple[int, int]

_SPACE = r"[^\S\r\n]*(?:<br ?/?>[^\S\r\n]*|[\r\n](?:[^\S\r\n]|>)*)*"  # a quoted paragraph repeats its mark on each line
_NOTE_MARKS = r"(?:\[\^[^\s\[\]]+\](?!:)|(?:<a\b[^<>]*>)?<sup\b.*?</sup>(?:</a>)?)*"
_LINE_OPENING = re.compile(r"[\s>|]*(?:(?:[-*+•◦▪‣–]|#+|\(?\w{1,4}[.)]|\[[ xX]\]|\[\^\S+\]:|\.\. \S+)\s+)*")
_GRID_RULE = re.compile(r"\r?\n[ \t]*\+[-+]+(?=[ \t]*(?:[\r\n]|\Z))")
_INDENTED = re.compile(r"\s*\n[ \t]+\S")
_LINE_CLOSING = re.compile(r"[ \t|#]*(?=[\r\n]|\Z)")
_UNDERLINE = re.compile(r"\r?\n([=~^-])\1{2,}[ \t]*(?=[\r\n]|\Z)")
_LINE_END = re.compile(r"[ \t]*(?:\r\n?|\n|\Z)")
_CELLS = r"(?:\s|</?t[dh]\b[^<>]*>)*"
_REACH = 2000  # characters in which to look back for markup


class Erasure(NamedTuple):
    """`start:end` of a block's text goes, and `closing` takes its place."""

    block: Block
    start: int
    end: int
    closing: str = ""

    @property
    def is_whole(self) -> bool:
        return (self.start, self.end, self.closing) == (0, len(self.block.text), "")


def erase(document: Document, erasures: Sequence[Erasure]) -> list[Change]:
    """The erasures must not touch each other, nor begin or end with a space."""
    changes = [change for one in erasures if not one.is_whole for change in _words(document.text, one)]
    emptied = [one for one in erasures if one.is_whole]
    if document.format in EXTRACTED_FORMATS:
        places = (one.block.origin.locate(0, one.end) for one in emptied)
        return sorted([*changes, *(Change(first, last + len(BLOCK_GAP), "") for first, last in places)])
    ranges = _with_wrappers(document.text, [_block(document, one) for one in emptied])
    changes += (Change(*_with_lines(document.text, one), "") for one in ranges)
    for mark in (mark for one in emptied for mark in _marks_of(document, one.block)):
        changes += [mark] * all(one.end <= mark.start or mark.end <= one.start for one in changes)
    return sorted(changes)


def _marks_of(document: Document, note: Block) -> Iterator[Change]:
    """Where the text cites a note that has this block alone."""
    if note.is_footnote and [one.label for one in document.blocks if one.is_footnote].count(note.label) == 1:
        label = re.escape(note.label)
        for mark in re.finditer(rf"\[\^{label}\](?!:)| ?\[#?{label}\]_", document.text):
            yield Change(*mark.span(), "")


def _words(text: str, erasure: Erasure) -> Iterator[Change]:
    block, start, end, closing = erasure
    (first, last), closers, openers = _with_markup(text, erasure)
    head, tail = block.text[:start], block.text[end:]
    if block.cells:
        head, tail = head.rpartition("| ")[2], tail.partition(" |")[0]
    before = first - len(_ending(_SPACE, text, first)) * bool(head), first
    after = last, last + len(_opening(_SPACE, text, last)) * bool(tail)
    kept = [*closers, *openers]
    if head[-1:] not in ("", "(", "“") and (tail[:1] == " " or (head[-1] == " " and tail[:1].isalnum())):
        # Emphasis must touch its words, so the space that stays lies outside it. A line break is kept first.
        spaces = [one for one in [after] * (not openers) + [before] * (not closers) if one[0] < one[1]]
        kept += sorted(spaces, key=lambda one: not re.search("[\n<]", text[slice(*one)]))[:1]
        closing += " " * (not spaces)
    if closing and not closers and text.endswith(closing, first, last):
        kept, closing = [*kept, (last - len(closing), last)], ""
    at, closed = before[0], max((stop for _, stop in closers), default=before[0])
    for stop, following in [*sorted(kept), (after[1], after[1])]:
        new, closing = (closing, "") if at >= closed else ("", closing)
        if at < stop or new:
            yield Change(at, stop, new)
        at = following


def _with_markup(text: str, erasure: Erasure) -> tuple[_Range, list[_Range], list[_Range]]:
    """Where the words stand, and there the closing and opening markup that other words still need."""
    origin, start, end = erasure.block.origin, erasure.start, erasure.end
    first, last = origin.spelling(start, end)
    closers, openers = [], []
    touched = [one for one in origin.enclosures() if one.start < end and start < one.end]
    for one in touched:
        inner = [other for other in touched if one.first < other.first and other.last < one.last]
        spelled = origin.spelling(one.start, one.end)
        if start <= one.start:
            first = min(first, one.first)
        if one.end <= end:
            last = max(last, one.last)
        if start <= one.start and end < one.end:
            openers.append((one.first, min([spelled[0], *(other.first for other in inner)])))
        if one.start < start and one.end <= end:
            closers.append((max([spelled[1], *(other.last for other in inner)]), one.last))
    if not erasure.closing and any(note.start == end for note in erasure.block.references):
        last += len(_opening(_NOTE_MARKS, text, last))
    return (first, last), closers, openers


def _block(document: Document, erasure: Erasure) -> _Range:
    """With its bullet, its heading's marks or its row's bars."""
    text, block = document.text, erasure.block
    first, last = _with_markup(text, erasure)[0]
    if block.cells and (cell := _ending(rf"<t[dh]\b[^<>]*>{_CELLS}", text, first)):
        return first - len(cell), last + len(_opening(_CELLS, text, last))
    following = document.blocks[document.index(block) + 1 :][:1]
    has_items = any(one.kind == block.kind == "item" and one.depth > block.depth for one in following)
    opening, closing = _ending(r"[^\r\n]*", text, first), _LINE_CLOSING.match(text, last)
    holds_more = opening.lstrip().startswith(("..", "[^")) and _INDENTED.match(text, last)
    if has_items or holds_more or not closing or not _LINE_OPENING.fullmatch(opening):
        return first, last
    if block.cells and (rule := _GRID_RULE.match(text, closing.end())):
        return first - len(opening), rule.end()
    underline = _UNDERLINE.match(text, closing.end()) if block.kind == "heading" else None
    first -= len(opening)
    overline = (
        _ending(rf"(?<![^\n]){re.escape(underline[0].strip())}\s*?\n", text, first) if underline else ""
    )
    return first - len(overline), (underline or closing).end()


def _with_wrappers(text: str, ranges: Iterable[_Range]) -> list[_Range]:
    """Neighbours joined, and with the HTML elements that hold nothing else."""
    done: list[_Range] = []
    for first, last in sorted(ranges):
        while True:
            tag = re.match(r"\s*</(?!t[dh]\b|body)(\w+)>", text[last : last + _REACH], re.I)
            if tag and (opening := _ending(rf"<{tag[1]}\b[^<>]*>\s*", text, first)):
                first, last = first - len(opening), last + tag.end()
            elif done and not text[done[-1][1] : first].strip():
                first = done.pop()[0]
            else:
                break
        done.append((first, last))
    return done


def _with_lines(text: str, place: _Range) -> _Range:
    """With the end of a line that is left empty, and one of the two blank lines that would meet."""
    first, last = place
    indent, end = _ending(r"[^\r\n]*", text, first), _LINE_END.match(text, last)
    if indent.strip() or not end:
        return place
    first -= len(indent)
    blank = _LINE_END.match(text, end.end()) if not first or _ending(r"\n[ \t\r]*\n", text, first) else None
    return first, (blank or end).end()


def _ending(pattern: str, text: str, at: int) -> str:
    found = re.compile(rf"(?:{pattern})\Z", re.I).search(text, max(at - _REACH, 0), at)
    return found[0] if found else ""


def _opening(pattern: str, text: str, at: int) -> str:
    found = re.compile(pattern, re.I).match(text, at)
    return found[0] if found else ""
