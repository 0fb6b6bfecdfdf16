"""Reads a page's characters from PDFium and gathers them into fragments."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from factcrew.documents.pdf.geometry import Citation, Fragment, joined, main_size
from factcrew.documents.raising import labels_in, raised

# PDFium reports a hyphen at the end of a line as U+0002, with no line break after it.
_WORD = re.compile(r"[^\s\x02]+\x02?|\x02")
_FIGURES = re.compile(r"[\d.,%()-]+")
_LETTER_PAIR = re.compile(r"[A-Za-z](?=[a-z])")
_HYPHENS = str.maketrans("\x02\ufffe\u2010\u2011", "----")
# TeX's bitmap fonts map nothing to Unicode, and keep ligatures and punctuation at control codes.
_TEX_CODES = str.maketrans("\x0b\x0c\x0e\x0f\x10\x11\x15\x16\x1b\x1c\x1d\x1e\x1f\x88", "ﬀﬁﬃﬄ“”–—ﬀﬁﬂﬃﬄ•")
_BOLD = re.compile(r"bold|black|demi|heavy|-medi|cmbx|sfbx", re.IGNORECASE)
_MONOSPACE = re.compile(
    r"mono(?!type)|monl|courier|consol|menlo|typewriter|(?:cm|sf|tx)\w{0,2}tt", re.IGNORECASE
)
_FIXED_PITCH = 1
_WIDE_GAP = 0.9  # of the font size: more than a space, no more than a gutter
# TeX sets an accent as a character of its own, before the letter.
_ACCENTS = {"´": "\u0301", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c", "˚": "\u030a"}
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([aeiouyncrzAEIOUCSZ])")


class _Style(NamedTuple):
    size: float
    bold: bool
    monospace: bool
    angle: int


class Words(NamedTuple):
    words: list[Fragment]
    height: float  # of the page
    upright: Callable[[float, float], tuple[float, float]]  # from the file's coordinates to the words'
    slanted: str  # the text at any other angle


def read_words(page: Any) -> Words:
    """The page's words, turned upright. Text set at another angle is left out."""
    text_page = page.get_textpage()
    try:
        characters = _Characters(text_page.raw, page.get_bbox())
        words = list(characters.words())
    finally:
        text_page.close()
    angles: Counter[int] = Counter()
    for word, angle in words:
        angles[angle] += len(word.text)
    usual = angles.most_common(1)[0][0] if angles else 0
    left, bottom, right, top = page.get_bbox()
    height = right - left if usual in (90, 270) else top - bottom
    return Words(
        [word for word, angle in words if angle == usual],
        height,
        partial(characters.upright, angle=usual),
        "".join(word.text for word, angle in words if angle != usual),
    )


