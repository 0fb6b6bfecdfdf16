"""CSV and its relatives: finds the delimiter and where each cell stands in the file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from factcrew.documents.decimals import decimal_marks, decimal_points
from factcrew.documents.inline import Inline, plain
from factcrew.documents.limits import MAX_MARKUP_BYTES, check_cells
from factcrew.documents.model import Document
from factcrew.documents.outline import Outline
from factcrew.documents.positions import line_starts, lines_of
from factcrew.documents.tables import GridCell
from factcrew.documents.tables.sheets import header_index, tables_on
from factcrew.errors import InputError

_DELIMITERS = "\t;,|"  # a tie goes to the earlier, since commas also occur inside numbers
_SEP_LINE = re.compile(r'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_LINE_END = re.compile(r"\r\n?|\n")
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 1_000_000


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: list[str]
    number: int = 0  # counts empty rows too; unlike `line`, not the line breaks inside a cell


@dataclass(frozen=True, slots=True)
class Table:
    """`rows` are the rows below the header that are not empty, each at least as long as the header."""

    header: list[str]
    rows: list[Row]
    caption: str = ""
    delimiter: str = ","


def read_rows(text: str, name: str, *, column: str | None = None) -> Table:
    """Read a table. `column` names a column that is expected, which settles where the header is."""
    delimiter, rows = _rows(text, name, column)
    at = _named_row(rows, column)
    if at is None:
        sample = rows[:_SAMPLE_ROWS]
        at = header_index([[n for n, cell in enumerate(row.cells) if cell.strip()] for row in sample])
    header = [plain(cell) for cell in rows[at].cells]
    check_cells(name, len(rows) * len(header))
    caption = plain(" ".join(", ".join(filter(None, row.cells)) for row in rows[:at]))
    body = [
        Row(row.line, [cell.strip() for cell in row.cells] + [""] * (len(header) - len(row.cells)))
        for row in rows[at + 1 :]
    ]
    return Table(header, body, caption, delimiter or ",")


def read(text: str, name: str) -> Document:
    delimiter, rows = _rows(text, name, None)
    outline = Outline()
    typed = {(row.line, at): cell.strip() for row in rows for at, cell in enumerate(row.cells) if cell}
    marks = decimal_marks(typed.values())
    doubtful = ",." if delimiter == ";" and not marks else ""
    values, outline.warnings = decimal_points(typed, name, marks or {"."}, warns_of=doubtful)
    starts = line_starts(_without_blank_end(text))
    sheet: dict[int, dict[int, GridCell]] = {}
    for index, row in enumerate(rows):
        end = starts[rows[index + 1].line - 1] if index + 1 < len(rows) else len(text)
        cells = enumerate(_located([cell.strip() for cell in row.cells], text, starts[row.line - 1], end))
        sheet[row.number] = {at: GridCell(c, value=values.get((row.line, at))) for at, c in cells if c.length}
    for grid, header_rows in tables_on(sheet):
        outline.grid(grid, header_rows)
    outline.title = next((block.caption for block in outline.blocks if block.cells), "")
    return outline.document(name, "csv", text)


def _rows(text: str, name: str, column: str | None) -> tuple[str | None, list[Row]]:
    delimiter, text = None, _without_blank_end(text)
    check_cells(name, max(text.count("\n"), text.count("\r")))
    if declared := _SEP_LINE.match(text):
        delimiter, text = declared[1], text[declared.end() :]
    delimiter = delimiter or _delimiter(text, name, column)
    # Counted before any row is kept. Short rows count in full, as they are filled up to the widest.
    widest = 0
    for count, row in enumerate(_parse(text, name, delimiter, strict=False), 1):
        widest = max(widest, len(row.cells))
        check_cells(name, count * widest)
    rows = list(_parse(text, name, delimiter, strict=True))
    if not rows:
        raise InputError(f"{name}: the table is empty; give it a header and at least one row")
    if len(rows) > 1 and _spaced(rows[0].cells) and not _spaced(rows[1].cells):
        # A title with a comma of its own.
        rows[0] = replace(rows[0], cells=[(delimiter or "").join(filter(None, rows[0].cells))])
    return delimiter, rows


def _without_blank_end(text: str) -> str:
    """Spreadsheets export up to a million rows of bare delimiters below a table."""
    end = _LINE_END.search(text, len(text.rstrip(_DELIMITERS + " \r\n")))
    return text[: end.end()] if end else text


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
        rows = list(islice(_parse(text[:_SAMPLE_CHARACTERS], name, delimiter, strict=False), _SAMPLE_ROWS))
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
            yield from (Row(n, [line], n) for n, (_, line) in enumerate(lines_of(text), 1) if line.strip())
        return
    # Where a space follows the delimiter, quotes open a field only if the space is skipped.
    spaced = f'{delimiter} "' in text and f'{delimiter}"' not in text
    stream = io.StringIO(text, newline="")
    reader = csv.reader(stream, delimiter=delimiter, strict=strict, skipinitialspace=spaced)
    line = 1
    try:
        for number, cells in enumerate(reader):
            check_cells(name, len(cells))
            if "".join(cells).strip():
                yield Row(line, cells, number)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}:{line}: a quoted cell is not closed properly ({error}); "
            "put the whole cell in quotation marks and double those inside it"
        ) from error
