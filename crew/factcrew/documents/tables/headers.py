"""Tells header rows from data by their layout and by the kind of cell that stands below them."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from factcrew.documents.tables.cells import AMOUNT, Kind, is_sentence
from factcrew.documents.tables.grid import Line, Placed, label_of, values_of
from factcrew.documents.tables.notes import is_note

_SAMPLE_ROWS = 12


def has_amount(line: Line) -> bool:
    return any(cell.kind == "amount" for cell in values_of(line))


def is_bold(line: Line) -> bool:
    return all(cell.cell.content.is_all("bold") for cell in line)


class HeaderTests:
    """Questions about the row at an index of `lines`."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self._lines = lines
        self._with_amounts = [at for at, line in enumerate(lines) if has_amount(line)]
        self._with_values = [at for at, line in enumerate(lines) if len(line) > 1]

    def is_data(self, at: int) -> bool:
        """Whether a row in the header's place is of a kind with the rows below it."""
        line, below = self._lines[at], self._below(at)
        values = values_of(line)
        if not label_of(line) or is_note(label_of(line)) or _is_series(values):
            return False
        if any(cell.kind == "word" and _holds_figures(below[cell.start], 1) for cell in line):
            return False
        if all(_is_statement(cell) and any(map(_is_statement, below[cell.start])) for cell in values):
            return bool(values)
        if line[0].kind == "amount" and _is_like(line[0], below[0]):
            return True
        if amounts := [cell for cell in values if cell.kind == "amount"]:
            # Quantities above prices are a header.
            return len(values) == 1 or not all(_marks_differ(cell, below[cell.start]) for cell in amounts)
        if len(values) == 1:
            below = self._below(at, of_any_kind=True)  # a list of attributes mixes words and figures
        figures = [cell for cell in values if cell.kind in ("measure", "period")]
        return bool(figures) and all(_is_like(cell, below[cell.start]) for cell in figures)

    def heads(self, at: int) -> bool:
        """Whether the row has names or periods where the rows below it have figures."""
        return bool(self._over_figures(at))

    def continues(self, at: int, header: Sequence[Line]) -> bool:
        """Whether the row is a further level of `header`."""
        line = self._lines[at]
        values = [cell for cell in values_of(line) if cell.is_own]
        if not values or has_amount(line) or any(is_sentence(cell.text) for cell in line):
            return False
        is_unlabelled = not label_of(line) or not line[0].is_own or is_note(line[0].text)
        over_figures = self._over_figures(at)
        if is_unlabelled and (over_figures or any(not cell.is_own for cell in line)):
            return True
        names: defaultdict[int, tuple[str, ...]] = defaultdict(tuple)
        for level in header:
            for column, cell in by_column(level).items():
                names[column] += (cell.text,)
        under = Counter(names[cell.start] for cell in values)
        tells_apart = len({(names[cell.start], cell.text) for cell in values}) > len(under)
        if is_unlabelled:
            return tells_apart and () not in under
        return any(
            not names[cell.start] or (tells_apart and under[names[cell.start]] > 1) for cell in over_figures
        )

    def restarts(self, at: int, header: Sequence[Line]) -> bool:
        """Whether a row among the data is a header again."""
        line = self._lines[at]
        values = values_of(line)
        if not values or has_amount(line):
            return False
        label, texts = label_of(line), [cell.text for cell in values]
        if any(
            texts == [cell.text for cell in values_of(level)] and label == label_of(level) for level in header
        ):
            return True
        if label and self._looks_like(at, header[-1]):
            return True
        if any(is_sentence(text) for text in texts) or not (over_figures := self._over_figures(at)):
            return False
        if any(
            texts == [cell.text for cell in values_of(level)] or (label and label == label_of(level))
            for level in header
        ):
            return True
        if len(set(texts)) == 1 < len(texts) and values[0].end - values[0].start == 1:
            return False  # "closed | closed"
        are_periods = all(cell.kind == "period" for cell in values)
        if are_periods and any(cell.kind == "period" for level in header for cell in values_of(level)):
            return len(values) > 1 or not label
        if label and not is_note(label):
            # Names above figures in every column begin another table, after a gap or a title or if it is wider.
            is_apart = len(self._lines[at - 1]) < 2 or line[-1].end > max(level[-1].end for level in header)
            return is_apart and len(over_figures) == len(values) > 1 and not are_periods
        return are_periods or len(over_figures) > 1 or over_figures[0].end - over_figures[0].start > 1

    def _looks_like(self, at: int, header: Line) -> bool:
        """Whether the row is words in bold, as the header is and the row below is not."""
        line, below = self._lines[at], self._lines[at + 1 : at + 2]
        if not (is_bold(line) and is_bold(header)) or any(cell.kind != "word" for cell in line):
            return False
        return any(len(other) > 1 and not is_bold(other) for other in below) and self.heads(at)

    def _over_figures(self, at: int) -> Line:
        line = self._lines[at]
        if has_amount(line):
            return []
        below = self._below(at)
        return [
            cell
            for cell in values_of(line)
            if cell.kind != "blank"
            and any(
                _holds_figures(below[column], 0.5) and not _is_like(cell, below[column])
                for column in range(cell.start, cell.end)
            )
        ]

    def _below(self, at: int, *, of_any_kind: bool = False) -> defaultdict[int, Line]:
        """The cells of the next few rows of data, by column."""
        columns: defaultdict[int, Line] = defaultdict(list)
        has_amounts = bool(self._with_amounts) and self._with_amounts[-1] > at
        rows = self._with_amounts if has_amounts and not of_any_kind else self._with_values
        first = bisect_right(rows, at)
        for index in rows[first : first + _SAMPLE_ROWS]:
            for cell in self._lines[index]:
                if cell.kind != "blank":
                    columns[cell.start].append(cell)
        return columns


