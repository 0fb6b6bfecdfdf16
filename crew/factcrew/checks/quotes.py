"""Finds a model's quote in the passage that it was shown."""

import re
import unicodedata

from factcrew.handoffs import Excerpt, Passage
from factcrew.llm.prompts import fenced

_TYPOGRAPHY = str.maketrans("‘’“”–—−|", "''\"\"--- ", "`*")
_OMISSION = re.compile(r"\n|\[?(?:…|\.\.\.)\]?")
_PADDING = re.compile(r"(?<=[($€£]) | (?=[)%])")  # as filings set "$ 7" and "( 84 )"
_EDGES = "\"'.,;:# "


def find_quote(quote: str, passage: Passage) -> list[int] | None:
    """The excerpts that hold the quote, white space, case and typography aside; None if any of it was altered.

    A quote may leave words out with a mark. It may take in a heading, note or header, which are in no excerpt.
    """
    texts = [_plain(excerpt.marker + excerpt.text) for excerpt in passage.excerpts]
    frame = _plain(frame_of(passage))
    header = _plain(passage.excerpts[0].header)
    pieces = list(filter(None, (_plain(piece).strip(_EDGES) for piece in _OMISSION.split(quote))))
    words = " ".join(pieces)
    # One word proves nothing, unless it is all that its excerpt says.
    is_one_word = " " not in words and len(re.findall(r"[^\W\d_]{2,}", words)) < 2
    if is_one_word and not any(words == text.removeprefix("- ").strip(_EDGES) for text in texts):
        return None
    whole, found, position = " ".join(texts), set[int](), 0
    for piece in pieces:
        pattern = _pattern(piece.removeprefix(f"{header} ") if header else piece)
        if match := pattern.search(whole, position):
            found.update(_overlapping(texts, *match.span()))
            position = match.end()
        elif not _pattern(piece).search(frame):
            return None
    return sorted(found)


def quoted_heading(quote: str, passage: Passage) -> Passage | None:
    """The heading that holds the quote, as a passage of its own. A release's date often stands nowhere else."""
    pattern, names = _pattern(_plain(quote).strip(_EDGES)), [passage.title, *passage.headings]
    for depth, name in reversed(list(enumerate(names))):
        if pattern.search(_plain(name)):
            excerpt = Excerpt(text=name, quote=name, page=passage.excerpts[0].page)
            return passage.model_copy(update={"excerpts": [excerpt], "headings": names[1 : depth + 1]})
    return None


def frame_of(passage: Passage) -> str:
    """All that a passage says besides its excerpts."""
    rows = dict.fromkeys(text for excerpt in passage.excerpts for text in (excerpt.header, excerpt.section))
    return " ; ".join([passage.title, *passage.headings, passage.date or "", passage.note, *rows])


def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?<!\d[.,]){re.escape(words)}(?!\w|[.,]\d)")


def _overlapping(texts: list[str], start: int, end: int) -> list[int]:
    found, first = [], 0
    for index, text in enumerate(texts):
        if first < end and start < first + len(text):
            found.append(index)
        first += len(text) + 1
    return found


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", fenced(text))
    return _PADDING.sub("", " ".join(text.translate(_TYPOGRAPHY).lower().split()))
