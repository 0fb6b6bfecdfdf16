"""HTML: the text that a visitor reads, without the page's furniture."""

from collections.abc import Iterator
from itertools import takewhile

from factcrew.documents.html_page import is_furniture, page_date, page_title
from factcrew.documents.html_tree import BLOCKS, HEADINGS, Element, Text, parse
from factcrew.documents.inline import Inline, plain, raised
from factcrew.documents.model import BlockKind, Document
from factcrew.documents.outline import Outline
from factcrew.documents.tables import GridCell, has_header

_CODE = {"code", "kbd", "samp", "tt"}
_WIDEST_SPAN = 1000  # as in browsers


def read(text: str, name: str) -> Document:
    root = parse(text, name)
    outline = Outline()
    outline.title, outline.date = page_title(root), page_date(root)
    write_html(outline, root)
    return outline.document(name, "html", text)


def write_html(outline: Outline, root: Element) -> None:
    writer = _Writer(outline, root)
    writer.children(root)
    writer.flush()


class _Writer:
    def __init__(self, outline: Outline, root: Element) -> None:
        self._outline = outline
        self._targets = {node.get("id"): node for node in root.walk() if isinstance(node, Element)}
        self._content = Inline()
        self._kind: BlockKind = "paragraph"
        self._one_line = False  # inside a cell or a heading, where blocks only part words
        self._in_code = False
        self._after_break = False

    def children(self, element: Element) -> None:
        for child in element.children:
            if isinstance(child, Text):
                self._after_break = self._after_break and child.raw.isspace()
                for piece in child.pieces():
                    self._content.add(*piece)
            elif is_furniture(child):
                continue
            elif child.tag == "br":
                self._line_break()
            elif child.tag not in BLOCKS:
                self._inline(child)
            elif self._one_line:
                self._content.insert(" ")
                self.children(child)
                self._content.insert(" ")
            else:
                self.flush()
                self._block(child)
                self.flush()

    def flush(self) -> None:
        self._outline.add(self._kind, self._content)
        self._content = Inline()

    def _line_break(self) -> None:
        if self._after_break and not self._one_line:
            self.flush()
        self._content.insert(" ")
        self._after_break = True

    def _block(self, element: Element) -> None:
        if element.tag in HEADINGS:
            self._outline.heading(int(element.tag[1]), self._line(element))
        elif element.tag == "pre":
            if texts := [node for node in element.walk() if isinstance(node, Text)]:
                self._outline.code(element.text, texts[0].first, texts[-1].first + len(texts[-1].raw))
        elif element.tag == "table" and _holds_data(element):
            self._table(element)
        elif element.tag == "dl":
            self._definitions(element)
        else:
            outer = self._kind
            self._kind = "item" if element.tag == "li" else outer
            self.children(element)
            self.flush()
            self._kind = outer

    def _inline(self, element: Element) -> None:
        content, start = self._content, self._content.length
        if element.tag in ("sup", "a") and self._footnote(element):
            return
        if element.tag == "sup":
            if texts := [node for node in element.walk() if isinstance(node, Text)]:
                last = texts[-1].first + len(texts[-1].raw)
                content.add(raised(content.tail, element.text), texts[0].first, last)
        elif element.tag in _CODE and not self._in_code and element.text.strip():
            self._in_code = True
            code = self._line(element)
            self._in_code = False
            content.insert("`", element.first)
            content.extend(code)
            content.insert("`", element.last)
        else:
            self.children(element)
        if content is self._content:
            content.enclose(start, element.first, element.last)
            content.link(element.get("href").strip(), start)

    def _footnote(self, element: Element) -> bool:
        """Whether `element` is a mark that points to a note, whose links are then cited here."""
        anchor = element if element.tag == "a" else next(element.find("a"), None)
        if anchor is None or not anchor.get("href").startswith("#") or len(element.text.strip()) > 20:
            return False
        bracketed = element.text.strip().startswith(("[", "↩"))
        if element is anchor and not (
            bracketed or anchor.get("role") == "doc-noteref" or any(anchor.find("sup"))
        ):
            return False
        if len(anchor.get("href")) > 1 and (note := self._targets.get(anchor.get("href")[1:])):
            for link in note.find("a"):
                self._content.cite(link.get("href"))
        return True

    def _line(self, element: Element) -> Inline:
        outer = self._content, self._one_line
        line = self._content = Inline()
        self._one_line = True
        self.children(element)
        self._content, self._one_line = outer
        return line

    def _definitions(self, element: Element) -> None:
        term: Inline | None = None
        unused = False
        for part in _parts(element, ("div",)):
            if isinstance(part, Element) and part.tag == "dt":
                if term and unused:
                    self._outline.add("item", term)
                term, unused = self._line(part), True
            elif isinstance(part, Element) and part.tag == "dd" and term and term.text:
                if any(part.find("dl", "table", "pre", "ul", "ol")):
                    self._outline.add("item", term)
                    self._block(part)
                else:
                    item = Inline()
                    if unused:
                        item.extend(term)
                    else:
                        item.insert(term.text, part.first)
                    item.insert(" " if term.text.endswith(":") else ": ")
                    item.extend(self._line(part))
                    self._outline.add("item", item)
                unused = False
            else:
                self.children(Element("", {}, 0, 0, [part]))
        if term and unused:
            self._outline.add("item", term)

    def _table(self, table: Element) -> None:
        rows = [cells for row in _rows(table) if (cells := _cells(row))]
        caption = next((self._line(element).text for element in table.find("caption")), "")
        if len(rows) > 2 and len(rows[0]) == 1 and len(rows[1]) > 1:
            caption = plain(f"{caption} {self._line(rows.pop(0)[0]).text}")
        in_head = {cell for head in table.find("thead") for cell in head.find("td", "th")}
        headers = len(list(takewhile(lambda row: row[0] in in_head or _all_headers(row), rows)))
        if not headers and not all(row[0].tag == "th" for row in rows if len(row) > 1):
            # Editors often write the header as ordinary cells.
            headers = _span(rows[0][0], "rowspan") * has_header([cell.text.strip() for cell in rows[0]])
        grid = [
            [GridCell(self._line(c), _span(c, "colspan"), _span(c, "rowspan")) for c in row] for row in rows
        ]
        self._outline.table(grid, headers, caption)


def _parts(element: Element, wrappers: tuple[str, ...]) -> Iterator[Element | Text]:
    for child in element.children:
        if isinstance(child, Element) and is_furniture(child):
            continue
        if isinstance(child, Element) and child.tag in wrappers:
            yield from _parts(child, wrappers)
        else:
            yield child


def _rows(table: Element) -> list[Element]:
    parts = _parts(table, ("thead", "tbody", "tfoot", "form", "colgroup"))
    return [part for part in parts if isinstance(part, Element) and part.tag == "tr"]


def _cells(row: Element) -> list[Element]:
    return [part for part in _parts(row, ()) if isinstance(part, Element) and part.tag in ("td", "th")]


def _all_headers(row: list[Element]) -> bool:
    return all(cell.tag == "th" or not cell.text.strip() for cell in row[:1]) and all(
        cell.tag == "th" for cell in row[1:]
    )


def _holds_data(table: Element) -> bool:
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
