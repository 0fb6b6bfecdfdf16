"""A draft as numbered sentences, cut into sections that the crew takes one at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase

from factcrew.documents import Block, Document, split_sentences
from factcrew.handoff import DraftClaim

SECTION_SENTENCES = 14


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence or a table row, at `start:end` of its block's text."""

    index: int
    block: Block
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.block.text[self.start : self.end]

    def claim_id(self, number: int) -> str:
        """c7, c7b, c7c: known without counting the claims of other sections."""
        return f"c{self.index + 1}" + (
            "" if not number else ascii_lowercase[number] if number < 26 else f"-{number}"
        )


class Draft:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.sentences = [Sentence(index, *place) for index, place in enumerate(self._places())]

    def _places(self) -> Iterator[tuple[Block, int, int]]:
        for block in self.document.blocks:
            if block.kind == "row":
                yield block, 0, len(block.text)
            elif block.kind in ("paragraph", "item"):
                yield from ((block, start, end) for start, end in split_sentences(block.text))

    @cached_property
    def title(self) -> str:
        headings = (block.text for block in self.document.blocks if block.kind == "heading")
        return self.document.title or next(headings, "")

    @cached_property
    def sections(self) -> list[range]:
        """Runs of sentences that end with a block where one ends soon enough. There is always at least one."""
        starts = [0]
        for before, sentence in zip(self.sentences, self.sentences[1:], strict=False):
            size = sentence.index - starts[-1]
            if size >= SECTION_SENTENCES + (0 if sentence.block is not before.block else 6):
                starts.append(sentence.index)
        return [range(*ends) for ends in zip(starts, [*starts[1:], len(self.sentences)], strict=True)]

    def place(self, sentence: Sentence, start: int, end: int, number: int, claim: str) -> DraftClaim:
        """The sentence's `number`th claim, stated by `sentence.text[start:end]`."""
        block = sentence.block
        return DraftClaim(
            id=sentence.claim_id(number),
            claim=claim,
            span=self.document.span(block, sentence.start + start, sentence.start + end),
            sentence=sentence.text,
            links=[
                link.url for link in block.links if link.start <= sentence.end and link.end > sentence.start
            ],
        )
