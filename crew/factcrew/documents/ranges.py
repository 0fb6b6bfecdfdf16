"""Finds which of many stretches of a text meet another, without looking at each."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Ranges(Generic[Item]):
    def __init__(self, placed: Iterable[tuple[int, int, Item]]) -> None:
        self._placed = sorted(placed, key=lambda one: one[0])
        self._starts = [start for start, _, _ in self._placed]
        self._reaches = list(accumulate((end for _, end, _ in self._placed), max))

    def meeting(self, start: int, end: int) -> list[Item]:
        """In the order of the text."""
        near = self._placed[bisect_right(self._reaches, start) : bisect_left(self._starts, end)]
        return [item for _, last, item in near if start < last]
