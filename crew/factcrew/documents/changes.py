"""A fix as the words that it changes."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from factcrew.schema import Span

# A figure stays whole, so that 1,200 to 1,500 reads as one change.
WORD = re.compile(r"[$£€¥]?\d+(?:[.,:]\d+)*%?(?!\w)|\w+|\s+|.", re.S)


class Change(NamedTuple):
    """`text` takes the place of `start:end` of the document's text."""

    start: int
    end: int
    text: str


def word_changes(span: Span, new: str) -> list[Change]:
    """Changes with only a space between them are joined, which reads better than a patchwork."""
    before, after = WORD.findall(span.text), WORD.findall(new)
    changes: list[Change] = []
    at, kept = span.start, ""
    matcher = SequenceMatcher(None, before, after, autojunk=len(after) > 1000)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        old, text = "".join(before[old_start:old_end]), "".join(after[new_start:new_end])
        if kind == "equal":
            kept = old
        elif changes and kept == " ":
            changes[-1] = Change(changes[-1].start, at + len(old), f"{changes[-1].text} {text}")
        else:
            changes.append(Change(at, at + len(old), text))
        at += len(old)
    return changes
