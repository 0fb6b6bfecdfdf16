"""Proposes the source's own figure, name or word for the words that the model thinks wrong."""

import re
from dataclasses import dataclass, replace

from factcrew.checks.names import find_names
from factcrew.checks.values import numbers_in
from factcrew.entailment.network import Opinion, Stretch
from factcrew.entailment.premises import Premise, Statement
from factcrew.language.words import is_verb
from factcrew.quantities.comparison import comparable, compare, restyle, value_as
from factcrew.quantities.figures import Figure, find_figures
from factcrew.quantities.units import CURRENCIES


@dataclass(frozen=True)
class Swap:
    wrong: Stretch  # of the statement
    right: Stretch  # of the premise
    new: str  # "" if the source's figure would not fit the sentence
    is_stretched: bool = False  # the author's figure overstates the source's, and is not simply another

    def made(self, statement: Statement) -> Statement:
        text = statement.text[: self.wrong[0]] + self.new + statement.text[self.wrong[1] :]
        return replace(statement, text=text, end=statement.end + len(text) - len(statement.text))


def proposed(statement: Statement, premise: Premise, opinion: Opinion, line: int) -> Swap | None:
    """What the model points at. Where it points at nothing, the one figure of the right kind in the likest line."""
    wrong, right = opinion.wrong or (statement.start, statement.end), opinion.right
    stated = [one for one in find_figures(statement.text) if _meet((one.start, one.end), wrong)]
    pairs = [(one, other) for one in stated for other in premise.figures if _differs(one, other)]
    pointed = [pair for pair in pairs if right and _meet((pair[1].start, pair[1].end), right)]
    used = {one.text for one in find_figures(statement.sentence)}
    near = [
        pair
        for pair in pairs
        if line in premise.lines_at(pair[1].start, pair[1].end) and pair[1].text not in used
    ]
    if len(pointed or near) == 1:
        swap = swap_of(*(pair := (pointed or near)[0]))
        if pair[0].kind == "count" and (pair[0].value == 1) != (pair[1].value == 1):
            return None  # Its noun would have to change too.
    elif stated or not right or not premise.lines_at(*right):
        return None
    elif (name := _name_at(statement.text, wrong)) and (other := _name_at(premise.text, right)):
        swap = Swap(name, other, premise.text[slice(*other)])
    else:
        swap = Swap(wrong, right, premise.text[slice(*right)])
        if not re.fullmatch("[a-z]+", statement.text[slice(*wrong)] + swap.new):
            return None  # More than a word for a word would need new grammar around it.
    is_inside = statement.start <= swap.wrong[0] and swap.wrong[1] <= statement.end
    return swap if swap.new and is_inside and swap.made(statement).text != statement.text else None


def slipped(statement: Statement, premise: Premise, missing: list[Figure], line: int) -> Swap | None:
    """For a figure that the premise lacks, one that it stretches or that has its digits with another unit or scale."""
    slips = [
        (line not in premise.lines_at(found.start, found.end), swap_of(stated, found, statement.start))
        for found in premise.figures
        for stated in missing
        if _differs(stated, found) and (compare(stated, found) == "near" or _has_its_digits(stated, found))
    ]
    return min(slips, key=lambda slip: slip[0])[1] if slips else None


def _differs(stated: Figure, found: Figure) -> bool:
    """Whether `found` is another value, and could stand in the place of `stated` with nothing of that left over."""
    is_vaguer = (stated.date.month and not found.date.month) or (stated.date.day and not found.date.day)
    if is_vaguer or (stated.per and found.per and stated.per != found.per):
        return False
    # A filing writes "$67.3" once it has said that its amounts are in millions, so a missing scale is unknown.
    lacks_scale = stated.scale == 1 < found.scale and _has_its_digits(stated, found)
    agreement = comparable(stated, found) and compare(stated, _as_signed(stated, found))
    return agreement in ("near", "differs") and not lacks_scale


def _as_signed(stated: Figure, found: Figure) -> Figure:
    """Prose gives an amount's sign in words, as in "a loss of", which a new figure alone cannot."""
    return found.unsigned if stated.value > 0 and stated.kind in CURRENCIES else found


def _has_its_digits(stated: Figure, found: Figure) -> bool:
    return numbers_in(stated.text) == numbers_in(found.text) != []


def swap_of(stated: Figure, found: Figure, offset: int = 0) -> Swap:
    """An estimate's "about" or "over" goes with its figure. A rule's "up to" stays, and a source's comes along."""
    found = _as_signed(stated, found)
    if stated.kind in CURRENCIES and found.unit and not stated.unit:  # "£9.25" for "9.25 GBP"
        found = replace(found, value=value_as(found, stated), unit="")
    start = (
        stated.opening
        if stated.bound in ("about", "nearly") or (stated.bound in ("over", "under") and not found.bound)
        else stated.start
    )
    new = f"{found.bound} " * bool(found.bound and (start < stated.start or not stated.bound)) + restyle(
        stated, found
    )
    if stated.scale != found.scale and min(stated.scale, found.scale) > 1 and _has_its_digits(stated, found):
        new = new.replace(restyle(stated, found), found.text)  # "$1.7 billion", not "$1,700.0 million"
    new *= stated.kind != "ratio" or not is_verb(stated.text)  # No figure fits in the place of "doubled".
    return Swap(
        (start + offset, stated.end + offset), (found.start, found.end), new, compare(stated, found) == "near"
    )


def _meet(one: Stretch, other: Stretch) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _name_at(text: str, stretch: Stretch) -> Stretch | None:
    places = (match.span() for name in find_names(text) for match in re.finditer(re.escape(name), text))
    return max((at for at in places if _meet(at, stretch)), key=lambda at: at[1] - at[0], default=None)
