"""Gathers lines into paragraphs, headings, lists and listings, across columns and pages."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from factcrew.documents.model import BlockKind
from factcrew.documents.pdf.columns import split_columns
from factcrew.documents.pdf.geometry import SENTENCE_END, Citation, Fragment, Line, Page, Table, joined
from factcrew.documents.pdf.grids import MARKER, lines_and_grids
from factcrew.documents.pdf.placing import carry_header, with_tables

CAPTION = re.compile(r"(Table|Figure|Fig\.|Exhibit) [A-Z]?[\d.-]*\d\b(?! [a-z])")
_ITEM = re.compile(rf"(?:{MARKER.pattern}) +")
_NOTE_MARK = re.compile(r"\[?(\d{1,3}(?=[.)\]]? +[^\d\sa-z])|[*∗†‡]+)")
_ORNAMENT = re.compile(r"([a-z])\1{3,}")  # a rule set in a font that files its pieces under a letter
_SMALLER = 0.93  # than the body's size, for a note
_LARGER = 1.12  # than the body's size, for a heading
_LONGEST_HEADING = 200


@dataclass(slots=True)
class Piece:
    """A block in the making: its lines with the page of each, or a table."""

    kind: BlockKind
    last: Fragment
    lines: list[tuple[int, str]] = field(default_factory=list)
    table: Table | None = None
    filled: bool = False  # whether the last line reaches the column's edge
    bold: bool = False
    label: str = ""
    citations: list[tuple[int, Citation]] = field(default_factory=list)  # by page
    opening_mark: str = ""
    note: tuple[int, str] | None = None  # a footnote: the page and the mark that cite it

    @property
    def text(self) -> str:
        return " ".join(text for _, text in self.lines)


class Flow:
    def __init__(self, pages: Sequence[Page], body_size: float) -> None:
        self.pieces: list[Piece] = []
        self._body_size = body_size
        self._leading = _usual_leading(pages)
        fragments = [fragment for page in pages for line in page.lines for fragment in line]
        self._typewritten = all(fragment.monospace for fragment in fragments if len(fragment.text) > 30)
        self._typewritten &= sum(fragment.monospace for fragment in fragments) > 0.9 * len(fragments)
        self._interrupted: Piece | None = None  # body text that the end of a column cut short
        self._last_note: Piece | None = None  # the note that ended the column before

    def add_page(self, page: Page) -> None:
        if self.pieces and self.pieces[-1].lines[-1][0] < page.number - 1:
            self._interrupted = None
        done = len(self.pieces)
        for part in with_tables(split_columns(page.lines), page.tables):
            if isinstance(part, Table):
                self._add_table(part, page.number, at_top=len(self.pieces) == done)
            else:
                self._add_column(part, page.number)

    def finish(self) -> list[Piece]:
        self.pieces = _rejoined(self.pieces)
        for piece in self.pieces:
            if piece.kind in ("paragraph", "item") and not piece.note and self._is_heading(piece):
                piece.kind = "heading"
        return self.pieces

    def _add_column(self, lines: list[Line], page: int) -> None:
        edges = sorted(line[-1].right for line in lines)
        right = edges[len(edges) * 9 // 10]
        done = len(self.pieces)
        waiting, current, body = self._interrupted, None, None
        for line in lines_and_grids(lines):
            if isinstance(line, Table):
                self._add_table(line, page, at_top=len(self.pieces) == done)
                current = None
                continue
            whole = joined(line)
            if _ORNAMENT.fullmatch(whole.text):
                current = None
                continue
            if current is None or not self._continues(current, whole, right):
                current = waiting if waiting and _resumes(waiting, whole, right) else self._start(whole)
            if current.kind == "code":
                whole.text = _spaced(line)
            elif current.kind == "item" and not current.lines and not self._is_large(whole):
                if not whole.bold and (marker := _ITEM.match(whole.text)):
                    current.label = "".join(filter(str.isalnum, marker[0]))
                    whole.text = whole.text[marker.end() :]
            current.citations += [(page, citation) for citation in whole.citations]
            current.lines.append((page, whole.text))
            current.last, current.bold = whole, current.bold and whole.bold
            current.filled = whole.right > right - 0.2 * (right - whole.left) and len(whole.text) > 25
            if whole.size > _SMALLER * self._body_size and not CAPTION.match(current.lines[0][1]):
                waiting, body = None, current
        # A note or a table below the body text does not end its sentence.
        if body or len(self.pieces) == done:
            self._interrupted = body
        elif current:
            self._interrupted = waiting or current
        self._find_notes(self.pieces[done:], page)

    def _find_notes(self, column: list[Piece], page: int) -> None:
        """Notes are the small type that ends a column, from the first mark or the last column's note on."""
        small = takewhile(
            lambda piece: (
                piece.kind in ("paragraph", "item") and piece.last.size < _SMALLER * self._body_size
            ),
            reversed(column),
        )
        last, self._last_note = self._last_note, None
        for piece in reversed(list(small)):
            printed = _NOTE_MARK.match(piece.lines[0][1])
            if mark := piece.opening_mark or piece.label or (printed[1] if printed else ""):
                piece.note = page, mark
            elif last and last.last.size == piece.last.size and not CAPTION.match(piece.lines[0][1]):
                runs_on = last is self._last_note or not SENTENCE_END.search(last.last.text)
                piece.note = last.note if runs_on else None
            if piece.note:
                last = self._last_note = piece

    def _add_table(self, table: Table, page: int, *, at_top: bool) -> None:
        before = next((piece for piece in reversed(self.pieces) if not piece.note), None)
        if at_top and before and before.table:
            carry_header(before.table, table)
        self.pieces.append(Piece("row", table.place, [(page, "")], table))

    def _start(self, line: Fragment) -> Piece:
        kind: BlockKind = "code" if self._is_code(line) else "item" if _ITEM.match(line.text) else "paragraph"
        self.pieces.append(Piece(kind, line, bold=line.bold, opening_mark=line.opening_mark))
        return self.pieces[-1]

    def _continues(self, piece: Piece, line: Fragment, right: float) -> bool:
        last = piece.last
        drop = (line.baseline - last.baseline) / max(last.size, line.size)
        if piece.kind == "code":
            return self._is_code(line) and drop < 3 * self._leading
        finished = bool(SENTENCE_END.search(last.text)) or last.text.endswith(":")
        runs_on = not finished and (line.text[0].islower() or last.text.endswith((",", "-")))
        if line.opening_mark and (finished or line.size < _SMALLER * self._body_size):
            return False
        if drop > (1.6 if runs_on else 1.25) * self._leading:
            return False
        if self._is_code(line):
            return piece.filled and not finished
        if abs(line.size - last.size) > 0.1 * last.size and not last.monospace:
            return False
        if _ITEM.match(line.text) and (
            finished or piece.kind == "item" or not piece.filled or line.text[0] == "•"
        ):
            return False
        if runs_on:
            return True
        if piece.bold != line.bold and not (piece.filled and not finished and line.bold):
            return False
        if self._is_large(line):
            return True
        if finished and piece.kind != "item" and line.left > last.left + 0.8 * line.size:
            return False
        first_word = line.width * (len(line.text.split()[0]) + 1) / len(line.text)
        return last.right + first_word > right - 0.15 * (right - last.left)

    def _is_code(self, line: Fragment) -> bool:
        return line.monospace and not self._typewritten

    def _is_large(self, line: Fragment) -> bool:
        return line.size > _LARGER * self._body_size

    def _is_heading(self, piece: Piece) -> bool:
        text = piece.text
        if len(text) > _LONGEST_HEADING or CAPTION.match(text) or not any(map(str.isalpha, text)):
            return False
        if text.endswith((".", ",", ";")) and text.count(" ") > 2:
            return False
        emphasised = piece.bold and len(piece.lines) <= 2 and piece.last.size > _SMALLER * self._body_size
        return self._is_large(piece.last) or (emphasised and text[0].isalnum())


