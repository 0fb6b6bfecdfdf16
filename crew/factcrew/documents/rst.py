"""reStructuredText, with Sphinx's roles and directives read as far as they are prose."""

import re
from collections import Counter
from textwrap import dedent

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Parser

from factcrew.documents.dates import iso_date
from factcrew.documents.inline import Inline
from factcrew.documents.marking import ListPlace, add_block, item_label, mark_notes
from factcrew.documents.model import BlockKind, Document
from factcrew.documents.outline import Outline
from factcrew.documents.positions import Placement, line_starts
from factcrew.documents.rst_inline import inline_text
from factcrew.documents.tables import GridCell

# docutils would break lines at these and widen tabs, and its text would no longer match the file's.
_ODD_SPACE = re.compile(r"[\v\f\x1c-\x1e\x85\u2028\u2029]")
_AFTER_INDENT = re.compile(r"[^ \t\r\n][^\r\n]*")
_DIRECTIVE = re.compile(r"\.\. +([\w:-]+?) ?::(.*)((?:\n[ ]+:[\w-]+:.*)*)")
_REACH = 100_000  # how far from the last element the next is looked for
_CELL_EDGE = re.compile(r"[|\r\n]|  ")
_CODE_DIRECTIVES = re.compile(r"code|code-block|sourcecode|doctest|test\w+|ipython|math")
_SILENT_DIRECTIVES = re.compile(r"toctree|index|raw|autosummary|graphviz|.*include|image|only|highlight")
_LIST_STYLES = {"loweralpha": "a", "upperalpha": "A", "lowerroman": "i", "upperroman": "I"}
_UNSEEN = (nodes.comment, nodes.substitution_definition, nodes.target, nodes.label, nodes.raw, nodes.pending)


def read(text: str, name: str) -> Document:
    outline = Outline()
    source = _AFTER_INDENT.sub(lambda rest: rest[0].replace("\t", " "), _ODD_SPACE.sub(" ", text))
    root = _parse(source)
    writer = _Writer(outline, source, root)
    writer.children(root, "paragraph", 0)
    mark_notes(outline, writer.notes, writer.cited)
    return outline.document(name, "rst", text)


def _parse(source: str) -> nodes.document:
    settings = frontend.get_default_settings(Parser)
    settings.file_insertion_enabled = settings.raw_enabled = False
    settings.report_level = settings.halt_level = 5
    settings.syntax_highlight = "none"
    settings.line_length_limit = len(source) * 8 + 1
    root = utils.new_document("", settings)
    Parser().parse(source, root)
    return root


