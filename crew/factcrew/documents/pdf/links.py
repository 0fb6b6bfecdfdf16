"""A page's link annotations, and the place in a block of what its lines cite."""

import ctypes
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import pypdfium2.raw as pdfium

from factcrew.documents.inline import plain
from factcrew.documents.model import Block, Link
from factcrew.documents.pdf.flow import Piece
from factcrew.documents.pdf.geometry import Citation, Fragment


def link_words(
    page: Any, words: list[Fragment], upright: Callable[[float, float], tuple[float, float]]
) -> None:
    """Give each word the address of the link that lies over it."""
    by_height: dict[int, list[tuple[float, float, str]]] = {}
    for box, url in _links(page):
        (left, right), (top, bottom) = map(
            sorted, zip(upright(box.left, box.top), upright(box.right, box.bottom), strict=True)
        )
        if bottom - top < page.get_height():
            for height in range(round(top), round(bottom) + 1):
                by_height.setdefault(height, []).append((left, right, url))
    for word in words if by_height else ():
        middle = (word.left + word.right) / 2
        level = by_height.get(round(word.baseline - word.size / 3), ())
        word.url = next((url for left, right, url in level if left <= middle <= right), "")


def _links(page: Any) -> Iterator[tuple[Any, str]]:
    at, link = ctypes.c_int(0), pdfium.FPDF_LINK()
    while pdfium.FPDFLink_Enumerate(page.raw, at, link):
        action, box = pdfium.FPDFLink_GetAction(link), pdfium.FS_RECTF()
        size = pdfium.FPDFAction_GetURIPath(page.pdf.raw, action, None, 0) if action else 0
        if size > 1 and pdfium.FPDFLink_GetAnnotRect(link, box):
            buffer = ctypes.create_string_buffer(size)
            pdfium.FPDFAction_GetURIPath(page.pdf.raw, action, buffer, size)
            yield box, buffer.value.decode("utf-8", "replace")


def drop_false_cents(pieces: list[Piece]) -> None:
    """Two raised digits after a price are a mark if the page has that note, or the mark before it was seen."""
    notes = {piece.note for piece in pieces}
    seen: set[str] = set()
    for piece in pieces:
        for at, (page, citation) in enumerate(piece.citations):
            label, before = citation.target[1:], citation.up_to
            if not citation.is_kept:
                seen.add(label)
            elif (
                len(label) == 2
                and label.isdecimal()
                and ((page, label) in notes or str(int(label) - 1) in seen)
            ):
                priced = f"{before[-8:].removesuffix('.')}.{label}"
                piece.lines = [(number, text.replace(priced, before[-8:])) for number, text in piece.lines]
                piece.citations[at] = page, citation._replace(is_kept=False)
                seen.add(label)


def with_citations(block: Block, citations: Iterable[Citation]) -> Block:
    """Lines are joined and lose their list markers, so each place is found again by the words up to it."""
    links: list[Link] = []
    printed, references, done = list(block.links), list(block.references), 0
    for citation in citations:
        words = plain(citation.up_to).rstrip("-").split()
        for lead in (" ".join(words[-count:]) for count in range(min(len(words), 6), 0, -1)):
            if (found := block.text.find(lead, max(done - len(lead), 0))) >= 0:
                done = found + len(lead)
                link = Link(citation.target, max(done - citation.length, 0), done)
                is_web = link.url.lower().startswith(("http://", "https://"))
                if not is_web:
                    references.append(link)
                else:
                    # A printed address may be cut short by a line's end; the annotation has all of it.
                    printed = [other for other in printed if other.end <= link.start or other.start >= done]
                    links.append(link)
                break
    return replace(
        block, links=tuple(sorted(printed + links, key=lambda link: link.start)), references=tuple(references)
    )
