"""Finds the words that a line is drawn through, which is all that a PDF keeps of struck-out text."""

from bisect import bisect_left, bisect_right
from itertools import groupby

from factcrew.documents.pdf.geometry import Fragment
from factcrew.documents.pdf.rules import Rule

_LOWEST, _HIGHEST = 0.15, 0.45  # of the font size, above the baseline


def take_struck(words: list[Fragment], across: list[Rule]) -> tuple[list[str], list[Fragment]]:
    """The struck-out stretches, and the other words."""
    rules = sorted(across)
    heights = [rule.at for rule in rules]
    crossed: dict[Rule, list[Fragment]] = {}
    for word in words if rules else ():
        first = bisect_left(heights, word.baseline - _HIGHEST * word.size)
        for rule in rules[first : bisect_right(heights, word.baseline - _LOWEST * word.size)]:
            if rule.start < word.left + word.size / 4 and word.right - word.size / 4 < rule.end:
                crossed.setdefault(rule, []).append(word)
    struck = {id(word) for rule, run in crossed.items() if _fits(rule, run) for word in run}
    runs = groupby(words, lambda word: id(word) in struck)
    stretches = ["".join(word.text for word in run) for is_struck, run in runs if is_struck]
    kept: list[Fragment] = []
    space = ""
    for word in words:
        if id(word) in struck:
            if kept and kept[-1].baseline == word.baseline and abs(word.left - kept[-1].right) < word.size:
                kept[-1].right = word.right  # or the hole would read as a space, or a gap between columns
            space = space or " " * word.text.startswith(" ")
        else:
            if space:
                word.text, space = space + word.text.lstrip(), ""
            kept.append(word)
    return stretches, kept


def _fits(rule: Rule, run: list[Fragment]) -> bool:
    """A chart's or a form's line that happens to cross words runs on beyond them."""
    size = run[0].size
    return rule.end - rule.start < sum(word.width + size / 2 for word in run) + size / 2
