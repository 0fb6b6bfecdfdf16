"""Carries an edit of a claim over to the draft's own words."""

import re

from factcrew.handoff import DraftClaim
from factcrew.judging.readings import Edit


def suggested_text(claim: DraftClaim, edit: Edit | None) -> str | None:
    """The span with the edit made and every other character kept, or None if the span lacks those words."""
    if not edit:
        return None
    text = claim.span.text if claim.span else claim.claim
    words = r"\s+".join(map(re.escape, edit.old.split()))
    matches = list(re.finditer(rf"(?<![\w.,]){words}(?!\w|[.,]\d)", text, re.I)) or list(
        re.finditer(words, text)
    )
    if not matches:
        return _in_bare_cell(text, edit)
    match = matches[min(edit.occurrence, len(matches) - 1)]
    new = edit.new[0].upper() + edit.new[1:] if match[0][0].isupper() and match.start() == 0 else edit.new
    before = text[: match.start()]
    if article := re.search(r"\b([Aa])n?(\s+)$", before):
        has_vowel = re.match(r"(?i)(?!one|uni|eu)[aeiou]|8|1[18](?!\d)", new)
        before = before[: article.start()] + article[1] + ("n" if has_vowel else "") + article[2]
    return before + new + text[match.end() :]


def _in_bare_cell(text: str, edit: Edit) -> str | None:
    """A cell may hold the number alone, with the unit in its header."""
    old, new = (re.fullmatch(r"(\D*)(\d[\d,.]*)(.*)", side) for side in (edit.old, edit.new))
    if not old or not new or old.group(1, 3) != new.group(1, 3):
        return None
    matches = list(re.finditer(rf"(?<![\w.,]){re.escape(old[2])}(?!\d|[.,]\d)", text))
    return text[: matches[-1].start()] + new[2] + text[matches[-1].end() :] if matches else None
