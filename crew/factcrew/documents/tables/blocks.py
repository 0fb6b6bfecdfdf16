"""Writes a table's body rows as blocks, each with all that a reader needs to understand its values."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from factcrew.documents.inline import Inline
from factcrew.documents.layout import Layout
from factcrew.documents.limits import MAX_CELLS
from factcrew.documents.model import Block, BlockKind, Cell
from factcrew.documents.tables.cells import GridCell, is_sentence, may_claim
from factcrew.documents.tables.grid import Grid, Line, Placed, joined, label_of, lay_out, values_of
from factcrew.documents.tables.headers import by_column, spread
from factcrew.documents.tables.notes import introduction, is_note, just_before, note_in
from factcrew.documents.tables.parts import Part, is_lone, parts_of
from factcrew.documents.tables.sections import BodyRow, body_rows, repeated_labels
from factcrew.documents.tables.values import Values


def table_blocks(
    rows: Sequence[Sequence[GridCell]],
    header_rows: int,
    is_marked: bool,
    table: Block,
    before: Sequence[Block],
    is_in_prose: bool,
) -> Iterator[Block]:
    """`table` has the headings, caption and number for the rows; each new header takes the next number."""
    grid = lay_out(rows)
    caption, note = introduction(before, table.headings)
    before = just_before(before)
    if not caption and not note and _continues(before, grid, table):
        caption, note = before[-1].caption, before[-1].note
    note = note_in(table.caption) or note or note_in("".join(table.headings[-1:])) or table.note
    given, table = table.caption, replace(table, caption=table.caption or caption, note=note)
    for part in parts_of(grid, header_rows, is_marked):
        titles = [line[0].text for line in part.titles]
        if named := [text for text in titles if not is_note(text)]:
            table = replace(table, caption=" ".join(filter(None, (given, *named))))
        table = replace(table, note=_own_note(part, grid.width) or table.note)
        for line in part.titles:
            if may_claim(line[0].text) and not is_note(line[0].text):
                yield _prose("paragraph", line, table)
            elif is_in_prose and not is_note(line[0].text):
                yield _aside(line, table)
        if any(part.body):
            body = list(_Writer(part, grid, table).blocks())
            if is_in_prose and not any(block.cells for block in body):  # no value carries the header
                yield from (_aside(line, table) for line in part.header)
            yield from body
            table = replace(table, table=(table.table or 0) + 1)
        else:
            # A header over nothing is no evidence, but it is still text of the document.
            for line in part.header:
                says_more = any(is_sentence(cell.text) for cell in line)
                yield _prose("paragraph" if says_more else "heading", line, table)


def _continues(before: Sequence[Block], grid: Grid, table: Block) -> bool:
    """Whether the table goes on from one directly above it, as for a second period."""
    last = before[-1] if before else None
    if not last or last.headings != table.headings or len(last.cells) != grid.width or last.record:
        return False
    label = last.text[: last.cells[0].end] if last.cells else ""
    return bool(label) and any(label_of(line) == label for line in grid.lines)


def _own_note(part: Part, width: int) -> str:
    """The note in a title, in the header's corner, across the header, or in the last row."""
    texts = [*(line[0].text for line in reversed(part.titles)), *map(label_of, part.header)]
    for level in part.header:
        if len(across := {cell.text for cell in values_of(level)}) == 1:
            texts += filter(is_note, across if len(part.header) > 1 else ())
    last = next(filter(None, reversed(part.body)), [])
    if is_lone(last, width) and is_note(last[0].text):
        texts.append(last[0].text)
    return next(filter(None, map(note_in, texts)), "")


def _prose(kind: BlockKind, line: Line, table: Block) -> Block:
    content = joined([cell.cell for cell in line], " | ").content if len(line) > 1 else line[0].cell.content
    return Block(
        kind,
        content.text,
        table.headings,
        links=content.links(),
        references=content.references(),
        origin=content.origin(),
    )


def _aside(line: Line, table: Block) -> Block:
    return replace(_prose("paragraph", line, table), layout=Layout(is_aside=True))


class _Writer:
    def __init__(self, part: Part, grid: Grid, table: Block) -> None:
        self._body, self._table, self._width = part.body, table, grid.width
        self._values = Values(part.body)
        self._pads = len(grid.lines) * grid.width <= MAX_CELLS
        # Rows that only their sections tell apart must say so to whoever reads the cells alone.
        self._repeated = repeated_labels(part.body)
        self._mostly_repeats = 2 * sum(label_of(line) in self._repeated for line in part.body) >= sum(
            len(line) > 1 for line in part.body
        )
        self._headers: dict[int, str] = {}
        self._notes: dict[int, str] = {}
        levels: dict[int, list[GridCell]] = {}
        for level in spread(part.header, grid.width) if part.header else ():
            for column, cell in by_column(level).items():
                if cell.cell in levels.setdefault(column, []):
                    continue
                levels[column].append(cell.cell)
                if is_note(cell.text) and (len(part.header) > 1 or not column):
                    self._notes[column] = cell.text
                else:
                    self._headers[column] = f"{self._headers.get(column, '')} {cell.text}".lstrip()
        used = {cell.start for line in part.body for cell in line}
        # Under a later header, the columns that only another part uses are spacers.
        self._columns = sorted(used | self._headers.keys())

    def blocks(self) -> Iterator[Block]:
        for row in body_rows(self._body, self._width):
            yield _prose("paragraph", row.line, self._table) if row.is_prose else self._row(row)

    def _row(self, row: BodyRow) -> Block:
        note = row.note or self._table.note
        start_of_row = min(cell.cell.content.first for cell in row.line if cell.is_own)
        line = Inline()
        cells: list[tuple[str, str, int, int]] = []
        for column, cell in self._slots(row.line):
            if cells:
                line.insert(" | ", None if line.length else start_of_row)
            start, header = line.length, self._headers.get(column, "")
            if cell is None:
                cells.append((header, "", start, start))
                continue
            if cell.is_own:
                line.extend(cell.cell.content)
            else:
                line.insert(cell.text, None if line.length else start_of_row)
            if column and cell.end > column + 1:
                names = (self._headers.get(covered, "") for covered in range(column, cell.end))
                header = ", ".join(dict.fromkeys(filter(None, names)))
            applies = self._notes.get(column) or note or (row.section and note_in(row.section))
            value = self._values.meaning(cell, row.line, header, row.section, applies)
            if not column and row.section and (self._mostly_repeats or cell.text in self._repeated):
                value = f"{row.section}, {value}"
            cells.append((header, value, start, start + len(cell.text)))
        text = line.text
        return replace(
            self._table,
            text=text,
            cells=tuple(
                Cell(name, value, min(a, len(text)), min(b, len(text))) for name, value, a, b in cells
            ),
            note=note,
            section=row.section,
            links=line.links(),
            references=line.references(),
            origin=line.origin(),
        )

    def _slots(self, line: Line) -> Iterator[tuple[int, Placed | None]]:
        """The row by column. A value that spans columns is given once, as it belongs to each."""
        starts = {cell.start: cell for cell in line}
        covered = 0
        for column in self._columns if self._pads else starts:
            if cell := starts.get(column):
                covered = cell.end if column else 0
                yield column, cell
            elif column >= covered:
                yield column, None
