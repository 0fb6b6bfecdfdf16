"""Finds where a text says outright what a default is."""

import re
from typing import NamedTuple

from factcrew.codebase.stated import stated_values

CUE = re.compile(
    r"(?i)(?:\bdefaults?\s+to|\bdefault(?:\s+value)?(?:\s+is|\s*[:=])"
    r"|[(\[,]\s*defaults?\b(?!\s*[:=]|\s+(?:is|value|to))|\bby\s+default,?(?=\s+[`'\"\dTF]))\s*(?::\w+:)?"
)
ENDS_A_VALUE = re.compile(r"[`*]*(?:[ \t]*(?:[,;)\]\r\n]|\.(?!\w)|$)|\s+(?:\(|which|meaning|i\.e))")
DEPENDS = re.compile(r"[`*]*[\s,]+(?:if|when|for|on|in|unless|or|except|otherwise|but|and)\b")
_WORD = re.compile(r"[\w/~.:+-]*[\w/]")


class Default(NamedTuple):
    cue: int
    start: int
    end: int
    is_certain: bool  # nothing after the value qualifies it


def stated_default(text: str, at: int = 0) -> Default | None:
    """The value that follows the first such words from `at` on."""
    if not (cue := CUE.search(text, at)):
        return None
    rest = text[cue.end() : cue.end() + 200]
    places = [one[:2] for one in stated_values(rest)[:1] if not rest[: one.start].strip("`*")]
    places += [word.span() for word in [_WORD.match(rest)] if word]
    ended = [(start, end) for start, end in places if ENDS_A_VALUE.match(rest, end)]
    if not places or (not ended and rest[:1].isalpha()):
        return None
    start, end = max(ended or places, key=lambda place: place[1])
    is_certain = bool(ended) and not DEPENDS.match(rest, end) and not CUE.search(text, cue.end() + end)
    is_listed = re.match(r"`*, *[`'\"\d]", rest[end:])
    is_plain = is_certain and not is_listed and "\\" not in rest[start:end]
    return Default(cue.start(), cue.end() + start, cue.end() + end, is_plain)
