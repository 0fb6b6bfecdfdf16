"""What each source says of each phrase of a claim."""

from collections.abc import Iterator, Sequence
from functools import partial

from factcrew.entailment.premises import Statement
from factcrew.entailment.ranking import Ranker
from factcrew.entailment.reading import Reader, Reading
from factcrew.entailment.selection import Examination
from factcrew.handoffs import DraftClaim, Passage
from factcrew.inference import Embedder, Entailment
from factcrew.runtime import Runtime
from factcrew.runtime.cache import Cache

Phrases = list[tuple[Statement, list[Reading]]]


class Examiner:
    """With a cache, what the model has read for the researcher is not paid for again by the judge."""

    def __init__(
        self, entailment: Entailment, embedder: Embedder, runtime: Runtime, cache: Cache | None = None
    ) -> None:
        self.identity = entailment.identity, embedder.identity
        self._embedder = embedder

        def count_pair() -> None:
            runtime.proceed()
            runtime.count("entailment_pairs")

        self.reader = partial(Reader, entailment, count_pair, cache)
        self._reads_ahead = cache is not None

    def examine(self, claims: Sequence[DraftClaim], passages: list[Passage]) -> Iterator[Phrases]:
        """For each claim of one sentence. A claim that was not cut from a sentence is cut here."""
        every = Statement.all_of(claims[0], self._embedder)
        examination = Examination(Ranker(self._embedder, passages), self.reader(), every)
        # One pass of the model serves all the phrases, and the researcher will ask for each in turn.
        for phrase in every if self._reads_ahead else ():
            examination.readings(phrase)
        for claim in claims:
            end = claim.offset + len(claim.claim)
            own = [Statement.of(claim, claim.offset, end)] if claim.statement else every
            yield [(phrase, examination.readings(phrase)) for phrase in own]
