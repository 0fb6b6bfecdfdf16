"""XLSX: the tables of each visible sheet, under the sheet's name."""

import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing
from io import BytesIO
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._reader import WorkSheetParser

from factcrew.documents.decimals import decimal_marks, decimal_points
from factcrew.documents.inline import Inline, plain
from factcrew.documents.limits import check_cells
from factcrew.documents.model import Document
from factcrew.documents.office import open_package
from factcrew.documents.outline import STRUCK_OUT, Outline
from factcrew.documents.raising import lowered, raised
from factcrew.documents.tables import GridCell
from factcrew.documents.tables.sheets import tables_on
from factcrew.documents.xlsx_formats import in_full, shown

_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f])_")  # how a control character is stored

# openpyxl warns of every feature that it would lose on saving, which a reader never does.
warnings.filterwarnings("ignore", module="openpyxl")

_Cells = dict[int, dict[int, GridCell]]  # the filled cells, by row and column
_Typed = dict[tuple[int, int], str]  # text, in which a figure is spelled as its author's country does


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> Any:
        # Read with its fonts, a string that has plain text before its runs would lose the runs.
        self.rich_text = element.get("t") == "inlineStr" and element.find("{*}is/{*}t") is None
        return super().parse_cell(element)


def read(data: bytes, name: str) -> Document:
    outline = Outline()
    total = 0
    sheets: list[tuple[str, _Cells, _Typed]] = []
    with (
        open_package(data, name) as archive,
        closing(
            load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False, rich_text=True)
        ) as book,
    ):
        sheet: Any
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                continue
            # The streaming reader reports neither merged cells nor formulas that lack a result.
            xml = archive.read(sheet._worksheet_path)
            total += xml.count(b"</c>") + xml.count(b":c>")
            check_cells(name, total)
            if _UNCALCULATED.search(xml):
                outline.warnings.append(
                    f'{name}: sheet "{sheet.title}" has formulas without a stored result, read as empty; '
                    "open the file in a spreadsheet program and save it"
                )
            cells, typed = _filled(sheet, xml, outline)
            check_cells(name, len(cells) * len({column for row in cells.values() for column in row}))
            if cells:
                _merge(cells, [found.decode() for found in _MERGED.findall(xml)])
                sheets.append((sheet.title, cells, typed))
    marks = decimal_marks(text for *_, typed in sheets for text in typed.values())
    for title, cells, typed in sheets:
        values, warned = decimal_points(
            typed, f"{name}:{title}", marks or {"."}, warns_of="" if marks else "."
        )
        for (row, column), value in values.items():
            cells[row][column].value = value
        outline.warnings += warned
        outline.heading(1, Inline(title))
        for grid, header_rows in tables_on(cells):
            outline.grid(grid, header_rows)
    outline.title = next((block.caption for block in outline.blocks if block.caption), "")
    return outline.document(name, "xlsx")


def _stored(sheet: Any, xml: bytes) -> Iterator[list[Any]]:
    """Each row's cells. `iter_rows` would drop the fonts inside inline strings, and make up every empty cell."""
    book = sheet.parent
    parser: Any = _Parser(
        BytesIO(xml),
        sheet._shared_strings,
        True,
        book.epoch,
        book._date_formats,
        book._timedelta_formats,
    )
    for _, row in parser.parse():
        yield [ReadOnlyCell(sheet, **cell) for cell in row]


def _filled(sheet: Any, xml: bytes, outline: Outline) -> tuple[_Cells, _Typed]:
    cells: _Cells = {}
    typed: _Typed = {}
    for row in _stored(sheet, xml):
        for cell in row:
            if cell.value is None:
                continue
            number_format = _format_of(cell)
            held = cell.value
            if isinstance(held, CellRichText):
                held = _from_runs(held, _font_is(cell, "strike"), outline)
            elif _font_is(cell, "strike"):
                outline.leave_out(shown(held, number_format), STRUCK_OUT)
                continue
            text = plain(_ESCAPE.sub(lambda match: chr(int(match[1], 16)), shown(held, number_format)))
            if text:
                value, shown_in = in_full(held, number_format)
                content = Inline(text)
                if _font_is(cell, "bold"):
                    content.look("bold", 0)
                cells.setdefault(cell.row, {})[cell.column] = GridCell(content, 1, 1, value, shown_in)
                if isinstance(held, str):
                    typed[cell.row, cell.column] = text
    return cells, typed


def _from_runs(runs: CellRichText, is_struck: bool, outline: Outline) -> str:
    """A raised footnote mark must not become the last digit of a figure or a year."""
    text = ""
    for at, run in enumerate(runs, 1):
        # A run without a font of its own has the cell's.
        if run.font.strike if isinstance(run, TextBlock) else is_struck:
            outline.leave_out(str(run), STRUCK_OUT)
        elif _alignment(run) == "superscript" and text and str(run):
            after = (lowered(str(r)) if _alignment(r) == "subscript" else str(r) for r in runs[at : at + 2])
            text += raised(text, str(run), "".join(after))
        else:
            text += str(run)
    return text


def _alignment(run: str | TextBlock) -> str | None:
    return run.font.vertAlign if isinstance(run, TextBlock) else None


def _font_is(cell: Any, style: str) -> bool:
    try:
        return bool(getattr(cell.font, style))
    except IndexError:  # as for the format
        return False


def _format_of(cell: Any) -> str:
    try:
        return str(cell.number_format or "")
    except IndexError:  # some writers point to a style that they do not define
        return ""


def _merge(cells: _Cells, merged: list[str]) -> None:
    """Widens each merged cell, and repeats it in the filled rows that it hangs down into."""
    numbers = list(cells)
    changed = set()
    for reference in merged:
        left, top, right, bottom = (bound or 0 for bound in range_boundaries(reference))
        if cell := cells.get(top, {}).get(left):
            cell.columns = right - left + 1
            for number in numbers[bisect_right(numbers, top) : bisect_right(numbers, bottom)]:
                cells[number][left] = cell
                changed.add(number)
    for number in changed:
        cells[number] = dict(sorted(cells[number].items()))
