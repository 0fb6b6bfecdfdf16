"""Accounts for the text of an HTML page that a visitor sees and no block holds."""

from collections.abc import Container, Iterator

from factcrew.documents.html_page import is_unseen, kind_of_furniture
from factcrew.documents.html_tree import Element, Text
from factcrew.documents.outline import Outline


def note_omissions(
    outline: Outline, element: Element, read: Container[int], boxes: Container[Element]
) -> None:
    """`read` has the ids of the nodes that were read whole, and `boxes` the furniture that was read."""
    for child in element.children:
        if id(child) in read:
            continue
        if isinstance(child, Text):
            outline.leave_out(child.text, "outside the table's cells", child.first, _end(child))
        elif is_unseen(child):
            continue
        elif child in boxes or not (reason := kind_of_furniture(child)):
            note_omissions(outline, child, read, boxes)
        elif texts := [text for text in _seen(child) if text.raw.strip()]:
            outline.leave_out(" ".join(text.text for text in texts), reason, texts[0].first, _end(texts[-1]))


def _seen(element: Element) -> Iterator[Text]:
    for child in element.children:
        if isinstance(child, Text):
            yield child
        elif not is_unseen(child):
            yield from _seen(child)


def _end(text: Text) -> int:
    return text.first + len(text.raw)
