"""Cuts a long draft into chapters, each with a brief and names of its own."""

import re
from collections.abc import Iterator
from itertools import groupby

from factcrew.documents import Block

_LONG = 3000  # words from which a draft is a book
_SHORTEST = 200
_LONGEST = 12_000
_CHAPTER = re.compile(r"(?:chapter|part|unit|lesson|appendix) \w+", re.I)


def chapters(blocks: list[Block]) -> list[tuple[str, list[Block]]]:
    """(title, blocks) for each. An article is one chapter, without a title."""
    body = [block for block in blocks if block.kind != "heading"]
    for depth in (0, 1):
        titles = {block.headings[depth] for block in body if len(block.headings) > depth}
        is_book = _words(body) >= _LONG or all(_CHAPTER.match(title) for title in titles)
        if len(titles) > 1 and is_book:
            return list(_sized(_by_heading(body, depth)))
    return list(_sized([("", body)]))


def _words(blocks: list[Block]) -> int:
    return sum(block.text.count(" ") + 1 for block in blocks)


def _by_heading(body: list[Block], depth: int) -> list[tuple[str, list[Block]]]:
    found: list[tuple[str, list[Block]]] = []
    for title, group in groupby(body, lambda block: "".join(block.headings[depth : depth + 1])):
        blocks = list(group)
        if found and _words(blocks) < _SHORTEST and not _CHAPTER.match(title):
            found[-1][1].extend(blocks)
        else:
            found.append((title, blocks))
    return found


def _sized(found: list[tuple[str, list[Block]]]) -> Iterator[tuple[str, list[Block]]]:
    """A book without headings is cut by length."""
    for title, blocks in found:
        start = words = 0
        for at, block in enumerate(blocks):
            if words > _LONGEST:
                yield title, blocks[start:at]
                start, words = at, 0
            words += _words([block])
        yield title, blocks[start:]
