"""Judging by a chat model, one claim at a time. A verdict stands only on quotes that code has found."""

from datetime import date
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from factcrew.cache import digest
from factcrew.chat import UnusableReply, Voice, fenced
from factcrew.handoff import Dossier, DraftClaim, Hit
from factcrew.judging.exhibits import Exhibit, exhibits
from factcrew.judging.oversight import changes_nothing, doubt_support, is_sourced
from factcrew.judging.standing import usual_action, weigh
from factcrew.schema import FLAGGED, Ruling, Stance

_lower = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
_NEEDS: dict[str, set[Stance]] = {"supported": {"supports"}, "disputed": {"supports", "contradicts"}}
_NEEDS |= {"contradicted": {"contradicts"}, "outdated": {"contradicts"}}


class Citation(BaseModel):
    passage: int
    quote: str
    stance: Annotated[Stance, _lower] = "context"


class Answer(BaseModel):
    citations: list[Citation] = []
    reasoning: str = ""
    verdict: Annotated[
        Literal["supported", "contradicted", "outdated", "imprecise", "disputed", "unverifiable"], _lower
    ]
    confidence: float = 0.7
    suggested_text: str | None = None


class ChatJudge:
    def __init__(self, voice: Voice, as_of: date | None) -> None:
        self._voice = voice
        self._as_of = as_of

    @property
    def identity(self) -> object:
        return self._voice.identity, self._as_of

    def rule(self, dossier: Dossier) -> Ruling:
        claim, shown = dossier.claim, exhibits(dossier.hits)
        slots = {
            "claim": fenced(claim.claim),
            "sentence": fenced(claim.sentence or claim.claim),
            "span": fenced(_span(claim)),
            "topic": claim.entity,
            "passages": "\n".join(exhibit.shown(number) for number, exhibit in enumerate(shown, 1)),
        }
        answer = self._voice.ask(
            "verdict",
            Answer,
            slots | {"today": self._as_of or date.today()},
            check=lambda answer: _require_quotes(answer, shown),
            remember_by=digest(slots, self._as_of),
        )
        return _ruling(claim, answer, _found(answer, shown))


def _span(claim: DraftClaim) -> str:
    return claim.span.text if claim.span else claim.claim


def _found(answer: Answer, shown: list[Exhibit]) -> list[tuple[Hit, Stance]]:
    found: dict[tuple[str, str, Stance], tuple[Hit, Stance]] = {}
    for citation in answer.citations:
        if 1 <= citation.passage <= len(shown):
            places = (exhibit.find(citation.quote) for exhibit in (shown[citation.passage - 1], *shown))
            for hit in next(filter(None, places), []):
                found[hit.passage.source, hit.excerpt.quote, citation.stance] = hit, citation.stance
    return list(found.values())


def _require_quotes(answer: Answer, shown: list[Exhibit]) -> None:
    stances = {stance for _, stance in _found(answer, shown)}
    missing = _NEEDS.get(answer.verdict, set()) - stances
    if answer.verdict != "unverifiable" and (missing or not stances):
        which = f' with the stance "{min(missing)}"' if missing else ""
        raise UnusableReply(f'"{answer.verdict}" needs a quote{which} that is in a passage word for word')


def _ruling(claim: DraftClaim, answer: Answer, found: list[tuple[Hit, Stance]]) -> Ruling:
    verdict, reasoning = answer.verdict, answer.reasoning.strip()[:1000] or "The model gave no reason."
    suggestion = (answer.suggested_text or "").strip() if verdict in FLAGGED else ""
    quoted = [hit for hit, _ in found]
    if verdict == "supported":
        doubt = doubt_support(claim, [hit for hit, stance in found if stance == "supports"])
        if isinstance(doubt, str):
            verdict, reasoning = "unverifiable", f"The model called this supported, but {doubt}."
        elif doubt:
            return weigh(claim, [doubt])
    elif verdict == "contradicted" and changes_nothing(_span(claim), suggestion):
        verdict, reasoning, suggestion = "supported", "The source gives the same value in other units.", ""
        found = [(hit, "supports") for hit in quoted]
    # An exact value for an overstatement is often worked out from the source rather than stated in it.
    if suggestion == _span(claim) or (
        verdict != "imprecise" and not is_sourced(_span(claim), suggestion, quoted)
    ):
        suggestion = ""
    confidence = answer.confidence / 100 if answer.confidence > 1 else answer.confidence
    return Ruling(
        verdict=verdict,
        confidence=min(1.0, max(0.0, confidence)) if verdict == answer.verdict else 0.6,
        action=usual_action(verdict, suggestion),
        suggested_text=suggestion or None,
        reasoning=reasoning,
        evidence=[
            hit.passage.cite(hit.index, "context" if verdict == "unverifiable" else stance)
            for hit, stance in found
        ],
    )
