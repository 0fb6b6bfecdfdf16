"""What goes with a part of a sentence: all that cannot do without it, and its comma or "and".

A model tells the parts, and it can be wrong, so an editor is always shown what is left.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from factcrew.desk.seams import Removal, Seam
from factcrew.inference.parts import (
    CONTINUATION,
    DEPENDENT,
    HANGING,
    JOINT,
    LEAD_IN,
    PREDICATE,
    SUBJECT,
    WHOLE,
    parts_of,
)

Range = tuple[int, int]

_HEADS = (SUBJECT, PREDICATE, WHOLE)


class Sentence:
    """Parts are known by their numbers."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._parts = parts_of(text)
        self._kinds = [part.kind for part in self._parts]
        self._needs: list[int | None] = []
        for at in range(len(self._parts)):
            self._needs.append(self._needed_by(at))

    def without(self, cuts: Sequence[Range]) -> Iterator[Removal]:
        meant = {at for cut in cuts for at in self._meant(self._touched(*cut))}
        gone = self._with_joints(self._with_dependents(meant))
        for is_gone, run in groupby(range(len(self._parts)), gone.__contains__):
            if is_gone:
                numbers = list(run)
                yield self._removal(numbers[0], numbers[-1] + 1)

    def _needed_by(self, at: int) -> int | None:
        """The part without which this one cannot stay."""
        kind, earlier = self._kinds[at], range(at - 1, -1, -1)
        if kind in (JOINT, LEAD_IN):
            return next(one for one in range(at, len(self._kinds)) if self._kinds[one] in _HEADS)
        if kind == HANGING:
            return next(one for one in earlier if self._kinds[one] in _HEADS)
        if kind == PREDICATE:
            opener = next((one for one in earlier if self._kinds[one] in (SUBJECT, WHOLE)), None)
            return opener if opener is not None and self._kinds[opener] == SUBJECT else None
        if kind == DEPENDENT and at:
            return at - 1
        if kind == CONTINUATION and at:
            return self._needs[at - 1] if self._kinds[at - 1] in (HANGING, DEPENDENT) else at - 1
        return None

    def _predicates(self, subject: int | None) -> list[int]:
        return [at for at, kind in enumerate(self._kinds) if kind == PREDICATE and self._needs[at] == subject]

    def _touched(self, start: int, end: int) -> set[int]:
        """A joint counts only if it is all that is cut."""
        touched = {
            at
            for at, part in enumerate(self._parts)
            if re.search(r"\w", self._text[max(start, part.start) : min(end, part.end)])
        }
        return {at for at in touched if self._kinds[at] != JOINT} or touched

    def _meant(self, touched: set[int]) -> set[int]:
        """A claim may hold a subject and its lead-in only to say of what, and when, its other words speak."""
        touched = {self._opening(at) for at in touched}
        subjects = {at for at in touched if self._kinds[at] == SUBJECT}
        predicated = {at for at in subjects if touched.intersection(self._predicates(at))}
        lead_ins = {at for at in touched if self._kinds[at] == LEAD_IN and self._needs[at] in predicated}
        return touched - lead_ins - subjects.intersection(self._needs[at] for at in touched)

    def _opening(self, at: int) -> int:
        while self._kinds[at] == CONTINUATION and (needed := self._needs[at]) is not None:
            at = needed
        return at

    def _with_dependents(self, gone: set[int]) -> set[int]:
        while more := {
            at
            for at, kind in enumerate(self._kinds)
            if at not in gone
            and (self._needs[at] in gone or (kind == SUBJECT and gone.issuperset(self._predicates(at))))
        }:
            gone = gone | more
        return gone

    def _with_joints(self, gone: set[int]) -> set[int]:
        """Those that are left with no predicate before them, in the sentence or in their own clause."""
        loose, has_lost, has_kept = set(), False, False
        for at, kind in enumerate(self._kinds):
            if kind == SUBJECT and at not in gone:
                has_kept = False
            elif kind in (PREDICATE, WHOLE):
                has_lost, has_kept = has_lost or at in gone, has_kept or at not in gone
            elif kind == JOINT and has_lost and not has_kept:
                loose.add(at)
        return gone | loose

    def _removal(self, first: int, following: int) -> Removal:
        """Of the parts from `first` up to `following`."""
        seam = Seam(self._text, self._parts[first].start, self._parts[following - 1].end)
        if following == len(self._parts):
            return seam.ending() if first else Removal(0, len(self._text))
        if not first:
            return seam.keeping_earlier_mark()
        kind = self._kinds[following]
        resumes = kind in (PREDICATE, CONTINUATION) and self._needs[following] == self._opening(first - 1)
        if resumes or seam.is_between_dashes:
            return seam.keeping_neither()
        led_in = self._kinds[following - 1] == JOINT or self._kinds[first] == LEAD_IN
        return seam.keeping_earlier_mark() if led_in and kind != JOINT else seam.keeping_later_mark()
