"""Keeps a small model from flagging on code, whose lines it takes for rivals of any claim with like words."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from factcrew.handoffs import CODE

if TYPE_CHECKING:
    from factcrew.entailment.premises import Line
    from factcrew.entailment.reading import Reading


def without_guesswork(sentence: str, reading: Reading) -> Reading:
    line = reading.line
    if reading.says != "contradicts" or line.passage.standing != CODE or _is_own_docstring(sentence, line):
        return reading
    return replace(reading, says="context", confidence=0.6, swap=None)


def _is_own_docstring(sentence: str, line: Line) -> bool:
    """Whether it is prose, and on a function or class that the sentence names in full."""
    names = (re.escape(label) for label in line.passage.headings)
    is_named = any(re.search(rf"`(?:[\w.]+\.)?{name}(?:\(\))?`", sentence) for name in names)
    return is_named and line.excerpt.text == line.excerpt.quote
