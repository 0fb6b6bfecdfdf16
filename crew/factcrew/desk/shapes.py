"""What the HTTP interface takes and gives."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import Self

from factcrew.documents.changes import Change
from factcrew.schema import Decision, Finding, Report, Signature, Span, Step, Verdict

NO_SOURCES = "there is nothing to check against, since this desk does not search the web; add source files"

RunStatus = Literal["queued", "running", "done", "failed"]
Target = Literal["verdict", "rewrite"]
Label = Literal["supported", "contradicted", "outdated", "imprecise", "disputed", "unverifiable"]
Typed = Annotated[str, StringConstraints(max_length=5000, pattern=r"^[^\x00-\x08\x0b\x0c\x0e-\x1f]*$")]
LARGEST = 2**31 - 1
Revision = Annotated[int, Field(ge=0, le=LARGEST)]


class StepProgress(BaseModel):
    state: Literal["waiting", "working", "finished"] = "waiting"
    claims: int = 0


class Progress(BaseModel):
    """Sections of a draft are checked side by side, so several steps can be working at once."""

    steps: dict[Step, StepProgress] = {step: StepProgress() for step in ("extract", "research", "judge")}
    disclosure: str = Field(default="", description="The services that see this draft.")
    unread: int = Field(default=0, description="About how many sentences have not been read for claims.")


class RunState(BaseModel):
    id: str
    name: str
    format: str
    status: RunStatus
    created_by: str
    created_at: datetime
    finished_at: datetime | None
    cancelled_by: str | None = Field(description="A cancelled run has the status `failed`.")
    error: str | None
    progress: Progress
    revision: int = Field(description="Rises with every change; the id of server-sent events.")
    ahead: int | None = Field(default=None, description="In events of a queued run: drafts before it.")
    uses_collection: bool
    version: int
    superseded: bool = Field(description="There is a later version.")
    sign_off: Signature | None
    is_caught_up: SkipJsonSchema[bool] = Field(default=True, exclude=True)


class RunSummary(RunState):
    counts: dict[Verdict, int]


class Decide(BaseModel):
    model_config = ConfigDict(extra="forbid")

    choice: Literal["accept", "edit", "reject"]
    text: Typed | None = Field(
        default=None, description="With `edit`: what replaces the span; empty to cut it."
    )
    scope: Literal["claim", "sentence"] = Field(default="claim", description="What that text replaces.")
    seen: Revision | None = Field(
        default=None, description="The card's revision; 409 if it was decided since."
    )

    @model_validator(mode="after")
    def _text_goes_with_edit(self) -> Self:
        if (self.choice == "edit") != (self.text is not None):
            raise ValueError('give "text" with the choice "edit", and with no other')
        if self.scope != "claim" and self.choice != "edit":
            raise ValueError('give "scope" only with the choice "edit"')
        return self


class Rate(BaseModel):
    model_config = ConfigDict(extra="forbid")

    thumb: Literal["up", "down"]
    right_verdict: Label | None = Field(default=None, description="With a thumb down on the verdict.")
    note: Typed = ""


class Feedback(Rate):
    target: Target
    who: str
    at: datetime


class Standing(BaseModel):
    """How a problem stands to the version before."""

    kind: Literal["new", "remains"]
    was: Verdict | None = Field(description="The verdict at that place then, if there was a claim.")


class Former(BaseModel):
    """A problem of the version before that this one does not have."""

    outcome: Literal["supported", "gone", "unclaimed"] = Field(
        description="`unclaimed` is not resolved: words are still there, but were not taken for a claim."
    )
    claim: str
    verdict: Verdict
    decision: Decision | None
    span: Span | None = Field(description="What stands there now.")
    finding: str | None = Field(description="The id of the claim that is there now.")


class Review(BaseModel):
    """What editors have made of one finding."""

    revision: int
    fix: str | None = Field(description="What accepting puts in the span's place; empty to remove it.")
    changes: list[Change] = Field(description="The editor's text, else the fix, as [start, end, new text].")
    decision: Decision | None
    feedback: list[Feedback]
    replaced: list[Decision] = Field(
        description="Rewrites that were undone or decided over, the latest first."
    )
    standing: Standing | None
    selected_by: str | None = Field(description="Who chose these words to be checked.")
    is_waiting: bool = Field(description="Those words are with a worker, or in the queue.")


class Card(BaseModel):
    finding: Finding
    review: Review


class Version(BaseModel):
    id: str
    version: int
    name: str
    created_by: str
    created_at: datetime


class RunDetail(RunState):
    report: Report
    reviews: dict[str, Review] = Field(description="By finding id.")
    sources: list[str] = Field(description="The names of the uploaded sources.")
    versions: list[Version] = Field(description="Of this draft, this one among them, the first first.")
    former: list[Former] | None = Field(description="Null until a check has ended.")


class Select(BaseModel):
    """Words of the draft, in the offsets of spans."""

    model_config = ConfigDict(extra="forbid")

    start: int = Field(ge=0)
    end: int = Field(ge=0)


class Created(BaseModel):
    id: str


class Crew(BaseModel):
    """How a worker is set up."""

    with_sources: str = Field(description="Which services see a draft that has sources.")
    without_sources: str | None = Field(description="The same with none; null if that is refused.")
    collection: list[str]


class Desk(BaseModel):
    user: str
    uses_tokens: bool
    crews: list[Crew] = Field(description="One for each different setup among the live workers.")
    formats: list[str]
    draft_suffixes: list[str]
    source_suffixes: list[str]
    max_upload_mb: int
    max_source_files: int
    max_queue: int
    google: str | None = Field(description="The service that `Ask Google` sends a claim to, if it is on.")


class Problem(BaseModel):
    detail: str
