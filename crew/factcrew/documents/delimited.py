"""CSV and its relatives: finds the delimiter, the header and a title above it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from factcrew.documents.decimals import decimal_points
from factcrew.documents.inline import Inline, plain
from factcrew.documents.limits import MAX_MARKUP_BYTES, check_cells
from factcrew.documents.model import Document
from factcrew.documents.outline import Outline
from factcrew.documents.positions import line_starts, lines_of
from factcrew.documents.tables import GridCell
from factcrew.errors import InputError

_DELIMITERS = "\t;,|"  # a tie goes to the earlier, since commas also occur inside numbers
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE_ROWS = 200


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]


@dataclass(frozen=True, slots=True)
class Table:
    """`rows` are the rows below the header that are not empty, each at least as long as the header."""

    header: list[str]
    rows: list[Row]
    caption: str = ""
    delimiter: str = ","


def read_rows(text: str, name: str, *, column: str | None = None) -> Table:
    """Read a table. `column` names a column that is expected, which settles where the header is."""
    delimiter = None
    if declared := _SEP_LINE.match(text):
        delimiter, text = declared[1], text[declared.end() :]
    delimiter = delimiter or _delimiter(text, name, column)
    rows = list(_parse(text, name, delimiter, strict=True))
    if not rows:
        raise InputError(f"{name}: the table is empty; give it a header and at least one row")
    at = _named_row(rows, column)
    if at is None:
        at = header_index([row.cells for row in rows[:_SAMPLE_ROWS]])
    header = [plain(cell) for cell in rows[at].cells]
    caption = plain(" ".join(", ".join(filter(None, row.cells)) for row in rows[:at]))
    body = [
        Row(row.line, [cell.strip() for cell in row.cells] + [""] * (len(header) - len(row.cells)))
        for row in rows[at + 1 :]
    ]
    return Table(header, body, caption, delimiter or ",")


def header_index(rows: Sequence[Sequence[str]]) -> int:
    """The first row that reaches across the table; rows above it are a title."""
    reaches = [max((at + 1 for at, cell in enumerate(row) if cell.strip()), default=0) for row in rows]
    counted = Counter(reaches)
    usual = max(counted, key=lambda reach: (counted[reach], reach))
    indent = min(next((at for at, cell in enumerate(row) if cell.strip()), 0) for row in rows)
    for index, row in enumerate(rows[:-1]):
        cut_at_comma = _spaced(row) and not _spaced(rows[index + 1])
        width, usual_width = reaches[index] - indent, usual - indent
        if width >= min(2, usual_width) and width > usual_width / 2 and not cut_at_comma:
            return index
    return 0


def read(text: str, name: str) -> Document:
    table = read_rows(text, name)
    check_cells(name, sum(len(row.cells) for row in table.rows))
    outline = Outline()
    outline.title = table.caption
    values, outline.warnings = decimal_points(
        [(row.line, row.cells) for row in table.rows], name, table.delimiter
    )
    starts = line_starts(text)
    grid = [[GridCell(Inline(cell)) for cell in table.header]]
    for index, row in enumerate(table.rows):
        end = starts[table.rows[index + 1].line - 1] if index + 1 < len(table.rows) else len(text)
        cells = _located(row.cells, text, starts[row.line - 1], end)
        grid.append([GridCell(cell, value=values.get((row.line, at))) for at, cell in enumerate(cells)])
    if table.rows:
        outline.table(grid, 1 + _starts_with_units(table.rows), table.caption)
    return outline.document(name, "csv", text)


def _starts_with_units(rows: list[Row]) -> bool:
    """Whether the first row has no name and no figures, above a row that has both."""

    def marks(row: Row) -> tuple[bool, bool]:
        return bool(row.cells[0]), any(cell[:1].isdigit() for cell in row.cells)

    return len(rows) > 1 and not any(marks(rows[0])) and all(marks(rows[1]))


def _located(cells: list[str], text: str, at: int, end: int) -> Iterator[Inline]:
    for cell in cells:
        content = Inline()
        for piece in re.split('(")', cell):
            found = text.find(piece, at, end)
            if found >= 0:
                content.add(piece, found)
                at = found + len(piece)
            else:
                content.add(piece, at, at)
        yield content


def _spaced(row: Sequence[str]) -> bool:
    return len(row) > 1 and all(cell.startswith(" ") for cell in row[1:] if cell) and any(row[1:])


def _named_row(rows: Sequence[Row], column: str | None) -> int | None:
    for index, row in enumerate(rows[:_SAMPLE_ROWS] if column else ()):
        if any(plain(cell).lower() == str(column).lower() for cell in row.cells):
            return index
    return None


def _delimiter(text: str, name: str, column: str | None) -> str | None:
    """The delimiter that gives most rows the same width, or None for a file of one column."""
    best, best_share = None, 0.0
    for delimiter in _DELIMITERS:
        rows = list(islice(_parse(text, name, delimiter, strict=False), _SAMPLE_ROWS))
        named = _named_row(rows, column)
        if named is not None:
            if len(rows[named].cells) > 1:
                return delimiter
            return None
        wide = [row.cells for row in rows if len(row.cells) > 1]
        if not wide:
            continue
        if len(rows[0].cells) == 1 and (len(wide) < 2 or wide[0][-1].rstrip().endswith(".")):
            continue  # sentences under a lone header, with commas of their own
        share = Counter(map(len, wide)).most_common(1)[0][1] / len(rows)
        if len(wide) > len(rows) / 3 and share > best_share:
            best, best_share = delimiter, share
    return best


def _parse(text: str, name: str, delimiter: str | None, *, strict: bool) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_MARKUP_BYTES))
    if delimiter is None:
        try:
            yield from list(_parse(text, name, "\x1f", strict=True))
        except InputError:
            # Typed by hand, so quotation marks are part of the text.
            yield from (Row(n, [line]) for n, (_, line) in enumerate(lines_of(text), 1) if line.strip())
        return
    # Where a space follows the delimiter, quotes open a field only if the space is skipped.
    spaced = f'{delimiter} "' in text and f'{delimiter}"' not in text
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=delimiter, strict=strict, skipinitialspace=spaced)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}:{line}: a quoted cell is not closed properly ({error}); "
            "put the whole cell in quotation marks and double those inside it"
        ) from error
