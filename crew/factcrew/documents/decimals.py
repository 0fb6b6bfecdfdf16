"""Tells decimal commas from thousands separators in a table's cells."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

_FIGURE = re.compile(r"(\D{0,5}?)(\d[\d.,\s']{0,30}\d)(\D{0,12})")
_COMMA = re.compile(r"(\d+|\d{1,3}([.\s']\d{3})+),\d+|\d{1,3}(\.\d{3}){2,}")
_SPACED = re.compile(r"[1-9]\d{0,2}([\s']\d{3})+")
_POINT = re.compile(r"(\d+|\d{1,3}([,\s']\d{3})+)\.\d+|\d{1,3}(,\d{3}){2,}")
_EITHER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks of the figures that can be read in only one way."""
    return {_mark(match[2]) for cell in cells if (match := _FIGURE.fullmatch(cell))} & {",", "."}


def decimal_points(
    cells: Mapping[tuple[int, int], str], name: str, usual: set[str], *, warns_of: str = ""
) -> tuple[dict[tuple[int, int], str], list[str]]:
    """Of cells keyed by line and column, those written with decimal commas, respelled, and any warnings.

    A figure such as 14.200 follows the clear figures of its column, else the marks `usual` in the file.
    Where nothing shows these, `warns_of` has the marks that leave a figure in doubt.
    """
    figures = [
        (line, column, match, _mark(match[2]))
        for (line, column), cell in cells.items()
        if (match := _FIGURE.fullmatch(cell))
    ]
    marks: defaultdict[int, set[str]] = defaultdict(set)
    for _, column, _, mark in figures:
        if mark in (",", "."):
            marks[column].add(mark)
    values, unclear = {}, []
    for line, column, match, mark in figures:
        possible = (marks[column] or usual) if mark == "?" else {mark}
        if possible == {","} or _SPACED.fullmatch(match[2]):
            values[line, column] = match[1] + re.sub(r"[.\s']", "", match[2]).replace(",", ".") + match[3]
        elif len(possible) > 1 or (mark == "?" and match[2][-4] in warns_of):
            unclear.append((line, match[2]))
    if not unclear:
        return values, []
    line, figure = unclear[0]
    others = f" (and {len(unclear) - 1} more)" if len(unclear) > 1 else ""
    return values, [
        f'{name}:{line}: "{figure}"{others} may hold a decimal mark or a thousands separator and was read '
        "the English way; write figures without thousands separators and with a decimal point"
    ]


def _mark(figure: str) -> str:
    """The figure's decimal mark, "?" if it could be either, or "" if it shows none."""
    if _EITHER.fullmatch(figure):
        return "?"
    return "," if _COMMA.fullmatch(figure) else "." if _POINT.fullmatch(figure) else ""
