"""Removes running heads, page numbers, tables of contents and indexes."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from factcrew.documents.numerals import roman_value
from factcrew.documents.pdf.geometry import SENTENCE_END, Line, Page, text_of

NEIGHBOURS = 4  # how many pages away a running head is looked for
_MARGIN = 0.2  # of the page's height
_ROMAN = r"(?=[ivxl])(?:xl|l?x{0,3})(?:ix|iv|v?i{0,3})"
_PAGE_NUMBER = re.compile(
    rf"[-–— ]*(?:page |p\. ?)?(\d{{1,4}}|{_ROMAN})(?: ?(?:of|/) ?\d+)?[-–— ]*", re.IGNORECASE
)
_NUMBER = re.compile(rf"(?<![\w.,$])(?:\d{{1,5}}|{_ROMAN}|(?<=(?i:page) )[IVXL]+)(?![\w.,%])")
_LEADER = re.compile(rf"(?:[.·…:] ?){{4}} *(\d{{1,4}}|{_ROMAN})(?:, ?\d+)*$")
_INDEX_ENTRY = re.compile(r"[^\d\s], (?:1[0-4]\d\d|\d{1,3})(?:(?:, |,(?!\d{3})|[–-])\d{1,4})*,?$")
_ENDS_IN_NUMBER = re.compile(rf"(?:^|[ .])(?:\d{{1,4}}|{_ROMAN})$")
_LISTING_TITLE = re.compile(r"(?:table of )?contents|index|list of (?:figures|tables)", re.IGNORECASE)


@dataclass(slots=True)
class _Candidate:
    page: Page
    line: Line
    text: str
    furniture: bool = False

    @property
    def offsets(self) -> dict[int, str]:
        """The numbers that could be the page's, by how far they are from its place in the file."""
        return {_value(number) - self.page.number: number for number in _NUMBER.findall(self.text)}


def remove_running_text(pages: Sequence[Page], body_size: float, wanted: Container[int]) -> dict[str, int]:
    """Drop the lines that recur in the margins, and label each page with the number printed there.

    Returns each line that is more than a page number, with the first of the wanted pages that has it.
    """
    candidates = {
        page.number: [_Candidate(page, line, text_of(line)) for line in _margin_lines(page)] for page in pages
    }
    for page in pages:
        near = [
            other
            for number in range(page.number - NEIGHBOURS, page.number + NEIGHBOURS + 1)
            if number != page.number
            for other in candidates.get(number, ())
        ]
        for candidate in candidates[page.number]:
            level = [other for other in near if abs(other.line[0].baseline - candidate.line[0].baseline) < 4]
            label = _page_number(candidate, level, body_size)
            page.label = label or page.label
            candidate.furniture = bool(label) or any(other.text == candidate.text for other in level)
    # Heads that name the section differ from page to page, but stand where the other heads do.
    everywhere = [candidate for on_page in candidates.values() for candidate in on_page]
    heights = Counter(round(candidate.line[0].baseline) for candidate in everywhere if candidate.furniture)
    dropped: dict[str, tuple[str, int]] = {}
    for candidate in everywhere:
        first = candidate.line[0]
        usual = heights[round(first.baseline)] >= max(3, len(pages) / 3) and first.size <= 1.1 * body_size
        if candidate.furniture or (usual and not SENTENCE_END.search(candidate.text)):
            candidate.page.lines = [line for line in candidate.page.lines if line is not candidate.line]
            page, text = candidate.page, candidate.text
            if page.number in wanted and not _PAGE_NUMBER.fullmatch(text):
                dropped.setdefault(text.replace(page.label, "").strip(), (text, page.number))
    return dict(dropped.values())


