"""What a draft cites: its numbered references, its notes and its links."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

from factcrew.documents import SOURCE_SUFFIXES, Block, Document
from factcrew.handoffs import Reference, path_of

_NUMBERS = re.compile(r"`[^`]*`|\[([1-9]\d{0,2}(?: ?[,;–-] ?\d{1,3})*)\]")
_ENTRY = re.compile(r"\[(\d{1,3})\]:? ")
_HEADING = re.compile(r"(?i)\b(?:references?|sources?|bibliography|cit(?:ed|ations)|(?:end|foot)?notes)\W*$")
_DETAILS = re.compile(r"\(\d{4}[a-z]?\)|, \d{4}\.?$|\bdoi\b|\w\.(?:md|pdf|txt|html?|docx|csv|xlsx)\b", re.I)

Cite = tuple[int, int, Reference]  # with its stretch of a block's text


class References:
    """`entries` are the blocks of the reference list, by their `id`."""

    def __init__(self, document: Document) -> None:
        blocks = [block for block in document.blocks if block.kind != "code"]
        self._notes: defaultdict[str, list[Block]] = defaultdict(list)
        cited: set[str] = set()
        for block in blocks:
            if (entry := _ENTRY.match(block.text)) and (cited or _is_a_reference(block)):
                self._notes[entry[1]].append(block)
            elif (block.is_footnote and block.label) or (
                block.kind == "item" and block.label.isdigit() and cited and _is_a_reference(block)
            ):
                self._notes[block.label].append(block)
            else:
                cited.update(label for *_, label in _marks(block))
        self._notes.default_factory = None
        listed = {id(block) for own in self._notes.values() for block in own if not block.is_footnote}
        # An entry that is only a guess keeps its claims.
        self.entries = {
            id(one) for one in blocks if id(one) in listed and (_is_a_reference(one) or _is_cited(one, cited))
        }
        self._place = {id(block): at for at, block in enumerate(blocks)}
        self._cites = {id(block): list(self._read(block)) for block in blocks if id(block) not in listed}
        self.all = list(dict.fromkeys(one for own in self._cites.values() for *_, one in own))
        self.all += [
            reference
            for label, (block, *others) in self._notes.items()
            if not others and (reference := _reference(label, block)) not in self.all
        ]
        labels = {label for block in blocks if id(block) not in listed for *_, label in _marks(block)}
        self.missing = sorted(labels - self._notes.keys()) if self._notes else []

    def of(self, block: Block) -> list[Cite]:
        return self._cites.get(id(block), [])

    def _read(self, block: Block) -> Iterator[Cite]:
        noted = set[str]()
        for start, end, label in _marks(block):
            # Each chapter may number its notes from 1, so a mark means the next note with its label.
            notes = self._notes.get(label, [])
            later = [one for one in notes if self._place[id(one)] > self._place[id(block)]]
            for note in (later or notes)[:1]:
                noted.update(link.url for link in note.links)
                yield start, end, _reference(label, note)
        for link in (*block.links, *block.references):
            if link.url not in noted and is_document(link.url):
                yield link.start, link.end, Reference(targets=(link.url,))


def is_document(target: str) -> bool:
    """A web address, or a file of a kind that can be a source."""
    path = path_of(target)
    is_file = ":" not in path and PurePath(path).suffix.lower() in SOURCE_SUFFIXES
    return is_file or target.lower().startswith(("http://", "https://"))


def _reference(label: str, note: Block) -> Reference:
    targets = tuple(link.url for link in (*note.links, *note.references) if is_document(link.url))
    mark = f"[^{label}]" if note.is_footnote and not label.isdigit() else f"[{label}]"
    return Reference(mark=mark, text=note.text, targets=targets)


def _marks(block: Block) -> Iterator[tuple[int, int, str]]:
    yield from ((link.start, link.end, link.url[1:]) for link in block.references if link.url.startswith("#"))
    for match in (one for one in _NUMBERS.finditer(block.text) if one[1] and one.start()):
        for part in re.split("[,;]", match[1]):
            ends = [int(number) for number in re.findall(r"\d+", part)]
            yield from ((*match.span(), str(number)) for number in range(ends[0], ends[-1] + 1))


def _is_cited(entry: Block, cited: set[str]) -> bool:
    opening = _ENTRY.match(entry.text)
    return bool(opening and opening[1] in cited and entry.text[opening.end() :][:1].isupper())


def _is_a_reference(block: Block) -> bool:
    """By its heading, or by what few other items have: a year in brackets, a file's name or an address."""
    has_target = any(
        is_document(link.url) for link in block.links if block.text[link.start : link.end] == link.url
    )
    return has_target or bool(_HEADING.search("".join(block.headings[-1:])) or _DETAILS.search(block.text))
