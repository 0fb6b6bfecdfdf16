"""The punctuation where words are taken out of a sentence."""

import re
from typing import NamedTuple

_OPENERS = {")": "(", "”": "“", '"': '"'}
_DASHES = ("—", "–", "-", "--")
_STOPS = ".!?:;,"


class Removal(NamedTuple):
    start: int
    end: int
    closing: str = ""  # takes its place


class Seam(NamedTuple):
    """`start:end` goes. It runs from a word to the next word that stays, or to the sentence's end."""

    text: str
    start: int
    end: int

    @property
    def is_between_dashes(self) -> bool:
        return (
            self.text[self._before : self.start].strip()
            == self.text[self._after : self.end].strip()
            in _DASHES
        )

    def keeping_earlier_mark(self) -> Removal:
        """A bracket or a quotation mark at its start stays, if it closes later."""
        words = self.text[self.start : self.end]
        opens = any(words[0] == opener and _is_open(words, closer) for closer, opener in _OPENERS.items())
        return self._trimmed(self.start + opens, self.end)

    def keeping_later_mark(self) -> Removal:
        return self._trimmed(self._before, self._after)

    def keeping_neither(self) -> Removal:
        return self._trimmed(self._before, self.end, " " * (not self.text[self.end - 1].isspace()))

    def ending(self) -> Removal:
        """The sentence keeps its stop, and closes a bracket or a quotation that is still open."""
        quoted_comma = re.search(r',["”]\s*\Z', self.text[: self.start])
        left = self.text[: quoted_comma.start() if quoted_comma else self._before]
        stop = self.text[len(self.text.rstrip(f" {_STOPS}\"”’')")) :]
        marks = "".join(mark for mark in stop if mark in _STOPS or _is_open(left, mark))
        unclosed = "".join(mark for mark in _OPENERS if _is_open(left, mark) and mark not in marks)
        closing = unclosed + marks if ")" in unclosed else marks + unclosed
        return Removal(self._trimmed(len(left), self.end).start, self.end, closing)

    @property
    def _before(self) -> int:
        return _words_end(self.text[: self.start])

    @property
    def _after(self) -> int:
        """A mark that closes what was opened earlier is not among the words."""
        left, both = self.text[: self.start], self.text[: self.end]
        closers = "".join(mark for mark in _OPENERS if _is_open(left, mark) and not _is_open(both, mark))
        return _words_end(both, closers)

    def _trimmed(self, start: int, end: int, closing: str = "") -> Removal:
        words = self.text[start:end]
        return Removal(end - len(words.lstrip()), start + len(words.rstrip()), closing)


def _words_end(text: str, closers: str = "") -> int:
    return len(text.rstrip(f" \n\xa0,;:—–-{closers}"))


def _is_open(text: str, closer: str) -> bool:
    if closer not in _OPENERS:
        return False
    opener = _OPENERS[closer]
    return text.count(closer) % 2 == 1 if opener == closer else text.count(opener) > text.count(closer)
