"""Changes and shares that a sentence's own figures rule out."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, product

from factcrew.checks.slips import points
from factcrew.handoffs import Proof
from factcrew.inference import Embedder
from factcrew.inference.sentences import divides_a_whole
from factcrew.quantities.comparison import last_place, value_as, write_number
from factcrew.quantities.figures import NAMING, Figure, find_figures

_MOST_PARTS = 10
_CHANGE = "(?:rise|increase|gain|jump|growth|fall|drop|decrease|decline|cut|reduction|change)"
_WHEN = r"(?: [a-z]+)?(?: (?:in|on|at|for) [^,;A-Z]*?D| (?:last|this) \w+| a \w+ (?:earlier|ago))?"
_FROM_TO = rf"from (?P<old>\d){_WHEN} to (?P<new>\d){_WHEN}"
_TO_FROM = rf"to (?P<new>\d){_WHEN},? (?:up |down )?from (?P<old>\d){_WHEN}"
_AGAINST = rf"(?P<new>\d){_WHEN},? (?:versus|against|compared (?:to|with)) (?P<old>\d){_WHEN}"
_ANOTHER_BASIS = re.compile(
    r"\b(?:real|adjust\w*|constant|inflation|like-for-like|annuali[sz]ed|organic)\b", re.I
)
# In these, a digit stands for one of the sentence's amounts, and D for a date.
_CHANGES = [
    re.compile(pattern)
    for ends in (_FROM_TO, _TO_FROM, _AGAINST)
    for pattern in (
        rf"(?:\b(?:by|up|down|rose|fell|grew|climbed|dropped|{_CHANGE}e?d)|{_CHANGE} of) (?P<by>\d),? {ends}",
        rf"{ends}(?:,| ?[—–(]) ?(?:an? {_CHANGE} of|up|down|or by) (?P<by>\d)(?! (?:of|an?|per|each)\b)",
        rf"an? (?P<by>\d) {_CHANGE}(?: in [a-z ]+)?,? {ends}",
        rf"{ends}(?:,| ?[—–(]) ?an? (?P<by>\d) {_CHANGE}(?! (?:in|of|an?|per|each)\b)",
    )
]


def changes(sentence: str) -> Iterator[Proof]:
    """ "From 40 to 50, a rise of 20%"."""
    # With "from" after it, "2% to 4%" is no range.
    figures = find_figures(re.sub(r" to (?=\S+(?: [a-z]+)?,? (?:up |down )?from )", " TO ", sentence))
    amounts = [one for one in figures if one.kind not in NAMING]
    if not 3 <= len(amounts) <= 10 or _ANOTHER_BASIS.search(sentence):
        return
    frame = re.sub(r"\d", "#", sentence)
    for figure in reversed(figures):
        sign = "D" if figure.kind in NAMING else str(amounts.index(figure))
        frame = frame[: figure.opening] + sign + frame[figure.end :]
    for match in (match for pattern in _CHANGES for match in pattern.finditer(frame)):
        old, new, by = (amounts[int(match[name])] for name in ("old", "new", "by"))
        is_plain = all(
            one.number and one.upper is None and not one.per and one.value > 0 for one in (old, new, by)
        )
        if is_plain and old.kind == new.kind and not (old.bound or new.bound or by.bound):
            if proof := _wrong_change(old, new, by):
                yield proof.model_copy(update={"start": by.start, "end": by.end})


def _wrong_change(old: Figure, new: Figure, by: Figure) -> Proof | None:
    # "From 4 to 5 million" gives its scale once.
    scale = new.scale if old.scale == 1 and old.value * new.scale < 100 * new.value else 1
    ends = [
        [(one.value + side * last_place(one) / 2) * times for side in (-1, 1)]
        for one, times in ((old, scale), (new, 1))
    ]
    pairs = [(value_as(old, new, first), second) for first, second in product(*ends)]
    before = value_as(old, new) * scale
    gap, gaps = abs(new.value - before), [second - first for first, second in pairs]

    def allows(sizes: list[float]) -> bool:
        slack = last_place(by) / 2 * (1 + 1e-9)
        return any(min(sizes) - slack <= sign * by.value <= max(sizes) + slack for sign in (1, -1))

    if by.kind == "percent":
        is_points = new.kind == "percent" and abs(gap - by.value) < by.step / 2
        exact = 100 * gap / before
        if allows([exact] if is_points else [100 * (second / first - 1) for first, second in pairs if first]):
            return None
        if new.kind == "percent" and allows(gaps):
            reason = f"From {old.text} to {new.text} is {points(by)}, which is {exact:.0f}%."
            return Proof(verdict="contradicted", reasoning=reason, old=by.text, new=points(by))
    elif by.kind == new.kind or (by.kind, new.kind) == ("points", "percent"):
        exact = value_as(new, by, gap) if by.kind == new.kind else gap * (100 if "basis" in by.unit else 1)
        if not gap or new.kind == "temperature" or allows([size * exact / gap for size in gaps]):
            return None
    else:
        return None
    number = write_number(round(exact / by.scale, max(1, len(by.number.partition(".")[2]))), like=by.number)
    right = by.text.replace(by.number, number, 1)
    return Proof(
        verdict="contradicted",
        reasoning=f"From {old.text} to {new.text} is a change of {right}, not {by.text}.",
        old=by.text,
        new=right,
        caveat="any of the three figures may be the wrong one",
    )


def shares(sentence: str, embedder: Embedder) -> Iterator[Proof]:
    """A part that is larger than its whole, and parts of one whole that come to more than all of it."""
    figures = find_figures(sentence)
    for part, whole in pairwise(figures):
        is_alike = (part.kind, part.unit) == (whole.kind, whole.unit) and part.kind in (
            "count",
            "$",
            "£",
            "€",
        )
        joint = re.fullmatch(r" (?:out )?of(?: the)? ", sentence[part.end : whole.start])
        is_plain = all(
            not one.text.endswith(("st", "nd", "rd", "th")) or one.scale > 1 for one in (part, whole)
        )
        is_counted = part.kind != "count" or (
            is_plain and bool(whole.noun) and not sentence.startswith("-", whole.end)
        )
        if (
            joint
            and is_alike
            and is_counted
            and part.value > whole.value > 1
            and part.number
            and whole.number
        ):
            reason = f"{part.text} is more than the {whole.text} that it is a part of."
            yield Proof(verdict="contradicted", reasoning=reason, start=part.start, end=whole.end)
    parts = [one for one in figures if one.kind == "percent" and one.unit]
    if not 2 <= len(parts) <= _MOST_PARTS or any(
        one.upper is not None or not 0 < one.value < 100 for one in parts
    ):
        return
    if _over_all(parts) > 0 and not _has_a_whole(parts) and divides_a_whole(sentence, embedder):
        total = write_number(round(sum(one.value for one in parts), 2))
        reason = f"The shares add up to {total}%: {' + '.join(one.text for one in parts)}."
        yield Proof(verdict="contradicted", reasoning=reason, start=parts[0].start, end=parts[-1].end)


def _over_all(parts: Sequence[Figure]) -> float:
    """By how much they exceed 100% if each was rounded up. "About" allows two points."""
    return sum(one.value - max(one.step, 4.0 * bool(one.bound)) / 2 for one in parts) - 100


def _has_a_whole(parts: list[Figure]) -> bool:
    """Whether some of them make 100%, so that the others are parts of those or of another whole."""
    subsets = (some for size in range(2, len(parts)) for some in combinations(parts, size))
    return any(
        abs(sum(one.value for one in some) - 100) <= max(one.step for one in some) / 2 for some in subsets
    )
