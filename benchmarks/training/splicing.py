"""More joints to learn from: sentences of several clauses, each clause swapped for one of another sentence."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from factcrew.language.words import is_common
from training.marked import Marked

LONGEST = 14  # words of a clause that is put in

# A subject with one predicate and all that hangs on them, without the punctuation after it.
_CLAUSE = re.compile(r"\[S\] ((?:[^\[]|\[[HDC]\])*\[P\](?:[^\[]|\[[HDC]\])*\w)(?=[,;.]? ?(?:\[[JLS]\]|$))")


def spliced(frames: Sequence[Marked], donors: Sequence[Marked], count: int) -> Iterator[Marked]:
    random = Random(0)
    lines = [line for one in frames if len(_CLAUSE.findall(line := one.line())) > 1]
    clauses = [
        clause
        for one in donors
        for clause in _CLAUSE.findall(one.line())
        if len(clause.split()) - clause.count("[") <= LONGEST and not re.search(r'["“”()]', clause)
    ]

    def swap(old: re.Match[str]) -> str:
        new = random.choice(clauses)
        if not old.start():
            return f"[S] {new[0].upper()}{new[1:]}"
        return f"[S] {new[0].lower()}{new[1:]}" if is_common(new.split()[0]) else f"[S] {new}"

    for line in random.choices(lines, k=count):
        yield Marked.of(_CLAUSE.sub(swap, line))
