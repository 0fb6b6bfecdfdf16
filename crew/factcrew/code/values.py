"""Compares a value or version as prose states it with the one that the code has."""

import ast
import math
import re
from dataclasses import replace
from typing import Any, NamedTuple

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from factcrew.code.index.project import lower_bound
from factcrew.code.index.settings import UNKNOWN
from factcrew.code.index.stated import SWITCHES, literal
from factcrew.handoffs import CodeFact, Probe
from factcrew.quantities.comparison import compare, restyle
from factcrew.quantities.figures import NAMING, Figure, find_figures

# What a number without a declared unit is usually measured in, the likeliest first.
_USUAL_UNITS = {"duration": ("seconds", "milliseconds"), "data": ("bytes",)}
_CONTAINERS = (list, tuple, set, dict)
_OPPOSITES = {"enabled": "disabled", "on": "off", "true": "false"}


class Comparison(NamedTuple):
    agrees: bool
    reason: str
    instead: str = ""  # what should stand in place of the stated words


def compare_value(probe: Probe, fact: CodeFact) -> Comparison | None:
    values = [ast.literal_eval(value) for value in fact.names if literal(value) is not UNKNOWN]
    if fact.spelling and probe.stated.rpartition(".")[2] == fact.spelling.rpartition(".")[2]:
        return Comparison(True, f"{fact.label} is `{fact.spelling}`")
    results = [_compare(probe, value, fact.unit) for value in values]
    for value, result in zip(values, results, strict=True):
        if result and result[0]:
            return Comparison(True, f"{fact.label} is {_shown(value, fact.unit)}")
    if not fact.complete or not results or not results[-1]:
        return None
    others = (_compare(probe, literal(value), fact.unit) for value in fact.namesakes)
    if any(result and result[0] for result in others):
        return None
    if probe.kind == "option_default" and not _is_comparable(probe, values[-1], fact):
        return None
    return Comparison(
        False,
        f"{fact.label} is {_shown(values[-1], fact.unit)}, not {probe.stated}",
        results[-1][1] * (probe.kind == "value" or len(values) == 1),
    )


def _is_comparable(probe: Probe, value: Any, fact: CodeFact) -> bool:
    """Help often describes a default ("stdout" for "-", "unlimited" for 0), which is no rival value."""
    stated = probe.stated
    if isinstance(value, str) and not isinstance(literal(stated), str):
        is_alike = re.sub(r"\d+", "0", stated) == re.sub(r"\d+", "0", value)
        return is_alike or stated in fact.choices or (probe.is_code and value[:1].isalnum())
    if _is_number(value):
        return literal(stated) is not None and (value > 0 or _is_number(literal(stated)))
    return isinstance(value, str | bool)


def _shown(value: Any, unit: str) -> str:
    return f"`{value!r}`" + (f" ({unit})" if unit and _is_number(value) else "")


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _compare(probe: Probe, value: Any, unit: str) -> tuple[bool, str] | None:
    """Whether they agree, and the code's value in the claim's style. None if they cannot be compared."""
    text = probe.stated
    if text.lower() in SWITCHES and text not in ("True", "False") and not isinstance(value, str):
        flipped = (_OPPOSITES | {off: on for on, off in _OPPOSITES.items()})[text.lower()]
        return (SWITCHES[text.lower()] == value, flipped) if isinstance(value, bool) else None
    stated = literal(text)
    if stated is not UNKNOWN:
        if isinstance(stated, list | tuple) and isinstance(value, list | tuple):
            return list(stated) == list(value), repr(value)
        is_same = stated == value or str(value) in (text, stated)
        is_unlike = isinstance(value, _CONTAINERS) != isinstance(stated, _CONTAINERS)
        if is_unlike and not is_same and not probe.in_docstring:  # A guide may give one item of a list.
            return None
        if isinstance(value, str) and isinstance(stated, str):
            is_same = is_same or _spelled(stated) == _spelled(value) or text[1:-1] == value
        return is_same, _written(value, like=text)
    if isinstance(value, str):
        is_word = bool(re.fullmatch(r"[\w./:+-]+", text))
        is_same = _spelled(text) == _spelled(value)
        return (is_same, value) if is_same or (is_word and not text.isupper()) else None
    figures = find_figures(
        re.sub(r"^([\d.]+)s$", r"\1 seconds", text.replace("`", ""))
    )  # "60s" is no decade here
    if len(figures) == 1 and figures[0].kind not in NAMING and _is_number(value) and math.isfinite(value):
        return _compare_figure(figures[0], value, unit, ticked="`" in text)
    return None