class _Characters:
    """Each call into PDFium is slow, so only the two ends of a word are measured."""

    def __init__(self, handle: Any, box: tuple[float, float, float, float]) -> None:
        self._handle, self._page_box = handle, box
        self._styles: dict[bytes, _Style] = {}
        self._box, self._x, self._y = pdfium.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
        self._fixed_pitch: dict[bytes, bool] = {}
        codes = (pdfium.FPDFText_GetUnicode(handle, at) for at in range(pdfium.FPDFText_CountChars(handle)))
        self._text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes).translate(
            _TEX_CODES
        )

    def words(self) -> Iterator[tuple[Fragment, int]]:
        for match in _WORD.finditer(self._text):
            start, end = match.span()
            if self._object(start) != self._object(end - 1):
                objects = [self._object(at) for at in range(start, end)]
                for at in range(start + 1, end):
                    if objects[at - match.start()] != objects[at - match.start() - 1]:
                        yield from self._parted(start, at)
                        start = at
            yield from self._parted(start, end)

    def _parted(self, start: int, end: int) -> list[tuple[Fragment, int]]:
        """Spreadsheets print neighbouring cells as one word with its characters spaced far apart."""
        word, angle = self._word(start, end)
        room = 0.6 if _FIGURES.fullmatch(self._text, start, end) else 1.2  # font sizes, for a character
        if end - start < 2 or word.width <= room * word.size * (end - start):
            return [(word, angle)]
        characters = [self._word(at, at + 1)[0] for at in range(start, end)]
        pairs = enumerate(pairwise(characters), start + 1)
        cuts = [at for at, (a, b) in pairs if b.left - a.right > _WIDE_GAP * word.size]
        return [self._word(first, last) for first, last in pairwise([start, *cuts, end])]

    def _object(self, at: int) -> bytes:
        return bytes(pdfium.FPDFText_GetTextObject(self._handle, at))

    def _word(self, start: int, end: int) -> tuple[Fragment, int]:
        key = self._object(start)
        style = self._styles.get(key) or self._styles.setdefault(key, self._style(start))
        pdfium.FPDFText_GetCharOrigin(self._handle, start, self._x, self._y)
        left, baseline = self.upright(self._x.value, self._y.value, style.angle)
        box = self._box
        pdfium.FPDFText_GetLooseCharBox(self._handle, end - 1, box)
        corners = (
            self.upright(box.left, box.top, style.angle),
            self.upright(box.right, box.bottom, style.angle),
        )
        spaced = " " if start and self._text[start - 1].isspace() else ""
        word = spaced + self._text[start:end].translate(_HYPHENS)
        right = max(left, corners[0][0], corners[1][0])
        return Fragment(word, left, right, baseline, style.size, style.bold, style.monospace), style.angle

    def upright(self, x: float, y: float, angle: int) -> tuple[float, float]:
        left, bottom, right, top = self._page_box
        if angle == 90:
            return y - bottom, x - left
        if angle == 180:
            return right - x, y - bottom
        if angle == 270:
            return top - y, right - x
        return x - left, top - y

    def _style(self, at: int) -> _Style:
        matrix, flags, buffer = pdfium.FS_MATRIX(), ctypes.c_int(), ctypes.create_string_buffer(128)
        pdfium.FPDFText_GetMatrix(self._handle, at, matrix)
        pdfium.FPDFText_GetFontInfo(self._handle, at, buffer, len(buffer), flags)
        font = buffer.value.decode("latin-1")
        scale = abs(matrix.a * matrix.d - matrix.b * matrix.c) / (math.hypot(matrix.a, matrix.b) or 1)
        size = round(abs(pdfium.FPDFText_GetFontSize(self._handle, at)) * scale, 1) or 10.0
        # OCR programs hide their text layer in a fixed-pitch font without glyphs.
        monospace = bool(flags.value & _FIXED_PITCH or _MONOSPACE.search(font)) and "GlyphLess" not in font
        monospace = monospace if font else self._has_fixed_pitch(at)
        angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15 % 360
        return _Style(size, bool(_BOLD.search(font)), monospace, angle)

    def _has_fixed_pitch(self, start: int) -> bool:
        """For a font without a name: whether the next letters in it all advance alike."""
        font = self._font(start)
        if font not in self._fixed_pitch:
            advances = {}
            for pair in islice(_LETTER_PAIR.finditer(self._text, start), 30):
                if self._font(pair.start()) == font == self._font(pair.end()):
                    advances[pair[0]] = self._left(pair.end()) - self._left(pair.start())
            if len(advances) < 5:
                return False
            self._fixed_pitch[font] = 0 < max(advances.values()) < 1.05 * min(advances.values())
        return self._fixed_pitch[font]

    def _font(self, at: int) -> bytes:
        return bytes(pdfium.FPDFTextObj_GetFont(pdfium.FPDFText_GetTextObject(self._handle, at)))

    def _left(self, at: int) -> float:
        pdfium.FPDFText_GetCharOrigin(self._handle, at, self._x, self._y)
        return self._x.value


def gather(words: list[Fragment]) -> Iterator[Fragment]:
    run: list[Fragment] = []
    for word in words:
        if run:
            size = max(word.size, run[-1].size)
            level = abs(word.baseline - run[-1].baseline) < 0.7 * size
            if not (level and -size < word.left - run[-1].right < _WIDE_GAP * size):
                yield from _fragment(run)
                run = []
        run.append(word)
    if run:
        yield from _fragment(run)


def _fragment(words: list[Fragment]) -> Iterator[Fragment]:
    size = main_size(words)
    body = max((word for word in words if word.size == size), key=lambda word: len(word.text))
    text, mark, right = "", "", words[0].left
    marks: list[tuple[int, str]] = []
    kept: set[int] = set()
    linked: list[tuple[int, int, str]] = []

    def read(mark: str, after: str) -> str:
        marks.append((len(text), mark))
        if (shown := raised(text, mark, after)).strip():
            kept.add(len(text))
        return shown

    for word in words:
        gap, right = word.left - right, word.right
        piece = " " + word.text.lstrip() if gap > 0.2 * size else word.text
        if gap < 0.12 * size and (mark or word.size < 0.9 * size):
            piece = piece.lstrip()  # PDFium makes up a space wherever the baseline shifts
        if word.size < 0.9 * size and body.baseline - word.baseline > 0.15 * size:
            mark += piece
        else:
            if mark:
                text += read(mark, piece) or " " * (mark[0] == " " and piece[0].isalnum())
            if word.url:
                start = len(text) + len(piece) - len(piece.lstrip())
                if linked and linked[-1][1:] == (len(text), word.url):
                    start = linked.pop()[0]
                linked.append((start, len(text) + len(piece), word.url))
            text += piece
            mark = ""
    if mark:
        text += read(mark, "")
    fragment = joined(words)
    fragment.text = _composed(text)
    fragment.size, fragment.baseline = size, body.baseline
    fragment.opening_mark = marks[0][1].strip() if marks and not marks[0][0] else ""
    for at, mark in marks:
        if at:
            linked += [(at, at, "#" + label) for one in mark.split() for label in labels_in(one)]
    fragment.citations = tuple(
        Citation(target, _composed(text[:end]), end - start, start in kept and start == end)
        for start, end, target in sorted(linked, key=lambda one: one[1])
    )
    if fragment.text:
        yield fragment


def _composed(text: str) -> str:
    text = _LOOSE_ACCENT.sub(lambda pair: unicodedata.normalize("NFC", pair[2] + _ACCENTS[pair[1]]), text)
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()
