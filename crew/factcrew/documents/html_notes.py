"""Which elements of an HTML page are footnotes, and where each is cited."""

import re

from factcrew.documents.html_tree import BLOCKS, HEADINGS, Element, Text
from factcrew.documents.raising import labels_in

_OPENING_MARK = re.compile(r"(?:<(?:p|li|br)\b[^<>]{0,200}>\s?|\n\r?\n)<sup>(\d\d)</sup>")
_ROLES = {"doc-footnote", "doc-endnote", "doc-endnotes"}
_NAME = re.compile(r"(?:foot|end)-?notes?(?:[-_](?:list|refs|definition|item))?")
_MARK = re.compile(r"[\[(]?(\d{1,3}|[a-z]|[*†‡§¶]{1,3})[\])]?")
_HOLDERS = BLOCKS - HEADINGS - {"html", "body", "main", "article", "table", "tr"}


def opening_marks(markup: str) -> set[str]:
    """The raised numbers that open a paragraph, as a note's own does."""
    return set(_OPENING_MARK.findall(markup))


class Notes:
    """A note says that it is one, or opens with a mark that the text before it has cited."""

    def __init__(self) -> None:
        self._cited: dict[str, int] = {}
        self.labels: dict[int, str] = {}  # of the marks, by their offsets

    def cite(self, mark: Element, address: str = "") -> None:
        self.labels[mark.first] = next(iter(labels_in(mark.text)), "")
        if len(address) > 1:
            self._cited.setdefault(address, mark.first)
        elif plain := _MARK.fullmatch(mark.text.strip()):
            self._cited[plain[1]] = mark.first

    def cited_at(self, element: Element) -> int | None:
        """Where the note that `element` holds is cited, if it holds one."""
        if not self._cited or element.tag not in _HOLDERS:
            return None
        opening = _opening(element)
        for node in (element, *opening):
            if (at := self._cited.get("#" + (node.get("id") or node.get("name")))) is not None:
                return at
            if node.tag == "sup" and (plain := _MARK.fullmatch(node.text.strip())):
                # Taken, so that a numbered verse or clause further on is not a second note.
                if (at := self._cited.pop(plain[1], None)) is not None:
                    return at
        return None


def declares_note(element: Element) -> bool:
    names = (
        f"{element.get('class')} {element.get('id')} {element.get('epub:type')} {element.get('data-type')}"
    )
    return element.tag in _HOLDERS and (
        element.get("role") in _ROLES or any(map(_NAME.fullmatch, names.lower().split()))
    )


def _opening(element: Element) -> list[Element]:
    """The inline elements that begin before the first character of `element`."""
    found: list[Element] = []
    for node in element.walk():
        if isinstance(node, Text):
            if node.text.strip():
                break
        elif node.tag in BLOCKS:
            break
        else:
            found.append(node)
    return found
