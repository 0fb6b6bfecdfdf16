"""A weekday against the date beside it."""

import re
from collections.abc import Iterator
from datetime import date

from factcrew.handoffs import Proof
from factcrew.quantities.dates import find_dates

_DAYS = "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"
_DAY = rf"\b({'|'.join(_DAYS)}|Mon|Tues?|Wed|Thur?s?|Fri|(?<![A-Za-z] )Sat|(?<![A-Za-z] )Sun)\b"
_BEFORE = re.compile(rf"{_DAY}\.?(?: (?:morning|afternoon|evening|night))?,? (?:the )?$")
_AFTER = re.compile(rf"(?: \(|, a | (?:is|was|fell on|falls on) a ){_DAY}")
_LAST_JULIAN_YEAR = 1923


def check(sentence: str) -> Iterator[Proof]:
    for start, end, written in find_dates(sentence):
        match = _BEFORE.search(sentence, 0, start) or _AFTER.match(sentence, end)
        if not match or not all(written):
            continue
        right = date(*written).weekday()
        # The Julian calendar was so many days behind, and its year could begin in March.
        behind = written.year // 100 - written.year // 400 - 2
        lags = (
            (0, behind, *[behind + 1, behind + 2] * (written.month <= 3))
            if written.year <= _LAST_JULIAN_YEAR
            else (0,)
        )
        if not any(_DAYS[(right + lag) % 7].startswith(match[1]) for lag in lags):
            yield Proof(
                verdict="contradicted",
                reasoning=f"{sentence[start:end]} is a {_DAYS[right]}.",
                start=min(start, match.start(1)),
                end=max(end, match.end(1)),
                old=match[1],
                new=_DAYS[right][: None if match[1] in _DAYS else 3],
                caveat="the date may be what is wrong",
            )
