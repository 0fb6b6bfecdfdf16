"""What raised text is: a note's mark, an exponent, the cents of a price or the numerator of a fraction."""

import re

_FOOTNOTE_MARK = re.compile(r"[\[(]?(\d{1,3}([,–-] ?\d{1,3})*|[*∗†‡§¶]+)[\])]?,?|\[[\w ]{1,20}\]")
_TAKES_EXPONENT = re.compile(r"(?:(?<![\w.,$€£])(?:10|2)|(?<![^\W\d])(?<!['’])(?:[^\W\d]|[ckm]m|ft))$")
_WHOLE_PRICE = re.compile(r"[$€£] ?\d+(?:,\d{3})*$")
_FRACTION_BAR = re.compile(r"\s*(?:[⁄∕]|/\s*[₀-₉])")
_RANGE = re.compile(r"(\d{1,3})[–-] ?(\d{1,3})")
_SUPERSCRIPTS = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


def raised(before: str, text: str, after: str = "") -> str:
    """How superscript `text` reads: a note's mark as nothing. In `after`, subscripts are `lowered`."""
    mark = text.strip()
    if mark.isdecimal() and _FRACTION_BAR.match(after):
        return " " * before[-1:].isdecimal() + text
    if before[-1:].isdecimal() and re.fullmatch(r"[.,]?\d\d", text.rstrip()):
        if not mark.isdecimal():
            return text
        if _WHOLE_PRICE.search(before[-16:]) or re.match(r"\s?€(?!\s?\d)", after):
            return "." + text
    if _FOOTNOTE_MARK.fullmatch(mark) and not (mark.isdecimal() and _TAKES_EXPONENT.search(before[-8:])):
        return " " if text[-1].isspace() else ""
    return text.translate(_SUPERSCRIPTS)


def lowered(text: str) -> str:
    return text.translate(_SUBSCRIPTS)


def labels_in(mark: str) -> list[str]:
    """The notes that a mark such as "[1, 3-5]" cites."""
    labels: list[str] = []
    for part in filter(None, (part.strip() for part in mark.strip().strip("[](),").split(","))):
        span = _RANGE.fullmatch(part)
        labels += map(str, range(int(span[1]), int(span[2]) + 1)) if span else [part]
    return labels
