"""Adds the claims about code to those that any extractor finds."""

from __future__ import annotations

import re
import threading
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from factcrew.checks.describing import describe
from factcrew.code.claims.clause import Clause
from factcrew.code.claims.docstrings import docstring_claims
from factcrew.code.claims.entries import Entry, entries_of, read_entry
from factcrew.code.claims.examples import Examples, Use
from factcrew.code.claims.mentions import classes_described, find_mentions
from factcrew.code.claims.prose import read_clause
from factcrew.code.claims.shell import command_uses
from factcrew.code.claims.tables import read_row
from factcrew.code.index import Codebase, Symbol
from factcrew.code.index.commands import command_line
from factcrew.code.index.stated import INLINE_CODE, masked, stated_values
from factcrew.documents import Block, Document
from factcrew.handoffs import DraftClaim, Probe
from factcrew.schema import Brief, Span

if TYPE_CHECKING:
    from factcrew.extraction import Extractor
    from factcrew.extraction.draft import Draft, Sentence

_STATES_API = re.compile(
    r"§.*\b(?:returns|raises|throws|accepts|takes|defaults|inherits|yields|reads|writes|removes|creates|requires)\b"
)
_LOGS_CHANGES = re.compile(
    r"(?i)change ?log|^changes|history|release notes|^news|what.s new|migrat|upgrad"
    r"|^(?:version |release )?\[?v?\d+\.\d+\.\d"
)
_CLAUSE = re.compile(
    r"; (?:(?:and|but) )?|,? (?:and|but|while|whereas) (?=(?:it|they) )"
    r"|, (?:but|so|while|whereas) |(?<!§), and (?=(?:\S+ ){2})|(?<=§), and (?=(?:[^§ ]+ |§+ (?=is |are ))\S+ \S)"
)
_JOINT = re.compile(
    r", (?:and|but) (?=(?:it|its|they|the|an?|by default|§+) )|, (?=which (?:runs|needs|requires) )"
)
_REMEMBERED = 8
_LONGEST = 1500

Found = tuple[int, int, list[Probe]]  # a stretch of a sentence, and probes with offsets in the sentence


class CodeExtractor:
    def __init__(self, inner: Extractor, code: Codebase) -> None:
        self._inner = inner
        self._code = code
        self._read: WeakKeyDictionary[Draft, _Reading] = WeakKeyDictionary()
        self._uses: tuple[Document, dict[int, list[Use]]] | None = None
        self._lock = threading.Lock()

    def brief(self, draft: Draft) -> Brief:
        if draft.document.format == "python":
            return Brief(topic=f"The docstrings of {Path(draft.document.name).name}")
        return self._inner.brief(draft)

    def claims(self, draft: Draft, brief: Brief, section: range) -> list[DraftClaim]:
        if draft.document.format == "python":
            return docstring_claims(self._code, self._code.module_in(Path(draft.document.name).resolve()))
        claims = self._inner.claims(draft, brief, section)
        reading = self._reading(draft)
        for sentence in draft.sentences[section.start : section.stop]:
            for number, found in enumerate(reading.sentences.get(sentence.index, ())):
                claims = _merged(claims, draft, sentence, number, found)
        claims = [claim for claim in claims if claim.probes or not _is_covered(claim, claims)]
        is_last = section.stop == len(draft.sentences)
        claims += [
            claim
            for index, claim in reading.examples
            if index in section or (is_last and index == section.stop)
        ]
        return sorted(
            (describe(claim, brief) for claim in claims),
            key=lambda claim: claim.span.start if claim.span else 0,
        )

    def _reading(self, draft: Draft) -> _Reading:
        with self._lock:
            if draft not in self._read:
                if not self._uses or self._uses[0] is not draft.document:
                    self._uses = draft.document, _example_uses(self._code, draft.document)
                self._read[draft] = _Reading(self._code, draft, self._uses[1])
            return self._read[draft]


def _example_uses(code: Codebase, document: Document) -> dict[int, list[Use]]:
    """By the `id` of each code block. An example may use what one in an earlier chapter assigned."""
    examples = Examples(code)
    return {
        id(block): [*examples.read(block.text), *command_uses(command_line(code), block.text)]
        for block in document.blocks
        if code and block.kind == "code"
    }


