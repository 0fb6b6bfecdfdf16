"""Works out what follows from a source's figures, so that a small model need only read what they are figures of."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, groupby

from factcrew.config.thresholds import LONGEST_SERIES, NARROW_ROW, TELLING_DIGITS, WIDE_ROW
from factcrew.handoffs import Excerpt
from factcrew.language.words import terms
from factcrew.quantities.comparison import comparable, compare, value_as, write_number
from factcrew.quantities.figures import NAMING, Figure, find_figures
from factcrew.quantities.units import CURRENCIES


@dataclass(frozen=True)
class Result:
    """`text` belongs after the last of `excerpts`, whose figures `operands` are."""

    text: str
    operands: tuple[str, ...]
    excerpts: tuple[int, ...]

    def gives(self, phrase: str) -> bool:
        return _states(self.text, [one for one in find_figures(phrase) if one.kind not in NAMING])


@dataclass(frozen=True)
class _Operand:
    figure: Figure
    excerpt: int
    name: str  # what tells it from the others of its series: a column's header, or a row's label
    header: str = ""

    @property
    def year(self) -> int:
        return next((figure.date.year for figure in find_figures(self.name) if figure.date.year), 0)


def amounts_in(text: str) -> list[Figure]:
    return [one for one in find_figures(text) if one.kind not in (*NAMING, "period") and one.upper is None]


def work_out(statement: str, excerpts: Sequence[Excerpt]) -> list[Result]:
    """Changes, totals and shares of the kinds that the statement has and the excerpts do not give outright.

    A change between two years of one attribute is given whatever it comes to. Other sums may be of unrelated
    figures, so they are given only where they come to a stated figure.
    """
    given = [figure for excerpt in excerpts for figure in find_figures(excerpt.text) + _cells(excerpt)]
    wanted = [one for one in find_figures(statement) if one.kind not in NAMING and not _is_among(one, given)]
    results: list[Result] = []
    said = set(terms(statement))
    for series in _series(excerpts) if wanted else ():
        for old, new in _years(series, statement):
            is_column = old.excerpt != new.excerpt
            if (
                not is_column
                or len(excerpts[new.excerpt].cells) < WIDE_ROW
                or said.intersection(terms(new.header))
            ):
                text = _change(old.figure, new.figure, wanted, directed=True)
                which = f"{new.header}: " * (is_column or len(series) > 2)
                results += _result(text and f"{which}{text} from {old.year}", (old, new))
        for text, used in _sums(series, wanted):
            # A round figure comes out by chance, unless the statement names the cells.
            names = [set(terms(one.name)) for one in used]
            is_named = all(not name or said & (name - set.intersection(*names) or name) for name in names)
            is_named &= len(excerpts[used[0].excerpt].cells) <= NARROW_ROW or bool(
                said.intersection(terms(used[0].header))
            )
            exact = [
                one
                for one in wanted
                if is_named or len(re.sub(r"\D", "", one.number).strip("0")) >= TELLING_DIGITS
            ]
            is_alone = len(series) == 2 and not used[0].name and text.endswith("as much") and "," not in text
            results += _result(text * (is_alone or _states(text, exact)), used)
    return list({(result.text, result.excerpts[-1]): result for result in results}.values())


def _result(text: str, used: Sequence[_Operand]) -> list[Result]:
    places = tuple(sorted({one.excerpt for one in used}))
    return [Result(text, tuple(one.figure.text for one in used), places)] * bool(text)


def _is_among(stated: Figure, figures: Sequence[Figure]) -> bool:
    return any(comparable(stated, found) and compare(stated, found) == "same" for found in figures)


def _states(text: str, wanted: list[Figure]) -> bool:
    return any(_is_among(stated, find_figures(text)) for stated in wanted)


def _cells(row: Excerpt) -> tuple[Figure, ...]:
    return tuple(figure for _, value in row.cells for figure in find_figures(value))


def _series(excerpts: Sequence[Excerpt]) -> Iterator[list[_Operand]]:
    """Amounts of one kind: in a sentence or two, along a row, or down a column."""
    runs: dict[object, list[_Operand]] = {}
    for at, excerpt in enumerate(excerpts):
        for figure in () if excerpt.cells else amounts_in(excerpt.text):
            runs.setdefault(at, []).append(_Operand(figure, at, ""))
        pair = [amounts_in(one.text) for one in excerpts[max(0, at - 1) : at + 1] if not one.cells]
        if list(map(len, pair)) == [1, 1] and excerpts[at - 1].at + 1 == excerpt.at:
            runs[at].insert(0, _Operand(pair[0][0], at - 1, ""))
        for header, value in excerpt.cells[1:]:
            for figure in amounts_in(value)[:1]:
                runs.setdefault(at, []).append(_Operand(figure, at, header, header))
                runs.setdefault((excerpt.header, header), []).append(
                    _Operand(figure, at, excerpt.cells[0][1], header)
                )

    def kind(operand: _Operand) -> tuple[str, str, float]:
        return operand.figure.kind, operand.figure.qualifier, operand.figure.per

    def is_usable(operand: _Operand) -> bool:
        figure = operand.figure
        return bool(figure.value and figure.number and (figure.unit or not figure.number[0].isalpha()))

    for run in runs.values():
        for _, alike in groupby(sorted(filter(is_usable, run), key=kind), kind):
            if len(series := list(alike)) > 1:
                yield series


def _is_same_attribute(one: _Operand, other: _Operand) -> bool:
    return (
        one.year != other.year
        and len({re.sub(r"(?<![QH])\d+", "", name) for name in (one.name, other.name)}) == 1
    )


def _years(series: list[_Operand], statement: str) -> list[tuple[_Operand, _Operand]]:
    """Pairs that differ in their year alone, the earlier first: those that the statement names, else the latest."""
    named = {figure.date.year for figure in find_figures(statement)}
    pairs = [
        pair
        for pair in combinations(sorted(series, key=lambda one: one.year), 2)
        if _is_same_attribute(*pair)
    ]

    def fit(pair: tuple[_Operand, _Operand]) -> tuple[bool, bool, int, int]:
        return pair[1].year in named, pair[0].year in named, pair[1].year, pair[0].year

    best = max(map(fit, pairs), default=None)
    return [pair for pair in pairs if fit(pair) == best]


def _change(old: Figure, new: Figure, wanted: list[Figure], *, directed: bool) -> str:
    before, after, kinds = old.value, value_as(new, old), {figure.kind for figure in wanted}
    gap, sizes = abs(after - before), []
    if old.kind == "percent" and kinds & {"percent", "points"}:
        sizes.append(f"{write_number(round(gap, 3))} percentage points")
    elif old.kind in kinds or (old.kind == "count" and kinds.intersection(CURRENCIES)):
        sizes.append(_like(old, gap))
    if "percent" in kinds and old.kind != "percent" and before * after > 0:
        sizes.append(f"{100 * gap / abs(before):.1f}%")
    if "ratio" in kinds and before * after > 0:
        factor = after / before if directed else max(after / before, before / after)
        sizes.append(f"{factor:.2f} times as much")
    # An outflow or a loss, which a table writes as negative, is up when it is larger. A rate is up when it is higher.
    is_up = abs(after) > abs(before) if old.kind in (*CURRENCIES, "count") else after > before
    opening = ("up " if is_up else "down ") if directed else "a difference of "
    is_factor = len(sizes) == 1 and "times" in sizes[0]
    return (
        opening * (not is_factor) + ", or ".join(sizes)
        if sizes and (before * after > 0 or not directed)
        else ""
    )


def _sums(series: list[_Operand], wanted: list[Figure]) -> Iterator[tuple[str, Sequence[_Operand]]]:
    first = series[0].figure
    if len(series) > LONGEST_SERIES:
        return
    for old, new in combinations(series, 2):
        if not _is_same_attribute(old, new):
            yield _change(old.figure, new.figure, wanted, directed=False), (old, new)
    if _is_same_attribute(*series[:2]):
        return
    for size in range(2, len(series) + 1):
        for used in combinations(series, size):
            yield f"together {_like(first, sum(value_as(one.figure, first) for one in used))}", used
    for part, whole in combinations(sorted(series, key=lambda one: value_as(one.figure, first)), 2):
        if first.kind != "percent" and value_as(part.figure, first) > 0:
            share = 100 * value_as(part.figure, first) / value_as(whole.figure, first)
            yield f"{part.figure.text} is {share:.1f}% of {whole.figure.text}", (part, whole)


def _like(figure: Figure, value: float) -> str:
    number = write_number(round(abs(value) / figure.scale, 3))
    return "-" * (value < 0) + figure.unsigned.text.replace(figure.number, number, 1)
