"""Whether a cell of the draft's table is a cell of a source's: the same row, the same column and the same value."""

from factcrew.handoffs import Excerpt
from factcrew.language.words import pieces
from factcrew.quantities.comparison import is_same
from factcrew.quantities.figures import find_figures


def has_cell(row: Excerpt, claim: str) -> bool:
    """For a claim of the form "row, column: value". Names that are worded otherwise are left to the model."""
    names, _, stated = claim.rpartition(": ")
    named, unit = set(pieces(names)), set(pieces(stated))  # The draft's header may end with its unit.
    return any(
        named - unit <= set(pieces(f"{row.section} {row.cells[0][1]} {header}")) <= named
        and _is_equal(stated, value)
        for header, value in row.cells[1:]
    )


def _is_equal(stated: str, found: str) -> bool:
    whole = [one for text in (stated, found) for one in find_figures(text) if one.text == text]
    return is_same(*whole) if len(whole) == 2 else stated.casefold() == found.casefold()
