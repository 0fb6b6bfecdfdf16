"""Finds tables by the gaps that line up from one line to the next."""

import re
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from factcrew.documents.pdf.geometry import Fragment, Line, joined

# Symbol fonts put their bullets in the private use area.
MARKER = re.compile(r"[•◦▪■●○‣∙·*–\-\x7f\uf000-\uf0ff]|\(?\d{1,3}[.)]|\(?[a-z]\)|\([ivx]{1,4}\)")
_LABEL = re.compile(rf"{MARKER.pattern}|\[\w+\]")

Grid = list[list[list[str]]]  # rows of cells, each cell as its lines
_Extent = tuple[float, float]


def lines_and_grids(lines: list[Line]) -> Iterator[Line | tuple[Grid, Fragment]]:
    """A column's content: ordinary lines, and tables with the first fragment of each."""
    lines = [[joined(line[:2]), *line[2:]] if _is_item(line) else line for line in lines]
    at = 0
    while at < len(lines):
        end, extents = _extent_of_table(lines, at)
        if end:
            yield _grid(lines[at:end], extents), lines[at][0]
            at = end
        else:
            yield lines[at]
            at += 1


def _is_item(line: Line) -> bool:
    return len(line) == 2 and bool(_LABEL.fullmatch(line[0].text))


def _extent_of_table(lines: list[Line], start: int) -> tuple[int, list[_Extent]]:
    """Where a table that begins at `start` ends, or 0, and how far each of its columns reaches."""
    first = lines[start]
    if len(first) < 2 or all(fragment.monospace for fragment in first):
        return 0, []
    extents = [(fragment.left, fragment.right) for fragment in first]
    end, rows, kept = start + 1, 1, extents
    for at in range(start + 1, len(lines)):
        line, size = lines[at], first[0].size
        drop = line[0].baseline - lines[at - 1][0].baseline
        widened = _widen(extents, line)
        if drop > 3.2 * size or widened is None or abs(line[0].size - size) > 0.25 * size:
            break
        extents = widened
        if len(line) > 1:
            end, rows, kept = at + 1, rows + 1, extents
        elif end == at and drop < 1.5 * size and (line[0].left > extents[0][1] or line[0].text[0].islower()):
            end, kept = at + 1, extents
    # The stretched spaces of justified text can line up by chance, but not for long and not widely.
    widest = max(b[0] - a[1] for a, b in pairwise(kept)) / first[0].size
    return (end, kept) if rows >= 2 and widest > (0.6 if rows > 3 else 1.1 if rows > 2 else 1.5) else (0, [])


def _widen(extents: list[_Extent], line: Line) -> list[_Extent] | None:
    """The columns with `line` added, or None if it would run two of them together."""
    for fragment in line:
        touched = [extent for extent in extents if extent[0] < fragment.right and fragment.left < extent[1]]
        if len(touched) > 1:
            return None
        left, right = touched[0] if touched else (fragment.left, fragment.right)
        others = [extent for extent in extents if extent not in touched]
        extents = sorted([*others, (min(left, fragment.left), max(right, fragment.right))])
    return extents


def _grid(lines: list[Line], extents: list[_Extent]) -> Grid:
    drops = [0.0, *(b[0].baseline - a[0].baseline for a, b in pairwise(lines))]
    fullest = max(map(len, lines))
    row_drop = median(
        [d for d, line in zip(drops[1:], lines[1:], strict=True) if len(line) == fullest] or [0]
    )
    grid: Grid = []
    for line, drop in zip(lines, drops, strict=True):
        opens_first_column = line[0].left <= extents[0][1]
        runs_on = line[0].text[0].islower() if len(line) == 1 else False
        wrapped = drop < 1.5 * line[0].size and (
            drop < 0.85 * row_drop or runs_on or (not opens_first_column and len(line) <= len(extents) / 2)
        )
        if not grid or not wrapped:
            grid.append([[] for _ in extents])
        for fragment in line:
            column = max(at for at, (left, _) in enumerate(extents) if left <= fragment.left)
            grid[-1][column].append(fragment.text)
    return grid
