"""Words the evidence for the entailment model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from factcrew.handoff import DraftClaim, Hit
from factcrew.language.comparison import comparable, compare
from factcrew.language.figures import find_figures
from factcrew.language.grammar import main_clause_start
from factcrew.language.names import find_names
from factcrew.language.rows import Fact, row_facts
from factcrew.language.words import coverage, terms

_POINTS_BACK = re.compile(
    r"^(?:\(\w+\) )?(?:It|Its|He|She|His|Her|They|Their|Both|This|That|These|Those|Such)\b"
    r"|^(?:[\w,]+ ){1,4}(?:this|it|they|he|she|both) | (?:it|them)\.$"
)
_FILLER = re.compile(r" (?:also|currently|as well|too|today|actually|simply|itself)(?=\W)")
_ASIDES = (
    "as for",
    "on top of",
    "in addition",
    "besides",
    "according to",
    "of course",
    "however",
    "in fact",
    "today",
    "meanwhile",
    "still",
    "by then",
    "also",
)
_CONTEXT_WORDS = 20
_SHORT = 4


@dataclass(frozen=True)
class Premise:
    """A sentence, or one fact of a row. `lead` is an earlier sentence that it leans on."""

    hit: Hit = field(compare=False)
    text: str
    context: str
    lead: str = ""
    fact: Fact | None = None
    exact: bool = False  # code has matched its row and column to the claim

    @property
    def origin(self) -> tuple[str, str, str | None]:
        """Premises of one origin are one voice: they cannot dispute or outdate each other."""
        passage = self.hit.passage
        return passage.source, (passage.headings or [""])[0] if passage.record else "", self.hit.date

    def worded(self) -> str:
        return (f"{self.context}: " if self.context else "") + f"{self.lead} {self.text}".lstrip()


def premises_of(hit: Hit, claim: str = "") -> Iterator[Premise]:
    passage, excerpt = hit.passage, hit.excerpt
    context = " ".join(
        ". ".join(filter(None, (passage.context, passage.term(hit.index)))).split()[-_CONTEXT_WORDS:]
    )
    if facts := row_facts(excerpt.cells):
        headers = [excerpt.cells[0][0], excerpt.cells[facts[0].column][0] * (not facts[0].attribute)]
        context = ". ".join(
            filter(None, (context, *(text for text in headers if " " in text and find_names(text))))
        )
        yield from (Premise(hit, fact.statement(), context, fact=fact) for fact in facts)
    else:
        yield Premise(hit, excerpt.text, context, _lead(hit, claim))


def _lead(hit: Hit, claim: str) -> str:
    excerpt, earlier = hit.excerpt, [part.text for part in reversed(hit.passage.excerpts[: hit.index])]
    if not earlier:
        return ""
    if not excerpt.opens_block and (_POINTS_BACK.search(excerpt.text) or len(earlier[0].split()) <= _SHORT):
        return earlier[0]
    if excerpt.opens_block and len(excerpt.text.split()) < 12 and not excerpt.text.endswith("."):
        return next(
            (text for text in earlier[:12] if text.endswith(":")),
            "" if earlier[-1].endswith(".") or ":" not in excerpt.text else earlier[-1],
        )
    # A study gives its period once, and its results after.
    dates = [figure for figure in find_figures(claim) if figure.kind == "date"]
    if dates and not any(figure.kind == "date" for figure in find_figures(excerpt.text)):
        found = find_figures(earlier[0])
        if any(comparable(one, other) and compare(one, other) == "same" for one in dates for other in found):
            return earlier[0]
    return ""


def hypothesis(claim: DraftClaim, premise: Premise) -> str:
    """The claim as it is put to the model, which calls it unproven for any word that the premise lacks.

    So the heading's scope and resolved names go in only where the premise has them; code has already made sure
    that the premise is not about something else.
    """
    text, worded = claim.wording, premise.worded()
    added = set(terms(text)) - set(terms(claim.written or text))
    if added and not added.intersection(terms(worded)):
        text = claim.written
    if (
        (start := main_clause_start(text))
        and text.lower().startswith(_ASIDES)
        and not find_figures(text[:start])
    ):
        text = text[start].upper() + text[start + 1 :] if start < len(text) else text
    text = _FILLER.sub("", text) if claim.written else text
    return f"{claim.scope}: {text}" if claim.scope and coverage(claim.scope, premise.text) >= 0.5 else text