def by_column(line: Line) -> dict[int, Placed]:
    return {column: cell for cell in line for column in range(cell.start, cell.end)}


def spread(header: Sequence[Line], width: int) -> list[Line]:
    """Where cells cannot be merged, a group's name stands over the first of its columns only."""
    if any(cell.end - cell.start > 1 for level in header for cell in level):
        return list(header)
    levels = [header[-1]]
    for level in reversed(header[:-1]):
        groups, named = values_of(level), by_column(levels[0])
        ends = [*(cell.start for cell in groups[1:]), width][: len(groups)]
        widened = [
            replace(cell, end=next((at for at in range(cell.end, end) if at not in named), end))
            if cell.start in named and not is_note(named[cell.start].text)
            else cell
            for cell, end in zip(groups, ends, strict=True)
        ]
        levels.insert(0, [*level[: len(level) - len(groups)], *widened])
    return levels


def _is_statement(cell: Placed) -> bool:
    return is_sentence(cell.text) and not cell.text.endswith("?")


def _holds_figures(column: Line, share: float) -> bool:
    return bool(column) and sum(cell.kind != "word" for cell in column) >= share * len(column)


def _is_like(cell: Placed, column: Line) -> bool:
    kinds: Counter[Kind] = Counter(other.kind for other in column)
    if cell.kind == "measure":
        return kinds["amount"] < len(column) or not column
    if cell.kind == "period":
        return 2 * sum(
            _shape(other.text) == _shape(cell.text) and other.kind == "period" for other in column
        ) > len(column)
    return 2 * kinds[cell.kind] > len(column)


def _shape(text: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d+", "9", text))


def _marks_differ(cell: Placed, column: Line) -> bool:
    def marks(text: str) -> set[str]:
        return set(re.findall(r"[$€£¥₹%]", text))

    return bool(column) and all(marks(other.text) != marks(cell.text) for other in column)


def _is_series(values: Line) -> bool:
    """Whether the cells count up in even steps, as sizes or ages do above their columns."""
    found = [AMOUNT.fullmatch(cell.text) for cell in values]
    digits = [match["digits"].replace(",", "") for match in found if match]
    if len(digits) < max(len(values), 2) or not all(part.isdecimal() and len(part) < 16 for part in digits):
        return False
    steps = {int(second) - int(first) for first, second in pairwise(digits)}
    return steps == {1} or (len(digits) > 2 and len(steps) == 1 and min(steps) > 0)
