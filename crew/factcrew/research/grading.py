"""A chat model reads the evidence in hand for several claims at once, and says where it falls short."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from pydantic import BaseModel

from factcrew.errors import FactcrewError
from factcrew.handoffs import Dossier, DraftClaim, Passage
from factcrew.llm.exhibits import evenly, exhibits, interleaved, shown, within
from factcrew.llm.prompts import Prompter, UnusableReply, fenced
from factcrew.runtime import Runtime
from factcrew.schema import Brief

PER_CLAIM = 2000  # characters: enough to see whether the best passages decide it
_BESIDES = (
    3000  # characters of its own best that a graded claim keeps, in case the grader overlooked something
)
_QUERIES = 2
_LONGEST_QUERY = 300


class Grade(BaseModel):
    claim: int
    passages: list[int] = []
    settled: bool = False
    queries: list[str] = []


class Grades(BaseModel):
    grades: list[Grade]


@dataclass
class Inquiry:
    """A claim that is being researched."""

    dossier: Dossier
    planned: list[str]  # queries not yet run outside the trusted sources
    is_whole: bool = False  # its dossier has all of the trusted sources, and keeps them
    queries: list[str] | None = None  # what the grader would try next; None if it has not said
    settled: bool = False
    useful: list[Passage] = field(default_factory=list)
    graded: set[object] = field(default_factory=set)  # the keys of the passages that the grader has read
    read: set[str] = field(default_factory=set)  # addresses

    @property
    def fresh(self) -> list[Passage]:
        return [passage for passage in self.dossier.passages if passage.key not in self.graded]


class Grader:
    def __init__(self, prompter: Prompter, room: int, runtime: Runtime) -> None:
        self._prompter = prompter
        self._room = room
        self._runtime = runtime

    def grade(self, inquiries: Sequence[Inquiry], brief: Brief) -> None:
        """Grades those with passages that it has not read, and puts what it finds useful first in their dossiers."""
        batches = evenly([one for one in inquiries if one.fresh], max(1, self._room // PER_CLAIM))
        self._runtime.map(lambda batch: self._batch(batch, brief), batches)

    def _batch(self, batch: list[Inquiry], brief: Brief) -> None:
        room = min(self._room, PER_CLAIM * (len(batch) + 1))
        passages = within(interleaved(interleaved([one.fresh, one.useful]) for one in batch), room)
        numbered = exhibits(passages)
        slots = about(brief) | {
            "claims": listed([one.dossier.claim for one in batch]),
            "passages": shown(numbered),
        }
        try:
            grades = {grade.claim: grade for grade in self._prompter.ask("grade", Grades, slots).grades}
        except UnusableReply:
            self._runtime.warn(
                f"{self._prompter.model.name} did not grade some evidence, so the search went on"
            )
            return
        except FactcrewError as error:
            for inquiry in batch:
                inquiry.dossier.failure = inquiry.dossier.failure or str(error)
            return
        for number, inquiry in enumerate(batch, 1):
            if grade := grades.get(number):
                parts = {numbered[at - 1].key[:2] for at in grade.passages if 0 < at <= len(numbered)}
                _record(inquiry, grade, passages, parts)


def _record(inquiry: Inquiry, grade: Grade, read: list[Passage], useful: set[tuple[str, str]]) -> None:
    own = inquiry.dossier.passages
    inquiry.graded.update(passage.key for passage in read)
    ranks = {passage.key: rank for rank, passage in enumerate(own)}
    # What was useful before stays so, though there was no room to show it again.
    unseen = [passage for passage in inquiry.useful if passage not in read]
    chosen = [*(passage for passage in read if passage.key[:2] in useful), *unseen]
    inquiry.useful = sorted(chosen, key=lambda passage: ranks.get(passage.key, len(own)))
    inquiry.settled, inquiry.queries = grade.settled and bool(useful), usable(grade.queries)
    if not inquiry.is_whole:
        is_open = not inquiry.settled and inquiry.queries
        unread = inquiry.fresh if is_open else []
        own = [*within(own, _BESIDES), *unread]
    inquiry.dossier.passages = interleaved([[*inquiry.useful, *own]])


def usable(queries: list[str]) -> list[str]:
    return [query[:_LONGEST_QUERY] for query in queries if query.strip()][:_QUERIES]


def about(brief: Brief) -> dict[str, str]:
    return {"topic": brief.topic, "entities": ", ".join(brief.entities)}


def listed(claims: Sequence[DraftClaim]) -> str:
    """The claims by number, under the draft's headings."""
    lines, above = [], ""
    for number, claim in enumerate(claims, 1):
        if (path := " > ".join(claim.headings)) != above:
            lines.append(f"# {(above := path)}")
        lines.append(f"[{number}] {claim.wording}")
    return fenced("\n".join(lines))
