"""reStructuredText is told by its alignment, so a change in a title or a table has to be made room for."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence

from factcrew.documents.changes import Change
from factcrew.documents.positions import lines_of

_BORDER = re.compile(r"\s*(?:\+(?:[-=]+\+)+|=+(?: +=+)+)\s*")
_RULE = re.compile(r"([^\w\s])\1{2,}")
_Lines = list[tuple[int, str]]


def fitted(text: str, changes: Sequence[Change]) -> list[Change]:
    """The changes, with those that lengthen a title's rules and keep a table's columns in line."""
    lines = list(lines_of(text))
    starts, growth = [start for start, _ in lines], defaultdict[int, list[tuple[int, int]]](list)
    for start, end, new in changes:
        at = bisect_right(starts, start) - 1
        if "\n" not in text[start:end] + new:
            growth[at].append((start - starts[at], len(new) - (end - start)))
    tables = {_table(lines, at) for at in growth}
    more = [one for table in tables for one in _columns(lines, table, growth)]
    more += (one for at in growth if not _table(lines, at) for one in _rules(lines, at, growth[at]))
    cut = [change for change in changes if "\n" in text[change.start : change.end]]
    return [*changes, *(one for one in more if not any(start <= one.start < end for start, end, _ in cut))]


def _rules(lines: _Lines, at: int, growth: list[tuple[int, int]]) -> Iterator[Change]:
    length = len(lines[at][1].rstrip()) + sum(by for _, by in growth)
    under = "".join(line for _, line in lines[at + 1 : at + 2])
    for start, line in lines[max(at - 1, 0) : at + 2] if _RULE.fullmatch(under) else ():
        if line == under and len(line) < length:
            yield Change(start + len(line), start + len(line), line[0] * (length - len(line)))


def _table(lines: _Lines, at: int) -> range:
    """The lines of the table that has this one, if any."""
    first = next((one + 1 for one in range(at, -1, -1) if not lines[one][1].strip()), 0)
    last = next((one for one in range(at, len(lines)) if not lines[one][1].strip()), len(lines))
    borders = [one for one in range(first, last) if _BORDER.fullmatch(lines[one][1])]
    return range(borders[0], last) if borders and borders[0] < at else range(0)


def _columns(lines: _Lines, table: range, growth: dict[int, list[tuple[int, int]]]) -> Iterator[Change]:
    for column in re.finditer("[-=]+", lines[table[0]][1]) if table else ():
        own = {
            at: sum(by for place, by in growth.get(at, ()) if column.start() <= place <= column.end())
            for at in table
        }
        widest = max(own.values())
        for at in (at for at in table if own[at] < widest and len(lines[at][1]) >= column.end()):
            start, line = lines[at]
            filler = line[column.end() - 1] if re.fullmatch(r"[-=+\s]+", line) else " "
            yield Change(start + column.end(), start + column.end(), filler * (widest - own[at]))