class _Writer:
    """docutils keeps each element's source but not its offset, so the source is found again in order."""

    def __init__(self, outline: Outline, source: str, root: nodes.document) -> None:
        self._outline, self._source, self._root = outline, source, root
        self._starts = line_starts(source)
        self._cursor = 0
        self._items: list[str] = []  # the labels of the open list items
        self.notes: list[tuple[str, range]] = []
        self.cited: dict[str, int] = {}
        self._unnamed: Counter[tuple[str, str]] = Counter()

    def children(self, parent: nodes.Element, kind: BlockKind, depth: int) -> None:
        for node in parent.children:
            if isinstance(node, nodes.Element):
                self._element(node, kind, depth)

    def _element(self, node: nodes.Element, kind: BlockKind, depth: int) -> None:
        if isinstance(node, _UNSEEN):
            self._place(node.rawsource)
        elif isinstance(node, nodes.system_message):
            self._rejected(node, kind, depth)
        elif isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
            self._outline.heading(depth, self._text(node))
        elif isinstance(node, nodes.literal_block | nodes.doctest_block | nodes.math_block):
            self._code(node.rawsource if len(node.children) > 1 else node.astext())
        elif isinstance(node, nodes.table):
            self._table(node)
        elif isinstance(node, nodes.field | nodes.definition_list_item):
            self._definition(node, depth)
        elif isinstance(node, nodes.TextElement):
            place = ListPlace(len(self._items) - 1, self._items[-1]) if self._items else None
            add_block(self._outline, kind, self._text(node), place)
        elif isinstance(node, nodes.bullet_list | nodes.enumerated_list):
            self._list(node, depth)
        elif isinstance(node, nodes.footnote | nodes.citation):
            done = len(self._outline.blocks)
            self.children(node, kind, depth)
            self.notes.append((self._note_key(node), range(done, len(self._outline.blocks))))
        elif "contents" not in node["classes"]:
            self.children(node, kind, depth + isinstance(node, nodes.section))

    def _list(self, node: nodes.Element, depth: int) -> None:
        style = _LIST_STYLES.get(node.get("enumtype", ""), "1")
        for number, item in enumerate(node.children, node.get("start", 1)):
            self._items.append(item_label(number, style) if "enumtype" in node else "")
            if isinstance(item, nodes.Element):
                self.children(item, "item", depth)
            self._items.pop()

    def _note_key(self, node: nodes.Element) -> str:
        """Notes without a name, [#] and [*], pair with their marks in order."""
        if name := node.get("refname") or next(iter(node["names"]), ""):
            return str(name)
        sort = str(node.get("auto"))
        self._unnamed[node.tagname, sort] += 1
        return f"{'*' if sort == '*' else '#'}{self._unnamed[node.tagname, sort]}"

    def _definition(self, node: nodes.Element, depth: int) -> None:
        term, body = node.children[0], node.children[-1]
        assert isinstance(term, nodes.Element) and isinstance(body, nodes.Element)
        item = self._text(term)
        if isinstance(node, nodes.field) and item.text.lower() == "date":
            self._outline.date = self._outline.date or iso_date(body.astext())
        if body.children and isinstance(first := body.children[0], nodes.paragraph):
            item.insert(": ")
            item.extend(self._text(first))
            body.remove(first)
        self._outline.add("item", item)
        self.children(body, "item", depth)

    def _rejected(self, message: nodes.system_message, kind: BlockKind, depth: int) -> None:
        """Read what docutils could not: a directive that only Sphinx knows, or a malformed table."""
        for quoted in message.findall(nodes.literal_block):
            source = quoted.astext()
            if not (directive := _DIRECTIVE.match(source)):
                if "table" in message.children[0].astext():
                    self._code(source)
                continue
            body = source[directive.end() :]
            if _SILENT_DIRECTIVES.fullmatch(directive[1]):
                first = self._place(source)(0, 0)[0]
                if directive[1] == "only":
                    self._outline.leave_out(body, "shown in some editions only", first, self._cursor)
            elif _CODE_DIRECTIVES.fullmatch(directive[1]):
                self._place(directive[0])
                self._code(dedent(body))
            else:
                place = self._place(directive[0])
                if len(directive[2].split()) > 1:  # one word is a name or a version
                    self._outline.leave_out(
                        directive[2], "a directive's argument", *place(*directive.span(2))
                    )
                self.children(_parse(body), kind, depth)

    def _code(self, code: str) -> None:
        lines = [
            (self._find(line.strip()) - len(line) + len(line.lstrip()), line) for line in code.split("\n")
        ]
        self._outline.code_lines([(max(first, 0), line) for first, line in lines])

    def _table(self, table: nodes.table) -> None:
        caption = next(
            (
                self._outline.caption(self._text(node))
                for node in table.children
                if isinstance(node, nodes.title)
            ),
            "",
        )
        rows, headers = [], 0
        for row in table.findall(nodes.row):
            cells, furthest = [], self._cursor
            for entry in row.findall(nodes.entry):
                content = Inline()
                for paragraph in entry.findall(nodes.paragraph):
                    content.insert(" ")
                    content.extend(self._text(paragraph))
                cells.append(GridCell(content, entry.get("morecols", 0) + 1, entry.get("morerows", 0) + 1))
                # A cell of several lines ends below the place where the next one begins.
                furthest = max(furthest, self._cursor)
                if content.text and (edge := _CELL_EDGE.search(self._source, content.first)):
                    self._cursor = min(self._cursor, edge.start())
            self._cursor = furthest
            rows.append(cells)
            headers += isinstance(row.parent, nodes.thead)
        self._outline.table(rows, headers, caption)

    def _text(self, node: nodes.Element) -> Inline:
        source = node.rawsource or node.astext()
        if isinstance(node.parent, nodes.section) and node.document is self._root and node.line:
            # These have a reliable line, which undoes any wrong match; a title's is that of its underline.
            line = node.line - isinstance(node, nodes.title)
            self._cursor = self._starts[max(min(line, len(self._starts)) - 1, 0)]
        place = self._place(source)
        for mark in node.children:
            if isinstance(mark, nodes.footnote_reference | nodes.citation_reference):
                mark["label"] = self._note_key(mark)
                self.cited.setdefault(mark["label"], self._cursor - 1)
        return inline_text(node, source, place, self._root, self._outline)

    def _place(self, source: str) -> Placement:
        place, start = Placement(), 0
        for line in source.split("\n"):
            place.add(start + len(line) - len(line.lstrip()), self._find(line.strip()))
            start += len(line) + 1
        return place

    def _find(self, piece: str) -> int:
        found = self._source.find(piece, self._cursor, self._cursor + len(piece) + _REACH)
        if found < 0:  # docutils does not keep every element in the order of the file
            found = self._source.rfind(piece, max(self._cursor - _REACH, 0), self._cursor + len(piece))
        if found < 0:
            return self._cursor
        self._cursor = found + len(piece)
        return found
