"""Finds proper names by their capitals. They label claims, sharpen queries, and let a fix replace a whole name."""

import re

from factcrew.language.words import FUNCTION_WORDS, is_common
from factcrew.quantities.figures import find_figures

_CAPITALISED = r"[a-z]?[A-ZÀ-ÖØ-Þ][^\W_]*(?:[-&.][^\W_]+)*"
_NAME = re.compile(rf"`[^`]+`|(?<![\w$]){_CAPITALISED}(?:(?: of| &|(?<=\b[A-Z])\.)? {_CAPITALISED})*")


def find_names(text: str) -> list[str]:
    """Runs of capitalised words, and code in backticks."""
    for figure in (one for one in find_figures(text) if one.kind != "label"):
        text = text[: figure.start] + "·" * len(figure.text) + text[figure.end :]
    names = []
    for match in _NAME.finditer(text):
        first, _, rest = match[0].partition(" ")
        is_opening = not match.start() and is_common(first) and not rest
        names.append(rest if first.lower() in FUNCTION_WORDS or is_opening else match[0])
    return list(filter(None, names))
