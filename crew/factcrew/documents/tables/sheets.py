"""Finds the tables on a sheet of a workbook or in a CSV file, where nothing marks their edges."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise

from factcrew.documents.inline import Inline
from factcrew.documents.tables.cells import GridCell, kind_of
from factcrew.documents.tables.grid import Line, Placed, joined, label_of
from factcrew.documents.tables.headers import HeaderTests, has_amount, is_bold

Sheet = Mapping[int, Mapping[int, GridCell]]  # the filled cells, by row and column, both in order
_Rows = list[tuple[int, Line]]  # with their numbers

_SAMPLE_ROWS = 200


def tables_on(sheet: Sheet) -> Iterator[tuple[list[list[GridCell]], int]]:
    """Each table's rows, titles and notes included, and how many of them run down to the header."""
    rows = [
        (number, [_placed(cell, column) for column, cell in cells.items()])
        for number, cells in sheet.items()
        if cells
    ]
    for stacked in _stacked(rows):
        for table in _side_by_side(stacked):
            yield _grid(table)


def header_index(rows: Sequence[Sequence[int]]) -> int:
    """Of rows given as their filled columns, the first that reaches across the table; above it is a title."""
    reaches = [max(row, default=-1) + 1 for row in rows]
    # Titles and section rows may outnumber the rest in a small table.
    counted = Counter(reach for reach, row in zip(reaches, rows, strict=True) if len(row) > 1)
    if 3 * counted.total() < len(rows):
        counted = Counter(reaches)
    indent = min(min(row, default=0) for row in rows)
    usual = max(counted, key=lambda reach: (counted[reach], reach)) - indent
    widths = (reach - indent for reach in reaches[:-1])
    return next((at for at, width in enumerate(widths) if width >= min(2, usual) and width > usual / 2), 0)


def _placed(cell: GridCell, column: int) -> Placed:
    text = cell.content.text
    return Placed(cell, text, kind_of(cell.value or text), column, column + cell.columns)


def _from_left(rows: _Rows) -> list[Line]:
    left = min(line[0].start for _, line in rows)
    return [
        [Placed(cell.cell, cell.text, cell.kind, cell.start - left, cell.end - left) for cell in line]
        if left
        else line
        for _, line in rows
    ]


def _stacked(rows: _Rows) -> Iterator[_Rows]:
    """A gap ends a table if a header follows it. The lone cells before that header are its titles."""
    table: _Rows = []
    titles: _Rows = []
    wide: list[Line] = []
    for _, run in groupby(enumerate(rows), lambda entry: entry[1][0] - entry[0]):
        band = [row for _, row in run]
        if all(len(line) == 1 for _, line in band):
            titles += band
            continue
        if len(wide) > 1 and _starts_table(band, wide):
            yield table
            table, wide = [], []
        table += [*titles, *band]
        wide += [line for _, line in band if len(line) > 1]
        titles = []
    if table or titles:
        yield table + titles


def _starts_table(band: _Rows, above: list[Line]) -> bool:
    lines = _from_left(band[:_SAMPLE_ROWS])
    at = next(at for at, line in enumerate(lines) if len(line) > 1)
    if at == len(lines) - 1 or has_amount(lines[at]):
        return False
    if label_of(lines[at]) == above[0][0].text:
        return True
    if is_bold(lines[at]) and len(lines[at + 1]) > 1 and not is_bold(lines[at + 1]):
        return is_bold(above[0]) or HeaderTests(lines).heads(at)
    tests = HeaderTests(lines)
    if tests.is_data(at):
        return False
    if tests.heads(at):
        # Where words stood among the figures before, one more such row is data.
        kinds = {(cell.start, cell.kind) for line in above[1:][-2:] for cell in line}
        is_uniform = len(lines) > at + 2 and len({line[-1].kind for line in lines[at + 1 :]}) == 1
        return is_uniform or any((cell.start, cell.kind) not in kinds for cell in band[at][1])
    if all(map(has_amount, above[1:][-_SAMPLE_ROWS:])) and all(
        c.kind == "word" for line in lines for c in line
    ):
        return len({line[-1].text for line in lines}) == len(lines)  # unlike "closed" and "closed"
    reaches = {line[-1].end for _, line in band[at : at + _SAMPLE_ROWS]}
    return len(reaches) == 1 and reaches.isdisjoint(line[-1].end for line in (above[0], above[-1]))


