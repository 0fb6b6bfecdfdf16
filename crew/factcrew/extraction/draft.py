"""A draft as numbered sentences, cut into sections that the crew takes one at a time."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from string import ascii_lowercase
from typing import NamedTuple

from factcrew.documents import Block, Document, sentences_of
from factcrew.extraction.chapters import chapters
from factcrew.extraction.markers import Switches
from factcrew.extraction.references import References
from factcrew.handoffs import DraftClaim
from factcrew.schema import Finding

SECTION_SENTENCES = 14
_AROUND = 7


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence, a table row or a heading, at `start:end` of its block's text."""

    index: int
    block: Block
    start: int
    end: int
    first: int = 0

    @property
    def text(self) -> str:
        return self.block.text[self.start : self.end]

    def claim_id(self, number: int) -> str:
        """c7, c7b, c7c: known without counting the claims of other sections."""
        return f"{'h' if self.block.kind == 'heading' else 'c'}{self.first + self.index + 1}" + (
            "" if not number else ascii_lowercase[number] if number < 26 else f"-{number}"
        )


class Known(NamedTuple):
    """A claim that the check of an earlier version found, with its words in the sentence."""

    quote: str
    finding: Finding


class Draft:
    """A document, or one chapter of it. `first` is the number of sentences in the chapters before."""

    def __init__(
        self,
        document: Document,
        blocks: list[Block] | None = None,
        title: str = "",
        first: int = 0,
        skip: Switches | None = None,
    ) -> None:
        self.document = document
        self.first = first
        headings = (block.text for block in document.blocks if block.kind == "heading")
        self.title = title or document.title or next(headings, "")
        self.blocks = document.blocks if blocks is None else blocks
        self.skip = skip
        places = list(_places(self.blocks))
        self.switched_off = [place for place in places if self._is_off(*place)]
        kept = (place for place in places if not self._is_off(*place))
        self.sentences = [Sentence(index, *place, first) for index, place in enumerate(kept)]
        self.book = [self]  # all the chapters of its document
        self.set_aside: dict[int, str] = {}  # why a sentence has no claim; "" if it only marks the one before
        self.known: dict[int, list[Known]] = {}  # the sentences that no model need be asked about
        self._headings: list[
            tuple[int, Sentence]
        ] = []  # each after the index of the sentence that follows it

    def _is_off(self, block: Block, start: int, end: int) -> bool:
        return bool(self.skip and self.skip.is_off(self.document.span(block, start, end).start))

    @classmethod
    def chapters(cls, document: Document, *, heed_markers: bool) -> "list[Draft]":
        switches = Switches(document) if heed_markers else None
        drafts: list[Draft] = []
        for title, blocks in chapters(document.blocks):
            first = drafts[-1].first + len(drafts[-1].sentences) if drafts else 0
            drafts.append(cls(document, blocks, title, first, switches))
        for draft in drafts:
            draft.book = drafts
        _share_headings(drafts)
        return drafts

    @cached_property
    def references(self) -> References:
        return References(self.document) if self is self.book[0] else self.book[0].references

    def headings_in(self, section: range) -> list[Sentence]:
        """Those above these sentences, and with the last sentence those below it. They are numbered apart."""
        stop = section.stop + (section.stop == len(self.sentences))
        first, last = (
            bisect_left(self._headings, at, key=lambda one: one[0]) for at in (section.start, stop)
        )
        return [heading for _, heading in self._headings[first:last]]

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
            sentence_index=sentence.index,
            stretch=(start, end),
            sentence_span=self.document.span(block, sentence.start, sentence.end),
            headings=list(dict.fromkeys(filter(None, (self.document.title, *block.headings)))),
            paragraph=self._paragraph(sentence),
            links=[
                link.url for link in block.links if link.start <= sentence.end and link.end > sentence.start
            ],
        )

    def _paragraph(self, sentence: Sentence) -> str:
        """The sentence's block, or the nearest sentences of one that runs on."""
        near = self.sentences[max(0, sentence.index - _AROUND) : sentence.index + _AROUND + 1]
        return " ".join(other.text for other in near if other.block is sentence.block)


def _share_headings(drafts: list[Draft]) -> None:
    """A heading goes to the chapter of the next sentence."""
    openings = {id(one.block): (draft, one.index) for draft in drafts for one in reversed(draft.sentences)}
    draft, following = drafts[-1], len(drafts[-1].sentences)
    blocks = draft.document.blocks
    number = sum(block.kind == "heading" for block in blocks)
    for block in reversed(blocks):
        draft, following = openings.get(id(block), (draft, following))
        if block.kind == "heading":
            number -= 1
            if draft._is_off(block, 0, len(block.text)):
                draft.switched_off.append((block, 0, len(block.text)))
            elif block.text:
                draft._headings.insert(0, (following, Sentence(number, block, 0, len(block.text))))


def _places(blocks: list[Block]) -> Iterator[tuple[Block, int, int]]:
    for block in blocks:
        if block.kind not in ("heading", "code"):
            yield from ((block, start, end) for start, end in sentences_of(block))