def with_probes(code: Codebase, claim: DraftClaim) -> DraftClaim:
    """For a ready-made claim, which has no draft around it."""
    if code and claim.given is None and len(claim.claim) < _LONGEST:
        clause = Clause(code, claim.claim, find_mentions(code, claim.claim), [], claim.claim)
        claim.probes = read_clause(clause)
    return claim


class _Reading:
    """One pass over a whole draft, since what a sentence is about may be named sections earlier."""

    def __init__(self, code: Codebase, draft: Draft, uses: dict[int, list[Use]]) -> None:
        self.sentences: dict[int, list[Found]] = {}
        self.examples: list[tuple[int, DraftClaim]] = []  # each with the index of the sentence after it
        self._code, self._document = code, draft.document
        self._context: list[Symbol] = []
        self._before = ""
        self._nearby: list[Symbol] = []
        self._in_section: set[Symbol] = set()
        self._headings: tuple[str, ...] = ()
        self._entries: dict[int, Entry] = entries_of(draft.document.blocks) if code else {}
        following = 0
        by_block = {key: list(group) for key, group in groupby(draft.sentences, lambda one: id(one.block))}
        for block in draft.blocks:
            titles = (Path(draft.document.name).stem, *block.headings)
            is_current = bool(code) and not any(map(_LOGS_CHANGES.search, titles))
            if code and block.headings != self._headings:
                self._context = [one for one in self._context if one.kind == "class"][:1]
                self._remember(" ".join(reversed(block.headings)))
                self._in_section = set(self._written(" ".join(block.headings)))
            self._headings = block.headings
            self._nearby = self._written(block.headings[-1]) if code and block.headings else []
            if block.kind == "code" and is_current:
                claims = list(self._example(block, uses.get(id(block), [])))
                if not (draft.skip and draft.skip.is_off(draft.document.span(block, 0, 1).start)):
                    self.examples += [(following, claim) for claim in claims]
            for sentence in by_block.get(id(block), ()):
                following = sentence.index + 1
                if len(sentence.text) < _LONGEST and block.kind != "heading":
                    self.sentences[sentence.index] = list(self._sentence(sentence, is_current))

    def _written(self, text: str) -> list[Symbol]:
        mentions = find_mentions(self._code, text, self._context)
        return [
            one.symbol for one in mentions if one.symbol and (one.is_call or masked(text)[one.start] == "§")
        ]

    def _remember(self, text: str) -> None:
        named = [one.symbol for one in find_mentions(self._code, text, self._context) if one.symbol]
        named = [one for one in named if one.kind in ("class", "function")]
        self._context = list(dict.fromkeys([*named, *self._context]))[:_REMEMBERED]

    def _example(self, block: Block, uses: list[Use]) -> Iterator[DraftClaim]:
        for use in uses:
            span = self._document.span(block, use.start, use.end)
            probes = [_placed(self._document, block, 0, use.probe, span)]
            yield DraftClaim(
                id=f"x{span.start}",
                claim=use.claim,
                claim_type="api",
                span=span,
                sentence=span.text,
                probes=probes,
                code_only=True,
            )

    def _sentence(self, sentence: Sentence, is_current: bool) -> Iterator[Found]:
        text, block = sentence.text, sentence.block
        if block.kind == "row":
            table = [one for one in self._document.blocks if one.table == block.table] if is_current else []
            if is_current and (
                probes := read_row(self._code, block, table, self._context, self._in_section)
                or self._row_as_prose(block)
            ):
                yield 0, len(text), probes
            return
        entry = self._entries.get(id(block)) if is_current else None
        listed = list(read_entry(self._code, entry, sentence, self._context)) if entry else []
        for start, end in _parts(text):
            words = text[start:end]
            own = [_shifted(probe, -start) for probe in listed if start <= probe.start < end]
            probes = self._clause(words, text) if is_current else []
            probes = own + [one for one in probes if all(one.start != other.start for other in own)]
            if probes or (_STATES_API.search(masked(words)) and not text.endswith(("?", ":"))):
                yield start, end, [_shifted(probe, start) for probe in probes]

    def _row_as_prose(self, row: Block) -> list[Probe]:
        """A row that describes the function in its first cell."""
        first = find_mentions(self._code, row.cells[0].text, self._context) if row.cells else []
        if not any(one.is_call and (one.symbol or one.owner) for one in first):
            return []
        context, probes = self._context, self._clause(row.text, row.text)
        self._context = context
        return probes

    def _clause(self, words: str, sentence: str) -> list[Probe]:
        described = classes_described(self._code, words)[:1]
        # "The client" is the subclass that was just spoken of, if there is one.
        if described and not any(described[0] in self._code.lineage(one) for one in self._context[:1]):
            self._context = (
                [*self._context[:1], *described, *self._context[1:]]
                if self._is_method_of(described[0])
                else [*described, *self._context]
            )
        clause = Clause(
            self._code,
            words,
            find_mentions(self._code, words, self._context),
            self._context,
            sentence,
            self._before,
            tuple(self._nearby),
            self._headings,
        )
        probes = read_clause(clause)
        for call in INLINE_CODE.finditer(words):
            if re.search(r"\(.*\w=", call["code"]) and not clause.denies:
                uses = Examples(self._code).read(call["code"])
                probes += [
                    _shifted(use.probe, call.start("code")).model_copy(update={"decides": False})
                    for use in uses
                ]
        self._nearby += self._written(words)
        self._in_section.update(self._nearby)
        self._remember(words)
        self._before = words
        return probes

    def _is_method_of(self, cls: Symbol) -> bool:
        return any(one.owner is cls for one in self._context[:1])


