"""The first task: from a draft to a brief and claims."""

from typing import Protocol

from factcrew.extraction.draft import Draft
from factcrew.handoffs import DraftClaim
from factcrew.schema import Brief


class Extractor(Protocol):
    def brief(self, draft: Draft) -> Brief: ...

    def claims(self, draft: Draft, brief: Brief, section: range) -> list[DraftClaim]:
        """The claims in these sentences of the draft, in the order of the text."""