def _rejoined(pieces: list[Piece]) -> list[Piece]:
    """Each size of type runs on by itself, as a note does below the next column's body text."""
    kept: list[Piece] = []
    latest: dict[float, Piece] = {}
    for piece in pieces:
        page, opening = piece.lines[0]
        before = latest.get(piece.last.size)
        if before and piece.kind == "paragraph" and opening[:1].islower() and not piece.opening_mark:
            is_broken = bool(re.search(r"[^\W\d][-\xad]$", before.last.text))
            is_cut = before.note and before.filled and not SENTENCE_END.search(before.last.text)
            if (is_broken or (is_cut and piece.note == before.note)) and page - before.lines[-1][0] <= 1:
                before.lines += piece.lines
                before.citations += piece.citations
                before.last, before.filled = piece.last, piece.filled
                continue
        kept.append(piece)
        if piece.kind in ("paragraph", "item"):
            latest[piece.last.size] = piece
    return kept


def _resumes(piece: Piece, line: Fragment, right: float) -> bool:
    """Whether `line`, at the top of a column, goes on with the sentence that `piece` left unfinished."""
    last = piece.last
    if (
        piece.kind == "code"
        or line.monospace > last.monospace
        or abs(line.size - last.size) > 0.1 * last.size
    ):
        return False
    if line.opening_mark or _ITEM.match(line.text) or CAPTION.match(line.text):
        return False
    if line.text[0].islower():
        return True
    if line.text.isupper() and line.right < right - 3 * line.size and not last.text[-1].islower():
        return False
    return piece.filled and line.bold == last.bold and not SENTENCE_END.search(last.text)


def _spaced(line: Line) -> str:
    """A line of a listing, with its wide gaps as spaces."""
    text = line[0].text
    for before, fragment in pairwise(line):
        text += (
            " " * min(max(round((fragment.left - before.right) / (0.6 * fragment.size)), 1), 80)
            + fragment.text
        )
    return text


def _usual_leading(pages: Sequence[Page]) -> float:
    """The distance between a paragraph's baselines, in font sizes."""
    drops = Counter(
        round((below[0].baseline - above[0].baseline) / above[0].size, 1)
        for page in pages
        for above, below in pairwise(page.lines)
        if below[0].text[0].islower() and abs(above[0].left - below[0].left) < 3 * above[0].size
    )
    return next((drop for drop, _ in drops.most_common() if 1 <= drop <= 2.6), 1.25)
