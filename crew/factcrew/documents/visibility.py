"""Tells the words that a reader sees from the markup around them, in a span's raw text."""

import re
from itertools import accumulate, groupby

from factcrew.documents.inline import Inline
from factcrew.documents.model import Block
from factcrew.documents.reading import read_text
from factcrew.errors import InputError

MARKUP_FORMATS = ("markdown", "html", "rst")

_NUMBERS = r"\[\d+(?:[,–-] ?\d+)*\]"
_CITATIONS = {
    "markdown": rf"\[\^[^\s\[\]]+\]|(?<!\])(?:{_NUMBERS})+(?!\(|\[[^^])",
    "html": _NUMBERS,
    "rst": rf"\[#?[\w.-]+\]_|{_NUMBERS}",
}
# A reader takes these for words when their definition, or their other half, lies outside the span.
_UNRESOLVED = {
    "markdown": r"(?<!\\)(?:\[[^\[\]]*\](?!\(|\[[^\]])|<[^<>\s]+>|[*`|\[\]]|~~|\b_+|_+\b)",
    "rst": r"`[^`<>]+`_+|:[\w:.+-]+:`[^`<>]+`|\|\S[^|]*\||(?<![\w.-])[\w.-]+_\b|(?<!\\)[*`|]",
}


def visible_places(format: str, raw: str) -> list[bool]:
    """For each character, whether it belongs to the words. An address never does, and a citation marker does."""
    if format not in MARKUP_FORMATS:
        line = Inline(raw)
        return _places([Block("paragraph", line.text, links=line.links(), origin=line.origin())], len(raw))
    raw = re.sub(_CITATIONS[format], lambda marker: "x" * len(marker[0]), raw)
    opening, body = _completed(format, raw)
    try:
        blocks = read_text(opening + body, format=format).blocks
    except InputError:
        return [False] * len(raw)
    places = _places(blocks, len(opening + body))[len(opening) :]
    for match in re.finditer(_UNRESOLVED[format], opening + raw) if format in _UNRESOLVED else ():
        for at in range(max(match.start() - len(opening), 0), match.end() - len(opening)):
            places[at] = False
    return places


def changes_only_visible_words(format: str, old: str, new: str) -> bool:
    """Whether `new` has the markup of `old`, character for character."""
    return _markup(format, old) == _markup(format, new)


def _markup(format: str, raw: str) -> str:
    runs = groupby(zip(visible_places(format, raw), raw, strict=True), key=lambda pair: pair[0])
    return "".join("".join(character for _, character in run).strip() for seen, run in runs if not seen)


def _completed(format: str, raw: str) -> tuple[str, str]:
    """What to put before a span, and the span, so that it is one paragraph and opens the links that it closes."""
    raw = re.sub(r"[\r\n]", " ", raw)
    if format == "markdown":
        unopened = max(accumulate(((c == "]") - (c == "[") for c in raw), initial=0))
        # With an odd number of backticks there is no telling which side of each is code.
        return "x " + "[" * unopened, raw.replace("`", " ") if raw.count("`") % 2 else raw
    closing = re.match(r"[^`]*[^\s`:(](``?)(?!\w*[^\W_])", raw) if format == "rst" else None
    return "x " + (f"{closing[1]}x" if closing else ""), raw


def _places(blocks: list[Block], length: int) -> list[bool]:
    places = [False] * length
    for block in blocks:
        stretches = [(run.first, run.last, True) for run in block.origin.stretches()]
        stretches += [
            (*block.origin.locate(link.start, link.end), False)
            for link in block.links
            if block.text[link.start : link.end] == link.url
        ]
        for first, last, seen in stretches:
            places[first:last] = [seen] * len(places[first:last])
    return places
