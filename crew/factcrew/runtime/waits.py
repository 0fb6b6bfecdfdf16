"""Reads how long a service asks us to wait, from the headers or the words of its refusal."""

import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import timezone

from dateutil import parser

_UNITS = {"ms": 0.001, "milli": 0.001, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "hour": 3600}
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?(ms|milli|sec|min|hour|[smh])(?:second|ond|ute)?s?(?![a-z])"
_DURATION = rf"(?:{_AMOUNT} ?)+"
_IN_WORDS = re.compile(
    rf"(?:(?:again|retry|resets?) (?:in|after)|wait(?: for)?):? ({_DURATION})", re.I | re.A
)
_RETRY_INFO = re.compile(r"retry_?delay\W+(\d{1,9}(\.\d+)?)s", re.I)


def retry_after(headers: Mapping[str, str], text: str = "") -> float | None:
    """Seconds, or None if the reply does not say."""
    named = {name.lower(): str(value).strip() for name, value in headers.items()}
    if (milliseconds := _seconds(named.get("retry-after-ms", ""))) is not None:
        return milliseconds / 1000
    if (seconds := _seconds(named.get("retry-after", ""))) is not None:
        return seconds
    if said := _IN_WORDS.search(text):
        return _seconds(said[1].strip())
    if said := _RETRY_INFO.search(text):
        # Google rounds this one down to whole seconds.
        return float(said[1]) + (0 if said[2] else 1)
    # These tell when an allowance is whole again, and come for every allowance, spent or not.
    resets = (
        _seconds(value)
        for name, value in named.items()
        if re.search("rate-?limit.*reset", name) and named.get(name.replace("reset", "remaining"), "0") == "0"
    )
    return max((reset for reset in resets if reset is not None), default=None)


def _seconds(value: str) -> float | None:
    """From a number of seconds, a duration such as 1m30s, a Unix time in seconds or milliseconds, or a date."""
    if re.fullmatch(_DURATION, value, re.I | re.A):
        return sum(float(number) * _UNITS[unit] for number, unit in re.findall(_AMOUNT, value.lower()))
    with suppress(ValueError):
        number = float(value)
        if number > 1e9:
            number = (number / 1000 if number > 1e12 else number) - time.time()
        return max(0.0, number) if math.isfinite(number) else None
    with suppress(ValueError, ArithmeticError):
        if re.search(r"\d{4}.*\d\d:\d\d:\d\d|\d\d:\d\d:\d\d.*\d{4}", value):
            then = parser.parse(value)
            return max(0.0, then.replace(tzinfo=then.tzinfo or timezone.utc).timestamp() - time.time())
    return None
