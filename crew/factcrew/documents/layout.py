"""What a reader saw of a block's look and place, from which a source's structure is inferred."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Layout:
    bold: bool = False  # all of it
    points_inward: bool = False  # all of it is a link to another place in the document
    gap: int = 1  # plain text: the blank lines above it
    cited_at: int | None = None  # a footnote: where the document's text cites it
    is_aside: bool = False  # checked in a draft, but no evidence: a site's box, a table's caption
