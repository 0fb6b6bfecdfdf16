"""Maps from a block's plain text back to the document's text."""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

_LINE_END = re.compile(r"\r\n?|\n")


class Stretch(NamedTuple):
    """`start:end` of a block's text, which `first:last` of the document's text spells."""

    start: int
    end: int
    first: int
    last: int

    @property
    def literal(self) -> bool:
        """Whether the two sides match character for character, unlike an entity or an escape."""
        return self.end - self.start == self.last - self.first


@dataclass(frozen=True, slots=True)
class Origin:
    """The stretches that make up a block's text, and those that inline markup encloses.

    Both are packed into bytes, since a corpus has hundreds of thousands of them.
    """

    runs: bytes = b""
    markup: bytes = b""

    @classmethod
    def of(cls, runs: Iterable[Stretch], markup: Iterable[Stretch] = ()) -> "Origin":
        return cls(_pack(runs), _pack(sorted(markup, key=lambda stretch: stretch.end)))

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """The document offsets of `start:end`, widened so that markup stays balanced."""
        if not self.runs:
            return 0, 0
        first, last = self.spelling(start, end)
        if end <= start:
            return first, first
        ends = memoryview(self.markup).cast("I")[1::4]
        size = 4 * ends.itemsize
        for enclosed in _unpack(
            self.markup[size * bisect_right(ends, start) : size * bisect_right(ends, end)]
        ):
            if start <= enclosed.start and enclosed[:2] != (start, end):
                first, last = min(first, enclosed.first), max(last, enclosed.last)
        if last <= first:
            # Nothing here is spelled in this block, as with a cell merged down from the row above.
            numbers = memoryview(self.runs).cast("I")
            return numbers[2], max(numbers[2], numbers[-1])
        return first, last

    def spelling(self, start: int, end: int) -> tuple[int, int]:
        """The document offsets of `start:end`, from its first character to its last."""
        numbers = memoryview(self.runs).cast("I")
        head, tail = _run_at(numbers, start), _run_at(numbers, max(start, end - 1))
        first = min(head.first + start - head.start, head.last) if head.literal else head.first
        return first, min(tail.first + end - tail.start, tail.last) if tail.literal else tail.last

    def within(self, first: int, last: int) -> tuple[int, int] | None:
        """The stretch of the block's text that `first:last` of the document's text spells, if any."""
        found = [
            (run.start + max(first - run.first, 0), run.end - max(run.last - last, 0))
            if run.literal
            else (run.start, run.end)
            for run in _unpack(self.runs)
            if max(first, run.first) < min(last, run.last)
        ]
        return (found[0][0], found[-1][1]) if found else None

    def after(self, start: int) -> "Origin":
        """The origin of the text from `start` on."""

        def cut(run: Stretch) -> Stretch:
            skipped = max(start - run.start, 0) if run.literal else 0
            return Stretch(max(run.start - start, 0), run.end - start, run.first + skipped, run.last)

        return Origin.of(
            (cut(run) for run in _unpack(self.runs) if run.end > start),
            (cut(enclosed) for enclosed in _unpack(self.markup) if enclosed.start >= start),
        )

    def stretches(self) -> Iterator[Stretch]:
        return _unpack(self.runs)

    def enclosures(self) -> Iterator[Stretch]:
        return _unpack(self.markup)

    def added(self) -> set[int]:
        """The offsets of characters that the reader added, such as backticks for a <code> element."""
        return {at for run in _unpack(self.runs) if run.first == run.last for at in range(run.start, run.end)}


@dataclass
class Placement:
    """Where the pieces of a parser's copy of some text stand in the document."""

    starts: list[int] = field(default_factory=list)
    firsts: list[int] = field(default_factory=list)

    def add(self, start: int, first: int) -> None:
        self.starts.append(start)
        self.firsts.append(first)

    def __call__(self, start: int, end: int) -> tuple[int, int]:
        first = self._offset(start)
        return first, self._offset(end - 1) + 1 if end > start else first

    def _offset(self, at: int) -> int:
        piece = max(bisect_right(self.starts, at) - 1, 0)
        return self.firsts[piece] + max(at - self.starts[piece], 0)


def line_starts(text: str) -> list[int]:
    """The offset of each line. Unlike `str.splitlines`, only CR and LF end a line, as in an editor."""
    return [0, *(match.end() for match in _LINE_END.finditer(text))]


def lines_of(text: str) -> Iterator[tuple[int, str]]:
    """Each line's offset and its text without the line ending."""
    start = 0
    for match in _LINE_END.finditer(text):
        yield start, text[start : match.start()]
        start = match.end()
    if start < len(text):
        yield start, text[start:]


def _pack(stretches: Iterable[Stretch]) -> bytes:
    return array("I", chain.from_iterable(stretches)).tobytes()


def _unpack(packed: bytes) -> Iterator[Stretch]:
    numbers = memoryview(packed).cast("I")
    return (Stretch(*numbers[at : at + 4]) for at in range(0, len(numbers), 4))


def _run_at(numbers: Sequence[int], offset: int) -> Stretch:
    at = 4 * max(bisect_right(numbers[::4], offset) - 1, 0)
    return Stretch(*numbers[at : at + 4])
