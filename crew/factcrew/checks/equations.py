"""Works again the sums that a sentence writes out."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise

from factcrew.checks.calculations import value_of
from factcrew.handoff import Proof
from factcrew.language import units
from factcrew.language.comparison import write_number

_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_SIGNS = {
    "×": "*",
    "x": "*",
    "·": "*",
    "times": "*",
    "multiplied by": "*",
    "of": "*",
    "÷": "/",
    "divided by": "/",
}
_SIGNS |= {"plus": "+", "minus": "-", "−": "-", "–": "-"}
_NUMBER = r"(?:\d{1,3}(?:,\d{3})+|\d{1,15})(?:\.\d{1,15})?"
_OPERATOR = r" ?[-+*/×÷·−–] ?| (?:x|times|plus|minus|divided by|multiplied by) |(?<=%) of |(?<=cent) of "
_EQUALS = r" ?[=≈] ?| (?:equals|is equal to|comes to|makes|gives|is) "
_OPERAND = (
    rf"(?P<sign>(?<![\w)%] )(?<![\w)%])[-−])?[{units.CURRENCIES}]?(?P<number>{_NUMBER})"
    rf"(?: (?P<scale>{'|'.join(_SCALES)})\b)?"
    rf"(?: ?(?P<unit>{units.PATTERN})(?!\w))?"
)
_BARE = re.sub(r"\?P<\w+>", "?:", _OPERAND)
# What is counted may follow its number, as in "12 boxes × 6 eggs".
_TERM = rf"\(*{_BARE}(?:(?: [a-z]{{3,}}){{1,3}}?(?= ?[+*×÷=≈]| [x−–-] ))?\)*"
_SIDE = rf"{_TERM}(?:(?:{_OPERATOR}){_TERM}){{0,30}}"
_EQUATION = re.compile(
    rf"(?<![\w.,]){_SIDE}(?:(?:{_EQUALS})(?:about |roughly |approximately )?{_SIDE})+(?![\w]|[.,]\d)"
)
# With a letter, a power or a root at either end it is only a part of the equation.
_GOES_BEFORE = re.compile(r"(?:[-+*/×÷·−–^√_]|\d|\b(?:x|times|plus|minus|by|log|ln|sin|cos|tan)) ?$")
_GOES_AFTER = re.compile(r" ?[-+*/×÷·−–^√(²³½¼¾!π]| (?:\d|x\b|times\b|mod|r\b|remainder)")


def check(sentence: str) -> Iterator[Proof]:
    """A proof for each equation, whether it holds or not."""
    text = re.sub(r"`[^`]*`", lambda code: "`" * len(code[0]), sentence)
    for match in _EQUATION.finditer(text):
        start, end = match.span()
        # In "a tip on £80 comes to £80 × 15% = £12" the sum starts after "comes to".
        if lone := re.match(rf"{_TERM}(?:{_EQUALS})", match[0]):
            start += lone.end()
        start += text.startswith("(", start) and match[0].count("(") > match[0].count(")")
        end -= match[0].endswith(")") and match[0].count("(") < match[0].count(")")
        is_part = _GOES_BEFORE.search(text[:start]) or (
            _GOES_AFTER.match(text, end) and not re.match(r" \(\D|[ ]?[–-] ?[a-z]{2}", text[end:])
        )
        if not is_part and (proof := _worked(text[start:end])):
            # The words before the result tell it from an operand with the same digits.
            before = text[start : text.rfind(proof.old, start, end)]
            lead = (
                "".join(re.findall(r"(?:[=≈]|\w+) ?$", before))
                if proof.old and text.count(proof.old) > 1
                else ""
            )
            yield proof.model_copy(
                update={
                    "start": start,
                    "end": end,
                    "old": lead + proof.old,
                    "new": proof.new and lead + proof.new,
                }
            )


def _worked(equation: str) -> Proof | None:
    sides = re.split(_EQUALS, equation)
    if len(sides) < 2:
        return None
    # In words, "2019-20 is 5" and "24/7 is 1" are no sums.
    if not re.search("[=≈]", equation) and not re.search(r" \S+ |[×÷+]", sides[0]):
        return None
    for left, right in pairwise(sides):
        given, stated = _readings(left), _readings(right)
        result = list(re.finditer(_OPERAND, right))
        if not given or not stated:
            return None
        if any(_agree(one, other, result, equation) for one in given for other in stated):
            continue
        kinds = {
            one["unit"] and units.lookup(one["unit"]) for one in re.finditer(_OPERAND, f"{left} {right}")
        }
        # Another unit may account for a power of ten, and for much else.
        is_rescaled = any(one and other and _is_rescaling(one / other) for one in given for other in stated)
        if (is_rescaled and kinds != {None}) or (" of " in left and len(result) > 1):
            return None
        value = given[
            1
            if result[0]["scale"] and "%" not in left
            else 2
            if len(given) > 2 and "%" in left and "%" not in right
            else 0
        ]
        return _wrong(left, right, value, result)
    return Proof(verdict="supported", reasoning=f"The sum is right: {equation}.")


def _wrong(left: str, right: str, value: float, result: list[re.Match[str]]) -> Proof:
    first = result[0]
    is_share = (
        first["unit"] == "%" and "%" not in left and "/" in left.replace("÷", "/") and "100" not in left
    )
    value = value * (100 if is_share else 1) / _SCALES.get(first["scale"], 1)
    decimals = len(first["number"].partition(".")[2])
    number = write_number(round(value, decimals if decimals else 2), like=first["number"])
    units_used = {
        found.kind: found.name
        for one in re.finditer(_OPERAND, left)
        if one["unit"] and (found := units.lookup(one["unit"]))
    }
    is_plain = (
        len(result) == 1 and value >= 0 and not first["sign"] and len(units_used.keys() - {"percent"}) < 2
    )
    new = first[0].replace(first["number"], number, 1)
    return Proof(
        verdict="contradicted",
        reasoning=f"{left} is {new if len(result) == 1 else number}, not {right}.",
        old=first[0] * (len(result) == 1),
        new=new * (len(result) == 1 and value >= 0),
        caveat=None if is_plain else "the units of the sum may need converting",
    )


def _readings(side: str) -> list[float]:
    """Its value by the bare numbers, with their scales, with percentages as shares, and in base units."""
    values = []
    for depth in range(4):

        def number(operand: re.Match[str], depth: int = depth) -> str:
            value = float(operand["number"].replace(",", "")) * (-1 if operand["sign"] else 1)
            value *= _SCALES.get(operand["scale"], 1) if depth else 1
            unit = units.lookup(operand["unit"] or "")
            if unit and depth >= (2 if unit.kind == "percent" else 3):
                value *= units.in_base_units(unit)
            return f"({value:.20f})"

        source = re.sub(_OPERAND, number, side)
        source = re.sub(
            "|".join(rf"\b{sign}\b" if sign[0].isalpha() and sign != "×" else sign for sign in _SIGNS),
            lambda sign: _SIGNS[sign[0]],
            source,
        )
        values.append(value_of(re.sub("[a-z]", "", source)))
    # "$80 + 10%" adds a tenth of the $80.
    if (change := re.fullmatch(rf"(.+) ([-+−]) ({_NUMBER})%", side)) and "%" not in change[1]:
        share = float(change[3].replace(",", "")) / 100 * (1 if change[2] == "+" else -1)
        values += [one * (1 + share) for one in _readings(change[1])]
    return values if all(map(math.isfinite, values)) else []


def _agree(given: float, stated: float, result: list[re.Match[str]], equation: str) -> bool:
    """To the last digit that is written, which may be cut off as well as rounded."""
    if math.isclose(given, stated, rel_tol=1e-9):
        return True
    written = float(result[0]["number"].replace(",", ""))
    if len(result) > 1 or not written:
        return math.isclose(given, stated, rel_tol=0.005, abs_tol=0.5 * (not written))
    whole, _, decimals = result[0]["number"].replace(",", "").partition(".")
    is_loose = re.search("≈|about|roughly|approx", equation)
    zeros = (
        len(whole) - len(whole.rstrip("0"))
        if is_loose
        else max(0, len(whole) - max(3, len(whole.rstrip("0"))))
    )
    step = (10.0 ** -len(decimals) if decimals else 10.0**zeros) * abs(stated) / written
    return abs(given - stated) < step * (1 - 1e-9)


def _is_rescaling(ratio: float) -> bool:
    return (
        ratio > 0
        and abs(math.log10(ratio) - round(math.log10(ratio))) < 0.002
        and round(math.log10(ratio)) in (-9, -6, -3, -2, 2, 3, 6, 9)
    )
