"""DOCX: the body and its notes, with tracked changes read as accepted."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, takewhile

from factcrew.documents.docx_package import Node, Package, Part, attribute, find, is_on, tag
from factcrew.documents.inline import Inline
from factcrew.documents.marking import item_label, mark_notes
from factcrew.documents.model import Block, Document
from factcrew.documents.office import open_package
from factcrew.documents.outline import STRUCK_OUT, Outline
from factcrew.documents.raising import lowered
from factcrew.documents.tables import GridCell, has_header

# Deleted text, formatting, and the second copy of a drawing that is kept for old readers.
_UNSEEN = {"del", "moveFrom", "pPr", "rPr", "sdtPr", "Fallback", "rt"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_HEADING_STYLE = re.compile(r"heading ?(\d)")
_LIST_STYLE = re.compile(r"list(?: \w+)? ([1-9])")
_LISTING_STYLE = re.compile(r"(?:toc|index) ?(?:\d|heading)|table of figures")
_CODE_STYLE = re.compile(r"\bcode\b|preformatted|verbatim|macro")
_HYPERLINK_FIELD = re.compile(r'HYPERLINK\s+"([^"]+)"')


def read(data: bytes, name: str) -> Document:
    with open_package(data, name) as archive:
        outline = Outline()
        package = Package(archive, name)
        _Writer(outline, package).write(package.body.root, package.body)
        margins = (_words(paragraph) for part in package.margins() for paragraph in _within(part.root, "p"))
        for text in dict.fromkeys(margins):
            if not text.strip().isdecimal():
                outline.leave_out(text, "a page header or footer")
    return outline.document(name, "docx")


def trace(package: Package) -> tuple[list[Block], dict[int, tuple[Node, Part]]]:
    """The blocks that `read` gives, and the elements that spell them, by the offsets in the blocks' origins."""
    outline = Outline()
    writer = _Writer(outline, package)
    writer.write(package.body.root, package.body)
    return outline.blocks, writer.places


def _within(node: Node, *tags: str) -> Iterator[Node]:
    """The outermost elements of these kinds inside `node` that a reader sees."""
    for child in node:
        if tag(child) in tags:
            yield child
        elif tag(child) not in _UNSEEN:
            yield from _within(child, *tags)


def _is_struck(formats: list[Node]) -> bool:
    return _has(formats, "strike") or _has(formats, "dstrike")


def _has(formats: list[Node], effect: str) -> bool:
    return next((is_on(format, effect) for format in formats if find(format, effect) is not None), False)


def _alignment(formats: list[Node]) -> str:
    return next(filter(None, (attribute(find(format, "vertAlign")) for format in formats)), "")


def _words(node: Node) -> str:
    return "".join(piece.text or " " for piece in _within(node, "t", "tab", "br"))


