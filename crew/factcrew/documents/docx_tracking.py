"""Writes changes into a copy of a DOCX file as tracked changes, leaving the rest as it was."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime, timezone
from io import BytesIO
from itertools import accumulate, chain, count, groupby, takewhile
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

from lxml import etree

from factcrew.documents import docx, limits
from factcrew.documents.changes import Change
from factcrew.documents.docx_looks import counterparts, look_of, shared_look
from factcrew.documents.docx_package import Node, Package, Part, attribute, find, tag
from factcrew.documents.model import BLOCK_GAP
from factcrew.documents.office import open_package
from factcrew.errors import InputError

_NOT_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_KEEP_SPACES = "{http://www.w3.org/XML/1998/namespace}space"


class Revision(NamedTuple):
    change: Change
    author: str
    when: datetime
    is_cut: bool = False  # so the marks of notes go with the words that they follow


class _Insertion(NamedTuple):
    revision: Revision
    text: str
    look: Node | None  # its run's properties
    is_added: bool  # it stands for no deleted word


@dataclass
class _Marks:
    """What happens to the characters of one element, by their offsets in it."""

    deleted: dict[int, Revision] = field(default_factory=dict)
    inserted: dict[int, list[_Insertion]] = field(default_factory=lambda: defaultdict(list))


def track_changes(data: bytes, name: str, revisions: Iterable[Revision]) -> bytes:
    """The changes' offsets are those of the text that `read_bytes` gives for `data`.

    One that takes a block with the gap after it deletes the paragraph or the row.
    """
    copy = BytesIO()
    with open_package(data, name) as archive, ZipFile(copy, "w", ZIP_DEFLATED) as written:
        unpacked = sum(member.file_size for member in archive.infolist())
        limits.check_size(name, unpacked, limits.MAX_FILE_BYTES, "the unpacked content")
        tracker = _Tracker(Package(archive, name), name)
        for revision in revisions:
            tracker.mark(revision)
        changed = tracker.rewrite()
        for member in archive.infolist():
            content = changed.get(member.filename) or archive.read(member)
            written.writestr(member, content)
    return copy.getvalue()


class _Tracker:
    def __init__(self, package: Package, name: str) -> None:
        self._name = name
        self._blocks, self._places = docx.trace(package)
        self._starts = list(
            accumulate((len(block.text) + len(BLOCK_GAP) for block in self._blocks), initial=0)
        )
        self._firsts = list(self._places)
        self._marks: dict[Node, _Marks] = defaultdict(_Marks)
        self._changed: dict[str, Part] = {}
        self._emptied: dict[Node, Revision] = {}  # paragraphs and rows
        roots = {part.path: part.root for _, part in self._places.values()}.values()
        used = (attribute(node, "id") for root in roots for node in root.iter("{*}*"))
        self._ids = count(1 + max((int(number) for number in used if number.isdecimal()), default=0))

    def mark(self, revision: Revision) -> None:
        start, end, text = revision.change
        deleted = self._characters(start, end)
        for node, offset in deleted:
            self._marks[node].deleted[offset] = revision
        index = max(bisect_right(self._starts, start) - 1, 0)
        if deleted and revision.is_cut:
            self._mark_notes(deleted, revision)
        if deleted and (start, end) == (self._starts[index], self._starts[index + 1]):
            whole = "{*}tr" if self._blocks[index].cells else "{*}p"
            self._emptied |= {next(node.iterancestors(whole)): revision for node, _ in deleted}
        if not text:
            return
        if before := deleted or self._characters(start - 1, start):
            node, offset = before[-1][0], before[-1][1] + 1
        elif after := self._characters(end, end + 1):
            node, offset = after[0]
        elif earlier := self._characters(self._starts[index], start):
            node, offset = earlier[-1][0], earlier[-1][1] + 1
        else:
            raise InputError(f'{self._name}: "{text}" has no text to stand beside; make that fix by hand')
        old = self._blocks[index].text[start - self._starts[index] : end - self._starts[index]]
        for words, like in counterparts(old, text):
            replaced = [] if like is None else self._characters(start + like, start + like + 1)
            look = look_of(replaced[0][0]) if replaced else shared_look(self._around(node, start, end))
            self._marks[node].inserted[offset].append(_Insertion(revision, words, look, not replaced))

    def _around(self, node: Node, start: int, end: int) -> list[Node]:
        """The text on both sides of a change; at the edge of a paragraph, all of its text."""
        paragraph = next(node.iterancestors("{*}p"))
        sides = [one for at in (start - 1, end) for one, _ in self._characters(at, at + 1)]
        is_inside = len(sides) == 2 and all(paragraph in one.iterancestors() for one in sides)
        return [node, *(sides if is_inside else (one for one in paragraph.iter("{*}t") if one.text))]

    def _mark_notes(self, deleted: list[tuple[Node, int]], revision: Revision) -> None:
        for node in (node for node, offset in deleted if offset == len(node.text or " ") - 1):
            runs = next(node.iterancestors("{*}r")).itersiblings("{*}r")
            following = chain(node.itersiblings(), (child for run in runs for child in run))
            for other in takewhile(lambda one: tag(one) != "t", following):
                if tag(other) in ("footnoteReference", "endnoteReference"):
                    self._marks[other].deleted[0] = revision

    def _characters(self, start: int, end: int) -> list[tuple[Node, int]]:
        """The elements and offsets that spell this part of a block. The bars between cells have none."""
        index = max(bisect_right(self._starts, start) - 1, 0)
        start, end = start - self._starts[index], end - self._starts[index]
        found = []
        for run in self._blocks[index].origin.stretches():
            low, high = max(start, run.start), min(end, run.end)
            if low < high and run.first:
                shift = run.first - run.start
                first = self._firsts[bisect_right(self._firsts, run.first) - 1]
                node, part = self._places[first]
                self._changed[part.path] = part
                spelled = range(low + shift, high + shift) if run.literal else range(run.first, run.last)
                found += [(node, at - first) for at in spelled]
        return found

    def rewrite(self) -> dict[str, bytes]:
        """The new content of each part that has changed."""
        for run in dict.fromkeys(node.getparent() for node in self._marks):
            assert run is not None
            self._split(run)
        for node, revision in self._emptied.items():
            self._delete_whole(node, revision)
        return {
            path: etree.tostring(part.root, xml_declaration=True, encoding="UTF-8", standalone=True)
            for path, part in self._changed.items()
        }

    def _delete_whole(self, node: Node, revision: Revision) -> None:
        """A paragraph that has a picture, or ends a section, stays for that."""
        if any(tag(one) in ("drawing", "pict", "object", "sectPr") for one in node.iter()):
            return
        if tag(node) == "tr":
            properties = _child(node, "trPr", sum(tag(one) == "tblPrEx" for one in node))
        else:
            own = _child(node, "pPr", 0)
            properties = _child(own, "rPr", sum(tag(one) != "pPrChange" for one in own))
        # The schema fixes the order of these children.
        earlier = [
            one for one in properties if tag(one) == "ins" or (tag(node) == "tr" and tag(one) != "trPrChange")
        ]
        properties.insert(len(earlier), self._tracked("del", node, revision))

    def _split(self, run: Node) -> None:
        style, parent = find(run, "rPr"), run.getparent()
        assert parent is not None
        insertions = []
        for child in [child for child in run if child is not style]:
            for content, change in self._pieces(child):
                look = change.look if isinstance(change, _Insertion) else style
                piece = _empty_copy(run)
                piece.extend([content] if look is None else [deepcopy(look), content])
                if isinstance(change, _Insertion):
                    piece = self._tracked("ins", run, change.revision, piece)
                    insertions.append((piece, change.is_added))
                elif change:
                    piece = self._tracked("del", run, change, piece)
                run.addprevious(piece)
        parent.remove(run)
        for insertion, is_added in reversed(insertions):
            self._lift(insertion)
            link = insertion.getparent()
            if is_added and link is not None and tag(link) == "hyperlink" and insertion.getnext() is None:
                link.addnext(insertion)

    def _pieces(self, node: Node) -> Iterator[tuple[Node, _Insertion | Revision | None]]:
        """Each with what inserts or deletes it."""
        marks = self._marks.get(node)
        if marks is None:
            yield node, None
            return
        text = node.text or " "
        cuts = sorted({0, len(text), *marks.inserted})
        for cut, following in zip(cuts, [*cuts[1:], len(text)], strict=True):
            for insertion in marks.inserted.get(cut, ()):
                yield _text(node, "t", _NOT_XML.sub(" ", insertion.text)), insertion
            for deletion, offsets in groupby(range(cut, following), marks.deleted.get):
                kept = "".join(text[at] for at in offsets)
                yield (
                    _text(node, "delText" if deletion else "t", kept) if tag(node) == "t" else node,
                    deletion,
                )

    def _tracked(self, kind: str, neighbour: Node, revision: Revision, *content: Node) -> Node:
        when = f"{revision.when.astimezone(timezone.utc):%Y-%m-%dT%H:%M:%SZ}"
        facts = {"id": str(next(self._ids)), "author": _NOT_XML.sub(" ", revision.author), "date": when}
        wrapper = neighbour.makeelement(
            _named(neighbour, kind), {_named(neighbour, key): facts[key] for key in facts}
        )
        wrapper.extend(content)
        return wrapper

    def _lift(self, insertion: Node) -> None:
        """One insertion may not hold another, so an earlier author's is cut in two around the new one."""
        outer = insertion.getparent()
        if outer is None or tag(outer) not in ("ins", "moveTo"):
            return
        rest = _empty_copy(outer)
        rest.set(_named(outer, "id"), str(next(self._ids)))
        rest.extend(list(insertion.itersiblings()))
        outer.addnext(insertion)
        if len(rest):
            insertion.addnext(rest)


def _child(parent: Node, name: str, position: int) -> Node:
    """Made at this position, if it is not there."""
    if (child := find(parent, name)) is None:
        parent.insert(position, child := parent.makeelement(_named(parent, name), {}))
    return child


def _empty_copy(node: Node) -> Node:
    return node.makeelement(node.tag, {str(name): str(value) for name, value in node.items()})


def _named(neighbour: Node, name: str) -> str:
    return etree.QName(etree.QName(neighbour).namespace, name).text


def _text(neighbour: Node, kind: str, text: str) -> Node:
    node = neighbour.makeelement(_named(neighbour, kind), {_KEEP_SPACES: "preserve"})
    node.text = text
    return node
