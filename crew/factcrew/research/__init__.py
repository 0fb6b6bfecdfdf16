"""The second task: from claims to the passages that bear on them. It gives no verdicts."""

from typing import Protocol

from factcrew.handoffs import Dossier, DraftClaim
from factcrew.research.copies import Fingerprint
from factcrew.schema import Brief


class Researcher(Protocol):
    def research(self, claims: list[DraftClaim], brief: Brief, draft: Fingerprint) -> list[Dossier]:
        """One dossier for each claim, in order. The draft and its copies are no evidence."""
