"""From the claims that editors cut to the changes in the draft."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from factcrew.desk.clauses import Range, Sentence
from factcrew.documents import Block, Document, sentences_of
from factcrew.documents.changes import Change
from factcrew.documents.erasing import Erasure, erase
from factcrew.inference.sentences import without_citations
from factcrew.schema import Span


def cut_changes(document: Document, cut: Mapping[str, Span]) -> dict[str, list[Change]]:
    """The changes that take these claims out, by claim."""
    erasures, changes = list[Erasure](), list[Change]()
    for index, ranges in _by_block(document, cut.values()).items():
        block = document.blocks[index]
        own = list(_in_row(block, ranges) if block.cells else _in_prose(block, ranges))
        erasures += own
        changes += (change for one in own for change in _capital(document, one))
    if document.format == "docx":
        notes = {id(note): note for one in erasures for note in _notes_cited_in(document, one)}
        erasures = [one for one in erasures if id(one.block) not in notes]
        erasures += (Erasure(note, 0, len(note.text)) for note in notes.values())
        changes = [
            one for one in changes if not any(id(b) in notes for b, *_ in document.stretches(*one[:2]))
        ]
    by_claim: dict[str, list[Change]] = {name: [] for name in cut}
    for change in sorted([*erase(document, erasures), *changes]):
        gaps = {name: max(span.start - change.end, change.start - span.end, -1) for name, span in cut.items()}
        least = min(gaps.values())
        for name in (name for name, gap in gaps.items() if gap == least):
            by_claim[name].append(change)
    return by_claim


def _notes_cited_in(document: Document, erasure: Erasure) -> list[Block]:
    """In Word a note goes with its mark."""
    last = erasure.end - bool(erasure.closing)
    labels = {mark.url[1:] for mark in erasure.block.references if erasure.start < mark.start <= last}
    return (
        [block for block in document.blocks if block.is_footnote and block.label in labels] if labels else []
    )


def _by_block(document: Document, spans: Iterable[Span]) -> defaultdict[int, list[Range]]:
    found = defaultdict(list)
    for span in spans:
        for block, start, end in document.stretches(span.start, span.end):
            found[document.index(block)].append((start, end))
    return found


def _in_row(row: Block, ranges: list[Range]) -> Iterator[Erasure]:
    """A row goes whole with its label, or with all its values."""
    parts = [
        Erasure(row, max(start, cell.start), min(end, cell.end))
        for start, end in _joined(ranges)
        for cell in row.cells
        if max(start, cell.start) < min(end, cell.end)
    ]
    emptied = {(part.start, part.end) for part in parts}
    values = [(cell.start, cell.end) for cell in row.cells[1:] if cell.start < cell.end]
    is_whole = emptied.issuperset(values) or (row.cells[0].start, row.cells[0].end) in emptied
    yield from [Erasure(row, 0, len(row.text))] if is_whole else parts


def _joined(ranges: list[Range]) -> list[Range]:
    """With those that overlap made one."""
    done: list[Range] = []
    for start, end in sorted(ranges):
        if done and start <= done[-1][1]:
            first, last = done.pop()
            start, end = first, max(last, end)
        done.append((start, end))
    return done


def _in_prose(block: Block, ranges: list[Range]) -> Iterator[Erasure]:
    erasures: list[Erasure] = []
    for first, last in sentences_of(block):
        if not (cuts := _clipped(ranges, first, last)):
            continue
        for start, end, closing in Sentence(without_citations(block.text[first:last])).without(cuts):
            start, end = first + start, first + end
            while erasures and not block.text[erasures[-1].end : start].strip():
                if erasures[-1].closing and erasures[-1].end <= start:
                    break
                before = erasures.pop()
                start, end = min(start, before.start), max(end, before.end)
            erasures.append(Erasure(block, start, end, closing * (start > first)))
    yield from erasures


def _clipped(ranges: list[Range], first: int, last: int) -> list[Range]:
    """Those parts of the ranges that lie in a sentence, counted from its start."""
    return [(max(at, first) - first, min(to, last) - first) for at, to in ranges if at < last and first < to]


def _capital(document: Document, erasure: Erasure) -> Iterator[Change]:
    """For the word that comes to open a sentence."""
    block, start, end, _ = erasure
    was_first = not block.cells and any(
        block.text[at:start] in ("", "(") for at, _ in sentences_of(block) if at <= start
    )
    word = re.compile(r" ?([a-z]+)\b(?![.:/]\w)").match(block.text, end)
    if was_first and word and not block.text[start].islower():
        span = document.span(block, *word.span(1))
        yield from [Change(span.start, span.end, word[1].capitalize())] * (span.text == word[1])