def remove_listings(page: Page, line_texts: Container[str]) -> None:
    """Drop the entries of a table of contents or an index. `line_texts` is the document, in lower case."""
    fragments = [fragment.text for line in page.lines for fragment in line]
    indexed = sum(bool(_INDEX_ENTRY.search(text)) for text in fragments)
    if indexed >= 10 and indexed > len(fragments) / 2:
        page.lines = []
    texts = [text_of(line) for line in page.lines]
    led = {at: _value(match[1]) for at, text in enumerate(texts) if (match := _LEADER.search(text))}
    titles = [at + 1 for at, text in enumerate(texts) if _LISTING_TITLE.fullmatch(text)]
    led_texts = [texts[at] for at in led]
    if not (
        titles or _are_contents(led_texts, list(led.values()), line_texts) or _is_index(led_texts, texts)
    ):
        return
    entries = {at for at, text in enumerate(texts) if at in led or _ENDS_IN_NUMBER.search(text)}
    start = min([*titles, *led])
    while start - 1 in entries:
        start -= 1
    end = max(led, default=start - 1) + 1
    while end in entries or (end + 1 in entries and not SENTENCE_END.search(texts[end])):
        end += 1
    page.lines = [
        line for at, line in enumerate(page.lines) if not start <= at < end or SENTENCE_END.search(texts[at])
    ]


def _are_contents(entries: list[str], numbers: list[int], line_texts: Container[str]) -> bool:
    """A price list or a chronology has leaders too, but it neither counts pages nor names headings."""
    falls = sum(after < before for before, after in pairwise(numbers))
    if len(entries) < 3 or falls > len(entries) // 10 or min(numbers) >= 1000:
        return False
    titles = [_LEADER.sub("", entry).rstrip(" .·…:").casefold() for entry in entries]
    named = sum(title in line_texts or title[:1].isdigit() for title in titles)
    return numbers[0] == 1 or named >= len(entries) / 2 or len(entries) >= 15


def _is_index(entries: list[str], page: list[str]) -> bool:
    """An index with leaders shows two of three signs: its name, alphabetical order, great length."""
    names = [entry.casefold() for entry in entries]
    in_order = sum(before <= after for before, after in pairwise(names)) >= 0.8 * (len(names) - 1)
    is_named = any(text.casefold().endswith("index") for text in page[:3])
    return len(names) >= (3 if in_order else 15) if is_named else in_order and len(names) >= 30


def _margin_lines(page: Page) -> Iterator[Line]:
    """Up to three lines at the top and at the bottom that a gap parts from the rest."""
    top = [line for line in page.lines[:3] if line[0].baseline < _MARGIN * page.height]
    bottom = [line for line in page.lines[:-4:-1] if line[0].baseline > (1 - _MARGIN) * page.height]
    for outer, inwards in ((top, page.lines), (bottom, page.lines[::-1])):
        gaps = [abs(a[0].baseline - b[0].baseline) / a[0].size for a, b in pairwise(inwards[:4])] + [99.0]
        apart = [at for at in range(len(outer)) if gaps[at] > 1.9]
        if apart:
            yield from outer[: apart[-1] + 1]
        elif outer and _PAGE_NUMBER.fullmatch(text_of(outer[0])):
            yield outer[0]


def _page_number(candidate: _Candidate, level: list[_Candidate], body_size: float) -> str:
    if candidate.line[0].size > 1.25 * body_size or SENTENCE_END.search(candidate.text):
        return ""
    outermost = any(candidate.line is line for line in candidate.page.lines[:1] + candidate.page.lines[-1:])
    if outermost and (alone := _PAGE_NUMBER.fullmatch(candidate.text)):
        return alone[1]
    for offset, number in candidate.offsets.items():
        at_an_end = candidate.text.startswith(number) or candidate.text.endswith(number)
        for other in level:
            alike = _NUMBER.sub("", other.text) == _NUMBER.sub("", candidate.text)
            if offset in other.offsets and (alike or (at_an_end and outermost)):
                return number
    return ""


def _value(number: str) -> int:
    return int(number) if number.isdecimal() else roman_value(number)
