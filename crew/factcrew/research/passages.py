"""Cuts a source into passages that can be understood alone: with their headings, table headers and lead-ins."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from factcrew.code.index.passages import code_passages
from factcrew.documents import Block, Document, read_text, split_sentences
from factcrew.documents.quoting import COLUMN_GAP
from factcrew.documents.structure import evidence_blocks
from factcrew.handoffs import Excerpt, Passage
from factcrew.research.dating import effective_date, entry_date, heading_date, is_dateline, source_date
from factcrew.research.scope import versions_in
from factcrew.runtime.cache import digest

# In characters. A passage of prose is about 100 words, which is what the small models read well.
_PROSE = 600
_TABLE = 1200
_LONGEST_EXCERPT = 1000
_COLUMNS = 24  # A wider table is read as several, each with the first column.

# An excerpt, and those before it that it cannot be understood without.
_Leaning = tuple[Excerpt, list[Excerpt]]


def passages_of(document: Document) -> Iterator[Passage]:
    if document.format in ("python", "pyproject"):
        yield from code_passages(document)
        return
    document = document.as_source()
    date, title = source_date(document), _title(document)
    datelines = {
        block.text for block in document.blocks[:4] if block.kind == "paragraph" and is_dateline(block.text)
    }
    blocks = _without_table_titles(
        [block for block in evidence_blocks(document) if block.text not in datelines]
    )
    groups = groupby(blocks, lambda block: (block.record, block.headings, block.table, block.is_footnote))
    for number, ((record, headings, _, is_footnote), group) in enumerate(groups):
        members = list(group)
        first = members[0]
        dated = [name for name in headings if name != title and (name == headings[-1] or versions_in(name))]
        own_date = next(filter(None, map(heading_date, reversed(dated))), None)
        path = [*headings, first.caption, "Footnote" * is_footnote]
        for part in _table(document, members) if first.cells else [list(_prose(document, members))]:
            if not part:
                continue
            # Records of one plugin share a source's name, so the number alone would not tell parts apart.
            name = digest(number, [excerpt.text for excerpt, _ in part])[:8]
            for excerpts in _runs(part, _TABLE if first.cells else _PROSE):
                yield Passage(
                    source=document.name,
                    record=record,
                    title=title,
                    headings=list(dict.fromkeys(filter(None, path))),
                    note=first.note,
                    date=own_date if own_date and len(own_date) > 4 else date,
                    excerpts=excerpts,
                    part=name,
                    length=len(part),
                )


def given_passages(texts: list[str]) -> list[Passage]:
    """The passages of texts that came with a claim."""
    documents = [read_text(text, f"evidence[{at}]", "text") for at, text in enumerate(texts) if text.strip()]
    return [passage for document in documents for passage in passages_of(document)]


def _title(document: Document) -> str:
    """A changelog may open with its latest release, which is no title for the others."""
    outermost = {name for block in document.blocks for name in block.headings[:1]}
    is_release = versions_in(document.title) and sum(bool(versions_in(name)) for name in outermost) > 1
    return "" if is_release else document.title


def _without_table_titles(blocks: list[Block]) -> list[Block]:
    """The lines above a table that only name it are part of its passages, and no evidence by themselves."""
    kept: list[Block] = []
    for block in blocks:
        while block.cells and kept and not kept[-1].cells and not any(map(str.isdigit, kept[-1].text)):
            if kept[-1].text not in (block.caption, block.note, *block.headings):
                break
            kept.pop()
        kept.append(block)
    return kept


def _excerpt(document: Document, block: Block, start: int, end: int, at: int) -> Excerpt:
    span = document.span(block, start, end)
    return Excerpt(
        text=block.text[start:end],
        quote=document.quote(block, start, end),
        line=None if "://" in document.name else span.line,
        page=span.page,
        opens_block=start == 0,
        at=at,
    )


def _table(document: Document, rows: list[Block]) -> Iterator[list[_Leaning]]:
    for first in range(1, max(2, *(len(row.cells) for row in rows)), _COLUMNS):
        part: list[_Leaning] = []
        for row in rows:
            label, own = row.cells[0], row.cells[first : first + _COLUMNS]
            if first > 1 and not own:
                continue
            end = own[-1].end if first + _COLUMNS < len(row.cells) else len(row.text)
            excerpt = _excerpt(document, row, 0 if first == 1 else own[0].start, end, len(part))
            if first > 1:
                excerpt.text = excerpt.quote = row.text[: label.end] + COLUMN_GAP + excerpt.text
            excerpt.cells = tuple((cell.header, cell.text) for cell in (label, *own))
            excerpt.date, excerpt.section, excerpt.opens_block = (
                effective_date(excerpt.cells),
                row.section,
                True,
            )
            part.append((excerpt, []))
        yield part


def _prose(document: Document, blocks: list[Block]) -> Iterator[_Leaning]:
    """A sentence leans on the one before it, and an item on what introduces its list."""
    at = 0
    lead_ins: list[tuple[Excerpt | None, str]] = []  # with its label, for each depth of the open list
    for block in blocks:
        is_item = block.kind == "item"
        runs_on = block.label and block.label in [label for _, label in lead_ins[block.depth + 1 :][:1]]
        lead_ins = (lead_ins or [(None, "")])[: block.depth + 1] if is_item else []
        leads = [excerpt for excerpt, _ in lead_ins if excerpt]
        number = "".join(f"({label})" for label in (*(label for _, label in lead_ins), block.label) if label)
        logged = entry_date(block.text) if block.text[:1].isdigit() else None
        before = None
        for start, end in _stretches(block):
            excerpt = _excerpt(document, block, start, end, at)
            excerpt.date, excerpt.section = logged, number
            if is_item and not before and not runs_on:
                excerpt.marker = "  " * block.depth + (f"({block.label}) " if block.label else "- ")
            yield excerpt, [*leads, *filter(None, [before])]
            before, at = excerpt, at + 1
        lead_ins.append((before, block.label))


def _stretches(block: Block) -> Iterator[tuple[int, int]]:
    """Sentences, with any that is too long for the models cut at a space."""
    sentences: list[tuple[int, int]] = []
    for start, end in split_sentences(block.text):
        # A question asserts nothing, and its answer may say nothing without it.
        is_answer = (
            sentences
            and block.text[sentences[-1][1] - 1] == "?"
            and end - sentences[-1][0] < _LONGEST_EXCERPT
        )
        sentences.append((sentences.pop()[0] if is_answer else start, end))
    for start, end in sentences:
        while end - start > _LONGEST_EXCERPT:
            cut = block.text.rfind(" ", start + 1, start + _LONGEST_EXCERPT // 2)
            cut = cut if cut > start else start + _LONGEST_EXCERPT // 2
            yield start, cut
            start = cut + (block.text[cut] == " ")
        yield start, end


def _runs(part: Sequence[_Leaning], limit: int) -> Iterator[list[Excerpt]]:
    """Runs of up to `limit` characters, which end with a block where one ends near enough."""
    run: list[Excerpt] = []
    size, left = 0, sum(len(excerpt.text) for excerpt, _ in part)
    for excerpt, leans_on in part:
        is_break = excerpt.opens_block and not excerpt.cells and not excerpt.marker
        is_full = size + len(excerpt.text) > limit or (is_break and size > limit / 2)
        if is_full and min(size, left) > limit / 4:
            yield run
            run, size = list(leans_on), 0
        run.append(excerpt)
        size, left = size + len(excerpt.text), left - len(excerpt.text)
    yield run