def _is_covered(claim: DraftClaim, claims: list[DraftClaim]) -> bool:
    """Whether narrower claims about code state, between them, all that this one does."""
    if not (span := claim.span):
        return False
    parts = (one.span for one in claims if one.probes and one.span)
    shared = sum(max(0, min(span.end, part.end) - max(span.start, part.start)) for part in parts)
    return shared >= 0.85 * len(span.text)


def _parts(sentence: str) -> Iterator[tuple[int, int]]:
    """Its clauses, cut again where each side states a value of its own."""
    joints = [
        0,
        *(end for joint in _CLAUSE.finditer(masked(sentence)) for end in joint.span()),
        len(sentence),
    ]
    for start, end in zip(joints[::2], joints[1::2], strict=True):
        for joint in _JOINT.finditer(masked(sentence), start, end):
            sides = sentence[start : joint.start()], sentence[joint.end() : end]
            if all(re.search(r"\d", side) or stated_values(side) for side in sides):
                yield start, joint.start()
                start = joint.end()
        yield start, end


def _shifted(probe: Probe, by: int) -> Probe:
    return probe.model_copy(update={"start": probe.start + by, "end": probe.end + by})


def _placed(document: Document, block: Block, offset: int, probe: Probe, span: Span) -> Probe:
    """The probe with its offsets in the span as the file spells it."""
    if probe.start == probe.end:
        return probe.model_copy(update={"start": 0, "end": 0})
    own = document.span(block, offset + probe.start, offset + probe.end)
    at = own.text.find(probe.stated)
    start = own.start - span.start + max(at, 0)
    is_intact = at >= 0 or own.text.split() == probe.stated.split()
    length = len(probe.stated) if at >= 0 else len(own.text)
    is_code = block.text.endswith("`", 0, offset + probe.start)
    return probe.model_copy(update={"start": start, "end": start + length * is_intact, "is_code": is_code})


def _merged(
    claims: list[DraftClaim], draft: Draft, sentence: Sentence, number: int, found: Found
) -> list[DraftClaim]:
    """Puts a claim about code in place of the claims on the same words, and keeps the wording of a sole one."""
    start, end, probes = found
    block = sentence.block
    words = "; ".join(f"{cell.header}: {cell.text}" for cell in block.cells) or sentence.text[start:end]
    claim = draft.place(sentence, start, end, number, words)
    span = claim.span
    assert span
    same = [one for one in claims if one.span and one.span.start < span.end and span.start < one.span.end]
    if same and not probes:
        return claims
    within = [
        one for one in same if one.span and span.start <= one.span.start and one.span.end <= span.end + 1
    ]
    if len(within) == 1:
        claim = within[0].model_copy(update={"span": span})
    elif any(one.id == claim.id for one in claims if one not in within):
        claim.id += "-api"
    claim.claim_type = "api"
    claim.probes = [_placed(draft.document, block, sentence.start, probe, span) for probe in probes]
    return [*(one for one in claims if one not in within), claim]
