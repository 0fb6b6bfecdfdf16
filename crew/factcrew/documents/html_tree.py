"""A tree of HTML elements that know their offsets, which lxml and html5lib do not report."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from html import unescape
from html.parser import HTMLParser

from factcrew.documents.limits import MAX_NESTING, too_deep

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl"),
    *("dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "html", "legend"),
    *("li", "main", "nav", "ol", "p", "pre", "section", "summary", "table", "tbody", "td", "tfoot", "th"),
    *("thead", "tr", "ul"),
}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source", "wbr"}
_IN_TABLE = {"td", "th", "tr", "thead", "tbody", "tfoot", "caption"}
# A start tag closes the open elements of the first set, looking no further out than one of the second.
_CLOSES = {
    "li": ({"li"}, {"ul", "ol", "table"}),
    "a": ({"a"}, BLOCKS),
    "option": ({"option"}, {"select"}),
    "tr": ({"tr", "td", "th", "caption"}, {"table"}),
    **dict.fromkeys(("dt", "dd"), ({"dt", "dd"}, {"dl", "table"})),
    **dict.fromkeys(("td", "th"), ({"td", "th"}, {"table"})),
    **dict.fromkeys(("thead", "tbody", "tfoot"), (_IN_TABLE, {"table"})),
}
_ENTITY = re.compile(r"&(?:#\d{1,8}|#[xX][0-9a-fA-F]{1,8}|[A-Za-z][A-Za-z0-9]{1,31});?")


@dataclass(slots=True)
class Text:
    raw: str
    first: int

    def pieces(self) -> Iterator[tuple[str, int, int]]:
        """The text with entities resolved, in pieces that each have their offsets."""
        done = 0
        for match in _ENTITY.finditer(self.raw):
            yield self.raw[done : match.start()], self.first + done, self.first + match.start()
            yield unescape(match[0]), self.first + match.start(), self.first + match.end()
            done = match.end()
        yield self.raw[done:], self.first + done, self.first + len(self.raw)

    @property
    def text(self) -> str:
        return "".join(piece for piece, _, _ in self.pieces())


@dataclass(slots=True, eq=False)
class Element:
    tag: str
    attributes: dict[str, str]
    first: int
    last: int
    children: list["Element | Text"] = field(default_factory=list)

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def walk(self) -> Iterator["Element | Text"]:
        """Everything inside this element, in document order."""
        waiting = self.children[::-1]
        while waiting:
            yield (node := waiting.pop())
            if isinstance(node, Element):
                waiting += node.children[::-1]

    def find(self, *tags: str) -> Iterator["Element"]:
        return (node for node in self.walk() if isinstance(node, Element) and node.tag in tags)

    @property
    def text(self) -> str:
        return "".join(node.text for node in self.walk() if isinstance(node, Text))


def parse(source: str, name: str, offset: int = 0) -> Element:
    """The tree of `source`, which stands at `offset` in its document."""
    builder = _Builder(source, name, offset)
    # No tag can end after the last ">", and the parser takes quadratic time to find that out.
    end = source.rfind(">") + 1
    builder.feed(source[:end] + source[end:].replace("<", "&"))
    builder.close()
    return builder.root


class _Builder(HTMLParser):
    def __init__(self, source: str, name: str, offset: int) -> None:
        super().__init__()
        self.root = Element("", {}, offset, offset + len(source))
        self._source, self._name, self._shift = source, name, offset
        self._lines = [0, *(match.end() for match in re.finditer("\n", source))]
        self._open = [self.root]
        self._last_tag_end = source.rfind(">") + 1

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        first = self._here() + self._shift
        if tag in _CLOSES:
            self._close(*_CLOSES[tag], first)
        if tag in BLOCKS:
            self._close(
                {"p", "head", *(HEADINGS if tag in HEADINGS else ())}, BLOCKS - {"p"} - HEADINGS, first
            )
        last = first + len(self.get_starttag_text() or "")
        element = Element(tag, {key: value or "" for key, value in attrs}, first, last)
        self._open[-1].children.append(element)
        # Old pages open <font> or <b> on every line and never close it.
        if tag not in _VOID and (tag in BLOCKS or len(self._open) < MAX_NESTING // 2):
            self._open.append(element)
        if len(self._open) > MAX_NESTING:
            raise too_deep(self._name)

    def handle_endtag(self, tag: str) -> None:
        last = (self._source.find(">", self._here()) + 1 or len(self._source)) + self._shift
        for depth in range(len(self._open) - 1, 0, -1):
            open_tag = self._open[depth].tag
            if open_tag == tag or (tag in HEADINGS and open_tag in HEADINGS):
                self._pop(depth, last)
                return
            if open_tag == "table":
                return

    def handle_data(self, data: str) -> None:
        first = self._here()
        if "&" in data or not self._source.startswith(data, first):
            last = self._source.find("<", first + 1, self._last_tag_end)
            if self._open[-1].tag not in self.CDATA_CONTENT_ELEMENTS:
                data = self._source[first : last if last >= 0 else None]
        self._open[-1].children.append(Text(data, first + self._shift))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        # Browsers read <![...]> as a comment; the base class raises on keywords that it does not know.
        return self.rawdata.find(">", i) + 1 or len(self.rawdata)

    def _here(self) -> int:
        line, column = self.getpos()
        return self._lines[line - 1] + column

    def _close(self, tags: Container[str], bounds: Container[str], last: int) -> None:
        for depth in range(len(self._open) - 1, 0, -1):
            tag = self._open[depth].tag
            if tag in tags:
                self._pop(depth, last)
            elif tag in bounds:
                return

    def _pop(self, depth: int, last: int) -> None:
        for element in self._open[depth:]:
            element.last = last
        del self._open[depth:]
