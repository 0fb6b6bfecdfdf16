"""What one task hands to the next: claims, then claims with the passages that bear on them."""

import re
from textwrap import shorten
from typing import Literal
from urllib.parse import unquote

from pydantic import BaseModel, ConfigDict

from factcrew.schema import Brief, Claim, Evidence, Ruling, Span, Stance, Verdict

TRUSTED = 100
CODE = 110  # code outranks any prose about it
_CITED_HEADINGS = 3
_CITED_WIDTH = 80

ProbeKind = Literal[
    "member",
    "parameter",
    "value",
    "trait",
    "base",
    "raises",
    "returns",
    "variable",
    "version",
    "requirement",
    "option",
    "option_default",
]


NAMING_KINDS: tuple[ProbeKind, ...] = ("member", "parameter", "base")


class Probe(BaseModel):
    """One thing that a claim says about code. `stated` stands at `start:end` of the claim's span."""

    kind: ProbeKind
    subject: str = ""  # the key of a module, class, function or constant
    name: str = ""  # the parameter, constant or requirement concerned
    stated: str
    start: int = 0
    end: int = 0
    negated: bool = False
    decides: bool = True  # otherwise it can show the claim wrong, but not right
    refutes: bool = True  # otherwise what it points at is a guess, which cannot show the claim wrong
    any_namesake: bool = False  # the text leaves open whose value it is, so another class may be meant
    conditions: list[str] = []  # the words that say when it holds, nearest first
    others: list[str] = []  # the names listed beside it
    in_docstring: bool = False
    is_code: bool = False  # `stated` is in backticks, so it is a value and not a description of one


class CodeFact(BaseModel):
    """What the code has where a probe points. Without quotes it has nothing to say."""

    label: str = ""
    names: list[str] = []  # the names that are there, or the values as literals
    complete: bool = False  # so what is not among `names` is wrong
    spelling: str = ""
    unit: str = ""
    instead: str = ""
    namesakes: list[str] = []  # the values of other settings that the claim might mean
    choices: list[str] = []  # all that an option may be set to
    quotes: list[tuple[str, int, str]] = []  # (file, line, text)

    def is_quoted(self, name: str) -> bool:
        """An option may be spelled as the parameter that it is made from."""
        spelled = "[-_]".join(map(re.escape, re.split("[-_]", name.lstrip("-"))))
        return any(re.search(rf"(?<!\w){spelled}(?!\w)", text) for _, _, text in self.quotes)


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
    there: "Passage"
    here: "Passage"  # the claim's own sentence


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

    def public(self) -> Claim:
        shown = self.denial.model_dump(include={"claim", "span", "sentence"}) if self.denial else {}
        return Claim(**{name: getattr(self, name) for name in Claim.model_fields} | shown)


class ClaimList(BaseModel):
    """The Claim Extraction Specialist's output."""

    path: str
    brief: Brief
    claims: list[DraftClaim]


class Excerpt(BaseModel):
    """A sentence or table row of a source. `quote` is its text as the source spells it."""

    text: str
    quote: str
    line: int | None = None
    page: int | None = None
    cells: tuple[tuple[str, str], ...] = ()  # (header, value)
    date: str | None = None  # a row's date of effect, or a log entry's date
    opens_block: bool = False
    at: int = 0  # its number among the excerpts of its part
    marker: str = ""  # what opens a list item, indented by its depth
    section: str = ""  # a row's section row, or an item's number with those of the items around it

    @property
    def header(self) -> str:
        return " | ".join(header for header, _ in self.cells) if any(dict(self.cells)) else ""


class Passage(BaseModel):
    """Excerpts, in order, from one part of a source: a table, or the prose under a heading."""

    source: str
    record: str | None = None
    title: str = ""
    headings: list[str] = []  # a table's caption is the last
    note: str = ""  # what a table says of all its values
    date: str | None = None
    standing: int = TRUSTED  # a web page has less, by its domain
    excerpts: list[Excerpt]
    part: str = ""  # tells this part from the source's others
    length: int = 0  # the excerpts in the whole part
    out_of_scope: bool = False  # it is on another company, release or period than the claim's heading
    likeness: float = (
        0.0  # to the claim and its paragraph by their embeddings, for a judge that picks lines itself
    )

    @property
    def key(self) -> tuple[str, str, int]:
        return self.source, self.part, self.excerpts[-1].at

    @property
    def context(self) -> str:
        """The title and headings, each once."""
        return ". ".join(
            dict.fromkeys(filter(None, (part.rstrip(".") for part in (self.title, *self.headings))))
        )

    def cite(self, index: int, stance: Stance) -> Evidence:
        excerpt = self.excerpts[index]
        place = [heading for heading in self.headings if heading != self.title and not self.record]
        place = [*place[-_CITED_HEADINGS:], excerpt.section]
        return Evidence(
            source=self.source,
            record=self.record,
            line=excerpt.line,
            page=excerpt.page,
            section=" > ".join(shorten(name, _CITED_WIDTH, placeholder="…") for name in place if name)
            or None,
            date=excerpt.date or self.date,
            stance=stance,
            quote=excerpt.quote,
        )


class Dossier(BaseModel):
    """A claim and its evidence, best first. No passages means that nothing was found."""

    claim: DraftClaim
    passages: list[Passage] = []
    facts: list[CodeFact] = []  # one for each of the claim's probes, where they settle it
    history: list[Passage] = []  # prose on what those facts are about
    exact: list[Passage] = []  # those with the words of its quotations, which no judge is shown
    cited: dict[str, list[Passage]] = {}  # the best of each source that it cites, if all were read
    marks: dict[str, str] = {}  # how the draft cites each of its sources
    failure: str | None = None  # why the search could not be finished


class Research(BaseModel):
    """The Evidence Search Researcher's output."""

    path: str
    brief: Brief
    dossiers: list[Dossier]
