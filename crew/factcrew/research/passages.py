"""Cuts a source into passages that keep their title, headings and table headers."""

from collections.abc import Iterator
from itertools import groupby

from factcrew.codebase.passages import code_passages
from factcrew.documents import Block, Document, read_text, split_sentences
from factcrew.handoff import Excerpt, Passage
from factcrew.language.rows import effective_date, row_text
from factcrew.research.dating import entry_date, heading_date, is_dateline, source_date

_WORDS = 400
_ROWS = 30
_LONGEST_EXCERPT = 1000


def passages_of(document: Document) -> Iterator[Passage]:
    if document.format in ("python", "pyproject"):
        yield from code_passages(document)
        return
    date = source_date(document)
    datelines = [
        block for block in document.blocks[:4] if block.kind == "paragraph" and is_dateline(block.text)
    ]
    blocks = (
        block
        for block in document.blocks
        if block.kind != "heading" and not any(block is one for one in datelines)
    )
    for (record, headings, table), group in groupby(
        blocks, lambda block: (block.record, block.headings, block.table)
    ):
        members = list(group)
        runs = list(_runs([excerpt for block in members for excerpt in _excerpts(document, block)]))
        own_date = heading_date(headings[-1]) if headings and headings[-1] != document.title else None
        for excerpts in runs:
            yield Passage(
                source=document.name,
                record=record,
                title=document.title,
                headings=[*headings, *filter(None, [members[0].caption])],
                date=own_date if own_date and len(own_date) > 4 else date,
                excerpts=excerpts,
                partial=table is not None and len(runs) > 1,
            )


def given_passages(texts: list[str]) -> list[Passage]:
    """The passages of texts that came with a claim."""
    documents = [read_text(text, f"evidence[{at}]", "text") for at, text in enumerate(texts) if text.strip()]
    return [passage for document in documents for passage in passages_of(document)]


def _excerpts(document: Document, block: Block) -> Iterator[Excerpt]:
    cells = tuple((cell.header, cell.text) for cell in block.cells)
    logged = entry_date(block.text) if block.text[:1].isdigit() else None
    for start, end in [(0, len(block.text))] if cells else _stretches(block):
        span = document.span(block, start, end)
        yield Excerpt(
            text=block.text[start:end],
            quote=document.quote(block, start, end),
            line=None if "://" in document.name else span.line,
            page=span.page,
            cells=cells,
            date=effective_date(cells) if cells else logged,
            opens_block=start == 0,
        )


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


def _runs(excerpts: list[Excerpt]) -> Iterator[list[Excerpt]]:
    run: list[Excerpt] = []
    words = 0
    for excerpt in excerpts:
        is_full = words > (_WORDS // 2 if excerpt.opens_block else _WORDS)
        if len(run) >= _ROWS if excerpt.cells else is_full:
            yield run
            run, words = [], 0
        run.append(excerpt)
        words += excerpt.text.count(" ") + 1
    if run:
        yield run


def in_words(excerpt: Excerpt) -> str:
    """An excerpt as the models read it: a row has its headers."""
    return row_text(excerpt.cells) if excerpt.cells else excerpt.text


def searchable(passage: Passage) -> str:
    headers = " ".join(header for header, _ in passage.excerpts[0].cells)
    return " ".join([headers, *(excerpt.text for excerpt in passage.excerpts)])
