"""Finds a finding's quote again in the source that it was taken from."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from factcrew.documents.model import Block, Document
from factcrew.schema import Evidence, Span

COLUMN_GAP = " | … | "  # in a quote, stands for the columns of a wide table that are left out


class Place(NamedTuple):
    block: Block
    spans: list[Span]


def find_quote(document: Document, evidence: Evidence) -> Place | None:
    """Where the same words stand more than once, those at the evidence's record, line, page and section."""

    def distance(place: Place) -> tuple[int, ...]:
        block, span = place.block, place.spans[-1]
        names = (*block.headings, block.caption, block.section)
        return (
            block.record != evidence.record,
            abs((span.line or 0) - (evidence.line or 0)),
            span.page != evidence.page,
            -sum(name[:40] in (evidence.section or "") for name in names if name),
            -len({cell.header for cell in block.cells}.intersection(evidence.columns)),
            len(block.text),
        )

    places = list(_in_blocks(document, evidence.quote)) or list(_in_text(document, evidence.quote))
    return min(places, key=distance, default=None)


def _in_blocks(document: Document, quote: str) -> Iterator[Place]:
    label, _, words = quote.rpartition(COLUMN_GAP)
    for block in document.blocks:
        if (whole := document.quote(block, 0, len(block.text))).startswith(label):
            for match in re.finditer(re.escape(words), whole):
                stretches = [(0, len(label))] * bool(label) + [(match.start(), len(words))]
                yield Place(block, [_span(document, block, *stretch) for stretch in stretches])


def _span(document: Document, block: Block, at: int, size: int) -> Span:
    """A quote may have markup that the block's text lacks, so its offsets are searched for."""

    def quoted(end: int) -> int:
        return len(document.quote(block, 0, end))

    ends = range(1, len(block.text) + 1)
    start, last = bisect_right(ends, at, key=quoted), bisect_left(ends, at + size, key=quoted)
    return document.span(block, start, min(last + 1, len(block.text)))


def _in_text(document: Document, quote: str) -> Iterator[Place]:
    """For code, and for a part of a PDF whose lines are joined in another way when it is read alone."""
    words = re.findall(r"[^\W_]+", quote)
    exact, loose = r"\s+".join(map(re.escape, quote.split())), r"[\W_]*".join(words)
    for match in list(re.finditer(exact, document.text)) or re.finditer(loose or exact, document.text):
        for block, *_ in document.stretches(*match.span()):
            yield Place(block, [document.place(Span(text=match[0], start=match.start(), end=match.end()))])
            break
