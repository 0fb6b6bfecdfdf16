"""Joins the lines of a paragraph, telling a hyphen that breaks a word from one that belongs to it."""

import re
from collections.abc import Iterable, Sequence

from factcrew.documents.inline import plain

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"([^\W\d_]+(?:-[^\W\d_]+)*)-$")
_KEEP_HYPHEN = {"self", "well", "half", "non", "twenty", "thirty", "forty", "fifty", "sixty", "ninety"}


class Joiner:
    """The document's own spelling elsewhere decides."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._words: set[str] = set()
        broken = False
        for line in lines:
            words = _WORD.findall(plain(line).lower())[broken:]
            broken = line.endswith(("-", "\xad"))
            self._words.update(words[:-1] if broken else words)

    def pieces(self, lines: Sequence[str]) -> list[str]:
        """`lines`, each changed at its end so that they can be run together."""
        return [
            self._ending(line, following) for line, following in zip(lines, [*lines[1:], ""], strict=False)
        ]

    def _ending(self, line: str, following: str) -> str:
        if not following:
            return line
        if line.endswith("\xad"):
            return line[:-1]
        if not line.endswith(("-", "–", "—", "/")) or line[-2:-1] in (" ", ""):
            return line + " "
        if following.startswith(("and ", "or ")) and line.endswith("-"):
            return line + " "
        head, tail = _BROKEN.search(plain(line[-60:])), _WORD.match(plain(following[:60]))
        return line[:-1] if head and tail and self._is_one_word(head[1], tail[0]) else line

    def _is_one_word(self, head: str, tail: str) -> bool:
        if tail[0].isupper() != head.isupper():
            return False
        head, tail = head.lower(), tail.lower()
        if head + tail in self._words:
            return True
        if f"{head}-{tail}" in self._words or head in _KEEP_HYPHEN:
            return False
        parts = head.rpartition("-")[2], tail.partition("-")[0]
        return not all(len(part) > 2 and part in self._words for part in parts)
