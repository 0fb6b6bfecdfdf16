"""A document as the page shows it: blocks of text that know which part of the document spells them."""

from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from factcrew.documents import Block, Document, sentences_of
from factcrew.schema import Span


class Piece(NamedTuple):
    """Visible text, spelled at `start:end` (in code points) of the text that spans index."""

    text: str
    start: int
    end: int


class Element(BaseModel):
    kind: Literal["heading", "paragraph", "item", "code", "table"]
    pieces: list[Piece] = []
    level: int = 0
    label: str = ""  # an item's number, or a note's mark
    page: int | None = None
    header: list[str] = []
    rows: list[list[list[Piece]]] = []
    note: str = ""


class Layout(BaseModel):
    elements: list[Element]
    sentences: list[Piece] = Field(
        default=[], description="And cells, as the file spells them, markup and all."
    )

    def headings_over(self, span: Span) -> list[str]:
        headings: list[str] = []
        for one in self.elements:
            if one.kind == "heading" and one.pieces and one.pieces[-1].end <= span.start:
                headings[one.level - 1 :] = ["".join(piece.text for piece in one.pieces)]
        return headings

    def sentence_of(self, span: Span) -> Span:
        """The span with the rest of the sentence or the cells that it lies in."""
        text, first, last = span.text, span.start, span.end
        for piece in self.sentences:
            if piece.start < span.end and span.start < piece.end:
                text = piece.text[: max(first - piece.start, 0)] + text + piece.text[last - piece.start :]
                first, last = min(first, piece.start), max(last, piece.end)
        return Span(text=text, start=first, end=last, page=span.page, page_label=span.page_label)


def lay_out(document: Document) -> Layout:
    return Layout(elements=elements_of(document.blocks), sentences=list(_sentences(document)))


def elements_of(blocks: list[Block]) -> list[Element]:
    return list(_elements(blocks))


def _sentences(document: Document) -> Iterator[Piece]:
    """With the emphasis or the link around each, so that an editor can add words outside it."""
    for block in (block for block in document.blocks if block.kind != "code"):
        around = list(block.origin.enclosures())
        for start, end in [(cell.start, cell.end) for cell in block.cells if cell.text] or sentences_of(
            block
        ):
            places = [
                block.origin.locate(start, end),
                *(one[2:] for one in around if one[:2] == (start, end)),
            ]
            first, last = min(place[0] for place in places), max(place[1] for place in places)
            yield Piece(document.text[first:last], first, last)


def _elements(all_blocks: list[Block]) -> Iterator[Element]:
    for (is_table, _), blocks in groupby(all_blocks, lambda block: (block.kind == "row", block.table)):
        if is_table:
            yield _table(list(blocks))
            continue
        for block in blocks:
            assert block.kind != "row"
            level = len(block.headings) + 1 if block.kind == "heading" else 0
            pieces = _pieces(block, 0, len(block.text))
            yield Element(kind=block.kind, pieces=pieces, level=level, label=block.label, page=_page(block))


def _table(rows: list[Block]) -> Element:
    header = [cell.header for cell in max(rows, key=lambda row: len(row.cells)).cells]
    cells: list[list[list[Piece]]] = []
    for section, own in groupby(rows, lambda row: row.section):
        # No claim stands in a section row, so it needs no place in the text.
        cells += [[[Piece(section, 0, 0)]]] * bool(section)
        cells += [[_pieces(row, cell.start, cell.end) for cell in row.cells] for row in own]
    header = header if any(header) else []
    return Element(kind="table", header=header, rows=cells, page=_page(rows[0]), note=rows[0].note)


def _page(block: Block) -> int | None:
    return block.pages[0][1] if block.pages else None


def _pieces(block: Block, start: int, end: int) -> list[Piece]:
    pieces = []
    for run in block.origin.stretches():
        low, high = max(start, run.start), min(end, run.end)
        if low < high:
            shift = run.first - run.start
            place = (low + shift, high + shift) if run.literal else (run.first, run.last)
            pieces.append(Piece(block.text[low:high], *place))
    return pieces
