"""Checks statements that follow from a source's figures by arithmetic: doubled, all under, the total, most of."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

from factcrew.handoff import Hit
from factcrew.judging.premises import Premise, premises_of
from factcrew.judging.readings import Edit, Reading
from factcrew.judging.substitution import firm_figures
from factcrew.language.comparison import comparable, compare, restyle, value_as, write_number
from factcrew.language.dates import Date
from factcrew.language.figures import Figure, find_figures
from factcrew.language.names import find_names, parts_of, same_name
from factcrew.language.words import coverage, is_negated, terms

_EVERY = re.compile(r"\b(?:all|every|each|(?P<none>none|no))\b", re.I)
_TOTAL = re.compile(
    r"\b(?:total(?:s|led|ed)?|combined|altogether|together|in all|add(?:s|ed)? up|sum|between them)\b", re.I
)
_UP = r"rose|rise[sn]?|grew|grow[sn]?|increas\w+|climb\w+|jump\w+|rais\w+"
_UP += r"|up|more|higher|larger|bigger|faster|longer|heavier|taller|wider|dearer"
_DOWN = r"fell|fall(?:s|en)?|dropp?\w*|declin\w+|decreas\w+|cuts?|reduc\w+"
_DOWN += r"|shr[aiu]nk|lower\w*|down|less|fewer|cheaper|smaller|shorter|lighter|trimmed"
_CHANGE = re.compile(rf"\b(?:(?P<up>{_UP})|{_DOWN})\b", re.I)
_PART = re.compile(
    r"\b(?:of|among) (?:the |these |those |its |our |all )?(?:\d(?!\d{3}\b)|them|these|those|which|whom)",
    re.I,
)
_NOT_AMOUNTS = ("date", "label", "period", "share", "ratio")
_RELEVANT = 0.55


@dataclass(frozen=True)
class Amount:
    figure: Figure
    hit: Hit
    label: str  # the words that say what it is an amount of
    when: Date


def read_derived(statement: str, premises: list[Premise]) -> Reading | None:
    relevant = [premise for premise in premises if premise.hit.score > _RELEVANT]
    for stated in firm_figures(statement):
        for premise in relevant[:4] if stated.kind not in ("date", "label") else ():
            for series in _series(premise):
                for check in (_every, _total, _change, _share):
                    reading = check(statement, stated, series)
                    # Sums that come out right vouch for themselves; ones that do not may be of the wrong figures.
                    is_crowded = not premise.fact and len(firm_figures(premise.text)) > 4
                    if reading and (reading.says == "supports" or not is_crowded):
                        return reading
    return None


def _series(premise: Premise) -> Iterator[list[Amount]]:
    """Groups of amounts that can be set against each other, the premise's own first in each."""
    hit, passage = premise.hit, premise.hit.passage
    if fact := premise.fact:
        rows = [hit.model_copy(update={"index": index}) for index in range(len(passage.excerpts))]
        facts = [other for row in rows for other in premises_of(row) if other.fact and other != premise]
        column = [
            other
            for other in facts
            if other.fact and (other.fact.attribute, other.fact.when) == (fact.attribute, fact.when)
        ]
        column = column or [other for other in facts if other.fact and other.fact.column == fact.column]
        over_time = [
            other
            for other in facts
            if other.fact and (other.fact.owner, other.fact.attribute) == (fact.owner, fact.attribute)
        ]
        for others in (over_time, [] if passage.partial else column):
            amounts = [amount for member in (premise, *others) for amount in _cell(member)]
            if len(amounts) == len(others) + 1 > 1 and all(
                comparable(amounts[0].figure, one.figure) for one in amounts
            ):
                yield amounts
        return
    own = list(_amounts(hit))
    around = [index for index in (hit.index + 1, hit.index - 1) if 0 <= index < len(passage.excerpts)]
    for kind in dict.fromkeys(amount.figure.kind for amount in own):
        alike = [amount for amount in own if amount.figure.kind == kind]
        if len(alike) > 1:
            yield alike
            continue
        for index in around:
            nearby = [
                one for one in _amounts(hit.model_copy(update={"index": index})) if one.figure.kind == kind
            ]
            nouns = {amount.figure.noun for amount in alike + nearby} - {""}
            if nearby and len(nouns) < 2:
                yield alike + nearby