class _Writer:
    def __init__(self, outline: Outline, package: Package) -> None:
        self._outline, self._package = outline, package
        self._notes = {
            (kind, attribute(note, "id")): (note, part)
            for kind in ("footnote", "endnote")
            if (part := package.part(kind + "s"))
            for note in part.root
        }
        self._asides: list[tuple[Node, Part]] = []  # notes and text boxes, to follow their paragraph
        self._labels: dict[Node, str] = {}  # of the notes, as Word numbers them by default
        self._counts: Counter[str] = Counter()
        self._struck: set[Node] = set()
        self._field: tuple[str, int] | None = None
        self._caption = ""
        self.places: dict[int, tuple[Node, Part]] = {}
        self._offset = 2  # Text that no element spells is at 0.

    def write(self, container: Node, part: Part) -> None:
        content = Inline()
        code: list[str] = []
        for node in _within(container, "p", "tbl"):
            styles = list(self._package.styles(attribute(find(node, "pPr/pStyle"))))
            names = [attribute(find(style, "name")).lower() for style in styles]
            if any(_CODE_STYLE.search(name) for name in names[:1]):
                pieces = _within(node, "t", "br", "tab")
                code.append("".join({"br": "\n", "tab": "\t"}.get(tag(p), p.text or "") for p in pieces))
                continue
            self._outline.code("\n".join(code))
            code = []
            if tag(node) == "tbl":
                self._table(node, part)
            elif any(_LISTING_STYLE.fullmatch(name) for name in names):
                self._outline.leave_out(_words(node), "a table of contents or an index")
            else:
                self._inline(node, part, content)
                if find(node, "pPr/rPr/del") is not None:
                    continue  # the paragraph mark is deleted, so the text runs on into the next
                self._paragraph(content, [node, *styles], names)
                self._caption = content.text if "caption" in names else ""
                content = Inline()
            asides, self._asides = self._asides, []
            for aside in asides:
                self._aside(*aside)
        self._outline.code("\n".join(code))
        self._outline.add("paragraph", content)

    def _aside(self, node: Node, part: Part) -> None:
        done = len(self._outline.blocks)
        self.write(node, part)
        if node in self._labels:
            mark_notes(self._outline, [(self._labels[node], range(done, len(self._outline.blocks)))], {})

    def _paragraph(self, content: Inline, formats: list[Node], names: list[str]) -> None:
        def setting(path: str) -> str:
            return next((value for node in formats if (value := attribute(find(node, "pPr/" + path)))), "")

        named = next((match[1] for name in names[:1] if (match := _HEADING_STYLE.fullmatch(name))), "")
        if names[:1] == ["title"]:
            self._outline.heading(0, content)
        elif named or setting("outlineLvl") in list("012345678"):
            self._outline.heading(int(named or int(setting("outlineLvl")) + 1), content)
        else:
            listed = setting("numPr/numId") not in ("", "0") or any(name.startswith("list") for name in names)
            # A style such as "List Bullet 2" has a list of its own, whose level is always 0.
            styled = next(
                (int(match[1]) - 1 for name in names[:1] if (match := _LIST_STYLE.fullmatch(name))), 0
            )
            level = setting("numPr/ilvl")
            depth = (int(level) if level in list("12345678") else styled) if listed else 0
            self._outline.add("item" if listed else "paragraph", content, depth=depth)

    def _inline(self, node: Node, part: Part, content: Inline) -> None:
        for child in _within(node, "r", "hyperlink", "fldSimple"):
            start = content.length
            if tag(child) == "r":
                self._run(child, part, content)
                continue
            self._inline(child, part, content)
            field = _HYPERLINK_FIELD.search(attribute(child, "instr"))
            content.link(field[1] if field else part.targets.get(attribute(child, "id"), ""), start)

    def _run(self, run: Node, part: Part, content: Inline) -> None:
        if is_on(run, "rPr/vanish") or run in self._struck:
            return
        formats = self._formats(run)
        if _is_struck(formats):
            runs = [run, *takewhile(lambda one: _is_struck(self._formats(one)), run.itersiblings("{*}r"))]
            self._struck.update(runs)
            self._outline.leave_out("".join(map(_words, runs)), STRUCK_OUT)
            return
        for node in run:
            kind = tag(node)
            if kind == "t" and node.text:
                if _alignment(formats) == "superscript":
                    content.add_raised(
                        node.text, self._place(node, part), after=self._after(run), cited=self._outline.marks
                    )
                else:
                    start = content.length
                    content.add(node.text, self._place(node, part))
                    if _has(formats, "b"):
                        content.look("bold", start)
            elif kind in _CHARACTERS:
                content.add(_CHARACTERS[kind], self._place(node, part))
            elif kind == "instrText" and (field := _HYPERLINK_FIELD.search(node.text or "")):
                self._field = field[1], content.length
            elif kind == "fldChar" and attribute(node, "fldCharType") == "end" and self._field:
                content.link(*self._field)
                self._field = None
            elif kind in ("footnoteReference", "endnoteReference"):
                self._cite(kind.removesuffix("Reference"), attribute(node, "id"), content)
            elif kind not in _UNSEEN:
                self._asides += [(box, part) for box in _within(node, "txbxContent")]

    def _formats(self, run: Node) -> list[Node]:
        """The run's own format, then those of its style and of its paragraph's."""
        own, paragraph = find(run, "rPr"), next(run.iterancestors("{*}p"), None)
        names = attribute(find(own, "rStyle")), attribute(find(paragraph, "pPr/pStyle"))
        styled = (find(style, "rPr") for name in names for style in self._package.styles(name))
        return [format for format in (own, *styled) if format is not None]

    def _after(self, run: Node) -> str:
        return "".join(
            lowered(_words(one)) if _alignment(self._formats(one)) == "subscript" else _words(one)
            for one in islice(run.itersiblings("{*}r"), 2)
        )

    def _place(self, node: Node, part: Part) -> int:
        first = self._offset
        self.places[first] = node, part
        self._offset += len(node.text or " ") + 1
        return first

    def _cite(self, kind: str, identifier: str, content: Inline) -> None:
        if found := self._notes.pop((kind, identifier), None):
            self._counts[kind] += 1
            self._labels[found[0]] = item_label(self._counts[kind], "1" if kind == "footnote" else "i")
            content.refer(self._labels[found[0]])
            for link in self._line(*found).links():
                content.cite(link.url)
            self._asides.append(found)

    def _line(self, node: Node, part: Part) -> Inline:
        content = Inline()
        for paragraph in _within(node, "p"):
            self._inline(paragraph, part, content)
            content.add(" ")
        return content

    def _table(self, table: Node, part: Part) -> None:
        rows = [row for row in _within(table, "tr") if find(row, "trPr/del") is None]
        if all(len(list(_within(row, "tc"))) < 2 for row in rows):
            for row in rows:  # a box around ordinary text
                self.write(row, part)
            return
        grid: list[list[GridCell]] = []
        above: dict[int, GridCell] = {}
        for row in rows:
            column = int(attribute(find(row, "trPr/gridBefore")) or 0)
            grid.append([GridCell(Inline(), column)] if column else [])
            for node in _within(row, "tc"):
                width = int(attribute(find(node, "tcPr/gridSpan")) or 1)
                merge = find(node, "tcPr/vMerge")
                if merge is not None and attribute(merge) != "restart" and column in above:
                    above[column].rows += 1
                else:
                    above[column] = GridCell(self._line(node, part), width)
                    grid[-1].append(above[column])
                column += width
        marked = len(list(takewhile(lambda row: is_on(row, "trPr/tblHeader"), rows)))
        top = next((at for at, row in enumerate(grid) if len(row) > 1), 0)
        headers = marked or top + has_header([cell.content.text for cell in grid[top]])
        self._outline.table(grid, headers, self._caption, is_marked=bool(marked))
        self._caption = ""
