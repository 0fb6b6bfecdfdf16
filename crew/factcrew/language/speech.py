"""Finds the words in quotation marks, and the name that a sentence gives them to."""

import re

from factcrew.language.words import FUNCTION_WORDS, is_common, lemmas

_QUOTED = re.compile(
    r"`[^`]*`|“([^“”]+)”|(?<![\w\"])\"(?=\S)([^\"]+)\"|« ?([^«»]+?) ?»"
    r"|(?<!\w)[‘'](?=[\w\[])((?:[^‘'’]|(?<=\w)['’](?=\w)|(?<=s)['’](?= [^‘']*[,.?!]['’]))+)['’](?!\w)"
)
_NAME = r"[A-ZÀ-ÖØ-Þ][\w-]*(?:['’][A-Z]\w+)?"
_WHO = rf"(?P<who>{_NAME}(?:\.? (?:(?:de|van|von|der|al|da) )*{_NAME})*|s?he|they)"
_VERB = r"(?:, [^,§]+,)? (?P<verb>[a-z]+)\b"
_LEADS_IN = r"(?:(?: [a-z]+){0,4}[:,]|(?<= sa(?:id|ys))(?: [a-z]+){0,6})"  # unlike "rejected the claim that"
# In these, § stands for a quotation, and ¶ follows one that its sentence goes on from.
_ATTRIBUTIONS = [
    re.compile(pattern)
    for pattern in (
        rf"¶ (?P<verb>[a-z]+) (?P<role>(?:[a-z]+ ){{0,3}}?){_WHO}(?![\w'’])",
        rf"¶ {_WHO}{_VERB}",
        rf"(?:^|, |\b(?P<role>[a-z]+ )){_WHO}{_VERB}{_LEADS_IN} §",
        rf"[Aa]ccording to {_WHO}(?![\w'’])",
    )
]
_SUBJECT = re.compile(rf"^{_WHO}{_VERB}")
_LABEL = re.compile(rf"^{_WHO}(?: \([^()]*\))?: ")
PRONOUN = "they"


def quotations(text: str) -> list[tuple[int, int]]:
    """The stretches between quotation marks, outside code."""
    return [match.span(match.lastindex) for match in _QUOTED.finditer(text) if match.lastindex]


def narration(text: str) -> str:
    """The text with a sign for each quotation."""

    def sign(match: re.Match[str]) -> str:
        return "§" + "¶" * match[match.lastindex].endswith(tuple(",?!")) if match.lastindex else match[0]

    return _QUOTED.sub(sign, text).replace("§,", "§¶")


def speaker(text: str) -> str:
    """Who the sentence says spoke its quotation: a name, PRONOUN, or "" if it is not plain."""
    told = narration(text)
    found = (_who(match) for pattern in _ATTRIBUTIONS for match in pattern.finditer(told))
    return next(filter(None, found), "") if "§" in told else ""


def subject(text: str) -> str:
    """The name that opens a sentence and does something, or that labels a turn in a transcript."""
    return _who(_LABEL.match(text) or _SUBJECT.match(text))


def turn(text: str) -> int:
    """Where the words start, in a transcript's "NAME: words"; otherwise 0."""
    label = _LABEL.match(text)
    return label.end() if label and _who(label) else 0


def _who(match: re.Match[str] | None) -> str:
    if not match:
        return ""
    parts = match.groupdict()
    if (verb := parts.get("verb")) and not set(lemmas(verb).get("VERB", ())) - {verb}:
        return ""
    if FUNCTION_WORDS.intersection((parts.get("role") or "").split()):
        return ""
    first, _, rest = (name := match["who"]).partition(" ")
    if name.lower() in ("he", "she", "they"):
        return PRONOUN
    is_word = first.lower() in FUNCTION_WORDS or (not rest and not match.start("who") and is_common(first))
    # "Pike" may be a surname, which only a quotation beside it makes likely.
    return "" if is_word and (first.lower() in FUNCTION_WORDS or "§" not in match[0]) else name
