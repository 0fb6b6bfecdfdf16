"""Extraction without a chat model: grammar rules and a small classifier."""

import re
import threading
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from factcrew.extraction.checkworthy import checkworthiness, without_citations
from factcrew.extraction.clauses import split_clauses
from factcrew.extraction.describing import describe
from factcrew.extraction.draft import Draft, Sentence
from factcrew.extraction.entities import Entities, write_brief
from factcrew.extraction.references import Resolver
from factcrew.handoff import DraftClaim
from factcrew.inference import Embedder
from factcrew.language.grammar import finite_verb
from factcrew.language.names import find_names
from factcrew.language.rows import row_facts
from factcrew.language.words import FUNCTION_WORDS, coverage, lemmas, pieces, wordset
from factcrew.schema import Brief

_LOOK_BACK = 12
_CLEARLY_NOT = -1.0
_CELL_SENTENCE = 6  # words from which a cell may be an opinion
_GENERIC_HEADINGS = wordset(
    "abstract background basics chapter conclusion conclusions details discussion facts faq features highlights "
    "history introduction methods notes overview results section specifications summary verdict"
)

# A stretch of a sentence, what it states, and further fields of its claim.
Found = tuple[int, int, str, dict[str, object]]


class LocalExtractor:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._entities: WeakKeyDictionary[Draft, Entities] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def brief(self, draft: Draft) -> Brief:
        return write_brief(draft, self._entities_of(draft))

    def claims(self, draft: Draft, brief: Brief, section: range) -> list[DraftClaim]:
        return [claim for index in section for claim in self.claims_of(draft, brief, draft.sentences[index])]

    def claims_of(self, draft: Draft, brief: Brief, sentence: Sentence) -> list[DraftClaim]:
        entities = self._entities_of(draft)
        found = list(
            self._cells(sentence) if sentence.block.cells else self._clauses(draft, sentence, entities)
        )
        subjects = entities.in_play(sentence) if found else []
        claims = []
        for number, (start, end, statement, details) in enumerate(found):
            scope = _scope(sentence, statement)
            claim = draft.place(sentence, start, end, number, f"{scope}: {statement}" if scope else statement)
            details |= {"statement": statement, "scope": scope, "subjects": subjects}
            claims.append(describe(claim.model_copy(update=details), brief))
        return claims

    def _entities_of(self, draft: Draft) -> Entities:
        with self._lock:
            if draft not in self._entities:
                self._entities[draft] = Entities(draft)
            return self._entities[draft]

    def _cells(self, row: Sentence) -> Iterator[Found]:
        cells = row.block.cells
        for fact in row_facts(tuple((cell.header, cell.text) for cell in cells)):
            if (
                len(fact.value.split()) < _CELL_SENTENCE
                or checkworthiness(fact.value, self._embedder) > _CLEARLY_NOT
            ):
                start, end = (
                    (0, row.end) if len(cells) == 2 else (cells[fact.column].start, cells[fact.column].end)
                )
                yield (
                    start,
                    end,
                    fact.statement(),
                    {
                        "cell": (
                            f"{fact.owner} {fact.when} {cells[0].header}".strip(),
                            fact.attribute,
                            fact.value,
                        )
                    },
                )

    def _clauses(self, draft: Draft, sentence: Sentence, entities: Entities) -> Iterator[Found]:
        text = sentence.text
        clauses = split_clauses(text)
        worded = [clause.opening + text[clause.start : clause.end] for clause in clauses]
        whole = checkworthiness(text, self._embedder)
        if len(clauses) == 1 or whole < 2 * _CLEARLY_NOT:
            kept = [whole > 0] * len(clauses)
        else:
            scores = [checkworthiness(_as_sentence(words), self._embedder) for words in worded]
            floor = min(_CLEARLY_NOT, max(scores)) if whole > 0 else -_CLEARLY_NOT
            kept = [score >= floor for score in scores]
        if not any(kept):
            return
        resolver = Resolver(entities)
        earlier = _earlier(draft, sentence, resolver)
        for clause, words, keep in zip(clauses, worded, kept, strict=True):
            resolved = resolver.resolve(without_citations(words), earlier)
            earlier.insert(0, resolved)
            if keep:
                lead_in = _lead_in(draft, sentence)
                yield (
                    clause.start,
                    clause.end,
                    _as_sentence(lead_in + resolved),
                    {"written": _as_sentence(lead_in + words)},
                )


def _earlier(draft: Draft, sentence: Sentence, resolver: Resolver) -> list[str]:
    """The headings and clauses before a sentence, themselves resolved, nearest first."""
    earlier: list[str] = []
    headings: tuple[str, ...] = ()
    for before in draft.sentences[max(0, sentence.index - _LOOK_BACK) : sentence.index + 1]:
        earlier[:0] = [heading for heading in reversed(before.block.headings) if heading not in headings]
        headings = before.block.headings
        if before is not sentence and before.block.kind != "row":
            for clause in split_clauses(before.text):
                earlier.insert(
                    0, resolver.resolve(clause.opening + before.text[clause.start : clause.end], earlier)
                )
    return earlier


def _lead_in(draft: Draft, sentence: Sentence) -> str:
    """For a list item that is no sentence, the words that it completes: "The kit includes"."""
    is_sentence = finite_verb(sentence.text) or (sentence.text[0].isupper() and sentence.text.endswith("."))
    if sentence.block.kind != "item" or sentence.start or is_sentence or ": " in sentence.text:
        return ""
    for before in reversed(draft.sentences[max(0, sentence.index - 30) : sentence.index]):
        if before.block.kind != "item":
            is_short = before.text.endswith(":") and len(before.text.split()) <= 10
            return f"{before.text} " if is_short and not re.match(r"(?i)here\b", before.text) else ""
    return ""


def _scope(sentence: Sentence, statement: str) -> str:
    """The nearest heading that names a subject, unless the statement names its own."""
    if any(not name.text.isupper() or not name.text.isalpha() for name in find_names(statement)):
        return ""
    for heading in reversed(sentence.block.headings):
        heading = re.sub(r"^(?:(?:Chapter|Part|Section) \w+[:.]|[\d.]+) ", "", heading)
        words = pieces(heading)
        is_label = 0 < len(words) <= 4 and not FUNCTION_WORDS.intersection(
            words[1:] if find_names(heading) else words
        )
        if (
            is_label
            and not _GENERIC_HEADINGS.issuperset(words)
            and not words[0].endswith("ing")
            and "?" not in heading
            and set(lemmas(words[-1])) != {"VERB"}
        ):
            return heading if coverage(heading, statement) < 1 else ""
    return ""


def _as_sentence(words: str) -> str:
    words = words.strip().rstrip(",;")
    first = words.partition(" ")[0]
    words = words[0].upper() + words[1:] if first.isalpha() and first.islower() else words
    return words if re.search(r"[.!:]\W?$", words) else f"{words}."
