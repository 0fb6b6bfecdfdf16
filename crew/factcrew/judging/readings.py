"""What one source says about one claim, before sources are weighed against each other."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from factcrew.handoff import Hit
from factcrew.schema import Evidence, Stance


class Edit(NamedTuple):
    """Replace the `occurrence`th `old` of the claim by `new`."""

    old: str
    new: str
    occurrence: int = 0

    @classmethod
    def at(cls, text: str, start: int, end: int, new: str) -> "Edit":
        return cls(text[start:end], new, text.count(text[start:end], 0, start))


@dataclass(frozen=True)
class Reading:
    """`supersedes` means that the source itself says that the claim's value has been replaced."""

    says: Literal["supports", "contradicts", "overstates", "supersedes"]
    confidence: float
    hits: tuple[Hit, ...]
    reason: str  # follows the source's name: "gives $25, not $15"
    edit: Edit | None = None

    @property
    def date(self) -> str | None:
        return self.hits[0].date

    @property
    def standing(self) -> int:
        return self.hits[0].passage.standing

    def evidence(self) -> list[Evidence]:
        stance: Stance = "supports" if self.says == "supports" else "contradicts"
        places = {(hit.passage.source, hit.excerpt.quote): hit for hit in self.hits}
        return [hit.passage.cite(hit.index, stance) for hit in places.values()]
