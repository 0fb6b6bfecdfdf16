"""Readies any extractor's claims for the exact checks, and adds the claims that it passes over."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from factcrew.checks.describing import describe
from factcrew.checks.quotations import checkable
from factcrew.checks.values import SCALE_NOTE
from factcrew.config.thresholds import ATTRIBUTION_WORDS
from factcrew.extraction import Extractor
from factcrew.extraction.consistency import Consistency
from factcrew.extraction.draft import Draft, Sentence
from factcrew.extraction.framing import asserted
from factcrew.handoffs import DraftClaim
from factcrew.inference import Embedder
from factcrew.inference.sentences import is_headline
from factcrew.language.speech import narration, speaker
from factcrew.schema import Brief

A_REFERENCE = "an entry in the list of references"


@dataclass(frozen=True)
class _Whole:
    """What is read once for all the chapters of a document."""

    consistency: Consistency
    has_scale_note: bool


class ExactExtractor:
    def __init__(self, inner: Extractor, embedder: Embedder) -> None:
        self._inner = inner
        self._embedder = embedder
        self._wholes: WeakKeyDictionary[Draft, _Whole] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def brief(self, draft: Draft) -> Brief:
        return self._inner.brief(draft)

    def claims(self, draft: Draft, brief: Brief, section: range) -> list[DraftClaim]:
        found: defaultdict[int, list[DraftClaim]] = defaultdict(list)
        for claim in self._inner.claims(draft, brief, section):
            found[claim.sentence_index].append(claim)
        whole, claims = self._whole(draft), list[DraftClaim]()
        for sentence in draft.sentences[section.start : section.stop]:
            if id(sentence.block) in draft.references.entries:
                draft.set_aside[sentence.index] = A_REFERENCE
                continue
            own = asserted(draft, sentence, found[sentence.index], self._embedder)
            if sentence.index not in draft.set_aside:
                own = _with_proofs(draft, sentence, own, whole.consistency)
            claims += _with_citations(draft, sentence, own)
        for heading in draft.headings_in(section):
            if is_headline(heading.text, self._embedder):
                claim = draft.place(heading, 0, len(heading.text), 0, heading.text)
                claim.headings = [name for name in claim.headings if name != heading.text]
                claims += _with_proofs(draft, heading, [claim], None)
        for claim in claims:
            claim.has_scale_note = whole.has_scale_note
        return sorted(
            (describe(claim, brief) for claim in claims), key=lambda one: one.span.start if one.span else 0
        )

    def _whole(self, draft: Draft) -> _Whole:
        with self._lock:
            if (first := draft.book[0]) not in self._wholes:
                note = SCALE_NOTE.search(draft.document.text)
                self._wholes[first] = _Whole(Consistency(draft, self._embedder), bool(note))
            return self._wholes[first]


def _with_proofs(
    draft: Draft, sentence: Sentence, claims: list[DraftClaim], consistency: Consistency | None
) -> list[DraftClaim]:
    """A quotation, a sum or a run of shares is one claim, however the sentence was cut."""
    if any(claim.denial for claim in claims):
        stretch = claims[0].stretch or (0, 0)
        proofs = consistency.proofs(sentence) if consistency else []
        claims[0].proofs = [one for one in proofs if stretch[0] <= one.start and one.end <= stretch[1]]
        return claims
    for start, end in () if sentence.block.cells else checkable(sentence.text):
        who = speaker(sentence.text)
        if who and len(narration(sentence.text).replace(who, "").split()) <= ATTRIBUTION_WORDS:
            start, end = 0, len(sentence.text)  # "said Ann Lee" is no claim of its own.
        if who or any(_over(claims, start, end)):
            claims, _ = _joined(draft, sentence, claims, start, end)
    for proof in consistency.proofs(sentence) if consistency else ():
        claims, claim = _joined(draft, sentence, claims, proof.start, proof.end)
        claim.proofs = [*claim.proofs, proof]
    for at, rival in consistency.rivals(sentence) if consistency else ():
        for claim in _over(claims, at, at + 1):
            claim.rival = rival
    return claims


def _over(claims: list[DraftClaim], start: int, end: int) -> Iterator[DraftClaim]:
    return (
        claim for claim in claims if claim.stretch and claim.stretch[0] < end and start < claim.stretch[1]
    )


def _joined(
    draft: Draft, sentence: Sentence, claims: list[DraftClaim], start: int, end: int
) -> tuple[list[DraftClaim], DraftClaim]:
    """The claims, with one that has all of `start:end` in place of those that have a part; and that one."""
    parts = list(_over(claims, start, end))
    stretches = [claim.stretch for claim in parts if claim.stretch] or [(0, len(sentence.text))] * (
        not claims
    )
    start, end = min([start, *(at[0] for at in stretches)]), max([end, *(at[1] for at in stretches)])
    if len(parts) == 1 and (parts[0].stretch == (start, end) or sentence.block.cells):
        return claims, parts[0]
    used = {claim.id for claim in claims if claim not in parts}
    number = next(number for number in range(len(claims) + 1) if sentence.claim_id(number) not in used)
    whole = draft.place(sentence, start, end, number, sentence.text[start:end])
    whole.statement, whole.offset = sentence.text, start
    whole.before = next((claim.before for claim in claims), "")
    whole.proofs = [proof for claim in parts for proof in claim.proofs]
    return [*(claim for claim in claims if claim not in parts), whole], whole


def _with_citations(draft: Draft, sentence: Sentence, claims: list[DraftClaim]) -> list[DraftClaim]:
    """A mark is cited for the claim that it stands in, or else for the one before it."""
    text = sentence.block.text
    following = re.match(r"(?: ?\[[\d,;–\- ]+\])*", text[sentence.end :])
    last = sentence.end + len(following[0] if following else "")
    for start, end, reference in draft.references.of(sentence.block):
        if not sentence.start < end <= last or (reference.mark and start == sentence.start):
            continue
        if (text[start - 1 : start], text[end : end + 1]) == ("(", ")") and not sentence.block.cells:
            claims = _without(claims, start - 1 - sentence.start, end + 1 - sentence.start)
        before = [claim for claim in claims if claim.stretch and sentence.start + claim.stretch[0] < end]
        for claim in sorted(before, key=lambda one: one.stretch or (0, 0))[-1:]:
            claim.cites = [*claim.cites, reference]
    return claims


def _without(claims: list[DraftClaim], start: int, end: int) -> list[DraftClaim]:
    """A link alone in brackets only cites, so it is no claim and the local judge does not read it."""
    for claim in (one for one in claims if one.statement and start > 0):
        claim.statement = claim.statement[:start] + " " * (end - start) + claim.statement[end:]
    return [
        one for one in claims if not (one.stretch and start <= one.stretch[0] and one.stretch[1] <= end + 1)
    ]
