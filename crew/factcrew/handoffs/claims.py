"""A claim with all that the stages know of it."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict

from factcrew.handoffs.passages import Passage
from factcrew.handoffs.probes import Probe
from factcrew.schema import Claim, Evidence, Ruling, Span, Verdict


class Proof(BaseModel):
    """What code has shown about a claim. Its fix puts `new` for the words `old`."""

    verdict: Verdict
    reasoning: str
    evidence: list[Evidence] = []
    old: str = ""
    new: str = ""
    caveat: str | None = None  # why that fix is for a person to decide
    start: int = 0  # with `end`, the stretch of the sentence that it is about
    end: int = 0


class Reference(BaseModel):
    """Something that a draft cites: an entry of its reference list, a note, or a link."""

    model_config = ConfigDict(frozen=True)

    mark: str = ""  # "[2]"
    text: str = ""
    targets: tuple[str, ...] = ()  # addresses and file names


def path_of(target: str) -> str:
    """The file that a link points to, without its anchor or query."""
    return unquote(re.split("[#?]", target)[0])


class Rival(BaseModel):
    """An earlier sentence of the draft that has the figure `other` where a claim has `own`."""

    own: str
    other: str
    there: Passage
    here: Passage  # the claim's own sentence


class FullRuling(Ruling):
    """A ruling with what the exact checks need to know of it."""

    stretch: tuple[int, int] | None = (
        None  # of the sentence as it is spelled, if the fix replaces more than the claim
    )
    worked: list[str] = []  # the results of the calculations that the reasoning shows


class DraftClaim(Claim):
    """A claim with the context that research and judging need but a report does not show."""

    statement: str = (
        ""  # the author's sentence, where the claim is a phrase of it; a cell with its row and column
    )
    offset: int = 0  # where the claim stands in the statement
    before: str = ""  # the sentence before, where this one cannot be understood without it
    headings: list[str] = []  # the draft's title and the headings above it, outermost first
    paragraph: str = ""  # its sentence with those around it
    sentence_span: Span | None = None
    chapter: int = 0
    sentence_index: int = 0  # in its chapter
    stretch: tuple[int, int] | None = None  # of `sentence`
    denial: Claim | None = None  # the words that mark it false, which are what a report shows
    marked: Span | None = None  # those words with the statement, which a report shows if the mark is wrong
    proofs: list[Proof] = []  # what the draft itself shows about it
    rival: Rival | None = None
    has_scale_note: bool = False  # the draft says somewhere that amounts are "in millions"
    cites: list[Reference] = []
    links: list[str] = []  # addresses that the draft cites for it
    given: list[str] | None = None  # texts that are this claim's only sources
    failure: str | None = None  # why it cannot be checked
    probes: list[Probe] = []
    code_only: bool = False  # nothing but code can settle it

    @property
    def wording(self) -> str:
        return self.statement or self.claim

    @property
    def own_text(self) -> str:
        """The author's words for it, without markup."""
        return self.sentence[slice(*self.stretch)] if self.stretch else self.claim

    def first_query(self, planned: Sequence[str]) -> str:
        """For a search that takes one query: a model's first, or else the claim's own."""
        return next(iter(planned), self.query)

    def public(self) -> Claim:
        shown = self.denial.model_dump(include={"claim", "span", "sentence"}) if self.denial else {}
        return Claim(**{name: getattr(self, name) for name in Claim.model_fields} | shown)