def _cell(premise: Premise) -> Iterator[Amount]:
    if (
        (fact := premise.fact)
        and (figures := find_figures(fact.value))
        and figures[0].kind not in _NOT_AMOUNTS
    ):
        when = next((figure.date for figure in find_figures(fact.when)), Date())
        yield Amount(figures[0], premise.hit, fact.owner or fact.attribute, when)


def _amounts(hit: Hit) -> Iterator[Amount]:
    text = hit.excerpt.text
    figures = firm_figures(text)
    dates = [figure for figure in figures if figure.date.year]
    for figure in figures:
        if figure.kind not in _NOT_AMOUNTS and figure.upper is None:
            nearest = min(dates, key=lambda date: abs(date.start - figure.end), default=None)
            yield Amount(figure, hit, text, nearest.date if nearest else Date())


def _is_named(amount: Amount, statement: str) -> bool:
    label = parts_of(amount.label)
    return coverage(amount.label, statement) == 1 or any(
        same_name(name.parts, label) for name in find_names(statement)
    )


def _hits(amounts: list[Amount]) -> tuple[Hit, ...]:
    return tuple(amount.hit for amount in amounts)


def _listed(amounts: list[Amount]) -> str:
    texts = [amount.figure.text for amount in amounts]
    return f"{', '.join(texts[:-1])} and {texts[-1]}"


def _every(statement: str, stated: Figure, series: list[Amount]) -> Reading | None:
    every = _EVERY.search(statement[: stated.opening])
    if not every or stated.bound in ("", "about", "nearly") or not comparable(stated, series[0].figure):
        return None
    is_below = (stated.bound in ("under", "at most")) != bool(every["none"])
    may_equal = (stated.bound in ("at most", "at least")) != bool(every["none"])
    extreme = (max if is_below else min)(series, key=lambda amount: value_as(amount.figure, stated))
    value = value_as(extreme.figure, stated)
    if (value < stated.value if is_below else value > stated.value) or (may_equal and value == stated.value):
        return Reading("supports", 0.9, _hits(series), f"gives {_listed(series)}, so this holds for each")
    return Reading("contradicts", 0.85, (extreme.hit,), f"has {extreme.figure.text}, which breaks this bound")


def _total(statement: str, stated: Figure, series: list[Amount]) -> Reading | None:
    if not _TOTAL.search(statement) or not comparable(stated, series[0].figure):
        return None
    if any(_TOTAL.search(amount.label) for amount in series):
        return None
    named = [amount for amount in series if amount.hit.excerpt.cells and _is_named(amount, statement)]
    parts = named if len(named) > 1 else series
    if any(compare(stated, amount.figure) == "same" for amount in parts):
        return None
    total = replace(stated, value=sum(value_as(amount.figure, stated) for amount in parts), bound="")
    reason = f"gives {_listed(parts)}, which add up to {restyle(stated, total)}"
    if compare(stated, total) in ("same", "within"):
        return Reading("supports", 0.92, _hits(parts), reason)
    counted = any(figure.kind == "count" and figure.value == len(parts) for figure in find_figures(statement))
    if (counted or parts is named or stated.kind != "count") and 0.5 < total.value / (stated.value or 1) < 2:
        edit = Edit.at(statement, stated.start, stated.end, restyle(stated, total))
        return Reading("contradicts", 0.8, _hits(parts), reason, edit)
    return None


def _pair(statement: str, series: list[Amount]) -> tuple[Amount, Amount] | None:
    """The two amounts that a comparison is about, the earlier first where their dates tell."""
    if len(series) > 2:
        years = {figure.date.year for figure in find_figures(statement)} - {0}
        dated = [amount for amount in series if amount.when.year in years]
        named = [amount for amount in series if amount.hit.excerpt.cells and _is_named(amount, statement)]
        series = next((chosen for chosen in (dated, named) if len(chosen) == 2), series)
    pairs = list(combinations(series, 2))
    if len(pairs) != 1 or min(amount.figure.value for amount in series) <= 0:
        return None
    first, second = pairs[0]
    return (second, first) if second.when < first.when else (first, second)


