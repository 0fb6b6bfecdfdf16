"""Works out a source's date from its dateline, its metadata, its title or its file name."""

import re
from pathlib import PurePath

from factcrew.checks.names import find_names
from factcrew.documents import Document, split_sentences
from factcrew.language.words import is_verb, terms
from factcrew.quantities.dates import Date
from factcrew.quantities.figures import find_figures, without_figures

_IN_FORCE = re.compile(
    r"\b(?:effective|in (?:force|effect)|takes? effect|with effect|valid from|applies from)\b", re.I
)
_ISSUED = re.compile(
    r"^\W*(?:(?:last|first|text as) )?(?:published|updated|revised|issued|released|printed|compiled|dated?|built|made"
    r"|posted|reviewed|adopted|approved|amended|edition|version|as (?:of|at)|copyright|effective|in (?:force|effect)"
    r"|valid from)\b|©",
    re.I,
)
_IN_FILE_NAME = re.compile(
    r"(?<!\d)((?:1[89]|20)\d\d)(?:[-_.]?(0[1-9]|1[0-2])(?:[-_.]?([0-2]\d|3[01]))?)?(?!\d)"
)
_EFFECTIVE = re.compile(r"effective|valid|in.force|as.(?:of|at)|updated|revised|published|applies.from", re.I)
_OPENING_BLOCKS = 5


def source_date(document: Document) -> str | None:
    """ISO, as exact as the source allows. The day that it takes effect beats the day that it was written."""
    datelines = [
        (bool(_IN_FORCE.search(sentence)), date)
        for block in document.blocks[:_OPENING_BLOCKS]
        if block.record is None
        and (block.kind == "paragraph" or (block.kind == "heading" and is_dateline(block.text)))
        for start, end in split_sentences(block.text)[:3]
        if (date := _dateline(sentence := block.text[start:end]))
    ]
    if datelines:
        return max(datelines, key=lambda found: (found[0], bool(found[1].month)))[1].iso()
    if document.date:
        return document.date
    is_file = "://" not in document.name and document.format != "jsonl"
    named = _IN_FILE_NAME.search(PurePath(document.name).stem) if is_file else None
    from_name = Date(*(int(part or 0) for part in named.groups())).iso() if named else None
    return max(filter(None, (from_name, heading_date(document.title, is_title=True))), key=len, default=None)


def heading_date(heading: str, *, is_title: bool = False) -> str | None:
    """A date set apart in a heading, as in "2.3.0 (2026-06-03)". One in a title's words is its subject."""
    for figure in reversed(find_figures(heading)):
        before = heading[: figure.start]
        if figure.date.year and (
            re.search(r"(?:\(|[,:–—-] )$", before) or (figure.date.month and not is_title)
        ):
            return figure.date.iso()
    return None


def entry_date(block: str) -> str | None:
    """The date that opens an entry of a log."""
    first = next(iter(find_figures(block[:40])), None)
    return first.date.iso() if first and first.start == 0 and first.date.day and first.date.year else None


def effective_date(cells: tuple[tuple[str, str], ...]) -> str | None:
    """The day from which a row applies, if a column gives it."""
    values = (value for header, value in cells if _EFFECTIVE.search(header))
    dates = (figure.date for value in values for figure in find_figures(value) if figure.text == value)
    return next((date.iso() for date in dates if date.year), None)


def is_dateline(sentence: str) -> bool:
    """Whether a sentence only dates its source, and so says nothing about any claim."""
    return (
        len(terms(without_figures(sentence))) <= 3
        and _dateline(sentence) is not None
        and not find_names(sentence)
    )


def _dateline(sentence: str) -> Date | None:
    dates = [figure for figure in find_figures(sentence) if figure.date.year]
    if not dates:
        return None
    if re.match(r"\s*[—–-] ", sentence[dates[0].end :]) and dates[0].date.day and dates[0].start < 30:
        return dates[0].date
    if len(sentence.split()) > 20:
        return None
    if _ISSUED.search(sentence):
        return max(figure.date for figure in dates)
    is_byline = not sentence.endswith(".") or not any(map(is_verb, sentence.split()[1:]))
    stands_apart = re.search(r"(?:^|[,(|·:–—-] ?)$", sentence[: dates[-1].start])
    return dates[-1].date if is_byline and stands_apart else None
