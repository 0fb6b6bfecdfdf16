"""Compares a stated figure with a source's, and rewrites it with the source's value in its own style."""

import math
import re
from typing import Literal

from factcrew.config.thresholds import (
    ABOUT,
    ABOUT_A_ROUND_NUMBER,
    ABOUT_A_YEAR,
    CALENDAR,
    NEAR_A_BOUND,
    ROUNDING,
    ROUNDING_IN_WORDS,
    STRETCHED,
    STRETCHED_IN_WORDS,
)
from factcrew.quantities import units
from factcrew.quantities.dates import respell
from factcrew.quantities.figures import NAMING, Figure

# same: equal, or a fair rounding. within: the stated bound or range holds. near: a stretched rounding.
Agreement = Literal["same", "within", "near", "differs"]

_DIGITS = re.compile(r"\d+(?:[.,]\d+)*")
_SMALL_NUMBERS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


def comparable(stated: Figure, found: Figure) -> bool:
    """Whether the two could be values of one attribute."""
    if stated.kind == found.kind == "date":
        return found.date.covers(stated.date) or not (stated.date.agrees(found.date) or not stated.date.year)
    if stated.kind == found.kind == "label":
        return (
            stated.noun == found.noun or "version" in (stated.noun, found.noun) or stated.text == found.text
        )
    kinds = {stated.kind, found.kind}
    is_share_of = (stated.kind, found.kind) == ("share", "percent")
    return len(kinds) == 1 or is_share_of or kinds in ({"pounds", "£"}, {"pounds", "mass"})


def value_as(found: Figure, stated: Figure, value: float | None = None) -> float:
    """The found value in the stated figure's unit and per its period."""
    unit, into = found.unit, stated.unit
    if "mass" in (found.kind, stated.kind):
        unit, into = ("lb" if figure.kind == "pounds" else figure.unit for figure in (found, stated))
    converted = units.convert(found.value if value is None else value, unit, into)
    return converted * stated.per / found.per if stated.per and found.per else converted


def is_same(stated: Figure, found: Figure) -> bool:
    """Whether code can be sure of it. A qualifier that only one of them gives leaves it open."""
    is_reordered = (
        _in_digits(stated) and _in_digits(found) and not stated.date.day and stated.text != found.text
    )
    is_alike = stated.qualifier == found.qualifier and not is_reordered and comparable(stated, found)
    return is_alike and compare(stated, found) == "same"


def clash(stated: Figure, found: Figure) -> bool:
    """Whether both give a qualifier, and not the same one."""
    return len({stated.qualifier, found.qualifier} - {""}) > 1


def compare(stated: Figure, found: Figure, *, limit: bool = False) -> Agreement:
    """How two comparable figures relate. With `limit`, a stated bound is a rule's threshold, not an estimate."""
    if clash(stated, found):
        return "differs"
    if stated.kind == "time":
        day = 24 * 60 if stated.qualifier and found.qualifier else 12 * 60
        return "differs" if (stated.value - found.value) % day else "same"
    if (
        stated.kind == "date"
        and _in_digits(stated)
        and _in_digits(found)
        and not (stated.date.day and found.date.day)
    ):
        return (
            "same" if _in_digits(stated) == _in_digits(found) else "differs"
        )  # Day and month may be either way.
    if stated.kind == "date":
        is_close = stated.bound == "about" and abs(stated.date.year - found.date.year) <= ABOUT_A_YEAR
        return "same" if is_close or stated.date.agrees(found.date) else "differs"
    if stated.kind == "label":
        return "same" if _label(stated) == _label(found) else "differs"
    if stated.kind == "period":
        return "same" if math.isclose(stated.value, found.value, rel_tol=CALENDAR) else "differs"
    value = value_as(found, stated)
    if stated.upper is not None:
        if found.upper is not None and stated.kind != "share":
            ends_agree = _equal(stated.value, value) and _equal(
                stated.upper, value_as(found, stated, found.upper)
            )
            return "same" if ends_agree else "differs"
        if stated.value <= value <= stated.upper:
            return "within"
        return "near" if stated.kind == "share" and value >= stated.value / 2 else "differs"
    if found.upper is not None:
        return "near" if value <= stated.value <= value_as(found, stated, found.upper) else "differs"
    if _rounds_to(stated, found, value):
        is_strict = stated.bound in ("over", "under") and not found.bound and not limit
        if not is_strict or _equal(stated.value, value):
            return "same"
    if stated.bound in ("about", "nearly") or found.bound in ("about", "nearly"):
        return _approximately(stated, value)
    if stated.bound and not limit and found.bound in ("", "about", "nearly"):
        if value > stated.value if stated.bound in ("over", "at least") else value < stated.value:
            return "within"
        return "near" if abs(value - stated.value) <= NEAR_A_BOUND * abs(stated.value) else "differs"
    return "differs"


