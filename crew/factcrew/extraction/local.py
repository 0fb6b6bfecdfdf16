"""Extraction without a chat model. A claim is a phrase or a table's cell, in the author's own words."""

from collections import Counter
from collections.abc import Iterator

from factcrew.checks.describing import describe
from factcrew.checks.names import find_names
from factcrew.config.thresholds import CELL_WORDS, NEIGHBOURS
from factcrew.documents import Block
from factcrew.extraction.draft import Draft, Sentence
from factcrew.handoffs import DraftClaim
from factcrew.inference import Embedder
from factcrew.inference.sentences import is_checkable, leans_back, phrases
from factcrew.language.words import pieces, terms
from factcrew.quantities.figures import find_figures
from factcrew.quantities.units import with_unit
from factcrew.schema import Brief

_BRIEF_SENTENCES, _BRIEF_NAMES, _BRIEF_WORDS = 200, 6, 3


class LocalExtractor:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    def brief(self, draft: Draft) -> Brief:
        """The title and the leading names; where the title is short, the words that the draft keeps using."""
        texts = [sentence.text for sentence in draft.sentences[:_BRIEF_SENTENCES]]
        names = [
            name
            for name, _ in Counter(name for text in texts for name in find_names(text)).most_common(
                _BRIEF_NAMES
            )
        ]
        topic = draft.title or ", ".join(names[:2])
        known = set(terms(" ".join([topic, *names])))
        words = Counter(
            word for text in texts for word in pieces(text) if word.isalpha() and set(terms(word)) - known
        )
        keywords = [word for word, _ in words.most_common(_BRIEF_WORDS * (len(terms(topic)) < _BRIEF_WORDS))]
        return Brief(topic=": ".join(filter(None, (topic, ", ".join(keywords)))), entities=names)

    def claims(self, draft: Draft, brief: Brief, section: range) -> list[DraftClaim]:
        return [claim for index in section for claim in self.claims_of(draft, brief, draft.sentences[index])]

    def claims_of(self, draft: Draft, brief: Brief, sentence: Sentence) -> list[DraftClaim]:
        found = self._cells(draft, sentence) if sentence.block.cells else self._phrases(draft, sentence)
        return [describe(claim, brief) for claim in found]

    def _phrases(self, draft: Draft, sentence: Sentence) -> Iterator[DraftClaim]:
        text, lead_in = sentence.text, _lead_in(draft, sentence)
        if not (
            is_checkable(text, self._embedder)
            or (lead_in and is_checkable(f"{lead_in} {text}", self._embedder))
        ):
            return
        before = lead_in or self._leaned_on(draft, sentence)
        for number, (start, end) in enumerate(phrases(text, self._embedder)):
            claim = draft.place(sentence, start, end, number, text[start:end])
            yield claim.model_copy(update={"statement": text, "offset": start, "before": before})

    def _leaned_on(self, draft: Draft, sentence: Sentence) -> str:
        """The sentence before, if this one needs it; or, in a run of such sentences, the one that they all need."""
        leaned_on = sentence
        for earlier in reversed(draft.sentences[max(0, sentence.index - NEIGHBOURS) : sentence.index]):
            is_near = earlier.block.headings == sentence.block.headings
            if not is_near or earlier.block.cells or not leans_back(leaned_on.text, self._embedder):
                break
            leaned_on = earlier
        return leaned_on.text * (leaned_on is not sentence)

    def _cells(self, draft: Draft, row: Sentence) -> Iterator[DraftClaim]:
        """Each value, after as many leading cells as it takes to tell its row from those around it."""
        cells, near = (
            row.block.cells,
            draft.sentences[max(0, row.index - NEIGHBOURS) : row.index + NEIGHBOURS],
        )
        others = [
            one.block
            for one in near
            if one is not row and (one.block.table, one.block.section) == (row.block.table, row.block.section)
        ]
        keys = next(
            (
                n
                for n in range(1, len(cells))
                if any(cell.text for cell in cells[n:])
                and all(_label(one, n) != _label(row.block, n) for one in others)
            ),
            1,
        )
        values = [cell for cell in cells[keys:] if pieces(cell.text) and self._states_something(cell.text)]
        for number, cell in enumerate(values):
            words = (
                f"{_label(row.block, keys)}, {cell.header}".strip(", ")
                + f": {with_unit(cell.header, cell.text)}"
            )
            start, end = (0, row.end) if len(cells) == 2 else (cell.start, cell.end)
            yield draft.place(row, start, end, number, words).model_copy(update={"statement": words})

    def _states_something(self, cell: str) -> bool:
        return (
            len(cell.split()) < CELL_WORDS or bool(find_figures(cell)) or is_checkable(cell, self._embedder)
        )


def _label(row: Block, keys: int) -> str:
    return ", ".join(filter(None, (row.section, *(cell.text for cell in row.cells[:keys]))))


def _lead_in(draft: Draft, sentence: Sentence) -> str:
    """For a list item that is no sentence, the words that it completes: "The kit includes:"."""
    if (
        sentence.block.kind != "item"
        or sentence.start
        or (sentence.text[0].isupper() and sentence.text.endswith("."))
    ):
        return ""
    earlier = reversed(draft.sentences[max(0, sentence.index - 2 * NEIGHBOURS) : sentence.index])
    opening = next((one.text for one in earlier if one.block.kind != "item"), "")
    return opening * opening.endswith(":")
