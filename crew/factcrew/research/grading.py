"""Decides whether the evidence in hand is good enough to stop looking."""

from factcrew.handoff import DraftClaim, Hit
from factcrew.inference import Embedder
from factcrew.language.comparison import comparable
from factcrew.language.figures import find_figures
from factcrew.language.names import bare
from factcrew.language.words import coverage
from factcrew.research.passages import in_words

_RELEVANT = -1.0
_ALIKE = 0.5


def is_good(claim: DraftClaim, hits: list[Hit], embedder: Embedder) -> bool:
    """Whether a hit speaks of what the claim asserts, and not merely of its subject."""
    stated = [
        figure for figure in find_figures(claim.wording) if figure.kind not in ("ratio", "share", "period")
    ]
    asserted = bare(claim.wording)
    for hit in hits[:3]:
        text = in_words(hit.excerpt)
        found = find_figures(text)
        has_figure = any(comparable(one, other) for one in stated for other in found)
        if hit.relevance > _RELEVANT and (has_figure or not stated):
            if (
                coverage(asserted, text) >= 0.5
                or embedder.similarities(asserted, [bare(text)])[0] > _ALIKE - 0.1 * has_figure
            ):
                return True
    return False
