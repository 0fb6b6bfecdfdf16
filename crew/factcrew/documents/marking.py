"""Adds to the blocks that a reader writes what only that reader knows: lists, notes and looks."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from factcrew.documents.inline import Inline
from factcrew.documents.layout import Layout
from factcrew.documents.model import BlockKind
from factcrew.documents.numerals import letters, roman
from factcrew.documents.outline import Outline

_USUAL = Layout()


class ListPlace(NamedTuple):
    depth: int = 0
    label: str = ""


def add_block(
    outline: Outline, kind: BlockKind, content: Inline, place: ListPlace | None = None, gap: int = 1
) -> None:
    if not content.text:
        return
    outline.add(kind, content)
    layout = Layout(content.is_all("bold"), content.is_all("inward"), gap)
    if layout != _USUAL or (place and any(place)):
        depth, label = place or ListPlace()
        outline.blocks[-1] = replace(outline.blocks[-1], depth=depth, label=label, layout=layout)


def mark_notes(outline: Outline, notes: Iterable[tuple[str, range]], cited: Mapping[str, int]) -> None:
    """`notes` gives each note's label and blocks, and `cited` where in the text a label is first cited."""
    for key, indexes in notes:
        for index in indexes:
            block = outline.blocks[index]
            layout = replace(block.layout, cited_at=cited.get(key, block.layout.cited_at))
            # The items of a list inside a note keep their own numbers.
            label = key if key and (index == indexes[0] or block.kind != "item") else block.label
            outline.blocks[index] = replace(block, is_footnote=True, label=label, layout=layout)


def item_label(number: int, style: str) -> str:
    """`style` is how the list would write its first item: 1, a, A, i or I."""
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number)
    label = letters(number) if style in "aA" else roman(number)
    return label.upper() if style.isupper() else label
