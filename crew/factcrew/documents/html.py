"""HTML: the text that a visitor reads, without the page's furniture."""

import re

from factcrew.documents.html_lists import item_labels
from factcrew.documents.html_notes import Notes, declares_note, opening_marks
from factcrew.documents.html_omissions import note_omissions
from factcrew.documents.html_page import is_box, is_furniture, page_date, page_title, parts
from factcrew.documents.html_styles import apply_classes
from factcrew.documents.html_tables import holds_data, write_table
from factcrew.documents.html_tree import BLOCKS, HEADINGS, Element, Text, parse
from factcrew.documents.inline import Inline
from factcrew.documents.marking import ListPlace, add_block, mark_notes
from factcrew.documents.model import BlockKind, Document
from factcrew.documents.outline import Outline
from factcrew.documents.raising import labels_in, lowered, raised

_CODE = {"code", "kbd", "samp", "tt"}
_RUNS_IN = re.compile(r"display\s*:\s*inline\s*(?:;|$)", re.IGNORECASE)
_RAISED = re.compile(r"vertical-align\s*:\s*super|position\s*:\s*relative\s*;\s*top\s*:\s*-", re.IGNORECASE)
_WEIGHT = re.compile(r"font(?:-weight)?\s*:[^;]*?\b(?:(bold(?:er)?|[6-9]00)|normal(?!\s+\S)|[1-5]00)\b(?!%)")


def read(text: str, name: str) -> Document:
    root = parse(text, name)
    apply_classes(root)
    outline = Outline()
    outline.title, outline.date = page_title(root), page_date(root)
    outline.marks = opening_marks(text)
    write_html(outline, root, Notes())
    return outline.document(name, "html", text)


def write_html(outline: Outline, root: Element, notes: Notes) -> None:
    writer = _Writer(outline, root, notes)
    writer.children(root)
    writer.flush()
    note_omissions(outline, root, writer.read, writer.boxes)


def _after(siblings: list[Element | Text]) -> str:
    return "".join(
        lowered(node.text) if isinstance(node, Element) and node.tag == "sub" else node.text
        for node in siblings
    )


def _is_raised_mark(element: Element, before: str) -> bool:
    if not _RAISED.search(element.get("style")) or not element.text.strip():
        return False
    return raised(before, element.text) != element.text


class _Writer:
    def __init__(self, outline: Outline, root: Element, notes: Notes) -> None:
        self._outline, self._notes = outline, notes
        self._targets = {node.get("id"): node for node in root.walk() if isinstance(node, Element)}
        self._content = Inline()
        self._kind: BlockKind = "paragraph"
        self._one_line = False  # inside a cell or a heading, where blocks only part words
        self._in_code = False
        self._after_break = False
        self._bold = False
        self._labels: dict[Element, str] = {}
        self._items: list[str] = []  # the labels of the open list items
        self.read: set[int] = set()
        self.boxes: set[Element] = set()

    def children(self, element: Element) -> None:
        outer = self._bold
        weight = _WEIGHT.search(element.get("style")[:2000].lower())
        self._bold = bool(weight[1]) if weight else outer or element.tag in ("b", "strong", "th")
        for at, child in enumerate(element.children, 1):
            if isinstance(child, Text):
                self.read.add(id(child))
                self._after_break = self._after_break and child.raw.isspace()
                start = self._content.length
                for piece in child.pieces():
                    self._content.add(*piece)
                if self._bold:
                    self._content.look("bold", start)
            elif is_furniture(child):
                if not self._one_line and (child.tag in BLOCKS or child.tag == "menu") and is_box(child):
                    self._box(child)
            elif child.tag == "br":
                self._line_break()
            elif child.tag not in BLOCKS:
                self._inline(child, element.children[at : at + 2])
            elif self._one_line or (child.tag == "div" and _RUNS_IN.search(child.get("style"))):
                self._content.insert(" ")
                self.children(child)
                self._content.insert(" ")
            else:
                self.flush()
                done, cited_at = len(self._outline.blocks), self._notes.cited_at(child)
                self._block(child)
                self.flush()
                if cited_at is not None or declares_note(child):
                    written = range(done, len(self._outline.blocks))
                    label = "" if cited_at is None else self._notes.labels[cited_at]
                    mark_notes(
                        self._outline, [(label, written)], {} if cited_at is None else {label: cited_at}
                    )
        self._bold = outer

    def flush(self) -> None:
        place = ListPlace(len(self._items) - 1, self._items[-1]) if self._items else None
        add_block(self._outline, self._kind, self._content, place)
        self._content = Inline()

    def _box(self, element: Element) -> None:
        self.boxes.add(element)
        self.flush()
        with self._outline.aside():
            self._block(element)
            self.flush()

    def _line_break(self) -> None:
        if self._after_break and not self._one_line:
            self.flush()
        self._content.insert(" ")
        self._after_break = True

    def _block(self, element: Element) -> None:
        if element.tag in HEADINGS:
            self._outline.heading(int(element.tag[1]), self._line(element))
        elif element.tag == "pre":
            self.read.add(id(element))
            if texts := [node for node in element.walk() if isinstance(node, Text)]:
                self._outline.code(element.text, texts[0].first, texts[-1].first + len(texts[-1].raw))
        elif element.tag == "table" and holds_data(element):
            write_table(self._outline, element, self._line)
        elif element.tag == "dl":
            self._definitions(element)
        elif element.tag == "li":
            outer, self._kind = self._kind, "item"
            self._items.append(self._labels.get(element, ""))
            self.children(element)
            self.flush()
            self._items.pop()
            self._kind = outer
        else:
            if element.tag == "ol":
                self._labels.update(item_labels(element))
            self.children(element)

    def _inline(self, element: Element, following: list[Element | Text]) -> None:
        content, start = self._content, self._content.length
        if element.tag in ("sup", "a") and self._footnote(element):
            self.read.add(id(element))
            return
        # A mark that opens a line is a note's own, and stays.
        if element.tag == "sup" or (start and _is_raised_mark(element, content.tail)):
            self.read.add(id(element))
            after = _after(following)
            if start and not raised(content.tail, element.text, after, self._outline.marks).strip():
                self._notes.cite(element)
            if texts := [node for node in element.walk() if isinstance(node, Text)]:
                last = texts[-1].first + len(texts[-1].raw)
                content.add_raised(element.text, texts[0].first, last, after, self._outline.marks)
            for link in element.find("a"):
                content.cite(link.get("href"))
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
            if element.get("href").startswith("#"):
                content.look("inward", start)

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
        if self._content.length and "↩" not in element.text:
            for label in labels_in(element.text.replace("][", ",")):
                self._content.refer(label)
        for mark in [anchor] if element is anchor else element.find("a"):
            if self._content.length:
                self._notes.cite(mark, mark.get("href"))
            if len(mark.get("href")) > 1 and (note := self._targets.get(mark.get("href")[1:])):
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
        for part in parts(element, ("div",)):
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
