"""Collects a document's blocks under their headings."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from factcrew.documents.inline import Inline, plain
from factcrew.documents.model import EXTRACTED_FORMATS, Block, BlockKind, Document, end_to_end
from factcrew.documents.positions import Origin, Stretch, lines_of
from factcrew.documents.tables import GridCell, table_blocks
from factcrew.documents.tables.cells import may_claim
from factcrew.documents.tables.notes import is_note
from factcrew.schema import Span

STRUCK_OUT = "struck out"


class Outline:
    """What a reader writes its blocks to, in reading order."""

    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self.title = ""
        self.date: str | None = None
        self.warnings: list[str] = []
        self.headings: tuple[str, ...] = ()
        self.marks: set[str] = set()  # raised numbers that are known to mark notes
        self._levels: list[int] = []
        self._tables = 0
        self._unnoted: list[tuple[int, int, Callable[..., list[Block]]]] = []  # how to write each with a note
        self._left_out: list[tuple[Span, str, int]] = []  # with the number of blocks before each

    def heading(self, level: int, content: Inline) -> None:
        if not content.text:
            return
        self._levels = [outer for outer in self._levels if outer < level]
        self.headings = self.headings[: len(self._levels)]
        if not self.title and (level <= 1 or not self.blocks):
            self.title = content.text
        self.add("heading", content)
        self._levels.append(level)
        self.headings += (content.text,)

    def add(self, kind: BlockKind, content: Inline, *, depth: int = 0) -> None:
        if text := content.text:
            self.blocks.append(
                Block(
                    kind,
                    text,
                    self.headings,
                    depth=depth,
                    links=content.links(),
                    references=content.references(),
                    origin=content.origin(),
                )
            )

    @contextmanager
    def aside(self) -> Iterator[None]:
        """What is written inside is no evidence, and its headings do not reach beyond it."""
        done, outer = len(self.blocks), (self.title, self.headings, self._levels[:])
        yield
        self.title, self.headings, self._levels = outer
        self.blocks[done:] = [replace(b, layout=replace(b.layout, is_aside=True)) for b in self.blocks[done:]]

    def caption(self, content: Inline) -> str:
        """Add the caption of a table or the title of a box."""
        with self.aside():
            self.add("paragraph", content)
        return content.text

    def leave_out(
        self, text: str, reason: str, first: int = 0, last: int = 0, page: int | None = None
    ) -> None:
        """Account for visible text that goes into no block. A format that is not text needs no offsets."""
        if any(map(str.isalnum, text)):
            span = Span(text=plain(text), start=first, end=last, page=page)
            self._left_out.append((span, reason, len(self.blocks)))

    def code(self, text: str, first: int = 0, last: int | None = None) -> None:
        """Add a code block that the document spells at `first:last`."""
        self.code_lines([(first + at, line) for at, line in lines_of(text)], last)

    def code_lines(self, lines: Sequence[tuple[int, str]], last: int | None = None) -> None:
        """Add a code block from its lines and their offsets; `last` is for code spelled in another way."""
        filled = [index for index, (_, line) in enumerate(lines) if line.strip()]
        if not filled:
            return
        lines = lines[filled[0] : filled[-1] + 1]
        text = "\n".join(line for _, line in lines)
        runs, start = [], 0
        for first, line in lines:
            end = min(start + len(line) + 1, len(text))
            runs.append(Stretch(start, end, first, first + end - start))
            start = end
        if last is not None:
            runs = [Stretch(0, len(text), lines[0][0], last)]
        self.blocks.append(Block("code", text, self.headings, origin=Origin.of(runs)))

    def table(
        self,
        rows: Sequence[Sequence[GridCell]],
        header_rows: int = 1,
        caption: str = "",
        *,
        is_marked: bool = False,
    ) -> None:
        """Add a table that stands in prose, where a single column is a box around ordinary text."""
        if any(len(row) > 1 for row in rows):
            self.grid(rows, header_rows, caption, is_marked=is_marked, is_in_prose=True)
            return
        for at, content in enumerate(row[0].content for row in rows if row):
            if at < min(header_rows, len(rows) - 1) and not may_claim(content.text):
                caption = f"{caption} {self.caption(content)}".strip()
            elif content.text:
                self.add("paragraph", content)
                self.blocks[-1] = replace(self.blocks[-1], caption=caption)

    def grid(
        self,
        rows: Sequence[Sequence[GridCell]],
        header_rows: int = 1,
        caption: str = "",
        *,
        is_marked: bool = False,
        is_in_prose: bool = False,
    ) -> None:
        """Add a table. `header_rows` is a guess that the layout may overrule, unless the author marked them."""
        table = Block("row", "", self.headings, table=self._tables, caption=caption)

        def written(note: str, before: Sequence[Block] = ()) -> list[Block]:
            return list(
                table_blocks(rows, header_rows, is_marked, replace(table, note=note), before, is_in_prose)
            )

        blocks = written("", self.blocks)
        if is_in_prose and not any(block.note for block in blocks):
            self._unnoted.append((len(self.blocks), len(self.blocks) + len(blocks), written))
        self.blocks += blocks
        self._tables = 1 + max(block.table or 0 for block in (table, *blocks))

    def _take_notes_below(self) -> None:
        """A note on the scale may stand under its table, unless it opens the next one."""
        for start, end, written in self._unnoted:
            below = self.blocks[end : end + 2]
            if below and below[0].kind == "paragraph" and is_note(below[0].text) and not below[-1].cells:
                for at, block in enumerate(written(below[0].text, self.blocks[:start])[: end - start], start):
                    self.blocks[at] = replace(self.blocks[at], cells=block.cells, note=block.note)

    def document(self, name: str, format: str, text: str = "") -> Document:
        """The finished document. A format that is not text gets its blocks' text, a blank line apart."""
        self._take_notes_below()
        if format in EXTRACTED_FORMATS:
            text, self.blocks = end_to_end(self.blocks)
            starts = [block.origin.locate(0, 0)[0] for block in self.blocks]
            for span, _, before in self._left_out:
                span.start = span.end = starts[before] if before < len(starts) else len(text)
        document = Document(name, format, text, self.blocks, self.title, self.date, self.warnings)
        in_order = sorted(self._left_out, key=lambda entry: (entry[0].page or 0, entry[0].start))
        document.left_out = [(document.place(span), reason) for span, reason, _ in in_order]
        return document
