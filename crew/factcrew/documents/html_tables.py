"""HTML tables: which hold data, and their cells as a grid."""

from collections.abc import Callable
from itertools import takewhile

from factcrew.documents.html_page import parts
from factcrew.documents.html_tree import HEADINGS, Element
from factcrew.documents.inline import Inline
from factcrew.documents.outline import Outline
from factcrew.documents.tables import GridCell, has_header

_WIDEST_SPAN = 1000  # as in browsers


def write_table(outline: Outline, table: Element, line: Callable[[Element], Inline]) -> None:
    rows = [_cells(row) for row in _rows(table)]
    caption = next((outline.caption(line(element)) for element in table.find("caption")), "")
    grid = [[GridCell(line(c), _span(c, "colspan"), _span(c, "rowspan")) for c in row] for row in rows]
    in_head = {cell for head in table.find("thead") for cell in head.find("td", "th")}
    wide = [at for at, row in enumerate(rows) if len(row) > 1 and any(c.content.text for c in grid[at])]
    top = wide[0] if wide else 0
    marked = len(list(takewhile(lambda row: row and (row[0] in in_head or _all_headers(row)), rows[top:])))
    if marked:
        outline.table(grid, top + marked, caption, is_marked=True)
    elif all(rows[at][0].tag == "th" for at in wide):
        outline.table(grid, 0, caption, is_marked=True)
    else:
        # Editors often write the header as ordinary cells.
        outline.table(grid, top + has_header([cell.content.text for cell in grid[top]]), caption)


def _rows(table: Element) -> list[Element]:
    inside = parts(table, ("thead", "tbody", "tfoot", "form", "colgroup"))
    return [part for part in inside if isinstance(part, Element) and part.tag == "tr"]


def _cells(row: Element) -> list[Element]:
    return [part for part in parts(row, ()) if isinstance(part, Element) and part.tag in ("td", "th")]


def _all_headers(row: list[Element]) -> bool:
    return all(cell.tag == "th" or not cell.text.strip() for cell in row[:1]) and all(
        cell.tag == "th" for cell in row[1:]
    )


def holds_data(table: Element) -> bool:
    """Tables that only lay out a page are read as ordinary blocks."""
    rows = [_cells(row) for row in _rows(table)]
    if table.get("role") == "presentation" or max(map(len, rows), default=0) < 2:
        return False
    if any(cell.tag == "th" for row in rows for cell in row):
        return True
    return len(rows) > 1 and not any(table.find("table", "pre", *HEADINGS))


def _span(cell: Element, attribute: str) -> int:
    value = cell.get(attribute).strip()[:6]
    return min(max(int(value), 1), _WIDEST_SPAN) if value.isdecimal() else 1