def _side_by_side(rows: _Rows) -> Iterator[_Rows]:
    """An empty column parts two tables if values stand before it and row labels after it."""
    kinds: dict[int, Counter[str]] = {}
    for _, line in rows:
        for cell in line:
            kinds.setdefault(cell.start, Counter())[cell.kind] += 1
    columns = sorted(kinds)
    edges = [
        right
        for left, right in pairwise(columns)
        if right > left + 1
        and right + 1 in kinds
        and (kinds[left]["amount"] or left - 1 in kinds)
        and kinds[right + 1]["amount"]
        and kinds[right]["word"] + kinds[right]["period"] == kinds[right].total() > 1
    ]
    if not edges:
        yield rows
        return
    side_of = dict.fromkeys(edges, 1)
    sides: list[_Rows] = []
    for column in columns:
        if not sides or column in side_of:
            sides.append([])
        side_of[column] = len(sides) - 1
    for number, line in rows:
        for side, cells in groupby(line, lambda cell: side_of[cell.start]):
            sides[side].append((number, list(cells)))
    for one in sides:
        yield from _stacked(one)


def _grid(rows: _Rows) -> tuple[list[list[GridCell]], int]:
    lines = _from_left(rows)
    first = _first_header_row(lines[:_SAMPLE_ROWS])
    width = max(line[-1].end for line in lines[first:])
    last = len(lines)
    while last > first + 2 and _is_remark(lines[last - 1], lines[first], lines[first + 1]):
        last -= 1
    grid: list[list[GridCell]] = []
    header_rows = 1
    for at, line in enumerate(lines):
        if at and rows[at][0] > rows[at - 1][0] + 1:
            grid.append([])
        if first <= at < last:
            grid.append(list(_cells(line)))
        else:
            remark = joined([cell.cell for cell in line])
            grid.append([GridCell(remark.content, width)])
        header_rows = len(grid) if at == first else header_rows
    return grid, header_rows


def _cells(line: Line) -> Iterator[GridCell]:
    column = 0
    for cell in line:
        if cell.start > column:
            yield GridCell(Inline(), cell.start - column)
        yield cell.cell
        column = cell.end


def _first_header_row(lines: list[Line]) -> int:
    first = header_index(
        [[cell.end - 1 for cell in line] + [line[0].start] * (len(line) > 1) for line in lines]
    )
    while first and lines[first - 1][0].start and len(lines[first - 1]) > 1:
        first -= 1  # the names of groups of columns, which need not reach the right edge
    fullest = max(map(len, lines))
    full = next(at for at, line in enumerate(lines) if len(line) == fullest)
    if full <= first or not HeaderTests(lines).heads(full) or any(map(has_amount, lines[first:full])):
        return first
    # Remarks may be scattered above a complete header. An upper level instead spans its columns,
    # tells twins apart or leaves the corner empty.
    above = lines[full - 1]
    is_grouped = len(above) > 1 and all(cell.end - cell.start > 1 for cell in above[1:])
    if is_grouped or above[0].cell is lines[full][0].cell or len({c.text for c in lines[full]}) < fullest:
        return first
    return next((at + 1 for at in reversed(range(first, full)) if label_of(lines[at])), first)


def _is_remark(line: Line, header: Line, first_row: Line) -> bool:
    """Whether a row at the foot is a stray remark, with no figure and most of the columns empty."""
    is_sparse = 2 * len(line) < min(len(header), len(first_row)) and (len(line) == 1 or not label_of(line))
    return is_sparse and all(cell.kind == "word" for cell in line)
