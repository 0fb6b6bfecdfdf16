"""The outputs of the first two tasks. The third's is the `Report`."""

from itertools import groupby

from pydantic import BaseModel

from factcrew.handoffs.claims import DraftClaim
from factcrew.handoffs.passages import Passage
from factcrew.handoffs.probes import CodeFact
from factcrew.schema import Brief

_NAMED = 2  # pages that were not read


class ChapterNotes(BaseModel):
    brief: Brief
    set_aside: dict[int, str] = {}  # why a sentence has no claim, by its index


class Handoff(BaseModel):
    path: str = ""
    digest: str = ""  # of the draft's text
    brief: Brief = Brief()
    chapters: dict[int, ChapterNotes] = {}
    warnings: list[str] = []

    def _brief_of(self, chapter: int) -> Brief:
        return self.chapters[chapter].brief if chapter in self.chapters else self.brief


class ClaimList(Handoff):
    """The Claim Extraction Specialist's output."""

    claims: list[DraftClaim]

    def by_chapter(self) -> list[tuple[Brief, list[DraftClaim]]]:
        return [(self._brief_of(at), list(own)) for at, own in groupby(self.claims, lambda one: one.chapter)]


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
    pages: dict[str, str | None] = {}  # the web pages that were tried, each with why it was not read

    @property
    def shortfall(self) -> str | None:
        """Why finding nothing proves nothing, if that is so."""
        if self.failure or not self.pages or None in self.pages.values():
            return self.failure
        reasons = [str(reason) for reason in self.pages.values()]
        more = f"; and {len(reasons) - _NAMED} more" * (len(reasons) > _NAMED)
        return f"no page that was found for it could be read ({'; '.join(reasons[:_NAMED])}{more})"


class Research(Handoff):
    """The Evidence Search Researcher's output."""

    dossiers: list[Dossier]

    def by_chapter(self) -> list[tuple[Brief, list[Dossier]]]:
        groups = groupby(self.dossiers, lambda one: one.claim.chapter)
        return [(self._brief_of(at), list(own)) for at, own in groups]
