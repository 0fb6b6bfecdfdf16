"""The report and its parts: what `check` returns and what `--format json` writes."""

from collections import Counter
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field, computed_field

Verdict = Literal[
    "contradicted", "outdated", "imprecise", "disputed", "unchecked", "unverifiable", "supported"
]
Action = Literal["KEEP", "REPLACE", "REMOVE", "CLARIFY", "HEDGE"]
Stance = Literal["supports", "contradicts", "context"]
Outcome = Literal["pass", "revise", "review"]
Step = Literal["extract", "research", "judge"]
Status = Literal["started", "progress", "finding", "warning", "finished"]
ClaimType = Literal[
    "numeric_rate",
    "fee_threshold",
    "eligibility_rule",
    "product_mechanic",
    "definition",
    "date",
    "person",
    "place",
    "organization",
    "event",
    "statistic",
    "api",
    "obligation",
    "other",
]

FLAGGED: tuple[Verdict, ...] = ("contradicted", "outdated", "imprecise", "disputed")
WORST_FIRST: tuple[Verdict, ...] = (*FLAGGED, "unchecked", "unverifiable", "supported")

# Opens a written report, so that one saved among the sources is never taken for evidence.
REPORT_MARK = "<!-- factcrew report -->"


class Span(BaseModel):
    """A stretch of the draft. Offsets count code points; lines, columns and pages start at 1."""

    text: str
    start: int
    end: int
    line: int | None = None
    column: int | None = None
    page: int | None = None
    page_label: str | None = None


class Brief(BaseModel):
    """What a document is about, which makes its claims and queries unambiguous."""

    topic: str = ""
    entities: list[str] = []


class Chapter(BaseModel):
    """A part of a long draft, with the brief that its claims were researched under."""

    title: str
    brief: Brief


class Claim(BaseModel):
    """One checkable statement: as a chat model words it to stand alone, or a phrase of the author's own."""

    id: str
    claim: str
    claim_type: ClaimType = "other"
    entity: str = ""
    query: str = ""
    span: Span | None = None
    sentence: str = Field(default="", description="The whole sentence or table row that holds the span.")


class Evidence(BaseModel):
    """A quote that code has found in the source it names."""

    source: str
    line: int | None = None
    page: int | None = None
    section: str | None = Field(
        default=None, description="The headings, table or numbered item that hold it."
    )
    record: str | None = Field(default=None, description="The record's id, in a JSON Lines source.")
    date: str | None = None
    stance: Stance
    quote: str
    columns: list[str] = Field(default=[], description="For a table's row, the header of each cell.")
    note: str | None = Field(default=None, description="What its table says of all its values.")


class Ruling(BaseModel):
    """What the judge decided about one claim."""

    verdict: Verdict
    confidence: float = Field(default=0.0, ge=0, le=1)
    action: Action | None = None
    suggested_text: str | None = None
    fix_caveat: str | None = Field(
        default=None, description="Why a person should decide on the fix. Without one, `revise` may apply it."
    )
    reasoning: str
    evidence: list[Evidence] = []


class Signature(BaseModel):
    who: str
    at: datetime


class Decision(Signature):
    """What an editor on the review desk made of a finding."""

    choice: Literal["accept", "edit", "reject"]
    text: str | None = Field(description="What takes the place of the words; empty to cut them.")
    span: Span | None = Field(default=None, description="Those words, if they are not the finding's span.")


class Finding(Ruling, Claim):
    """A claim with its verdict."""

    accepted: bool = Field(
        default=False, description="A baseline file lists it, so it does not fail the run."
    )
    decision: Decision | None = Field(default=None, description="Only in a report from the review desk.")

    @property
    def flagged(self) -> bool:
        return self.verdict in FLAGGED


class Skipped(BaseModel):
    """Text of the draft that no verdict covers."""

    span: Span
    reason: str


class Coverage(BaseModel):
    """How much of a draft is in sentences, rows and headings whose claims have verdicts."""

    words: int
    checked_words: int
    skipped: list[Skipped] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def share(self) -> float:
        return round(self.checked_words / self.words, 4) if self.words else 0.0


class DocumentReport(BaseModel):
    """The findings of one draft, in the order of its text."""

    path: str
    brief: Brief = Brief()
    chapters: list[Chapter] = []
    warnings: list[str] = []
    findings: list[Finding] = []
    coverage: Coverage | None = Field(default=None, description="None for a list of claims, and for Python.")
    notes: dict[str, str] = Field(
        default={}, description="What tasks added in the YAML wrote, by name. Not checked."
    )
    error: str | None = Field(default=None, description="Why the draft, or a part of it, could not be read.")
    sign_off: Signature | None = Field(default=None, description="Only in a report from the review desk.")

    @computed_field  # type: ignore[prop-decorator]
    @property
    def outcome(self) -> Outcome:
        if any(finding.flagged and not finding.accepted for finding in self.findings):
            return "revise"
        if (
            self.findings
            and not self.error
            and all(finding.verdict == "supported" for finding in self.findings)
        ):
            return "pass"
        return "review"


class Usage(BaseModel):
    """Work really done in a run; what a cache answered is not counted."""

    model_calls: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    entailment_pairs: int = 0
    searches: int = 0
    pages_read: int = 0
    seconds: float = 0.0

    @classmethod
    def total(cls, usages: "list[Usage]") -> "Usage":
        return cls(
            **{name: round(sum(getattr(usage, name) for usage in usages), 2) for name in cls.model_fields}
        )


class Report(BaseModel):
    """The result of a check."""

    schema_version: Literal[1] = 1
    documents: list[DocumentReport] = []
    usage: Usage = Usage()

    @property
    def findings(self) -> list[Finding]:
        return [finding for document in self.documents for finding in document.findings]

    @property
    def outcome(self) -> Outcome:
        """The worst of the documents' outcomes."""
        outcomes = {document.outcome for document in self.documents}
        return "revise" if "revise" in outcomes else "pass" if outcomes == {"pass"} else "review"

    def counts(self) -> dict[Verdict, int]:
        """How many findings have each verdict that occurs, worst first."""
        counted = Counter(finding.verdict for finding in self.findings)
        return {verdict: counted[verdict] for verdict in WORST_FIRST if counted[verdict]}


class LeftFix(BaseModel):
    finding: Finding
    reason: str


class Revision(BaseModel):
    """What `revise` did. `report` is the check of the revised text."""

    text: str
    diff: str
    rounds: int
    applied: list[Finding]
    left: list[LeftFix]
    report: Report

    @computed_field  # type: ignore[prop-decorator]
    @property
    def outcome(self) -> Outcome:
        return self.report.outcome


class DocumentClaims(BaseModel):
    path: str
    brief: Brief = Brief()
    chapters: list[Chapter] = []
    warnings: list[str] = []
    findings: list[Claim] = []
    error: str | None = None


class ClaimsReport(BaseModel):
    """What `factcrew extract` gives: a report without verdicts."""

    schema_version: Literal[1] = 1
    documents: list[DocumentClaims] = []
    usage: Usage = Usage()


class Event(BaseModel):
    """What `on_event` receives. A step starts and finishes once for each section of a document."""

    step: Literal["setup"] | Step
    status: Status
    document: str = ""
    message: str = ""
    finding: Finding | None = None
    done: int = Field(default=0, description="Claims of this document that this step has finished.")
    total: int = Field(default=0, description="Claims of this document that are known so far.")
    share: float = Field(
        default=0.0, description="The part of this document's text that is judged, from 0 to 1."
    )
