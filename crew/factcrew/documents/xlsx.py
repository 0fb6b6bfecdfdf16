"""XLSX: each visible sheet is a table under the sheet's name."""

import re
import warnings
from contextlib import closing
from io import BytesIO
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries

from factcrew.documents.delimited import header_index
from factcrew.documents.inline import Inline, plain
from factcrew.documents.limits import check_cells
from factcrew.documents.model import Document
from factcrew.documents.office import open_package
from factcrew.documents.outline import Outline
from factcrew.documents.tables import GridCell
from factcrew.documents.xlsx_formats import shown

_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')

# openpyxl warns of every feature that it would lose on saving, which a reader never does.
warnings.filterwarnings("ignore", module="openpyxl")

_Cells = dict[int, dict[int, str]]  # the filled cells, by row and column


def read(data: bytes, name: str) -> Document:
    outline = Outline()
    total = 0
    with (
        open_package(data, name) as archive,
        closing(load_workbook(BytesIO(data), read_only=True, data_only=True, keep_links=False)) as book,
    ):
        sheet: Any
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                continue
            # The streaming reader reports neither merged cells nor formulas that lack a result.
            xml = archive.read(sheet._worksheet_path)
            total += xml.count(b"</c>")
            check_cells(name, total)
            if _UNCALCULATED.search(xml):
                outline.warnings.append(
                    f'{name}: sheet "{sheet.title}" has formulas without a stored result, read as empty; '
                    "open the file in a spreadsheet program and save it"
                )
            if cells := _filled(sheet):
                outline.heading(1, Inline(sheet.title))
                _write(outline, cells, [found.decode() for found in _MERGED.findall(xml)], name)
    outline.title = next((block.caption for block in outline.blocks if block.caption), "")
    return outline.document(name, "xlsx")


def _filled(sheet: Any) -> _Cells:
    sheet.reset_dimensions()  # some writers state them wrongly
    cells: _Cells = {}
    for row in sheet.iter_rows():
        for cell in row:
            if cell.value is not None and (text := plain(shown(cell.value, cell.number_format or ""))):
                cells.setdefault(cell.row, {})[cell.column] = text
    return cells


def _write(outline: Outline, cells: _Cells, merged: list[str], name: str) -> None:
    numbers = sorted(cells)
    columns = sorted({column for row in cells.values() for column in row})
    check_cells(name, len(numbers) * len(columns))
    at = header_index([[cells[number].get(column, "") for column in columns] for number in numbers[:200]])
    caption = " ".join(text for number in numbers[:at] for text in cells[number].values())
    header_rows = 1
    for reference in merged:
        left, top, right, bottom = (bound or 0 for bound in range_boundaries(reference))
        if top < numbers[at] or not (text := cells.get(top, {}).get(left)):
            continue
        if top == numbers[at]:
            header_rows = max(header_rows, bottom - top + 1, 1 + (right > left))
            cells[top] |= {column: text for column in columns if left <= column <= right}
        else:
            for number in range(top, min(bottom, numbers[-1]) + 1):
                if number in cells:
                    cells[number][left] = text
    rows = [
        [GridCell(Inline(cells[number].get(column, ""))) for column in columns] for number in numbers[at:]
    ]
    outline.table(rows, header_rows, caption)
