"""Reads scanned pages with the optional OCR engine."""

from functools import cache
from importlib.util import find_spec
from statistics import median
from typing import Any

from factcrew.documents.pdf.geometry import Fragment

_LONG_SIDE = 2000  # pixels; about 170 dots an inch on a letter page
_BORDER = 120  # pixels
_INK = 160  # of 255


def available() -> bool:
    return find_spec("rapidocr") is not None


def read_fragments(page: Any) -> tuple[list[Fragment], float]:
    """The lines of text in a picture of `page`, and the page's height."""
    width, height = page.get_size()
    scale = _LONG_SIDE / max(width, height)
    bitmap = page.render(scale=scale)
    try:
        picture = bitmap.to_numpy().copy()
    finally:
        bitmap.close()
    # The engine misses text on a page that is mostly blank, so it is shown only the part with ink.
    rows, columns = (picture.min(axis=2) < _INK).nonzero()
    if not rows.size:
        return [], height
    top, left = max(rows.min() - _BORDER, 0), max(columns.min() - _BORDER, 0)
    result = _engine()(picture[top : rows.max() + _BORDER, left : columns.max() + _BORDER].copy())
    if not result.txts:
        return [], height
    corner = [left, top]
    found = [
        (text.strip(), (box + corner) / scale) for text, box in zip(result.txts, result.boxes, strict=True)
    ]
    heights = [float(box[3][1] - box[0][1]) for _, box in found]
    usual = median(heights)
    fragments = []
    for (text, box), tall in zip(found, heights, strict=True):
        # A box's height depends on the letters in it, so only a marked difference tells of another font.
        size = max(round(0.8 * (tall if tall > 1.4 * usual else usual)), 1)
        baseline = float(box[:, 1].mean()) + 0.3 * size
        if text:
            fragments.append(Fragment(text, float(box[:, 0].min()), float(box[:, 0].max()), baseline, size))
    return fragments, height


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False})
