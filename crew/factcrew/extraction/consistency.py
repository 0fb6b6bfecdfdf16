"""Holds a draft against itself."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from factcrew.checks import equations, proportions, repeats, totals, weekdays
from factcrew.documents import Block
from factcrew.extraction.draft import Draft, Sentence
from factcrew.handoffs import Excerpt, Passage, Proof, Rival
from factcrew.inference import Embedder
from factcrew.schema import Evidence, Stance

# The text of a typeset formula has lost its fraction bars and its powers.
_FORMULA = re.compile(r"</?(?:\w+:)?(?:m(?:ath|frac|sup|text|row|[ino])|su[bp])\b|\\[a-z]+\{")


def _within(text: str, embedder: Embedder) -> list[Proof]:
    """What one sentence shows by itself."""
    return [
        *equations.check(text),
        *proportions.changes(text),
        *proportions.shares(text, embedder),
        *weekdays.check(text),
    ]


def proofs_of_claim(claim: str, source: str, embedder: Embedder) -> list[Proof]:
    """For a ready-made claim, which has no draft around it."""
    return [
        one.model_copy(update={"evidence": [Evidence(source=source, stance=_stance(one), quote=claim)]})
        for one in _within(claim, embedder)
    ]


def _stance(proof: Proof) -> Stance:
    return "supports" if proof.verdict == "supported" else "contradicts"


class Consistency:
    """For a whole document, since a fact may come again chapters later."""

    def __init__(self, draft: Draft, embedder: Embedder) -> None:
        self._document, self._embedder = draft.document, embedder
        self._sentences = [one for chapter in draft.book for one in chapter.sentences]
        self._tables: defaultdict[int | None, list[Block]] = defaultdict(list)
        for block in self._document.blocks:
            self._tables[block.table] += [block] * bool(block.cells)
        self._totals: defaultdict[int, list[Proof]] = defaultdict(list)
        for rows in filter(None, self._tables.values()):
            for row, proof in totals.in_table(rows):
                self._totals[id(row)].append(proof)

    def proofs(self, sentence: Sentence) -> list[Proof]:
        text = sentence.text
        if sentence.block.cells:
            found = [*equations.check(text), *weekdays.check(text), *self._totals.get(id(sentence.block), ())]
        else:
            found = _within(text, self._embedder)
            found += (
                one for at in self._tables_beside(sentence) for one in totals.in_prose(text, self._tables[at])
            )
        # A raised digit inside a sum is a power, though the reader takes it for a note's mark.
        marks = [
            link.start - sentence.start for link in sentence.block.references if link.url.startswith("#")
        ]
        found = [one for one in found if not any(one.start < at < one.end for at in marks)]
        if found and _FORMULA.search(self._document.span(sentence.block, sentence.start, sentence.end).text):
            return []
        return [one.model_copy(update={"evidence": [self._cite(sentence, _stance(one))]}) for one in found]

    def rivals(self, sentence: Sentence) -> Iterator[tuple[int, Rival]]:
        """Each with the place of its figure in the sentence."""
        for own, other in self._repeats.get(sentence.first + sentence.index, ()):
            there, here = self._passage(self._sentences[other.index]), self._passage(sentence)
            yield (
                own.figure.start,
                Rival(own=own.figure.text, other=other.figure.text, there=there, here=here),
            )

    @cached_property
    def _repeats(self) -> dict[int, list[tuple[repeats.Mention, repeats.Mention]]]:
        found = defaultdict(list)
        for pair in repeats.rivals(
            [(one.text * (not one.block.cells), one.block.headings) for one in self._sentences]
        ):
            found[pair[0].index].append(pair)
        return found

    def _tables_beside(self, sentence: Sentence) -> Iterator[int]:
        at = sentence.first + sentence.index
        for order in (range(at - 1, -1, -1), range(at + 1, len(self._sentences))):
            blocks = (self._sentences[index].block for index in order[:10])
            other = next((block for block in blocks if block is not sentence.block), None)
            if (
                other
                and other.cells
                and other.table is not None
                and other.headings == sentence.block.headings
            ):
                yield other.table

    def _passage(self, sentence: Sentence) -> Passage:
        place = sentence.block, sentence.start, sentence.end
        span = self._document.span(*place)
        excerpt = Excerpt(
            text=sentence.text,
            quote=self._document.quote(*place),
            line=span.line,
            page=span.page,
            opens_block=True,
        )
        return Passage(
            source=self._document.name, headings=list(sentence.block.headings), excerpts=[excerpt], length=1
        )

    def _cite(self, sentence: Sentence, stance: Stance) -> Evidence:
        return self._passage(sentence).cite(0, stance)
