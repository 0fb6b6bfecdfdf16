"""Finds where a text says outright what a default is."""

import re
from typing import NamedTuple

from factcrew.code.index.stated import stated_values

CUE = re.compile(
    r"(?i)(?:\bdefaults?\s+to|\bdefault(?:\s+value)?(?:\s+is|\s*[:=])"
    r"|[(\[,]\s*defaults?\b(?!\s*[:=]|\s+(?:is|value|to))|\bby\s+default,?(?=\s+[`'\"\dTF]))\s*(?::\w+:)?"
)
ENDS_A_VALUE = re.compile(r"[`*]*(?:[ \t]*(?:[,;)\]\r\n]|\.(?!\w)|$)|\s+(?:\(|which|meaning|i\.e))")
DEPENDS = re.compile(r"[`*]*[\s,]+(?:if|when|for|on|in|unless|or|except|otherwise|but|and)\b")
_WORD = re.compile(r"[\w/~.:+-]*[\w/]")
# "Enabled by default" may be said of what a flag turns off.
_BEFORE_ITS_CUE = re.compile(
    r"(?i)(?:[(\[]|[,;:.–—-]\s)\s*(?:(?:it|which|this) is\s+)?(?!(?:on|off|enabled|disabled)\b)"
    r"""(?P<value>`[^`]{1,80}`|"[^"]{0,80}"|'[^']{0,80}'|[\w/~.:+%-]{1,80}(?:(?<=\d) \w+)?)\s+by\s+default\b"""
)


class Default(NamedTuple):
    cue: int
    start: int
    end: int
    is_certain: bool  # nothing after the value qualifies it


def stated_default(text: str, at: int = 0) -> Default | None:
    """The value that follows the first such words from `at` on, or that "by default" follows."""
    if (found := _BEFORE_ITS_CUE.search(text, at)) and not CUE.search(text, at, found.start()):
        start, end = found.span("value")
        ticks, rest = text[start] == "`", text[found.end() :]
        is_qualified = DEPENDS.match(rest) or CUE.search(rest) or not ENDS_A_VALUE.match(rest)
        return Default(found.start(), start + ticks, end - ticks, not is_qualified and "\\" not in found[0])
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
