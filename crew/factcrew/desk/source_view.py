"""A source as the page shows it beside the draft: the part that holds a quote, with the quote's place."""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import groupby

from pydantic import BaseModel, Field

from factcrew.desk.layout import Element, elements_of
from factcrew.documents import Block, Document, read_bytes
from factcrew.documents.model import end_to_end
from factcrew.documents.outline import Outline
from factcrew.documents.pdf.pictures import PagePicture, page_count, pictures_of
from factcrew.documents.positions import lines_of
from factcrew.documents.quoting import find_quote
from factcrew.documents.reading import is_pdf
from factcrew.errors import InputError
from factcrew.runtime.urls import is_url
from factcrew.schema import Evidence
from factcrew.web.client import unpacked

_BLOCKS = 300  # in a part
_LINES = 20  # of code in a block


class SourceView(BaseModel):
    name: str
    part: int = Field(description="From 1. A PDF's parts are its pages.")
    parts: int
    elements: list[Element]
    marks: list[tuple[int, int]] = Field(description="The quote, in the offsets of the elements' pieces.")
    pictures: list[PagePicture] = Field(default=[], description="[page, width, height, the quote's boxes]")


def view(name: str, content: bytes, evidence: Evidence, part: int | None) -> SourceView:
    """Without `part`, the one that has the quote."""
    if is_pdf(content):
        return _pdf_view(name, content, evidence, part)
    document = _read(name, content)
    place = find_quote(document, evidence)
    parts = -(-len(document.blocks) // _BLOCKS)
    part = min(part or (1 + document.index(place.block) // _BLOCKS if place else 1), parts)
    return SourceView(
        name=name,
        part=part,
        parts=parts,
        elements=elements_of(document.blocks[(part - 1) * _BLOCKS : part * _BLOCKS]),
        marks=[(span.start, span.end) for span in place.spans] if place else [],
    )


def _pdf_view(name: str, content: bytes, evidence: Evidence, part: int | None) -> SourceView:
    """Only the page is read, with the next, on to which the quote may run."""
    parts = page_count(content)
    part = min(part or evidence.page or 1, parts)
    has_quote = part == (evidence.page or 1)
    pages = range(part, min(part + has_quote, parts) + 1)
    shown = pictures_of(content, pages, evidence.quote * has_quote)
    result = SourceView(name=name, part=part, parts=parts, elements=[], marks=[], pictures=shown)
    with suppress(InputError):  # The page may have no text.
        document = read_bytes(content, name, pages=pages)
        result.elements = elements_of(
            [one for one in document.blocks if one.pages and one.pages[0][1] == part]
        )
        if has_quote and (place := find_quote(document, evidence)):
            result.marks = [(span.start, span.end) for span in place.spans]
    return result


@lru_cache(maxsize=2)
def _read(name: str, content: bytes) -> Document:
    document = unpacked(content) if is_url(name) else read_bytes(content, name)
    if document.format == "jsonl":
        text, blocks = end_to_end(_under_titles(document.blocks))
        return replace(document, text=text, blocks=blocks)
    if document.format in ("python", "pyproject"):
        outline, lines = Outline(), list(lines_of(document.text))
        for start in range(0, len(lines), _LINES):
            outline.code_lines(lines[start : start + _LINES])
        return replace(document, blocks=outline.blocks)
    return document


def _under_titles(blocks: list[Block]) -> list[Block]:
    return [
        block
        for (record, headings), own in groupby(blocks, lambda one: (one.record, one.headings))
        for block in (Block("heading", headings[0] if headings else f"Record {record}", record=record), *own)
    ]
