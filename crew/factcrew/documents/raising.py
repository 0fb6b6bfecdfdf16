"""What raised text is: a note's mark, an exponent, the cents of a price or the numerator of a fraction."""

import re
from collections.abc import Container

_FOOTNOTE_MARK = re.compile(r"[\[(]?(\d{1,3}([,–-] ?\d{1,3})*|[*∗†‡§¶]+)[\])]?,?|\[[\w ]{1,20}\]")
_TAKES_EXPONENT = re.compile(
    r"(?:(?<![\w.,$€£])(?:10|2)|(?<![^\W\d])(?<!['’])(?:[^\W\d]|[ckm]m|ft)|\d (?:in|yd|mi))$"
)
_WHOLE_PRICE = re.compile(r"(?:[$€£₹]|\b(?:USD|EUR|GBP|CHF|CAD|AUD)) ?\d+(?:,\d{3})*(\.?)$")
_EURO_AFTER = re.compile(r"\s?€(?!\s?\d)")
_OVER = re.compile(r"(\d\d?)/(\d\d?)(?![\d/])")
_FRACTION_BAR = re.compile(r"\s*(?:[⁄∕]|/\s*[₀-₉])")
_RANGE = re.compile(r"(\d{1,3})[–-] ?(\d{1,3})")
_SUPERSCRIPTS = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def raised(before: str, text: str, after: str = "", cited: Container[str] = ()) -> str:
    """How superscript `text` reads: a note's mark as nothing.

    In `after`, subscripts are `lowered`. `cited` has the numbers that are known to mark notes.
    """
    mark, follows_digit = text.strip(), before[-1:].isdecimal()
    over = _OVER.match(mark + after[:4]) if not before[-1:].isalpha() else None
    if (mark.isdecimal() and _FRACTION_BAR.match(after)) or (over and int(over[1]) < int(over[2])):
        return " " * follows_digit + text
    if follows_digit and re.fullmatch(r"[.,]\d\d", text.rstrip()):
        return text
    if re.fullmatch(r"\d\d", text.rstrip()) and not _is_note(mark, cited) and _takes_cents(before, after):
        return "." * follows_digit + text
    if _FOOTNOTE_MARK.fullmatch(mark) and not (mark.isdecimal() and _TAKES_EXPONENT.search(before[-8:])):
        return " " if text[-1].isspace() else ""
    return text.translate(_SUPERSCRIPTS)


def _is_note(mark: str, known: Container[str]) -> bool:
    return mark in known or str(int(mark) - 1) in known


def _takes_cents(before: str, after: str) -> bool:
    if price := _WHOLE_PRICE.search(before[-16:]):
        return not (price[1] and after.lstrip()[:1].isupper())  # that point ends a sentence
    return bool(re.search(r"\d[.,]?$", before[-2:]) and _EURO_AFTER.match(after))


def lowered(text: str) -> str:
    return text.translate(_SUBSCRIPTS)


def labels_in(mark: str) -> list[str]:
    """The notes that a mark such as "[1, 3-5]" cites."""
    labels: list[str] = []
    for part in filter(None, (part.strip() for part in mark.strip().strip("[](),").split(","))):
        span = _RANGE.fullmatch(part)
        labels += map(str, range(int(span[1]), int(span[2]) + 1)) if span else [part]
    return labels
