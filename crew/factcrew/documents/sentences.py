"""Splits a block's text into sentences."""

import re
from collections.abc import Iterator

import sentencex

from factcrew.documents.model import Block

_WINDOW = 5000
_CODE = re.compile(r"`[^`]{1,500}`")
# Inch marks would open a quotation, "approx. 3" would be cut, and the splitter takes only valid Unicode.
_MISLEADING = re.compile(
    r'(?<=\d)"(?= ?[a-z])|(?<=\b[Aa]pprox)\.|(?<=\b[ap]\.m)\.(?= (?:[A-Z]+[a-z]*day|[A-Z]{2,4})\b)'
    r"|[\ud800-\udfff]"
)
# The splitter takes these units for initials or abbreviations.
_AFTER_UNIT = re.compile(
    r"(?<=\d) ?(?:°?[ABCFGJKLMNVWghlms]|min|sec|hrs?|ft|lbs?|oz|mi|km|kg)\. +(?=[A-Z][a-z ])"
)


def sentences_of(block: Block) -> list[tuple[int, int]]:
    """A row, a heading or a code block counts as one."""
    return split_sentences(block.text) if block.kind in ("paragraph", "item") else [(0, len(block.text))]


def split_sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence of `text`, without the white space around it."""
    masked = _MISLEADING.sub("x", _CODE.sub(lambda code: "X" * len(code[0]), text))
    sentences, start = [], 0
    for end in sorted({*_cuts(masked), *(unit.end() for unit in _AFTER_UNIT.finditer(masked)), len(text)}):
        piece = text[start:end]
        # "C.UTF-8" and "!=" end no sentence.
        if end < len(text) and piece.endswith((".", "!", "?")) and not text[end].isspace():
            continue
        if piece.strip():
            sentences.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
        start = end
    return sentences


def _cuts(text: str) -> Iterator[int]:
    """Where sentences start. The splitter sees a window at a time, which keeps the time linear."""
    start = 0
    while start < len(text):
        window = text[start : start + _WINDOW]
        cuts, at = [], 0
        for sentence in sentencex.segment("en", window):
            if sentence.strip() and (found := window.find(sentence, at)) >= 0:
                cuts.append(found)
                at = found + len(sentence)
        yield from (start + cut for cut in cuts[1:])
        if start + _WINDOW >= len(text):
            return
        start += cuts[-1] if len(cuts) > 1 else _WINDOW
