"""Reads a date that metadata states."""

import re
from datetime import datetime

_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?(?:$|[T ]\d)")


def iso_date(value: object) -> str | None:
    """`value` in ISO form, as exact as it was given, or None when it is no date or is ambiguous."""
    text = str(value).strip()[:80]
    try:
        if match := _YEAR_FIRST.match(text):
            parts = [int(part) for part in match.groups() if part]
            year, month, day = [*parts, 1, 1][:3]
            return "-".join(datetime(year, month, day).date().isoformat().split("-")[: len(parts)])
        if not (re.search(r"\b\d{4}\b", text) and re.search(r"[A-Za-z]{3}", text)):
            return None
        from dateutil import parser

        # What the text leaves out differs between two readings with different defaults.
        one, other = (parser.parse(text, default=datetime(2000, n, n), ignoretz=True) for n in (1, 2))
    except (ValueError, OverflowError):
        return None
    return one.date().isoformat()[: 4 if one.month != other.month else 7 if one.day != other.day else 10]
