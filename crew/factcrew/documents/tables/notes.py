"""Finds a table's caption and its note, and reads the scale that the note gives."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from factcrew.documents.model import Block
from factcrew.documents.sentences import split_sentences
from factcrew.documents.tables.cells import CURRENCY, is_sentence

_CURRENCIES = {"dollar": "$", "usd": "$", "euro": "€", "eur": "€", "pound": "£", "sterling": "£", "gbp": "£"}
_CURRENCIES |= {"yen": "¥", "jpy": "¥", "rupee": "₹", "inr": "₹"}
_MONEY = rf"(?:{CURRENCY}|\b(?:{'|'.join(_CURRENCIES)})s?\b)"
_WORD = r"(?:thousand|million|billion|trillion)"
_SCALE = re.compile(
    rf"(?:{_MONEY} ?|(?-i:\b[A-Z]{{3}} (?=[a-z'’])))(?:in )?(?P<a>{_WORD}s?|['’]?000['’]?s?|k|mm?|mn|bn)(?![\w,.]\d|\w)"
    rf"|(?:\bin |^\(?|\()(?P<b>{_WORD}s?|['’]?000['’]?s|['’]000)"
    rf"(?= ?(?:$|[),.;:–—-]|(?:of )?(?:[\w.]+ )?{_MONEY}|except|unless|and [^()]*\bin {_WORD})"
    r"| of [^()]*\)| of \w+(?: \w+)?\W*$)",
    re.IGNORECASE,
)
_ABBREVIATED = {"0": "thousand", "k": "thousand", "t": "thousand", "m": "million", "b": "billion"}
_BRACKET = re.compile(r"\((?:[^()]|\([^()]*\))*\)")
_EXCEPT = re.compile(r"\b(?:except|other than|excluding)\b", re.IGNORECASE)
# The words with which a note speaks of the table itself; any other subject makes it a title or prose.
_OPENING = re.compile(
    r"(?=((?:\W|notes?|units?|all|the|figures|amounts|values|numbers|data|table|tabular|below|unaudited|audited"
    rf"|are|is|in|stated|shown|given|expressed|presented|reported|u\.?s|{_MONEY})*))\1",  # taken whole, without backtracking
    re.IGNORECASE,
)
_DATELINE = re.compile(r"(?:last )?\w+ed:? (?:on )?(?:\d\d? \w+|\w+ \d\d?,) \d{4}", re.IGNORECASE)
_PAGE_FOOT = re.compile(r"(?:.{1,100} [|•·] )?\d{1,3}")
_LONGEST_TITLE = 20  # words
_LONGEST_NOTE = 300  # characters
_REACH = 3  # paragraphs


@dataclass(frozen=True, slots=True)
class Scale:
    word: str  # "million"
    currency: str
    exceptions: str  # what follows "except"
    second: str = ""  # the scale of what is excepted, as in "except shares, which are in thousands"


def scale_of(text: str) -> Scale | None:
    stated, *excepted = _EXCEPT.split(text[:_LONGEST_NOTE], maxsplit=1)
    found = _scale_words(stated)
    if not found:
        return None
    money = re.search(_MONEY, stated, re.IGNORECASE)
    currency = _CURRENCIES.get(money[0].lower().removesuffix("s"), money[0]) if money else ""
    # "Dollars in millions, shares in thousands" excepts whatever has the second scale.
    others = re.split(r"[,;]| and ", stated, maxsplit=1)[1:] if len(set(found)) > 1 else []
    exceptions = ", ".join([*others, *excepted])
    seconds = set(_scale_words(exceptions))
    return Scale(found[0], currency, exceptions, seconds.pop() if len(seconds) == 1 else "")


def _scale_words(text: str) -> list[str]:
    found = [(match["a"] or match["b"]).lower().strip("'’") for match in _SCALE.finditer(text)]
    return ["trillion" if word.startswith("tr") else _ABBREVIATED[word[0]] for word in found]


def is_note(text: str) -> bool:
    """Whether `text` gives a scale and names nothing."""
    if len(text) > _LONGEST_NOTE or not (match := _SCALE.search(text)):
        return False
    if match.start("b") == 0:
        return match.end() == len(text) or bool(re.search(_MONEY, text, re.IGNORECASE))  # "Millions of fans"
    return bool(_BRACKET.fullmatch(text.rstrip(":.")) or _OPENING.fullmatch(text[: match.start()]))


def note_in(text: str) -> str:
    """The part of a title or a lead-in that gives a scale."""
    if is_note(text):
        return text
    if bracket := next((match[0] for match in _BRACKET.finditer(text) if scale_of(match[0])), ""):
        return bracket
    match = _SCALE.search(text)
    if not match or (is_sentence(text) and not _names_a_table(text)):
        return ""
    if text.startswith(" of ", match.end()) and not re.search(_MONEY, text[match.end() :], re.IGNORECASE):
        return ""  # "Sold in millions of homes"
    opening = re.search(rf"(?:{_MONEY} )?(?:\bin )?$", text[: match.start()], re.IGNORECASE)
    return text[opening.start() if opening else match.start() :].rstrip(":.")


def introduction(before: Sequence[Block], headings: tuple[str, ...]) -> tuple[str, str]:
    """The caption and the note that the paragraphs just before a table give it."""
    note = title = ""
    for block in reversed(just_before(before)):
        if block.kind != "paragraph" or block.headings != headings or block.record is not None:
            break
        text = block.text
        sentences = [text[start:end] for start, end in split_sentences(text)]
        if is_note(text) and len(sentences) == 1:
            note = note or text
        elif title:
            # A lead-in may stand above the table's title.
            return title, note or (note_in(sentences[-1]) if text.endswith(":") else "")
        elif not _BRACKET.fullmatch(text):  # "(Unaudited)"
            caption = _caption(text, sentences)
            note = note or note_in(caption) or next(filter(is_note, sentences[-2:]), "")
            if note or caption != text or text.endswith((".", ":")):
                return caption, note
            title = caption
    return title, note


def just_before(before: Sequence[Block]) -> list[Block]:
    """The last few blocks, without notes and what a page break leaves between them."""
    return [
        block
        for block in islice((b for b in reversed(before) if not b.layout.is_aside), 3 * _REACH)
        if block.kind != "paragraph"
        or not (block.is_footnote or block.layout.points_inward or _PAGE_FOOT.fullmatch(block.text))
    ][:_REACH][::-1]


def _caption(text: str, sentences: list[str]) -> str:
    if _DATELINE.fullmatch(text):
        return ""  # it dates the page, not the figures
    is_short = text.count(" ") < _LONGEST_TITLE
    if is_short and (re.match(r"Table \w*\d", text) or not text.endswith((".", "!", "?", ":"))):
        return text
    if text.endswith(":"):
        return sentences[-1]
    return next(filter(_names_a_table, reversed(sentences)), "")


def _names_a_table(sentence: str) -> bool:
    return bool(re.search(r"\b(?:(?:following|this|next) table|tables? below)", sentence, re.IGNORECASE))
