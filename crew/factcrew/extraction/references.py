"""What a draft cites: its numbered references, its notes and its links."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath
from urllib.parse import unquote

from factcrew.documents import SOURCE_SUFFIXES, Block, Document
from factcrew.handoff import Reference

_NUMBERS = re.compile(r"`[^`]*`|\[(\d{1,3}(?: ?[,;–-] ?\d{1,3})*)\]")
_ENTRY = re.compile(r"\[(\d{1,3})\]:? ")

Cite = tuple[int, int, Reference]  # with its stretch of a block's text


class References:
    """`entries` are the blocks of the reference list, by their `id`."""

    def __init__(self, document: Document) -> None:
        blocks = [block for block in document.blocks if block.kind != "code"]
        self._notes: defaultdict[str, list[Block]] = defaultdict(list)
        for block in blocks:
            if entry := _ENTRY.match(block.text):
                self._notes[entry[1]].append(block)
            elif block.is_footnote and block.label:
                self._notes[block.label].append(block)
        cited = [
            at
            for at, block in enumerate(blocks)
            if any(label not in self._notes for *_, label in _marks(block))
        ]
        for block in _last_list(blocks[cited[-1] + 1 :]) if cited else ():
            self._notes[block.label].append(block)
        self._notes.default_factory = None
        self.entries = {id(block) for own in self._notes.values() for block in own if not block.is_footnote}
        self._place = {id(block): at for at, block in enumerate(blocks)}
        self._cites = {
            id(block): list(self._read(block)) for block in blocks if id(block) not in self.entries
        }
        self.all = list(dict.fromkeys(one for own in self._cites.values() for *_, one in own))
        self.all += [
            reference
            for label, (block, *others) in self._notes.items()
            if not others and (reference := _reference(label, block)) not in self.all
        ]
        labels = {label for block in blocks if id(block) not in self.entries for *_, label in _marks(block)}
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
    path = unquote(re.split("[#?]", target)[0])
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


def _last_list(blocks: list[Block]) -> list[Block]:
    numbered = [
        block for block in blocks if block.kind == "item" and block.label.isdigit() and not block.depth
    ]
    return [block for block in numbered if block.headings == numbered[-1].headings]
