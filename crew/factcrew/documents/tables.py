"""Turns a grid of cells, merged ones included, into one block for each body row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from factcrew.documents.inline import Inline
from factcrew.documents.limits import MAX_COLUMNS
from factcrew.documents.model import Block, Cell

_FIGURE = re.compile(r"\W{0,3}\d")
_BARE_FIGURE = re.compile(r"[-−$€£]*\d[\d.,]*%?")
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d")


@dataclass(eq=False, slots=True)
class GridCell:
    content: Inline
    columns: int = 1
    rows: int = 1
    value: str | None = None  # the cell's meaning where its spelling differs, as with a decimal comma


def row_blocks(rows: Sequence[Sequence[GridCell]], header_rows: int) -> Iterator[Block]:
    """The body rows. A table that is all header has no body to describe, so it is read as body."""
    if header_rows >= len(rows):
        header_rows = 0
    above: dict[int, list[GridCell]] = {}
    for index, placed in enumerate(_place(rows)):
        if index < header_rows:
            for column, cell in placed.items():
                if cell not in above.setdefault(column, []):
                    above[column].append(cell)
        elif any(cell.content.text for cell in rows[index]):
            yield _row(placed, set(rows[index]), above)


def _place(rows: Sequence[Sequence[GridCell]]) -> Iterator[dict[int, GridCell]]:
    """Each row's cells by column, with a merged cell in every place that it covers."""
    hanging: dict[int, tuple[GridCell, int]] = {}
    for index, row in enumerate(rows):
        hanging = {column: held for column, held in hanging.items() if held[1] > index}
        column = 0
        for cell in row:
            while column in hanging:
                column += 1
            for covered in range(column, min(column + cell.columns, MAX_COLUMNS)):
                hanging[covered] = (cell, index + cell.rows)
            column += cell.columns
        yield {column: hanging[column][0] for column in sorted(hanging)}


def _row(placed: dict[int, GridCell], own: set[GridCell], above: dict[int, list[GridCell]]) -> Block:
    headers: dict[GridCell, list[str]] = {}
    for column, cell in placed.items():
        header = " ".join(text for over in above.get(column, ()) if (text := over.content.text))
        if header not in headers.setdefault(cell, []) and header:
            headers[cell].append(header)
    line = Inline()
    cells: list[tuple[str, str, int, int]] = []
    start_of_row = min(cell.content.first for cell in own if cell.content.text)
    while not any(headers[last := next(reversed(headers))]) and not last.content.text:
        del headers[last]  # what a separator at the end of each line leaves
    for cell, names in headers.items():
        if cells:
            line.insert(" | ", None if line.length else start_of_row)
        start, text = line.length, cell.content.text
        if cell in own:
            line.extend(cell.content)
        else:
            line.insert(text, None if line.length else start_of_row)
        cells.append((", ".join(names), cell.value or text, start, start + len(text)))
    text = line.text
    return Block(
        "row",
        text,
        cells=tuple(Cell(name, value, min(a, len(text)), min(b, len(text))) for name, value, a, b in cells),
        links=line.links(),
        origin=line.origin(),
    )


def has_header(first_row: Sequence[str]) -> bool:
    """For a table that marks no header: a first row with a figure other than a year is data."""
    figure = _FIGURE.match if len(first_row) == 2 else _BARE_FIGURE.fullmatch
    return not any(figure(cell) and not _YEAR.fullmatch(cell) for cell in first_row[1:])
