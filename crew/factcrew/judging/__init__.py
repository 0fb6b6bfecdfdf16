"""The third task: from a claim and its evidence to a verdict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from factcrew.errors import FactcrewError
from factcrew.handoffs import Dossier, DraftClaim, Passage
from factcrew.schema import Ruling

NOTHING_FOUND = Ruling(
    verdict="unverifiable", confidence=0.85, action="HEDGE", reasoning="No source says anything about this."
)


@dataclass(frozen=True)
class Hearing:
    """Claims that are judged together, and all that the judge is given for them."""

    claims: list[DraftClaim]
    passages: list[Passage]
    topic: str = ""


class Judge(Protocol):
    knows_subjects: bool  # whether it can be trusted that a quote in other words is about the claim's subject

    @property
    def identity(self) -> object:
        """Everything besides the hearing that a ruling depends on."""

    def nothing_found(self) -> Ruling:
        """For a claim without any passage."""

    def hearings(self, dossiers: Sequence[Dossier], topic: str) -> list[Hearing]:
        """Each claim is in exactly one."""

    def rule(self, hearing: Hearing) -> Iterator[tuple[DraftClaim, Ruling | FactcrewError]]:
        """Each claim's ruling as it is reached, or why there is none. A failure is never a verdict."""
