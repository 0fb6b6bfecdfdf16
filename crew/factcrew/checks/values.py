"""Whether a figure stands in the quotes. What it is a figure of, and its direction, are the model's to read."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from factcrew.checks.quotes import frame_of
from factcrew.handoffs import Passage
from factcrew.quantities.comparison import clash, comparable, compare, last_place, value_as
from factcrew.quantities.figures import NAMING, Figure, find_figures
from factcrew.quantities.units import CURRENCIES

NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<!\w)\.\d+")
_SCALES = {"ones": 1.0, "thousands": 1e3, "millions": 1e6, "billions": 1e9}
SCALE_NOTE = re.compile(rf"\bin ({'|'.join(_SCALES)})\b", re.I | re.A)
_NOT_AMOUNTS = (*NAMING, "share", "period")
_NOT_THE_DATE = re.compile(r"\b(?:before|after|by|the) $", re.I)  # a bound, or a name: "the 2015 edition"


def numbers_in(text: str) -> list[float]:
    return [float(number.replace(",", "")) for number in NUMBER.findall(text)]


@dataclass
class Values:
    """The figures of some quotes, and the results of the calculations over them."""

    figures: list[Figure] = field(default_factory=list)
    unscaled: list[Figure] = field(default_factory=list)  # a table's, whose scale its note or header may give
    numbers: set[float] = field(default_factory=set)  # as written, without sign, scale or unit
    has_table: bool = False

    @classmethod
    def quoted(cls, places: Iterable[tuple[Passage, int]]) -> "Values":
        values, scales = cls(), set[str]()
        for passage, index in places:
            excerpt = passage.excerpts[index]
            values.has_table |= bool(excerpt.cells)
            values.read(frame := frame_of(passage))
            scales.update(word.lower() for word in SCALE_NOTE.findall(f"{frame} {excerpt.text}"))
            values.numbers.update(numbers_in(excerpt.text))
            for text in [value for _, value in excerpt.cells] or [excerpt.text]:
                values.read(text)
                # A cell's "1999" may be a year or an amount.
                amounts = (
                    replace(one, kind="count") if one.date.year == one.value != 0 else one
                    for one in find_figures(text)
                )
                values.unscaled += [one for one in amounts if excerpt.cells and one.scale == 1]
        # A filing says once that its prose is "in millions" too.
        bare = [one for one in values.figures if one.scale == 1 and one.kind in CURRENCIES]
        values.figures += [replace(one, value=one.value * _SCALES[word]) for word in scales for one in bare]
        return values

    def read(self, text: str) -> None:
        figures = find_figures(text)
        self.figures += figures
        self.numbers.update(numbers_in(text))
        self.numbers.update(abs(one.value) / by for one in figures if one.value for by in (1, one.scale))

    def give(self, stated: Figure, *, loosely: bool) -> bool:
        """With `loosely`, a bound such as "about" or "over" may stretch the figure."""
        if stated.kind in NAMING:
            is_same = any(comparable(stated, one) and compare(stated, one) == "same" for one in self.figures)
            # A date's parts may lie apart, as when a heading has the year.
            months = {one.date.month for one in self.figures} - {0}
            has_month = not stated.date.month or not months or stated.date.month in months
            is_other = any(comparable(stated, one) and clash(stated, one) for one in self.figures)
            return is_same or (
                has_month and not is_other and self.numbers.issuperset(numbers_in(stated.text))
            )
        if stated.upper is not None:
            ends = (replace(stated, value=end, upper=None) for end in (stated.value, stated.upper))
            if all(self.give(end, loosely=loosely) for end in ends):
                return True
        rescaled = (replace(one, value=one.value * by) for one in self.unscaled for by in _SCALES.values())
        # A date or a name may hold a number that the draft reads as a count.
        named = (Figure(0, 0, "", "count", number) for number in self.numbers if stated.kind == "count")
        return any(agrees(stated, found, loosely=loosely) for found in (*self.figures, *rescaled, *named))


def agrees(stated: Figure, found: Figure, *, loosely: bool = False) -> bool:
    """Whether `found` is `stated`, or rounds to it. Units are converted where both have one of a kind."""
    if found.kind in _NOT_AMOUNTS or clash(stated, found):
        return False
    if not converts(stated, found):
        if stated.unit and found.unit:
            return False
        found = replace(found, kind=stated.kind, unit=stated.unit)
    ends = (value_as(found, stated, end) for end in (found.value, found.upper) if end is not None)
    if stated.upper is None and any(
        rounds_to(abs(end), abs(stated.value), last_place(stated)) for end in ends
    ):
        return True
    unsigned = (replace(figure, value=abs(figure.value)) for figure in (stated, found))
    agreement = compare(*unsigned)
    is_beyond_bound = agreement == "near" and stated.bound not in ("", "about", "nearly")
    return loosely and agreement != "differs" and not is_beyond_bound


def converts(stated: Figure, found: Figure) -> bool:
    return comparable(stated, found) or {stated.kind, found.kind} == {"percent", "points"}


def rounds_to(value: float, written: float, step: float) -> bool:
    return abs(value - written) <= step / 2 * (1 + 1e-9)


def not_borne_out(claim: str, own_words: str, values: Values) -> list[Figure]:
    """The claim's figures that the author wrote in digits, and that the quotes and calculations should give but do not."""
    written = set(numbers_in(own_words))
    return [
        figure
        for figure in find_figures(claim)
        if written.intersection(numbers_in(figure.text))
        and _must_be_given(figure, claim, values)
        and not values.give(figure, loosely=True)
    ]


def _must_be_given(figure: Figure, claim: str, values: Values) -> bool:
    """An amount with a unit or scale must. A date or a bare number must only where the quotes have one in its place.

    A draft often dates what its source does not, counts a list, or has a number in a name ("10-Q").
    """
    before, after = claim[: figure.start], claim[figure.end :]
    if figure.kind == "date":
        return not _NOT_THE_DATE.search(before) and any(comparable(figure, one) for one in values.figures)
    if figure.kind != "count" or figure.scale > 1:
        return figure.kind not in _NOT_AMOUNTS and figure.value != 0
    if figure.text != figure.number or after.startswith(("-", "/")) or before.endswith("/"):
        return False
    return values.has_table or any(one.kind == "count" and one.noun == figure.noun for one in values.figures)


def brings_in_only(new: str, old: str, values: Values) -> bool:
    """Whether every figure of a fix is quoted, worked out, or in the words that it replaces."""
    own = {figure.text for figure in find_figures(old)}
    return all(
        figure.text in own or values.give(figure, loosely=False)
        for figure in find_figures(new)
        if figure.number or NUMBER.search(figure.text)
    )
