"""How inserted words look in a DOCX file: like the words that they replace, and added ones like ordinary text."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from difflib import SequenceMatcher
from itertools import groupby

from factcrew.documents.docx_package import Node, find, tag

_NAME_OR_WORD = re.compile(r"\s*(?:[A-Z]\S*(?: [A-Z]\S*)*|\S+)(?:\s+\Z)?|\s+")
_EMPHASIS = frozenset(
    "b bCs i iCs u rStyle color highlight shd caps smallCaps vertAlign rPrChange".split()  # noqa: SIM905
)


def counterparts(old: str, new: str) -> Iterator[tuple[str, int | None]]:
    """`new` in pieces, each with the offset in `old` of what it stands for: a figure for a figure, a name for a name."""
    before, after = list(_NAME_OR_WORD.finditer(old)), _NAME_OR_WORD.findall(new)
    matcher = SequenceMatcher(
        None, [_kind(word[0]) for word in before], list(map(_kind, after)), autojunk=False
    )
    places: dict[int, int] = {}
    for _, first, last, start, end in matcher.get_opcodes():
        for at, word in zip(range(start, end), before[first:last], strict=False):
            places[at] = word.start() + (len(word[0]) - len(word[0].lstrip())) % len(word[0])
    for place, words in groupby(enumerate(after), lambda word: places.get(word[0])):
        yield "".join(word for _, word in words), place


def _kind(word: str) -> tuple[bool, bool]:
    return any(map(str.isdigit, word)), word.lstrip()[:1].isupper()


def look_of(text: Node) -> Node | None:
    """The properties of the run that holds it."""
    return find(text.getparent(), "rPr")


def shared_look(texts: Sequence[Node]) -> Node | None:
    """The first one's, without any emphasis that another lacks."""
    if (look := deepcopy(look_of(texts[0]))) is None:
        return None
    others = [look_of(text) for text in texts[1:]]
    for effect in [one for one in look if tag(one) in _EMPHASIS]:
        twins = (find(other, tag(effect)) for other in others)
        if any(twin is None or twin.items() != effect.items() for twin in twins):
            look.remove(effect)
    return look
