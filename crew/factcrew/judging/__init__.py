"""The third task: from a claim and its evidence to a verdict."""

from typing import Protocol

from factcrew.handoff import Dossier
from factcrew.schema import Ruling


class Judge(Protocol):
    @property
    def identity(self) -> object:
        """Everything besides the dossier that a ruling depends on."""

    def rule(self, dossier: Dossier) -> Ruling:
        """The ruling on a claim that has evidence. A failure is raised, never returned as a verdict."""
