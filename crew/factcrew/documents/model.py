"""What every reader returns: a document as blocks of plain text that know their place in the file."""

from dataclasses import dataclass, field
from typing import Literal

from factcrew.schema import Span

BlockKind = Literal["heading", "paragraph", "item", "row", "code"]


@dataclass(frozen=True, slots=True)
class Cell:
    """A table cell. `start` and `end` index its row's `text`."""

    header: str
    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Link:
    """An http(s) address that the stretch `start:end` of a block's `text` cites."""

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
    links: tuple[Link, ...] = ()
    record: str | None = None  # JSON Lines: the record's id; its title is `headings[0]`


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

    def span(self, block: Block, start: int, end: int) -> Span:
        """Where `block.text[start:end]` stands in the file."""
        raise NotImplementedError

    def quote(self, block: Block, start: int, end: int) -> str:
        """`block.text[start:end]` as the source has it, white space aside."""
        raise NotImplementedError