def _spelled(text: str) -> str:
    """UTF-8 and utf8 are one value."""
    return re.sub(r"(?<=[a-z])[-_](?=\d)", "", text.lower())


def _written(value: Any, like: str) -> str:
    text = repr(value)
    return f'"{text[1:-1]}"' if isinstance(value, str) and like[0] == '"' and '"' not in value else text


def _compare_figure(stated: Figure, value: float, unit: str, *, ticked: bool) -> tuple[bool, str] | None:
    candidates = []
    for name in [unit] if unit else _USUAL_UNITS.get(stated.kind, ()):
        measure = next(iter(find_figures(f"2 {name}")), None)
        if measure and measure.kind == stated.kind:
            candidates.append(replace(measure, value=value, text=f"{value:,} {name}"))
    if not candidates or not unit:
        if unit and stated.kind != "count":
            return None
        is_share = stated.kind == "percent" and isinstance(value, float) and value <= 1
        amount = value * 100 if is_share else value
        candidates.append(replace(stated, value=amount, bound="", upper=None, text=f"{amount:,}"))
    if stated.kind in ("count", "ratio") and not stated.bound and stated.upper is None:
        agrees = math.isclose(stated.value, value)
    else:
        agrees = any(compare(stated, found, limit=True) in ("same", "within") for found in candidates)
    return agrees, "" if ticked else restyle(stated, candidates[0])


def compare_version(probe: Probe, fact: CodeFact) -> Comparison | None:
    """`probe.name` is empty for the project's own version. Otherwise the claim gives the oldest that will do."""
    found = lower_bound(fact.spelling) if probe.name else fact.spelling
    if not found:
        return None
    reason = f"{fact.label} is `{fact.spelling}`"
    if probe.conditions == ["allowed"]:
        try:
            return Comparison(SpecifierSet(fact.spelling).contains(probe.stated) != probe.negated, reason)
        except InvalidSpecifier:
            return None
    is_series = not probe.name and f"{found}.".startswith(f"{probe.stated}.")
    if is_series or re.sub(r"(\.0)+$", "", found) == re.sub(r"(\.0)+$", "", probe.stated):
        return Comparison(True, reason)
    if not probe.name and re.search(
        r"[a-z]", found
    ):  # Work towards a release does not say which is the latest.
        return None
    # One feature may need more than the whole project does, but never less.
    if probe.conditions == ["some use"] and _numbers(probe.stated) > _numbers(found):
        return None
    return Comparison(False, f"{reason}, not {probe.stated}", found)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in re.findall(r"\d+", version)]


def mentions_value(probe: Probe, text: str) -> bool:
    stated = probe.stated.strip("\"'`")
    if probe.kind == "trait":
        return False
    if re.search(rf"(?<![\w.]){re.escape(stated)}(?!\w|\.\d)", text):
        return True
    own = find_figures(stated) if probe.kind in ("value", "option_default") else ()
    return any(
        one.value == other.value
        if "count" in (one.kind, other.kind)
        else compare(one, other, limit=True) == "same"
        for one in own
        for other in find_figures(text.replace("`", "").replace("=", " "))
        if other.kind in (one.kind, "count") or (one.kind == "count" and other.unit)
    )
