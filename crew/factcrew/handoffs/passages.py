"""The parts of a source that are handed on as evidence."""

from textwrap import shorten

from pydantic import BaseModel

from factcrew.schema import Evidence, Stance

TRUSTED = 100
CODE = 110  # code outranks any prose about it
_CITED_HEADINGS = 3
_CITED_WIDTH = 80


class Excerpt(BaseModel):
    """A sentence or table row of a source. `quote` is its text as the source spells it."""

    text: str
    quote: str
    line: int | None = None
    page: int | None = None
    cells: tuple[tuple[str, str], ...] = ()  # (header, value)
    date: str | None = None  # a row's date of effect, or a log entry's date
    opens_block: bool = False
    at: int = 0  # its number among the excerpts of its part
    marker: str = ""  # what opens a list item, indented by its depth
    section: str = ""  # a row's section row, or an item's number with those of the items around it

    @property
    def header(self) -> str:
        return " | ".join(header for header, _ in self.cells) if any(dict(self.cells)) else ""


class Passage(BaseModel):
    """Excerpts, in order, from one part of a source: a table, or the prose under a heading."""

    source: str
    record: str | None = None
    title: str = ""
    headings: list[str] = []  # a table's caption is the last
    note: str = ""  # what a table says of all its values
    date: str | None = None
    standing: int = TRUSTED  # a web page has less, by its domain
    excerpts: list[Excerpt]
    part: str = ""  # tells this part from the source's others
    length: int = 0  # the excerpts in the whole part
    out_of_scope: bool = False  # it is on another company, release or period than the claim's heading
    likeness: float = (
        0.0  # to the claim and its paragraph by their embeddings, for a judge that picks lines itself
    )

    @property
    def key(self) -> tuple[str, str, int]:
        return self.source, self.part, self.excerpts[-1].at

    @property
    def context(self) -> str:
        """The title and headings, each once."""
        return ". ".join(
            dict.fromkeys(filter(None, (part.rstrip(".") for part in (self.title, *self.headings))))
        )

    def cite(self, index: int, stance: Stance) -> Evidence:
        excerpt = self.excerpts[index]
        place = [heading for heading in self.headings if heading != self.title and not self.record]
        place = [*place[-_CITED_HEADINGS:], excerpt.section]
        return Evidence(
            source=self.source,
            record=self.record,
            line=excerpt.line,
            page=excerpt.page,
            section=" > ".join(shorten(name, _CITED_WIDTH, placeholder="…") for name in place if name)
            or None,
            date=excerpt.date or self.date,
            stance=stance,
            quote=excerpt.quote,
            columns=[header for header, _ in excerpt.cells] if excerpt.header else [],
            note=self.note or None,
        )
