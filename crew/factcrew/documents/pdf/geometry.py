"""Text with its place on a page. Distances are in points, measured from the top left."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

SENTENCE_END = re.compile(r"[.!?][\"'”’)\]]*$")


class Citation(NamedTuple):
    target: str  # an address, or "#" and a note's mark
    up_to: str  # the text of its fragment, to where it ends
    length: int = 0  # of a link's words
    is_kept: bool = False  # raised text that stays, as an exponent does; a mark only if a note has it


@dataclass(slots=True)
class Fragment:
    """Words on one baseline with no wide gap between them."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool = False
    monospace: bool = False
    opening_mark: str = ""  # a raised mark before the first word, as a footnote has
    citations: tuple[Citation, ...] = ()
    url: str = ""  # of the link over a single word

    @property
    def width(self) -> float:
        return self.right - self.left


Line = list[Fragment]


@dataclass(slots=True)
class TableCell:
    lines: list[str]
    columns: int = 1
    rows: int = 1
    bold: bool = False

    @property
    def text(self) -> str:
        return " ".join(self.lines)


@dataclass(slots=True)
class Table:
    rows: list[list[TableCell]]
    header_rows: int
    place: Fragment  # its top edge, or its first words
    caption: str = ""
    rules: list[float] = field(default_factory=list)  # where the vertical ones stand
    words: list[Fragment] = field(default_factory=list)  # of a ruled table, whose text is in no line

    @property
    def width(self) -> int:
        return sum(cell.columns for cell in self.rows[0])


@dataclass(slots=True)
class Page:
    number: int
    height: float
    lines: list[Line]
    label: str = ""
    tables: list[Table] = field(default_factory=list)  # the ruled ones
    slanted: str = ""  # text at another angle, which is not read
    struck: list[str] = field(default_factory=list)


def text_of(line: Line) -> str:
    return " ".join(fragment.text for fragment in line)


def into_lines(fragments: Iterable[Fragment]) -> list[Line]:
    """Fragments that share a baseline, top to bottom and left to right."""
    lines: list[Line] = []
    for fragment in sorted(fragments, key=lambda fragment: fragment.baseline):
        if lines and fragment.baseline - lines[-1][0].baseline < 0.4 * min(fragment.size, lines[-1][0].size):
            lines[-1].append(fragment)
        else:
            lines.append([fragment])
    return [sorted(line, key=lambda fragment: fragment.left) for line in lines]


def main_size(fragments: Iterable[Fragment]) -> float:
    """The font size that most of the characters have."""
    sizes: Counter[float] = Counter()
    for fragment in fragments:
        sizes[fragment.size] += len(fragment.text)
    return sizes.most_common(1)[0][0] if sizes else 10.0


def joined(line: Sequence[Fragment]) -> Fragment:
    """One fragment for all of `line`, in the size that most of it has."""
    main = max(line, key=lambda fragment: len(fragment.text))
    if any(fragment.size != main.size for fragment in line):
        size = main_size(line)
        main = max((fragment for fragment in line if fragment.size == size), key=lambda f: len(f.text))
    return Fragment(
        text_of(list(line)),
        line[0].left,
        line[-1].right,
        main.baseline,
        main.size,
        all(fragment.bold for fragment in line),
        all(fragment.monospace for fragment in line),
        line[0].opening_mark,
        tuple(citation for fragment in line for citation in fragment.citations),
    )