def _change(statement: str, stated: Figure, series: list[Amount]) -> Reading | None:
    change = _CHANGE.search(statement)
    is_step = statement[: stated.opening].endswith((" by ", " up ", " down ")) or _CHANGE.match(
        statement[stated.end + 1 :]
    )
    is_step = is_step or re.search(
        r"\b(?:rose|fell|grew|dropped|climbed|jumped) $", statement[: stated.opening]
    )
    if (
        not (stated.kind == "ratio" or (change and is_step))
        or is_negated(statement)
        or not (pair := _pair(statement, series))
    ):
        return None
    old, new = pair[0].figure.value, value_as(pair[1].figure, pair[0].figure)
    grows = stated.value > 1 if stated.kind == "ratio" else bool(change and change["up"])
    if pair[0].when.year and pair[0].when != pair[1].when and grows != (new > old):
        reason = f"gives {_listed(list(pair))}, a change in the other direction"
        return Reading("contradicts", 0.75, _hits(list(pair)), reason)
    factor = max(old, new) / min(old, new) if grows else min(old, new) / max(old, new)
    percent = abs(factor - 1) * 100
    if stated.kind == "ratio":
        actual, shown = factor, f"{write_number(round(factor, 2))} times"
        if not stated.number and stated.text.lower() not in ("twice", "half", "double", "triple"):
            shown = f"{'rose' if grows else 'fell'} by {percent:.0f}%"
            if re.match(r" (?!(?:between|from|in|since|over|during|to|after)\b)\w", statement[stated.end :]):
                shown = f"{'raised' if grows else 'cut'} by {percent:.0f}%"
    elif stated.kind == "percent":
        actual, shown = percent, f"{percent:.0f}%"
    elif comparable(stated, pair[0].figure) or (stated.kind, pair[0].figure.kind) == ("points", "percent"):
        gap = replace(pair[0].figure, value=abs(new - old), unit=pair[0].figure.unit, bound="")
        actual, shown = value_as(gap, stated), restyle(stated, replace(gap, text=write_number(gap.value)))
    else:
        return None
    loose = replace(stated, bound=stated.bound or ("about" if not stated.number else ""))
    agreement = compare(loose, replace(stated, value=actual, bound=""))
    reason = f"gives {_listed(list(pair))}: {shown.replace('rose', 'up').replace('fell', 'down')}"
    if agreement in ("same", "within"):
        return Reading("supports", 0.88, _hits(list(pair)), reason)
    edit = Edit.at(statement, stated.opening, stated.end, shown)
    is_vague = bool(loose.bound) or stated.kind == "ratio"
    return Reading(
        "overstates" if is_vague else "contradicts",
        0.82,
        _hits(list(pair)),
        f"{reason}, not {edit.old}",
        edit,
    )


def _share(statement: str, stated: Figure, series: list[Amount]) -> Reading | None:
    is_part = stated.kind == "share" or (
        stated.kind == "percent" and statement[stated.end :].startswith(" of ")
    )
    if (
        not is_part
        or series[0].figure.kind in ("percent", "points")
        or len({amount.when for amount in series}) > 1
    ):
        return None
    values = [value_as(amount.figure, series[0].figure) for amount in series]
    if series[0].hit.excerpt.cells:
        distinctive = set(terms(series[0].label)).difference(*(terms(amount.label) for amount in series[1:]))
        if not distinctive & set(terms(statement[stated.end :])) or _TOTAL.search(series[0].label):
            return None
        totals = [value for value, amount in zip(values, series, strict=True) if _TOTAL.search(amount.label)]
        part, whole, used = values[0], totals[0] if totals else sum(values), series[:1]
    elif (len(series) == 2 or (stated.kind == "share" and sum(values) == 2 * max(values))) and _PART.search(
        " ".join(amount.label for amount in series)
    ):
        part, whole, used = sorted(values)[-2], max(values), series
    else:
        return None
    if whole <= 0:
        return None
    share = Figure(0, 0, f"{100 * part / whole:.0f}%", "percent", 100 * part / whole, unit=stated.unit)
    agreement = compare(stated, share)
    if agreement == "differs" and not series[0].hit.excerpt.cells:
        return None
    reason = f"gives {write_number(part)} of {write_number(whole)}, which is {share.text}"
    if agreement in ("same", "within"):
        return Reading("supports", 0.85, _hits(used), reason)
    new = share.text if statement[stated.end :].startswith(" of") else f"{share.text} of"
    edit = Edit.at(statement, stated.opening, stated.end, new)
    return Reading("overstates" if agreement == "near" else "contradicts", 0.8, _hits(used), reason, edit)