def _in_digits(date: Figure) -> list[int]:
    return (
        sorted(map(int, re.split("[-/.]", date.text))) if re.fullmatch(r"(\d+[-/.]){2}\d+", date.text) else []
    )


def _label(figure: Figure) -> str:
    return re.sub(r"^[v0](?=\d)|(\.0)+$", "", figure.text)


def _equal(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=1e-9, abs_tol=1e-12)


def _rounds_to(stated: Figure, found: Figure, value: float) -> bool:
    gap = abs(stated.value - value)
    if _equal(stated.value, value):
        return True
    if stated.unit != found.unit or stated.per != found.per:
        if stated.kind == "data" and any(
            _equal(stated.value, value * (1000 / 1024) ** n) for n in (1, 2, 3, -1, -2)
        ):
            return True  # People write GB for both 1000 and 1024 MB.
        if stated.kind == "duration" and {stated.unit, found.unit} & {"month", "year"}:
            return gap <= CALENDAR * abs(value)
    most = ROUNDING if stated.kind != "percent" else 1 if stated.unit else ROUNDING_IN_WORDS
    return gap <= last_place(stated) / 2 * (1 + 1e-9) and gap <= most * abs(value)


def last_place(figure: Figure) -> float:
    """The zeros that end "57,000" are a rounding; the one of "40" may not be, so two digits always count."""
    digits = re.sub("[, ]", "", figure.number)
    zeros = len(digits[2:]) - len(digits[2:].rstrip("0")) if digits.isdigit() else 0
    return float(figure.step * 10**zeros)


def _approximately(stated: Figure, value: float) -> Agreement:
    if not stated.value:
        return "differs"
    gap = abs(value / stated.value - 1)
    digits = f"{abs(stated.value):.6e}".partition("e")
    place = 10.0 ** (int(digits[2]) - len(digits[0].rstrip("0")) + 2)
    is_rounding = abs(value - stated.value) <= place / 2 and gap <= (
        ROUNDING_IN_WORDS if stated.kind == "ratio" else ABOUT_A_ROUND_NUMBER
    )
    if gap <= ABOUT or is_rounding:
        return "same"
    return (
        "near" if gap <= (STRETCHED if re.search(r"\d", stated.text) else STRETCHED_IN_WORDS) else "differs"
    )


def restyle(stated: Figure, found: Figure) -> str:
    """The found value as the stated figure would have written it, else as the source did."""
    if stated.kind == "date" and not found.qualifier and (found.date.month or not _in_digits(found)):
        return respell(stated.text, stated.date, found.date)
    old, new = (list(_DIGITS.finditer(one.text)) for one in (stated, found))
    is_alike = (stated.unit, stated.scale, stated.qualifier) == (found.unit, found.scale, found.qualifier)
    if stated.upper is not None and is_alike and len(old) == len(new) == 2:  # A range keeps its own joint.
        ends = iter(new)
        return _DIGITS.sub(lambda _: next(ends)[0], stated.text)
    is_plain = re.fullmatch(r"[\d,. ]+|[A-Za-z-]{3,}", stated.number) and stated.kind not in (
        *NAMING,
        "period",
    )
    if (
        not is_plain
        or found.upper is not None
        or stated.qualifier != found.qualifier
        or bool(stated.unit) != bool(found.unit)
    ):
        return found.text
    value = value_as(found, stated) / stated.scale
    decimals = len(stated.number.partition(".")[2])
    if stated.scale > 1 and abs(value) >= 1:  # "$33.7 billion" for a table's "$33,712 million"
        value = round(
            value,
            decimals
            + (round(value, decimals) == stated.value / stated.scale or abs(value) < 10 ** (1 - decimals)),
        )
    is_neat = (
        _equal(value, round(value, 3))
        and abs(value) >= (0.1 if stated.unit == found.unit else 1)
        and (abs(value) < 1e4 or (stated.unit == found.unit and stated.scale >= found.scale))
    )
    if not is_neat or stated.per != found.per or (value < 0) != (stated.value < 0):
        return found.text
    text = stated.text.replace(stated.number, write_number(abs(value), like=stated.number), 1)
    if re.search(r" [a-z]{3,}$", text) and stated.kind == "duration" and (value == 1) != (stated.value == 1):
        return text.removesuffix("s") + ("" if value == 1 else "s")
    return text


def write_number(value: float, like: str = "") -> str:
    """A number with the digit grouping, decimals or spelling of `like`."""
    if like[:1].isalpha() and value in range(len(_SMALL_NUMBERS)):
        word = _SMALL_NUMBERS[int(value)]
        return word.capitalize() if like[0].isupper() else word
    needed = len(f"{value:.3f}".rstrip("0").partition(".")[2])
    decimals = max(needed, len(like.partition(".")[2]))
    is_grouped = not re.fullmatch(r"\d{4,}(\.\d+)?", like)
    written = f"{value:{',' if is_grouped else ''}.{decimals}f}"
    return written.replace(",", " ") if re.search(r"\d \d", like) else written
