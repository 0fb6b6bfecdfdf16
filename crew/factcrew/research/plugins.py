"""Evidence from sources that users add: their own search systems, and CrewAI tools."""

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Protocol, runtime_checkable

from factcrew.documents import read_text
from factcrew.handoffs import TRUSTED, DraftClaim, Passage
from factcrew.research.copies import Fingerprint, body
from factcrew.research.passages import passages_of
from factcrew.research.question import Question
from factcrew.research.retrieval import Retriever
from factcrew.runtime import Runtime, redact
from factcrew.runtime.services import ServiceError

_RESULTS = 20
_LIKE_A_PAGE = 1
_CHARACTERS = 500_000


@runtime_checkable
class EvidenceSource(Protocol):
    """Anything that can be searched for evidence. It is called from several threads at once."""

    @property
    def name(self) -> str:
        """Shown in the run's first line, since the source is sent queries made from the draft."""

    def search(self, query: str) -> Iterable[Mapping[str, str]]:
        """Records with a `text`, and optionally a `source` to cite, a `title` and an ISO `date`."""


class Plugins:
    """What they return is logged, cut into passages, ranked and quoted like any page.

    `sources` are trusted like the user's files. `tools` stand with the web, and are asked only if those fall short.
    """

    def __init__(
        self,
        sources: Sequence[EvidenceSource],
        tools: Sequence[EvidenceSource],
        retriever: Retriever,
        runtime: Runtime,
    ) -> None:
        self.sources = sources
        self.tools = tools
        self._retriever = retriever
        self._runtime = runtime

    def search(
        self, source: EvidenceSource, claim: DraftClaim, draft: Fingerprint, query: str
    ) -> list[Passage]:
        return self.consult(source, lambda: source.search(query), claim, draft)[0]

    def consult(
        self,
        source: EvidenceSource,
        call: Callable[[], Iterable[Mapping[str, str]]],
        claim: DraftClaim,
        draft: Fingerprint,
    ) -> tuple[list[Passage], str]:
        """The best passages in what `call` returns, and its text."""
        self._runtime.spend("searches")
        try:
            records = self._runtime.interruptibly(lambda: list(islice(call(), _RESULTS)))
        except Exception as error:
            self._runtime.proceed()
            raise ServiceError(
                f"the evidence source {source.name} failed ({type(error).__name__}: {error})"
            ) from error
        standing = TRUSTED if any(source is one for one in self.sources) else _LIKE_A_PAGE
        passages: list[Passage] = []
        for record in records:
            if not isinstance(record, Mapping) or not isinstance(record.get("text"), str):
                raise ServiceError(
                    f'the evidence source {source.name} gave a record without a "text"; add one to each'
                )
            logging.getLogger("factcrew").info(
                "%s returned for %s: %s", source.name, claim.id, redact(record["text"][:2000])
            )
            if record["text"].strip():
                passages += self._passages(source.name, standing, record, draft)
        return self._retriever.among(Question.of(claim), passages), "\n".join(one["text"] for one in records)

    def _passages(
        self, name: str, standing: int, record: Mapping[str, str], draft: Fingerprint
    ) -> list[Passage]:
        document = read_text(record["text"][:_CHARACTERS], str(record.get("source") or name), "text")
        self._runtime.count("pages_read")
        if draft.is_copy(body(document), ""):
            self._runtime.warn(f"{document.name} is a copy of the draft, so it is not used as evidence")
            return []
        document.title = str(record.get("title") or document.title)
        given = {"standing": standing} | ({"date": str(record["date"])[:10]} if record.get("date") else {})
        return [passage.model_copy(update=given) for passage in passages_of(document)]
