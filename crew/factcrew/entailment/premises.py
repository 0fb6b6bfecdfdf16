"""What the local judge's model is shown: a phrase in its sentence, and a few sentences or rows of one source."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from factcrew.checks.arithmetic import Result, work_out
from factcrew.config.thresholds import CLOSE, HEADING_WORDS, SAME_ORDER, SPELLED_OUT, STATEMENT_CHARACTERS
from factcrew.handoffs import DraftClaim, Excerpt, Passage
from factcrew.inference import Embedder
from factcrew.inference.sentences import phrases, without_citations
from factcrew.language.words import SECTION_NUMBER
from factcrew.quantities.comparison import comparable, compare, is_same, restyle, value_as
from factcrew.quantities.figures import NAMING, Figure, find_figures


@dataclass(frozen=True)
class Statement:
    """The author's words, after their heading and any sentence that they lean on. The phrase is at `start:end`."""

    text: str
    opening: int  # of the phrase's own sentence
    start: int
    end: int

    @classmethod
    def of(cls, claim: DraftClaim, start: int, end: int) -> "Statement":
        """For a stretch of the claim's wording. Of a sentence too long for the model, the words around it."""
        first, last = 0, len(claim.wording)
        if last > STATEMENT_CHARACTERS:
            spare = max(0, STATEMENT_CHARACTERS - (end - start)) // 2
            first, last = max(0, start - spare), end + spare
        heading = "".join(f"{opening_words(SECTION_NUMBER.sub('', name))}: " for name in claim.headings[-1:])
        context = heading + f"{claim.before[-STATEMENT_CHARACTERS // 2 :]} " * bool(claim.before)
        shift = len(context) - first
        return cls(
            without_citations(context + claim.wording[first:last]), len(context), start + shift, end + shift
        )

    @classmethod
    def all_of(cls, claim: DraftClaim, embedder: Embedder) -> list["Statement"]:
        """One for each phrase of the claim's sentence. A table's cell is one phrase."""
        is_whole = claim.statement == claim.claim
        return [
            cls.of(claim, *at)
            for at in ([(0, len(claim.claim))] if is_whole else phrases(claim.wording, embedder))
        ]

    @property
    def whole(self) -> "Statement":
        return replace(self, start=self.opening, end=len(self.text))

    @property
    def phrase(self) -> str:
        return self.text[self.start : self.end]

    @property
    def sentence(self) -> str:
        return self.text[self.opening :]


@dataclass(frozen=True)
class Line:
    """A sentence or row of a passage. Of a wide row, `excerpt` has only the cells that bear on the phrase."""

    passage: Passage
    index: int
    excerpt: Excerpt
    score: float = 0.0  # its log-odds of deciding a phrase
    for_figures: float = 0.0  # the part of those that it has for giving the phrase's own figures

    @property
    def key(self) -> tuple[str, str, int]:
        return self.passage.source, self.passage.part, self.excerpt.at

    @property
    def source(self) -> object:
        """A file's records, and its entries of different dates, are read apart."""
        return self.passage.source, self.passage.title, self.date

    @property
    def date(self) -> str | None:
        return self.excerpt.date or self.passage.date

    @property
    def text(self) -> str:
        if not (cells := self.excerpt.cells):
            return self.excerpt.text + "." * self.excerpt.text[-1:].isalnum()
        label, *values = [
            f"{header.replace('_', ' ')}: " * bool(header and value) + value for header, value in cells
        ]
        return ", ".join(filter(None, (self.excerpt.section, label, "; ".join(filter(None, values))))) + "."


