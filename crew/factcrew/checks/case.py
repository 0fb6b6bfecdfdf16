"""What a check against the evidence is given."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from factcrew.handoffs import Dossier, DraftClaim, FullRuling, Passage
from factcrew.schema import Ruling

Place = tuple[Passage, int]  # an excerpt
# The judge's ruling on other words, or on other passages.
Rehear = Callable[[DraftClaim, list[Passage]], Ruling]


@dataclass(frozen=True)
class Case:
    """A claim that a judge has ruled on. `shown` is all that the judge saw, which may be more than its dossier."""

    dossier: Dossier
    shown: Sequence[Passage]
    ruling: FullRuling
    rehear: Rehear

    @property
    def claim(self) -> DraftClaim:
        return self.dossier.claim

    @cached_property
    def passages(self) -> list[Passage]:
        return [one for one in (*self.dossier.passages, *self.shown) if not one.out_of_scope]

    @cached_property
    def quoted(self) -> list[Place]:
        """The excerpts that the ruling quotes, in its order."""
        places = {
            (passage.source, one.line, one.quote): (passage, at)
            for passage in reversed(
                [*self.dossier.passages, *self.shown, *chain(*self.dossier.cited.values())]
            )
            for at, one in enumerate(passage.excerpts)
        }
        found = (places.get((one.source, one.line, one.quote)) for one in self.ruling.evidence)
        return [place for place in found if place]

    def holds_with(self, old: str, new: str, passages: list[Passage]) -> bool:
        """Whether these passages bear the claim out once `new` stands for `old`."""
        claim = self.claim
        words = claim.claim.replace(old, new)
        rest = claim.statement[claim.offset + len(claim.claim) :]
        mended = {
            "claim": words,
            "statement": claim.statement and claim.statement[: claim.offset] + words + rest,
            "sentence": claim.sentence.replace(old, new),
            "paragraph": claim.paragraph.replace(old, new),
            "stretch": None,
            "span": None,
            "sentence_span": None,
        }
        return (
            words != claim.claim
            and self.rehear(claim.model_copy(update=mended), passages).verdict == "supported"
        )


def places_in(passages: Iterable[Passage]) -> list[Place]:
    return [(passage, at) for passage in passages for at in range(len(passage.excerpts))]


def said(place: Place) -> str:
    passage, at = place
    return passage.excerpts[at].text
