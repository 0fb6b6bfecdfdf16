"""Builds a block's plain text piece by piece, remembering where each piece came from."""

import re
import unicodedata
from typing import Literal

from factcrew.documents.model import Link
from factcrew.documents.positions import Origin, Stretch
from factcrew.documents.raising import labels_in, raised

_INVISIBLE = r"\x00-\x08\x0e-\x1b\x7f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2064\ufeff\ufffe\ud800-\udfff"
_IRREGULAR = re.compile(rf"\s{{2,}}|[^\S ]|[{_INVISIBLE}]|[\ufb00-\ufb06]")
_BARE_URL = re.compile(r"https?://[^\s<>\"`|]+", re.IGNORECASE)

Look = Literal["bold", "inward"]


def plain(text: str) -> str:
    """`text` with single ordinary spaces, without invisible characters and ligatures."""
    return " ".join(_IRREGULAR.sub(lambda match: _regular(match[0]), text).split())


def _regular(irregular: str) -> str:
    if irregular.isspace():
        return " "
    return unicodedata.normalize("NFKC", irregular) if "\ufb00" <= irregular <= "\ufb06" else ""


class Inline:
    """One line of visible text in the making."""

    __slots__ = ("_links", "_looks", "_markup", "_parts", "_references", "_runs", "length")

    def __init__(self, text: str = "", first: int = 0) -> None:
        self._parts: list[str] = []
        self._runs: list[Stretch] = []
        self._markup: list[Stretch] = []
        self._links: list[Link] = []
        self._references: list[Link] = []
        self._looks: dict[Look, int] = {}
        self.length = 0
        if text:
            self.add(text, first)

    @property
    def text(self) -> str:
        return "".join(self._parts).rstrip(" ")

    @property
    def tail(self) -> str:
        """The last few characters, a trailing space included."""
        return "".join(part[-16:] for part in self._parts[-8:])

    @property
    def first(self) -> int:
        return self._runs[0].first if self._runs else 0

    def add(self, text: str, first: int = 0, last: int | None = None) -> None:
        """Append `text`, which the document spells at `first`, or in another way at `first:last`."""
        if last is not None and last - first != len(text):
            self._put(" " * text[:1].isspace() + plain(text), first, last)
            self._put(" " * text[-1:].isspace(), last, last)
            return
        done = 0
        for match in _IRREGULAR.finditer(text):
            self._put(text[done : match.start()], first + done, first + match.start())
            self._put(_regular(match[0]), first + match.start(), first + match.end())
            done = match.end()
        self._put(text[done:], first + done, first + len(text))

    def add_raised(
        self, text: str, first: int, last: int | None = None, after: str = "", cited: set[str] | None = None
    ) -> None:
        """Append superscript `text`. A note's mark becomes a reference, unless it opens the note itself.

        `cited` collects the document's marks.
        """
        cited = set() if cited is None else cited
        read = raised(self.tail, text, after, cited)
        if self.length and not read.strip():
            for label in labels_in(text):
                self.refer(label)
                cited.add(label)
        if len(read) > len(text):  # the point before cents, or the space before a fraction
            self.insert(read[0])
            read = read[1:]
        self.add(read, first, last)

    def insert(self, text: str, at: int | None = None) -> None:
        """Append characters that the document does not spell."""
        if at is None:
            at = self._runs[-1].last if self._runs else 0
        self._put(text, at, at)

    def extend(self, other: "Inline") -> None:
        shift = self.length
        text = other.text
        for run in other._runs:
            piece = text[run.start : run.end]
            self._put(piece, run.first, run.first + len(piece) if run.literal else run.last)
        self._markup += [m._replace(start=m.start + shift, end=m.end + shift) for m in other._markup]
        self._links += [Link(link.url, link.start + shift, link.end + shift) for link in other._links]
        self._references += [Link(r.url, r.start + shift, r.end + shift) for r in other._references]

    def enclose(self, start: int, first: int, last: int) -> None:
        """Note that the markup at `first:last` encloses the text from `start` on."""
        if start < self._end:
            self._markup.append(Stretch(start, self._end, first, last))

    def link(self, url: str, start: int) -> None:
        """Note that the text from `start` on cites `url`."""
        if start < self._end and url and not url.startswith("#"):
            is_web = url.lower().startswith(("http://", "https://"))
            (self._links if is_web else self._references).append(Link(url, start, self._end))

    def refer(self, label: str) -> None:
        """Note that the mark of the note with this label stands here."""
        self._references.append(Link("#" + label, self._end, self._end))

    def cite(self, url: str) -> None:
        """Note that a footnote mark stands here: the last word cites `url`."""
        recent = "".join(part[-80:] for part in self._parts[-20:]).rstrip(" ")
        if url.lower().startswith(("http://", "https://")):
            self.link(url, self._end - len(recent.rpartition(" ")[2]))

    def look(self, look: Look, start: int) -> None:
        """Note that the text from `start` on is bold, or links to a place in the same document."""
        if start <= self._looks.get(look, -1) + 1:
            self._looks[look] = self.length

    def is_all(self, look: Look) -> bool:
        return look in self._looks and self._looks[look] >= len(self.text.rstrip(".:"))

    def origin(self) -> Origin:
        return Origin.of(self._runs, self._markup)

    def links(self) -> tuple[Link, ...]:
        found = {(link.url, link.start): link for link in self._links}
        for match in _BARE_URL.finditer(self.text):
            url = match[0].rstrip(".,;:!?'”’]")
            if url.count(")") > url.count("("):
                url = url[: url.rindex(")")].rstrip(".,;")
            found.setdefault((url, match.start()), Link(url, match.start(), match.start() + len(url)))
        return tuple(sorted(found.values(), key=lambda link: link.start))

    def references(self) -> tuple[Link, ...]:
        return tuple(sorted(self._references, key=lambda link: link.start))

    @property
    def _end(self) -> int:
        return self.length - (bool(self._parts) and self._parts[-1].endswith(" "))

    def _put(self, piece: str, first: int, last: int) -> None:
        if piece.startswith(" ") and (not self._parts or self._parts[-1].endswith(" ")):
            first += last - first == len(piece)
            piece = piece[1:]
        if not piece:
            return
        run = Stretch(self.length, self.length + len(piece), first, last)
        if self._runs and (previous := self._runs[-1]).last == first and previous.literal and run.literal:
            self._runs[-1] = Stretch(previous.start, run.end, previous.first, last)
        else:
            self._runs.append(run)
        self._parts.append(piece)
        self.length = run.end
