"""The outputs of the first two tasks. The third's is the `Report`."""

from pydantic import BaseModel

from factcrew.handoffs.claims import DraftClaim
from factcrew.handoffs.passages import Passage
from factcrew.handoffs.probes import CodeFact
from factcrew.schema import Brief


class ClaimList(BaseModel):
    """The Claim Extraction Specialist's output."""

    path: str
    brief: Brief
    claims: list[DraftClaim]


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
