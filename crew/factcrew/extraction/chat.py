"""Extraction by a chat model. Code finds each claim in the draft, and catches what the model left out."""

import difflib
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import chain
from textwrap import shorten
from typing import Annotated, get_args

from pydantic import BaseModel, BeforeValidator

from factcrew.checks.describing import describe
from factcrew.errors import FactcrewError
from factcrew.extraction.draft import Draft, Sentence
from factcrew.extraction.local import LocalExtractor
from factcrew.handoffs import DraftClaim
from factcrew.inference.sentences import without_citations
from factcrew.language.words import coverage
from factcrew.llm.prompts import Prompter, UnusableReply, fenced
from factcrew.quantities.comparison import comparable, compare
from factcrew.quantities.figures import Figure, find_figures
from factcrew.runtime import Runtime
from factcrew.schema import Brief, ClaimType

BRIEF_CHARACTERS = 5000
_BEFORE, _AFTER = 4, 1


class TopicBrief(BaseModel):
    topic: str
    entities: list[str] = []


class Proposal(BaseModel):
    sentence: int = 0
    quote: str = ""
    claim: str
    type: Annotated[
        ClaimType, BeforeValidator(lambda name: name if name in get_args(ClaimType) else "other")
    ] = "other"
    entity: str | None = ""
    query: str | None = ""


class Claims(BaseModel):
    claims: list[Proposal]
    not_checkable: list[int] = []


