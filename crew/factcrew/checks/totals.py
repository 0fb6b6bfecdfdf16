"""A total against the table that it adds up."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from factcrew.documents import Block, Cell
from factcrew.handoffs import Proof
from factcrew.language.words import terms
from factcrew.quantities.comparison import last_place, write_number
from factcrew.quantities.figures import NAMING, find_figures
from factcrew.quantities.units import CURRENCIES

_TOTAL = re.compile(r"\b(?:sub-?)?totals?\b", re.I)
_IN_ALL = re.compile(r"\b(?:total\w*|in all|altogether|combined|between them)\b", re.I)
_CELL = re.compile(
    r"([-−(]?)[^\w\s.]? ?(\(?)((?:\d{1,3}(?:,\d{3})+|\d{1,15})(?:\.\d{1,9})?) ?\)?( ?[^\d\s]{0,12}(?: [a-z]+)?)"
)
_APART = re.compile(r"\b(?:of which|incl\w*|excl\w*|less|net|memo)\b", re.I)
_EARLIER_TOTALS = 4
_MOST_NESTED = 40  # rows, among which subtotals are sought
_CAVEAT = "one of the parts may be what is wrong"

Amount = tuple[float, float, str]  # its value, what rounding may hide, and its unit as written


def in_table(rows: Sequence[Block]) -> Iterator[tuple[Block, Proof]]:
    """Rows and columns that are named as totals. Where most do not add up, the table leaves parts out."""
    if len({len(row.cells) for row in rows}) != 1:
        return
    labels, headers = [row.cells[0].text for row in rows], [cell.header for cell in rows[0].cells[1:]]
    columns = [[(row, row.cells[at + 1]) for row in rows] for at in range(len(headers))]
    # A number of shares may stand beside amounts of money.
    alike = (
        row
        for row in rows
        if len({cell.text.lstrip("-−(")[:1] in CURRENCIES for cell in row.cells[1:] if cell.text}) == 1
    )
    across = [[(row, cell) for cell in row.cells[1:]] for row in alike]
    for names, series in ((labels, columns), (headers, across)):
        is_total = [bool(_TOTAL.search(name)) for name in names]
        for at in (at for at, total in enumerate(is_total) if total):
            if not at and terms(names[0]) != ["total"]:
                continue  # "Total carbohydrate" is followed by some of its parts.
            is_plain = sum(is_total) == 1 and not any(_APART.search(name) for name in names)
            results = [
                (*run[at], _worked([cell for _, cell in run], is_total, at, is_plain)) for run in series
            ]
            wrong = [
                (row, cell, proof) for row, cell, proof in results if proof and proof.verdict != "supported"
            ]
            if len(wrong) <= max(1, sum(bool(proof) for _, _, proof in results) // 2):
                yield from (
                    (row, proof.model_copy(update={"start": cell.start, "end": cell.end}))
                    for row, cell, proof in wrong
                )


def _amount(text: str) -> Amount | None:
    if re.fullmatch("[-–—]?", text):
        return 0.0, 0.0, ""
    if not (match := _CELL.fullmatch(text)):
        return None
    value = float(match[3].replace(",", "")) * (-1 if match[1] or match[2] else 1)
    return value, 10.0 ** -len(match[3].partition(".")[2]) / 2, match[4].strip(" )")


def _worked(cells: list[Cell], is_total: list[bool], at: int, is_plain: bool) -> Proof | None:
    """None if the cells are not of a kind to be added, as with rates, whose total lies among them."""
    first = max((index + 1 for index in range(at) if is_total[index]), default=0)
    own = range(first, at) if at else range(1, len(cells))
    read = [_amount(cell.text) for cell in cells]
    total, parts = read[at], [one for index in own if (one := read[index])]
    if not total or not total[0] or len(parts) < max(2, len(own)) or (not at and sum(is_total) > 1):
        return None
    if len({unit for value, _, unit in (total, *parts) if value}) > 1:
        return None
    # A dash may stand for a part that is unknown, and percentages may be rates of change.
    if any(not one[1] for one in parts) and total[0] > sum(one[0] for one in parts):
        return None
    if "%" in total[2] and total[0] != 100:
        return None
    values, slack = [one[0] for one in parts], _slack(total, parts)
    earlier = [one[0] for index in range(first) if (one := read[index]) and (is_total[index] or not index)]
    carried = {
        sum(some)
        for size in range(_EARLIER_TOTALS)
        for some in combinations(earlier[-_EARLIER_TOTALS:], size)
    }
    runs = [
        (start, end) for end in range(len(values) * (len(values) <= _MOST_NESTED)) for start in range(end)
    ]
    # A subtotal by another name is left out, a cost may be taken off, and a price is multiplied.
    sums = {sum(values), math.prod(values[-2:]), 2 * values[0] - sum(values)}
    sums |= {
        sum(values) - sum(values[start:end])
        for start, end in runs
        if _has_subtotal(values, start, end, slack)
    }
    if not is_plain:  # So may be the rows above a section, and an "of which".
        sums |= {sum(values[start:]) for start in range(len(values) - 1)}
        sums |= {sum(values) - times * value for value in values for times in (1, 2)}
    if any(abs(abs(one + more) - abs(total[0])) <= slack for one in sums for more in carried):
        return Proof(verdict="supported", reasoning="")
    is_nested = any(_has_subtotal(values, start, end, 0) for start, end in runs)
    if (
        min(values) <= total[0] <= max(values)
        or (is_nested and len(values) > 4)
        or sum(values) * total[0] <= 0
    ):
        return None
    # Among other totals, one that is far from the rows above it takes in more than those.
    if (sum(is_total) > 1 or 0 < at < len(cells) - 1) and not 0.8 < sum(values) / total[0] < 1.25:
        return None
    written = re.findall(r"\d[\d,.]*", cells[at].text)[0]
    right = write_number(round(abs(sum(values)), 9), like=written)
    return Proof(
        verdict="contradicted",
        reasoning=f"Its parts add up to {right}: {' + '.join(cells[index].text for index in own if cells[index].text)}.",
        old=written,
        new=right,
        caveat=_CAVEAT,
    )


def _slack(total: Amount, parts: list[Amount]) -> float:
    """Each part may be rounded, but small whole numbers are counts."""
    is_counted = total[1] == 0.5 and abs(total[0]) < 100 and not total[2]
    return 1e-6 + (total[1] + sum(one[1] for one in parts)) * (not is_counted)


def _has_subtotal(values: list[float], start: int, end: int, slack: float) -> bool:
    """Whether two or more values in a run add up to the one after it or before it."""
    beside = [*values[end : end + 1], *values[max(0, start - 1) : start]]
    return end - start > 1 and any(one and abs(sum(values[start:end]) - one) <= slack for one in beside)


def in_prose(sentence: str, rows: Sequence[Block]) -> Iterator[Proof]:
    """A sentence beside a table, which names one of its columns and gives a total."""
    figures = [one for one in find_figures(sentence) if one.kind not in NAMING and one.value != len(rows)]
    if len(figures) != 1 or not _IN_ALL.search(sentence) or len({len(row.cells) for row in rows}) != 1:
        return
    stated, said = figures[0], set(terms(sentence))
    parts = [row for row in rows if not _TOTAL.search(row.cells[0].text)]
    columns = [
        [
            figure
            for row in parts
            for figure in find_figures(row.cells[at].text)
            if figure.text == row.cells[at].text
        ]
        for at, cell in enumerate(rows[0].cells)
        if at and (set(terms(cell.header)) & said - {"total"} or (stated.unit and len(rows[0].cells) == 2))
    ]
    names_a_row = any(set(terms(row.cells[0].text)) <= said for row in parts)
    if (
        len(columns) != 1
        or len(cells := columns[0]) != len(parts)
        or len(parts) < 2
        or names_a_row
        or stated.bound
    ):
        return
    total = sum(one.value for one in cells)
    slack = last_place(stated) / 2 + sum(one.step / 2 for one in cells if one.step != 1)
    is_alike = (
        all((one.kind, one.unit) == (stated.kind, stated.unit) for one in cells) and stated.kind != "percent"
    )
    if (
        is_alike
        and stated.number
        and max(0.8 * total, *(one.value for one in cells)) < stated.value < 1.25 * total
        and abs(stated.value - total) > slack
    ):
        right = stated.text.replace(stated.number, write_number(total / stated.scale, like=stated.number), 1)
        yield Proof(
            verdict="contradicted",
            reasoning=f"The table beside it adds up to {right}: {' + '.join(one.text for one in cells)}.",
            start=stated.start,
            end=stated.end,
            old=stated.text,
            new=right,
            caveat=_CAVEAT,
        )