@dataclass
class Premise:
    text: str = ""
    lines: list[tuple[Line, int, int]] = field(default_factory=list)  # each with its stretch of the text
    results: list[tuple[Result, int, int]] = field(default_factory=list)
    figures: list[Figure] = field(
        default_factory=list
    )  # as quoted or worked out, at their places in the text

    @classmethod
    def of(cls, lines: Sequence[Line], statement: Statement) -> "Premise":
        """The lines under their headings, with their figures and what follows from them in the statement's style."""
        premise, said = cls(), list[str]()
        stated = find_figures(statement.sentence)
        results = work_out(statement.sentence, [line.excerpt for line in lines])
        for at, line in enumerate(lines):
            frame = _frame(line.passage) + _day(line, stated)
            new = [name for name in frame if name not in said] or frame[-1:] * (frame != said)
            premise.text += "".join(f"{name}: " for name in new)
            said = frame
            premise.lines.append((line, *premise._add(line.text, stated)))
            for result in (one for one in results if one.excerpts[-1] == at):
                premise.results.append((result, *premise._add(f" ({result.text})", stated)))
            premise.text += " " * (at + 1 < len(lines))
        return premise

    def lines_at(self, first: int, last: int) -> list[int]:
        """The line that holds a stretch of the text, or the lines that it was worked out from."""
        own = [at for at, (_, start, end) in enumerate(self.lines) if start <= first and last <= end]
        return own + [
            at for result, start, end in self.results if start <= first < end for at in result.excerpts
        ]

    def _add(self, text: str, stated: Sequence[Figure]) -> tuple[int, int]:
        """With each figure as the author would have written it, so that equal values are equal words."""
        start, done, is_signed = len(self.text), 0, any(one.value < 0 for one in stated)
        for found in find_figures(text):
            alike = [one for one in stated if comparable(one, found) and one.kind != "period"]
            self.text, done = self.text + text[done : found.start], found.end
            new = "-" * (found.value < 0 and not is_signed) + _in_style(
                found if is_signed else found.unsigned, alike
            )
            self.figures.append(replace(found, start=len(self.text), end=len(self.text) + len(new)))
            self.text += new
        self.text += text[done:]
        return start, len(self.text)


def opening_words(heading: str) -> str:
    return " ".join(heading.split()[:HEADING_WORDS]).rstrip(".:")


def _frame(passage: Passage) -> list[str]:
    # The readers have already carried a note's scale into its cells.
    note = passage.note * all(
        one.scale == 1 for row in passage.excerpts for _, cell in row.cells for one in find_figures(cell)
    )
    names = passage.title or "".join(passage.headings[:1]), *passage.headings[-2:], note
    return list(dict.fromkeys(filter(None, map(opening_words, names))))


def _day(line: Line, stated: Sequence[Figure]) -> list[str]:
    """The source's date, where the statement speaks of that very month."""
    return [
        one.text
        for one in stated
        if one.date.month and one.date.year and (line.date or "").startswith(one.date.iso())
    ][:1] * (not line.excerpt.cells)


def _in_style(found: Figure, stated: list[Figure]) -> str:
    # A figure's period stands outside its text, so "$60" of "$60 a year" cannot become a month's "$5".
    stated = [one for one in stated if one.per == found.per or not (one.per and found.per)]
    equal = [one for one in stated if is_same(one, found) and one.date == found.date]
    if same := min(equal, key=lambda one: abs(value_as(found, one) / (one.value or 1) - 1), default=None):
        # A bound such as "up to" is a rule's, and the source has to give it.
        is_estimate = same.bound in ("about", "nearly") and not found.bound
        is_plain = same.text.lower() == found.text.lower() or (
            same.kind == "count" and same.value == found.value <= SPELLED_OUT
        )
        return f"{same.bound} " * is_estimate + (found if is_plain else same).text
    if found.kind in (*NAMING, "share"):
        return found.date.spelled() if found.date.day and found.text[:4].isdigit() else found.text
    for one in stated:
        is_close = one.upper is not None or _is_within(CLOSE, one, found)
        if one.bound in ("", "over", "under") and is_close and compare(one, found) == "within":
            return f"{found.text} ({one.bound} {one.text})".replace("( ", "(")
    # A figure of another order, in another unit, is of something else: "five years" beside "30 days".
    is_alike = any(one.unit == found.unit or _is_within(SAME_ORDER, one, found) for one in stated[:1])
    return (
        restyle(stated[0], found)
        if is_alike and (stated[0].scale, stated[0].unit) != (found.scale, found.unit)
        else found.text
    )


def _is_within(factor: float, stated: Figure, found: Figure) -> bool:
    return 1 / factor < value_as(found, stated) / (stated.value or 1) < factor