class ChatExtractor:
    """Where the model fails, the local extractor lists the claims, so that none goes missing."""

    def __init__(self, prompter: Prompter, local: LocalExtractor, runtime: Runtime) -> None:
        self._prompter = prompter
        self._local = local
        self._runtime = runtime

    def brief(self, draft: Draft) -> Brief:
        own = self._local.brief(draft)
        if not draft.sentences:
            return own
        headings = list(
            dict.fromkeys(heading for sentence in draft.sentences for heading in sentence.block.headings)
        )
        opening = " ".join(sentence.text for sentence in draft.sentences[:200])
        outline_room, cut = BRIEF_CHARACTERS // 3, partial(shorten, placeholder=" […]")
        text = "\n".join(
            [draft.title, cut(" / ".join(headings), outline_room), cut(opening, 2 * outline_room)]
        )
        try:
            # Remembered by the outline, so that editing a sentence does not change every later prompt.
            outline = (own.topic, headings, sorted(own.entities)) if headings and own.entities else None
            reply = self._prompter.ask(
                "brief", TopicBrief, {"text": fenced(text), "topic": own.topic}, remember_by=outline
            )
        except FactcrewError:
            return own
        return Brief(
            topic=reply.topic[:300] or own.topic, entities=[name[:80] for name in reply.entities[:12]]
        )

    def claims(self, draft: Draft, brief: Brief, section: range) -> list[DraftClaim]:
        chunks = [chunk for chunk in draft.sections if chunk and chunk.start in section]
        found = self._runtime.map(lambda chunk: self._chunk(draft, brief, chunk), chunks)
        found += (self._recalled(draft, brief, index) for index in section if index in draft.known)
        return sorted(chain.from_iterable(found), key=lambda claim: claim.sentence_index)

    def _recalled(self, draft: Draft, brief: Brief, index: int) -> list[DraftClaim]:
        proposals = [
            Proposal(quote=quote, claim=one.claim, type=one.claim_type, entity=one.entity, query=one.query)
            for quote, one in draft.known[index]
        ]
        return self._placed(draft, brief, draft.sentences[index], proposals, dismissed=True)

    def _chunk(self, draft: Draft, brief: Brief, chunk: range, *, may_halve: bool = True) -> list[DraftClaim]:
        if not (sentences := [draft.sentences[index] for index in chunk if index not in draft.known]):
            return []
        chunk = range(sentences[0].index, sentences[-1].index + 1)
        slots = {
            "topic": brief.topic,
            "entities": ", ".join(brief.entities),
            "before": _shown(draft.sentences[max(0, chunk.start - _BEFORE) : chunk.start]),
            "sentences": _shown(draft.sentences[chunk.start : chunk.stop], numbered=sentences),
            "after": _shown(draft.sentences[chunk.stop : chunk.stop + _AFTER]),
        }
        try:
            reply = self._prompter.ask("claims", Claims, slots, tries=1)
        except FactcrewError as error:
            if isinstance(error, UnusableReply) and may_halve and len(chunk) > 1:
                # The usual cause is a reply that ran out of room.
                halves = chunk[: len(chunk) // 2], chunk[len(chunk) // 2 :]
                return [
                    claim for half in halves for claim in self._chunk(draft, brief, half, may_halve=False)
                ]
            if isinstance(error, UnusableReply):
                self._runtime.warn(
                    f"{self._prompter.model.name} did not list some claims, so the local engine did"
                )
            reply = Claims(claims=[])
        proposals: defaultdict[int, list[Proposal]] = defaultdict(list)
        for proposal in reply.claims:
            if home := _home(proposal, sentences):
                proposals[home.index].append(proposal)
        return [
            claim
            for number, sentence in enumerate(sentences, 1)
            for claim in self._placed(
                draft, brief, sentence, proposals[sentence.index], number in reply.not_checkable
            )
        ]

    def _placed(
        self, draft: Draft, brief: Brief, sentence: Sentence, proposals: list[Proposal], dismissed: bool
    ) -> list[DraftClaim]:
        claims = []
        for proposal in {proposal.claim: proposal for proposal in proposals}.values():
            start, end = _locate(proposal.quote, sentence.text)
            wording = proposal.claim.strip()
            if _alters_a_figure(wording, sentence.text[start:end], sentence.text):
                wording = sentence.text
            claim = draft.place(sentence, start, end, 0, wording)
            claim.claim_type, claim.entity, claim.query = (
                proposal.type,
                proposal.entity or "",
                proposal.query or "",
            )
            claims.append(describe(claim, brief))
        has_digits = any(
            one.kind != "label" and any(map(str.isdigit, one.text))
            for one in find_figures(without_citations(sentence.text))
        )
        if not claims and (not dismissed or has_digits):
            return self._local.claims_of(draft, brief, sentence)
        stated = [figure for claim in claims for figure in find_figures(claim.claim)]

        def has_unstated(text: str) -> bool:
            return any(
                _in_digits(figure) and not _among(figure, stated)
                for figure in find_figures(without_citations(text))
            )

        if claims and has_unstated(sentence.text):
            # The phrase that the model left out joins its claims, in the author's own words.
            claims += [
                claim
                for claim in self._local.claims_of(draft, brief, sentence)
                if claim.span and has_unstated(claim.span.text)
            ]
        claims.sort(key=lambda claim: claim.span.start if claim.span else 0)
        return [
            claim.model_copy(update={"id": sentence.claim_id(number)}) for number, claim in enumerate(claims)
        ]


def _alters_a_figure(claim: str, quote: str, sentence: str) -> bool:
    """A model that corrects a figure on the way would hide the very error that is being looked for.

    It may well add one, as when it resolves "the next year".
    """
    stated, written = find_figures(claim), find_figures(sentence)
    for new in (figure for figure in stated if figure.kind != "share" and not _among(figure, written)):
        rivals = [figure for figure in find_figures(quote) if comparable(new, figure)]
        if rivals and not any(_among(rival, stated) for rival in rivals):
            return True
    return False


def _in_digits(figure: Figure) -> bool:
    return any(map(str.isdigit, figure.number))


def _among(figure: Figure, others: tuple[Figure, ...] | list[Figure]) -> bool:
    return any(
        figure.text == other.text
        or figure.number == other.number != ""
        or (comparable(figure, other) and compare(figure, other) == "same")
        for other in others
    )


def _shown(sentences: list[Sentence], *, numbered: Sequence[Sentence] = ()) -> str:
    numbers = {sentence.index: number for number, sentence in enumerate(numbered, 1)}
    lines = []
    headings: tuple[str, ...] = ()
    table, section = None, ""
    for sentence in sentences:
        block, number = sentence.block, numbers.get(sentence.index)
        if block.headings != headings:
            lines.append(f"# {' > '.join(block.headings)}")
        if block.cells and block.table != table:
            lines.append(
                f"{block.caption} {block.note} | {' | '.join(cell.header for cell in block.cells)} |".lstrip()
            )
        if block.section not in ("", section):
            lines.append(f"## {block.section}")
        headings, table, section = block.headings, block.table, block.section
        lines.append(f"[{number or 'context'}] {sentence.text}" if numbered else sentence.text)
    return fenced("\n".join(lines))


def _home(proposal: Proposal, sentences: list[Sentence]) -> Sentence | None:
    """The sentence that a proposal came from: by its quote, else by its number, else none."""
    named = sentences[proposal.sentence - 1 : proposal.sentence] if proposal.sentence > 0 else []
    quoting = (sentence for sentence in named + sentences if _exactly(proposal.quote, sentence.text))
    return next(chain(quoting, (one for one in named if coverage(one.text, proposal.claim) >= 0.25)), None)


def _exactly(quote: str, text: str) -> re.Match[str] | None:
    words = re.escape(" ".join(quote.split())).replace("'", "['’]").replace('"', '["“”]')
    return re.search(rf"(?<!\w){words}(?!\w)", text, re.I) if words else None


def _locate(quote: str, text: str) -> tuple[int, int]:
    """The quote's place in its sentence: exact, else nearly so, else the whole sentence."""
    if match := _exactly(quote, text):
        return match.span()
    words = list(re.finditer(r"\S+", text))
    wanted = [word.strip(".,;").lower() for word in quote.split()]
    matcher = difflib.SequenceMatcher(
        None, [word[0].strip(".,;").lower() for word in words], wanted, autojunk=False
    )
    blocks = matcher.get_matching_blocks()[:-1]
    if wanted and sum(block.size for block in blocks) >= 0.7 * len(wanted):
        return words[blocks[0].a].start(), words[blocks[-1].a + blocks[-1].size - 1].end()
    return 0, len(text)
