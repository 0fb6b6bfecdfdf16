"""What `revise` changes in case folders: edits inside statements that are labelled wrong, and all others.

    uv run python benchmarks/revising.py CASES...

It prints each edit beside the label's right value, for a person to read. A case without labels is a sound draft.
"""

import json
import re
import sys
import tempfile
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path

import factcrew
from factcrew.schema import FLAGGED


def edits(old: str, new: str) -> list[tuple[int, int, str]]:
    """Each stretch of `old` that changed, with its new words."""
    before, after = (re.findall(r"\w+|\W", text) for text in (old, new))
    places = [0, *accumulate(map(len, before))]
    changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    return [(places[a], places[b], "".join(after[c:d])) for kind, a, b, c, d in changes if kind != "equal"]


def main() -> None:
    errors = edited = others = 0
    for labels in sorted(path for folder in sys.argv[1:] for path in Path(folder).rglob("expected.json")):
        draft = labels.with_name("document.md")
        text = draft.read_text(encoding="utf-8")
        wrong = [one for one in json.loads(labels.read_text(encoding="utf-8")) if one["verdict"] in FLAGGED]
        with tempfile.TemporaryDirectory() as scratch:
            revision = factcrew.revise(
                draft, sources=labels.with_name("sources"), web=False, output=Path(scratch, "copy.md")
            )
        touched = set()
        for start, end, new in edits(text, revision.text):
            label = next(
                (one for one in wrong if 0 <= start - text.index(one["quote"]) <= len(one["quote"])), None
            )
            right = f"right: {label.get('correct')}" if label else "NOT LABELLED WRONG"
            print(
                f"{labels.parent.name}: {text[max(0, start - 40) : start]!r} {text[start:end]!r} -> {new!r}; {right}"
            )
            touched |= {label["quote"]} if label else set()
            others += not label
        errors, edited = errors + len(wrong), edited + len(touched)
    print(f"{edited} of {errors} wrong statements were edited; {others} edits were elsewhere.")


if __name__ == "__main__":
    main()
