"""What every reader returns: a document as blocks of plain text that know their place in the file."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from factcrew.documents.layout import Layout
from factcrew.documents.positions import Origin, Stretch, line_starts
from factcrew.documents.ranges import Ranges
from factcrew.schema import REPORT_MARK, Span

BlockKind = Literal["heading", "paragraph", "item", "row", "code"]

EXTRACTED_FORMATS = frozenset({"pdf", "docx", "xlsx"})
BLOCK_GAP = "\n\n"  # between the blocks of extracted text
_INLINE_CODE = re.compile(r"(`+)[^`]+\1")
_QUOTED_RAW = frozenset({"markdown", "text", "rst"})


@dataclass(frozen=True, slots=True)
class Cell:
    """A table cell. `start` and `end` index its row's `text`."""

    header: str
    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Link:
    """What the stretch `start:end` of a block's `text` cites."""

    url: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Block:
    """A heading, paragraph, list item, table body row or code block.

    `text` is what a reader sees, on one line and without markup, except that inline code keeps its
    backticks. A row's text is its cells joined by " | ".
    """

    kind: BlockKind
    text: str
    headings: tuple[str, ...] = ()  # the enclosing headings, outermost first
    cells: tuple[Cell, ...] = ()
    table: int | None = None  # rows of one table share this number
    caption: str = ""  # the table's caption, or the title above its header
    note: str = ""  # what the table says of all its values, such as "(in millions, except per share amounts)"
    section: str = ""  # the section row that this row stands under
    depth: int = 0  # how many list items enclose this one
    label: str = ""  # the number or letter of an item in an ordered list, or a note's mark: "3", "b"
    is_footnote: bool = False
    links: tuple[Link, ...] = ()  # http(s) addresses, those in the notes that it cites too
    references: tuple[Link, ...] = ()  # "#" and the `label` of a note, or any other target as written
    record: str | None = None  # JSON Lines: the record's id; its title is `headings[0]`
    origin: Origin = field(default=Origin(), repr=False)
    pages: tuple[tuple[int, int], ...] = ()  # PDF: (offset in `text`, page) wherever a page begins
    layout: Layout = field(default=Layout(), repr=False)


@dataclass
class Document:
    """A draft or a source.

    `text` is the decoded file for formats that are text, and the extracted text for the others.
    """

    name: str
    format: str
    text: str
    blocks: list[Block]
    title: str = ""
    date: str | None = None  # ISO, perhaps partial; only what the metadata states as the publication date
    warnings: list[str] = field(default_factory=list)
    unread_pages: list[int] = field(default_factory=list)  # PDF: scanned or damaged pages that gave no text
    page_labels: dict[int, str] = field(default_factory=dict)  # PDF: the number printed on each page
    left_out: list[tuple[Span, str]] = field(default_factory=list)  # visible text in no block, and why

    @property
    def is_report(self) -> bool:
        return REPORT_MARK in self.text[:60]

    def span(self, block: Block, start: int, end: int) -> Span:
        """Where `block.text[start:end]` stands in the file. In JSON Lines that is the record's line."""
        first, last = block.origin.locate(start, end)
        span = Span(text=self.text[first:last], start=first, end=last)
        if block.pages:
            span.page = next(page for offset, page in reversed(block.pages) if offset <= start)
            span.page_label = self.page_labels.get(span.page)
        return self.place(span)

    def stretches(self, first: int, last: int) -> Iterator[tuple[Block, int, int]]:
        """The reverse of `span`: each block's part of `text[first:last]`, trimmed, and with inline code whole."""
        for block in self._placed.meeting(first, last):
            if found := block.origin.within(first, last):
                start, end = found
                for code in _INLINE_CODE.finditer(block.text) if block.kind != "code" else ():
                    if code.start() < end and start < code.end():
                        start, end = min(start, code.start()), max(end, code.end())
                if (words := block.text[start:end]).strip():
                    yield block, start + len(words) - len(words.lstrip()), start + len(words.rstrip())

    def index(self, block: Block) -> int:
        return self._indexes[id(block)]

    def quote(self, block: Block, start: int, end: int) -> str:
        """`block.text[start:end]` as the source has it, white space aside."""
        if block.kind == "row":
            quoted = block.text[start:end]
        elif self.format in _QUOTED_RAW:
            first, last = block.origin.locate(start, end)
            quoted = self.text[first:last]
        else:
            added = block.origin.added()
            quoted = "".join(
                c for at, c in enumerate(block.text[start:end], start) if at not in added or c == " "
            )
        return " ".join(quoted.split())

    def as_source(self) -> "Document":
        """Without what only a draft is read for: asides, and the marks by which notes are cited."""
        blocks = [
            replace(block, label="") if block.is_footnote and block.kind != "item" else block
            for block in self.blocks
            if not block.layout.is_aside
        ]
        return replace(self, blocks=blocks)

    def place(self, span: Span) -> Span:
        """`span` with its line and column, where the format has them."""
        if self.format not in EXTRACTED_FORMATS:
            span.line = bisect_right(self._line_starts, span.start)
            span.column = span.start - self._line_starts[span.line - 1] + 1
        return span

    @cached_property
    def _placed(self) -> Ranges[Block]:
        return Ranges((*block.origin.locate(0, len(block.text)), block) for block in self.blocks)

    @cached_property
    def _indexes(self) -> dict[int, int]:
        return {id(block): at for at, block in enumerate(self.blocks)}

    @cached_property
    def _line_starts(self) -> list[int]:
        return line_starts(self.text)


def end_to_end(blocks: list[Block]) -> tuple[str, list[Block]]:
    """The blocks' text, a blank line apart, and the blocks with their places in it."""
    placed, first = [], 0
    for block in blocks:
        size = len(block.text)
        placed.append(replace(block, origin=Origin.of([Stretch(0, size, first, first + size)])))
        first += size + len(BLOCK_GAP)
    return BLOCK_GAP.join(block.text for block in blocks), placed
