"""A PDF's pages as they are printed, and where on them a quote stands."""

import ctypes
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from difflib import SequenceMatcher
from io import BytesIO
from typing import Any, NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from factcrew.documents.pdf.reader import PDFIUM
from factcrew.errors import InputError

Box = tuple[float, float, float, float]  # left, top, width and height, as shares of the page

_LONG_SIDE = 1800  # pixels
_GRID = 10_000
# Notes' marks and running heads break a quote into runs. Shorter ones than this are found anywhere.
_SHORTEST_RUN = 8


class PagePicture(NamedTuple):
    number: int
    width: float
    height: float
    boxes: list[Box]


def page_count(data: bytes) -> int:
    with PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
        return len(pdf)


def render(data: bytes, name: str, number: int) -> bytes:
    """As PNG."""
    picture = BytesIO()
    try:
        with (
            PDFIUM,
            closing(pypdfium2.PdfDocument(data)) as pdf,
            closing(pdf[number - 1]) as page,
            closing(page.render(scale=_LONG_SIDE / max(page.get_size()))) as bitmap,
        ):
            image = bitmap.to_pil().copy()
    except pypdfium2.PdfiumError:
        raise InputError(f"{name}: it has no page {number} that can be shown; open the file itself") from None
    image.save(picture, "PNG", compress_level=3)
    return picture.getvalue()


def pictures_of(data: bytes, numbers: range, quote: str) -> list[PagePicture]:
    """The first of these pages, and any other that the quote runs on to. A scan has no boxes."""
    with PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
        pages = [pdf[number - 1] for number in numbers]
        texts = [page.get_textpage() for page in pages]
        letters = [(letter, at, index) for at, text in enumerate(texts) for letter, index in _letters(text)]
        boxes: list[list[Box]] = [[] for _ in pages]
        for start, end in _runs("".join(letter for letter, _, _ in letters), _plain(quote)):
            for at, (page, text) in enumerate(zip(pages, texts, strict=True)):
                if indexes := [index for _, own, index in letters[start:end] if own == at]:
                    boxes[at] += _boxes(page, text, indexes[0], indexes[-1] + 1)
        return [
            PagePicture(number, page.get_width(), page.get_height(), own)
            for number, page, own in zip(numbers, pages, boxes, strict=True)
            if own or number == numbers[0]
        ]


def _plain(text: str) -> str:
    """Letters and digits alone, since hyphens and spaces depend on the line."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def _character(text: Any, index: int) -> str:
    return chr(min(pdfium.FPDFText_GetUnicode(text.raw, index), 0x10FFFF))


def _letters(text: Any) -> Iterator[tuple[str, int]]:
    return (
        (letter, index) for index in range(text.count_chars()) for letter in _plain(_character(text, index))
    )


def _runs(letters: str, quote: str) -> list[tuple[int, int]]:
    if (start := letters.find(quote)) >= 0:
        return [(start, start + len(quote))]
    found = SequenceMatcher(None, letters, quote, autojunk=False).get_matching_blocks()
    runs = [(run.a, run.a + run.size) for run in found if run.size >= _SHORTEST_RUN]
    return runs if len(quote) - sum(end - start for start, end in runs) < 2 * _SHORTEST_RUN else []


def _boxes(page: Any, text: Any, start: int, end: int) -> Iterator[Box]:
    """With the signs that touch the first word and the last."""
    while start and _is_sign(_character(text, start - 1)):
        start -= 1
    while end < text.count_chars() and _is_sign(_character(text, end)):
        end += 1
    for number in range(text.count_rects(start, end - start)):
        left, bottom, right, top = text.get_rect(number)
        (x, y), (other_x, other_y) = _shown_at(page, left, top), _shown_at(page, right, bottom)
        yield min(x, other_x), min(y, other_y), abs(other_x - x), abs(other_y - y)


def _is_sign(character: str) -> bool:
    return not (character.isalnum() or character.isspace())


def _shown_at(page: Any, x: float, y: float) -> tuple[float, float]:
    """PDFium allows for the page's rotation and crop."""
    across, down = ctypes.c_int(), ctypes.c_int()
    pdfium.FPDF_PageToDevice(page.raw, 0, 0, _GRID, _GRID, 0, x, y, across, down)
    return across.value / _GRID, down.value / _GRID
