"""Words the evidence for the entailment model, and sets aside what is about something else."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from factcrew.handoff import DraftClaim, Hit
from factcrew.language.comparison import comparable, compare
from factcrew.language.figures import find_figures
from factcrew.language.names import find_names, look_alike, parts_of, same_name
from factcrew.language.rows import Fact, row_facts
from factcrew.language.words import coverage, terms

_POINTS_BACK = re.compile(
    r"^(?:\(\w+\) )?(?:It|Its|He|She|His|Her|They|Their|Both|This|That|These|Those|Such)\b"
    r"|^(?:[\w,]+ ){1,4}(?:this|it|they|he|she) (?!\w+ (?:terms|act|regulation))"
)
_CONTEXT_WORDS = 24
_SHORT = 4


@dataclass(frozen=True)
class Premise:
    """A sentence, or one fact of a row. `lead` is the sentence before it, where it leans on that."""

    hit: Hit = field(compare=False)
    text: str
    context: str
    lead: str = ""
    fact: Fact | None = None

    @property
    def origin(self) -> tuple[str, str, str | None]:
        """Premises of one origin are one voice: they cannot dispute or outdate each other."""
        passage = self.hit.passage
        return passage.source, (passage.headings or [""])[0] if passage.record else "", self.hit.date

    def worded(self, text: str | None = None) -> str:
        return (f"{self.context}: " if self.context else "") + f"{self.lead} {text or self.text}".lstrip()


def premises(claim: DraftClaim, hits: list[Hit]) -> list[Premise]:
    """Best first, as the hits are."""
    found = [premise for hit in hits for premise in premises_of(hit) if not about_another(claim, premise)]
    if claim.scope:
        # "Student plan" must not be judged by a passage on the "Standard plan" if one on it exists.
        shares = {premise: coverage(claim.scope, _with_headers(premise)) for premise in found}
        found = [premise for premise in found if max(shares.values()) < 1 or shares[premise] in (0, 1)]
    return found


def _with_headers(premise: Premise) -> str:
    return " ".join([premise.worded(), *(header for header, _ in premise.hit.excerpt.cells[:1])])


def premises_of(hit: Hit) -> Iterator[Premise]:
    passage, excerpt = hit.passage, hit.excerpt
    context = " ".join(passage.context.split()[-_CONTEXT_WORDS:])
    if facts := row_facts(excerpt.cells):
        corner = excerpt.cells[0][0]
        context = ". ".join(
            filter(None, (context, corner if find_names(f"the {corner}") and " " in corner else ""))
        )
        yield from (Premise(hit, fact.statement(), context, fact=fact) for fact in facts)
        return
    before = passage.excerpts[hit.index - 1].text if hit.index else ""
    leans = not excerpt.opens_block and (_POINTS_BACK.search(excerpt.text) or len(before.split()) <= _SHORT)
    introductions = (
        earlier.text for earlier in reversed(passage.excerpts[: hit.index]) if earlier.text.endswith(":")
    )
    is_fragment = excerpt.opens_block and len(excerpt.text.split()) < 12 and not excerpt.text.endswith(".")
    yield Premise(
        hit, excerpt.text, context, before if leans else next(introductions, "") if is_fragment else ""
    )


def about_another(claim: DraftClaim, premise: Premise) -> bool:
    """Whether the premise concerns a look-alike of the claim's subject, or another row or year of a table."""
    fact = premise.fact
    if fact and any(
        _other_figure(claim.wording, label) for label in (fact.when if fact.attribute else "", fact.owner)
    ):
        return True
    passage = premise.hit.passage
    own = f"the {fact.owner or fact.attribute}; {fact.value}" if fact else premise.text
    levels = [
        own,
        premise.lead,
        *(f"the {heading}" for heading in reversed([passage.title, *passage.headings])),
    ]
    stated = [name.parts for name in find_names(claim.claim)]
    implied = [parts_of(claim.entity)] if claim.entity and not stated else []
    for name in stated or implied:
        for level in levels:
            names = [found.parts for found in find_names(level)]
            if any(same_name(name, found) for found in names):
                break
            rivals = [found for found in names if look_alike(name, found)]
            if rivals and not any(same_name(rival, other) for rival in rivals for other in stated):
                if not _is_the_point(claim, name, level is own):
                    return True
                break
    return False


def _is_the_point(claim: DraftClaim, name: tuple[str, ...], in_sentence: bool) -> bool:
    """In "it needs Python 3.9" the name is what the claim asserts, so a look-alike of it is a rival value."""
    names = find_names(claim.wording)
    has_other_figure = any(figure.kind != "label" for figure in find_figures(claim.wording))
    is_last = bool(names) and names[-1].parts == name and len(terms(claim.wording[: names[-1].start])) > 1
    return in_sentence and is_last and len(names) > 1 and not has_other_figure


def _other_figure(claim: str, label: str) -> bool:
    """Whether a row's label has a figure, such as its year or term, where the claim has a different one."""
    for found in find_figures(label):
        alike = [stated for stated in find_figures(claim) if comparable(stated, found)]
        if alike and all(compare(stated, found) == "differs" for stated in alike):
            return True
    return False
