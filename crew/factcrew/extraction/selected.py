"""Claims from words that a person chose, whether or not an extractor would have taken them."""

from collections.abc import Iterator

from factcrew.documents import Block, Document, sentences_of
from factcrew.extraction.draft import Draft, Sentence
from factcrew.handoffs import DraftClaim
from factcrew.inference import Embedder
from factcrew.inference.sentences import leans_back
from factcrew.language.words import WORD
from factcrew.quantities.units import with_unit
from factcrew.schema import Span


def selection_id(span: Span) -> str:
    return f"s{span.start}-{span.end}"


def selected_spans(document: Document, first: int, last: int) -> Iterator[Span]:
    """The whole words in `text[first:last]`, a sentence or a row at a time."""
    for block, start, end in document.stretches(first, last):
        for opening, closing in sentences_of(block):
            words = [
                word
                for word in WORD.finditer(block.text, opening, closing)
                if start < word.end() and word.start() < end
            ]
            if words:
                low, high = (
                    min(max(start, opening), words[0].start()),
                    max(min(end, closing), words[-1].end()),
                )
                span = document.span(block, low, high)
                if any(document.stretches(span.start, span.end)):  # unless a reader added them
                    yield span


def selected_claim(chapters: list[Draft], span: Span, embedder: Embedder | None) -> tuple[Draft, DraftClaim]:
    """For one of `selected_spans`, with its chapter. A claim that will not be checked needs no embedder."""
    block, start, end = next(chapters[0].document.stretches(span.start, span.end))
    chapter = next((one for one in chapters if any(own is block for own in one.blocks)), chapters[0])
    listed = next(
        (one for one in chapter.sentences if one.block is block and one.start <= start < one.end), None
    )
    sentence = listed or Sentence(0, block, *next(one for one in sentences_of(block) if start < one[1]))
    start, end = max(start, sentence.start), min(end, sentence.end)
    words = _in_row(block, start, end) if block.cells else block.text[start:end]
    claim = chapter.place(sentence, start - sentence.start, end - sentence.start, 0, words)
    claim.id, claim.span = selection_id(span), span
    claim.statement, claim.offset = (words, 0) if block.cells else (sentence.text, start - sentence.start)
    if listed and listed.start and embedder and leans_back(listed.text, embedder):
        claim.before = chapter.sentences[listed.index - 1].text
    return chapter, claim


def _in_row(row: Block, start: int, end: int) -> str:
    """A cell means nothing without its row and its column. A label alone stands for the whole row."""
    label, *values = row.cells
    chosen = [cell for cell in values if cell.start < end and start < cell.end] or values
    said = "; ".join(
        f"{one.header}: {with_unit(one.header, one.text)}".lstrip(": ") for one in chosen if one.text
    )
    return ", ".join(filter(None, (row.section, label.text, said)))
