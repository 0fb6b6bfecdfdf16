"""From a chat judge's answer to a ruling. Code finds the quotes and does the sums; it leaves the reading alone."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, model_validator

from factcrew.checks.calculations import WrongCalculation, redo
from factcrew.checks.fixes import own_words, placed, widened
from factcrew.checks.quotes import find_quote, quoted_heading
from factcrew.checks.standing import usual_action
from factcrew.checks.values import Values, brings_in_only, not_borne_out
from factcrew.handoffs import DraftClaim, FullRuling, Passage
from factcrew.llm.prompts import UnusableReply
from factcrew.schema import FLAGGED, Ruling, Stance

_lower = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
_listed = BeforeValidator(lambda items: items or [])
_NEEDS: dict[str, set[Stance]] = {"supported": {"supports"}, "disputed": {"supports", "contradicts"}}
_NEEDS |= {"contradicted": {"contradicts"}, "outdated": {"contradicts"}}
_LONGEST_REASONING = 1000
_OVERRULED_CONFIDENCE = 0.6
# Said here because a user's own prompt may not describe calculations.
_SHOW_IT = (
    '; quote it, or show how it follows from quoted figures with "calculations": '
    '[{"expression": "(52 - 40) million", "result": "12 million"}], or change the verdict'
)

Place = tuple[Passage, int, Stance]  # an excerpt, and how it bears on the claim


class Citation(BaseModel):
    passage: int
    quote: str
    stance: Annotated[Stance, _lower] = "context"


class Calculation(BaseModel):
    expression: str
    result: Annotated[str, BeforeValidator(str)]


class Answer(BaseModel):
    claim: Annotated[int, BeforeValidator(lambda number: number if str(number).isdecimal() else 0)] = 0
    citations: Annotated[list[Citation], _listed] = []
    calculations: Annotated[list[Calculation], _listed] = []
    reasoning: str = ""
    verdict: Annotated[
        Literal["supported", "contradicted", "outdated", "imprecise", "disputed", "unverifiable"], _lower
    ]
    confidence: float = 0.7
    replace: str | None = None
    suggested_text: str | None = None


class Answers(BaseModel):
    verdicts: list[Answer]

    @model_validator(mode="before")
    @classmethod
    def _one_alone(cls, reply: Any) -> Any:
        return {"verdicts": [reply]} if isinstance(reply, dict) and "verdict" in reply else reply


class Overruled(UnusableReply):
    """The quotes are real but the figures do not hold. `ruling` stands if the model cannot mend that."""

    def __init__(self, answer: Answer, places: list[Place], fault: str, remedy: str = "") -> None:
        super().__init__(fault + remedy)
        self.ruling = Ruling(
            verdict="unverifiable",
            confidence=_OVERRULED_CONFIDENCE,
            action="HEDGE",
            reasoning=f"The model called this {answer.verdict}, but {fault}.",
            evidence=[passage.cite(index, "context") for passage, index, _ in places],
        )


def ruling_of(claim: DraftClaim, answer: Answer, passages: list[Passage]) -> Ruling:
    """Raises UnusableReply if the answer rests on a quote that is not there, or on figures that do not hold."""
    verdict, places = answer.verdict, _places(answer, passages)
    values = Values.quoted((passage, index) for passage, index, _ in places)
    worked = []
    for calculation in answer.calculations:
        try:
            worked.append(redo(calculation.expression, calculation.result, values))
        except WrongCalculation as error:
            if verdict != "unverifiable":
                raise Overruled(answer, places, str(error)) from None
    if verdict == "supported" and (missing := not_borne_out(claim.claim, own_words(claim), values)):
        raise Overruled(answer, places, f"no quote or calculation gives {missing[0].text}", _SHOW_IT)
    stretch, fix = placed(claim, answer.replace, answer.suggested_text if verdict in FLAGGED else None)
    replaced = widened(claim, *stretch) if stretch else None
    if fix and not brings_in_only(fix, replaced.text if replaced else own_words(claim), values):
        stretch, fix = None, None
    reasoning = answer.reasoning.strip()[:_LONGEST_REASONING] or "The model gave no reason."
    confidence = answer.confidence / 100 if answer.confidence > 1 else answer.confidence
    return FullRuling(
        verdict=verdict,
        confidence=min(1.0, max(0.0, confidence)),
        action=usual_action(verdict, fix),
        suggested_text=fix,
        stretch=stretch,
        worked=[one.rpartition(" = ")[2] for one in worked],
        reasoning=reasoning + (f" Calculation: {'; '.join(worked)}." if worked else ""),
        evidence=[
            passage.cite(index, "context" if verdict == "unverifiable" else stance)
            for passage, index, stance in places
        ],
    )


def _places(answer: Answer, passages: list[Passage]) -> list[Place]:
    places: dict[object, Place] = {}
    for citation in answer.citations:
        # A real quote under a neighbour's number is still a real quote.
        named = passages[citation.passage - 1 : citation.passage] if citation.passage > 0 else []
        found = ((one, find_quote(citation.quote, one)) for one in (named and [*named, *passages]))
        passage, indexes = next((pair for pair in found if pair[1] is not None), (None, None))
        if passage and indexes == [] and (heading := quoted_heading(citation.quote, passage)):
            passage, indexes = heading, [0]
        if passage and indexes is not None:
            places |= {(id(passage), at, citation.stance): (passage, at, citation.stance) for at in indexes}
        elif citation.stance != "context" and answer.verdict != "unverifiable":
            raise UnusableReply(f'the quote "{citation.quote[:80]}" is not in its passage word for word')
    stances = {stance for _, _, stance in places.values()}
    missing = _NEEDS.get(answer.verdict, set()) - stances
    if answer.verdict != "unverifiable" and (missing or not stances):
        which = f' with the stance "{min(missing)}"' if missing else ""
        raise UnusableReply(f'"{answer.verdict}" needs a quote{which} that is in a passage word for word')
    return list(places.values())
