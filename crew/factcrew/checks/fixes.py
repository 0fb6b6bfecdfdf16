"""Carries an edit of a claim over to the draft's own words."""

import re

from factcrew.documents.visibility import MARKUP_FORMATS, visible_places
from factcrew.handoffs import DraftClaim
from factcrew.schema import Span

Stretch = tuple[int, int]  # of the claim's sentence, as the draft spells it


def own_words(claim: DraftClaim) -> str:
    return claim.span.text if claim.span else claim.claim


def placed(claim: DraftClaim, old: str | None, new: str | None) -> tuple[Stretch | None, str | None]:
    """A fix that puts `new` for the words `old` of the sentence, or for the claim's own words.

    It covers the claim's words and whatever else changes. The stretch is None if that is the claim's words alone,
    and there is no fix if nothing changes or `old` is not in the sentence.
    """
    old, new = (old or "").strip() or own_words(claim), (new or "").strip()
    if not new or new.split() == old.split():
        return None, None
    sentence = claim.sentence_span.text if claim.sentence_span else claim.claim
    first = claim.span.start - claim.sentence_span.start if claim.span and claim.sentence_span else 0
    own = first, first + len(own_words(claim))
    if old.split() == own_words(claim).split():
        new = _without_echoes(sentence[: own[0]], old, new, sentence[own[1] :])
        return None, new if new.split() not in (old.split(), []) else None
    matches = list(re.finditer(r"(?<!\w)" + r"\s+".join(map(re.escape, old.split())) + r"(?!\w)", sentence))
    if len(matches) > 1:
        matches = [match for match in matches if match.start() < own[1] and own[0] < match.end()]
    if len(matches) != 1 or sentence[slice(*own)] != own_words(claim):
        return None, None
    start, end, new = _narrowed(matches[0], new)
    stretch = min(start, own[0]), max(end, own[1])
    fix = sentence[stretch[0] : start] + new + sentence[end : stretch[1]]
    return stretch if stretch != own else None, fix


def _without_echoes(before: str, old: str, new: str, after: str) -> str:
    """A model may repeat the words around what it replaces, and the draft would then have them twice."""
    openings = (before[word.start() :] for word in re.finditer(r"\S+", before))
    endings = (after[: word.end()] for word in reversed(list(re.finditer(r"\w+|[^\w\s]", after))))
    new = new.removeprefix(
        next((one for one in openings if new.startswith(one) and not old.startswith(one)), "")
    )
    return new.removesuffix(next((one for one in endings if new.endswith(one) and not old.endswith(one)), ""))


def _narrowed(old: re.Match[str], new: str) -> tuple[int, int, str]:
    """The same edit without the words at either end that it leaves as they are."""
    before, after = (re.findall(r"\s+|\S+", text) for text in (old[0], new))
    start, end = old.span()
    while before and after and before[0].strip() == after[0].strip():
        start, after = start + len(before.pop(0)), after[1:]
    while before and after and before[-1].strip() == after[-1].strip():
        end, after = end - len(before.pop()), after[:-1]
    return start, end, "".join(after)


def widened(claim: DraftClaim, start: int, end: int) -> Span | None:
    """The span of a stretch of the claim's sentence."""
    if not (sentence := claim.sentence_span):
        return claim.span
    span = sentence.model_copy(
        update={
            "text": sentence.text[start:end],
            "start": sentence.start + start,
            "end": sentence.start + end,
        }
    )
    if sentence.line and sentence.column:
        lines = re.split(r"\r\n?|\n", sentence.text[:start])
        span.line = sentence.line + len(lines) - 1
        span.column = len(lines[-1]) + (sentence.column if len(lines) == 1 else 1)
    return span


def suggested_text(claim: DraftClaim, before: str, old: str, new: str) -> str | None:
    """The span with `new` for the words `old` that follow `before`, and every other character kept.

    None if the span lacks those words, or if its markup leaves it open which are meant.
    """
    text, words = own_words(claim), r"\s+".join(map(re.escape, old.split()))
    pattern = re.compile(rf"(?<![\w.,]){words}(?!\w|[.,]\d)")
    matches, earlier = _visible(pattern, text), len(pattern.findall(before))
    stated = len(pattern.findall(claim.claim))
    # A cell's claim ends with its value, after a row and a column that its span need not have.
    is_value = (
        claim.statement == claim.claim != claim.sentence
        and earlier + 1 == stated
        and old in claim.claim.rpartition(": ")[2]
    )
    if is_value and not matches:
        return _in_bare_cell(text, old, new)
    if not matches[earlier * (not is_value) :] or not (
        len(matches) == stated or (is_value and len(matches) == 1)
    ):
        return None
    match = matches[-1 if is_value else earlier]
    head = text[: match.start()]
    new = new[0].upper() + new[1:] if old[0].isupper() and not head else new
    if article := re.search(r"\b(a|^A)n?(\s+)$", head):
        if re.match("[A-Z]{2}", new):
            return None  # Its article depends on how it is said: "an NSA case", but "a NASA case".
        has_vowel = re.match(r"(?i)(?!one|uni|eu)[aeiou]|8|1[18](?!\d)", new)
        head = head[: article.start()] + article[1] + ("n" if has_vowel else "") + article[2]
    return head + new + text[match.end() :]


def _visible(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """The matches among the words. A claim does not know its draft's format, so each format may object."""
    readings = [visible_places(format, text) for format in MARKUP_FORMATS]
    return [
        match
        for match in pattern.finditer(text)
        if all(any(places[match.start() : match.end()]) for places in readings)
    ]


def _in_bare_cell(text: str, *sides: str) -> str | None:
    """A cell may hold the number alone, with the unit in its header."""
    old, new = (re.fullmatch(r"(\D*)(\d[\d,.]*)(.*)", side) for side in sides)
    if not old or not new or old.group(1, 3) != new.group(1, 3):
        return None
    matches = _visible(re.compile(rf"(?<![\w.,]){re.escape(old[2])}(?!\d|[.,]\d)"), text)
    return text[: matches[0].start()] + new[2] + text[matches[0].end() :] if len(matches) == 1 else None
