"""Finds dates in any common spelling, and writes a date the way another one is written."""

import calendar
import re
from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

from dateutil import parser
from text_to_num import alpha2digit

MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t(?:ember)?)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_SMALL = "first|second|third|fourth|fifth|sixth|seventh|eighth|ninth"
_WORDED = rf"(?:(?:twenty|thirty)[- ])?(?:{_SMALL})|tenth|eleventh|twelfth|[a-z]+teenth|twentieth|thirtieth"
_DAY = rf"(?:[0-3]?\d(?:st|nd|rd|th)?|(?i:{_WORDED}))"
_YEAR = r"(?:[12]\d{3})"
_DATE = re.compile(
    rf"""(?<![\w.,/$€£-])(?:
        {_YEAR}[-/][01]\d[-/][0-3]\d
      | (?P<numeric>[0-3]?\d(?P<mark>[/.])[0-3]?\d(?P=mark){_YEAR})
      | {_YEAR}-(?:0[1-9]|1[0-2])(?![-\d])
      | {_DAY}(?:\ day)?(?:\ of)?[ -]{MONTH}(?:\.?,?[ -]{_YEAR})?
      | {MONTH}\.?\ (?:the\ )?{_DAY}\b(?![.,]\d)(?:,?\ {_YEAR})?
      | {MONTH}\.?,?\ (?:of\ )?{_YEAR}
      | (?:(?<=\b[Ii]n\ )|(?<=\b[Ss]ince\ )|(?<=\b[Uu]ntil\ )|(?<=\b[Ee]very\ )|(?<=\b[Ee]ach\ )){MONTH}(?!\ [A-Z\d])
    )(?!\w|[.,]\d)""",
    re.VERBOSE,
)


class Date(NamedTuple):
    """A date with the parts that were written; the others are 0."""

    year: int = 0
    month: int = 0
    day: int = 0

    def iso(self) -> str:
        return "-".join(f"{part:02}" for part in self if part)

    def agrees(self, other: "Date") -> bool:
        """Whether no part that both give differs."""
        return all(a == b for a, b in zip(self, other, strict=True) if a and b)

    def covers(self, other: "Date") -> bool:
        """Whether this gives every part that the other gives."""
        return all(a or not b for a, b in zip(self, other, strict=True))

    def spelled(self) -> str:
        return " ".join(str(part) for part in (self.day, calendar.month_name[self.month], self.year) if part)


def find_dates(text: str) -> Iterator[tuple[int, int, Date]]:
    """Dates that name a month. A bare year is a number first, so `find_figures` reads those."""
    for match in _DATE.finditer(text):
        if date := _parse(match):
            yield match.start(), match.end(), date


def _parse(match: re.Match[str]) -> Date | None:
    written = alpha2digit(match[0], "en", threshold=0).replace(" day ", " ").replace(" the ", " ")
    try:
        # A part that the text leaves out takes the default, so it differs between the two readings.
        one = parser.parse(written, default=datetime(2000, 1, 1), dayfirst=match["mark"] == ".")
        two = parser.parse(written, default=datetime(2004, 3, 2), dayfirst=bool(match["numeric"]))
    except (ValueError, OverflowError):
        return None
    # 01/02/2024 reads differently by country, which leaves only its year.
    return Date(*(a if a == b else 0 for a, b in zip(one.timetuple()[:3], two.timetuple()[:3], strict=True)))


def respell(written: str, old: Date, new: Date) -> str:
    """`new`, in the order and with the parts of `written`, which spells `old`."""
    new = Date(*((b or a) if a else 0 for a, b in zip(old, new, strict=True)))
    if re.fullmatch(r"\d{4}(-\d\d){0,2}", written):
        return new.iso()
    month = re.search(MONTH, written)
    if not month:
        return new.spelled()

    def part(match: re.Match[str]) -> str:
        if match["year"]:
            return str(new.year)
        if match["month"]:
            names = calendar.month_name if month[0] in calendar.month_name else calendar.month_abbr
            return names[new.month]
        if new.day == old.day:
            return match[0]
        suffix = "th" if new.day in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(new.day % 10, "th")
        return str(new.day) + ("" if match[0].isdigit() else suffix)

    return re.sub(rf"(?P<year>{_YEAR})|(?P<month>{MONTH})|\b{_DAY}\b", part, written)
