"""Works again the sums that a sentence writes out."""

import math
import re
from collections.abc import Iterator
from itertools import count, pairwise

from factcrew.checks.calculations import value_of
from factcrew.config.thresholds import NEAR_A_SUM
from factcrew.handoffs import Proof
from factcrew.quantities import units
from factcrew.quantities.comparison import write_number
from factcrew.quantities.figures import SCALES

_SHORT_SCALES = {"k": 1e3, "m": 1e6, "bn": 1e9}  # of money
_SIGNS = dict.fromkeys(("×", "x", "·", "times", "multiplied by", "of"), "*") | {"÷": "/", "divided by": "/"}
_SIGNS |= {"plus": "+", "minus": "-", "−": "-", "–": "-"}
_NUMBER = r"(?:\d{1,3}(?:,\d{3})+|\d{1,15})(?:\.\d{1,15})?"
_OPERATOR = r" ?[-+*/×÷·−–] ?| (?:x|times|plus|minus|divided by|multiplied by) |(?<=%) of |(?<=cent) of "
_EQUALS = r" ?[=≈] ?| (?:equals|is equal to|comes to|makes|gives|is) "
_OPERAND = (
    rf"(?P<sign>(?<![\w)%] )(?<![\w)%])[-−])?(?P<money>[{units.CURRENCIES}])?(?P<number>{_NUMBER})"
    rf"(?: (?P<scale>{'|'.join(SCALES)})\b)?(?: ?(?P<unit>{units.PATTERN}|k|bn)(?!\w))?"
)
_BARE = re.sub(r"\?P<\w+>", "?:", _OPERAND)
_group_numbers = count()


def _atomic(pattern: str) -> str:
    """What `(?>...)` is from Python 3.11: once the pattern has matched, no other way to match it is tried."""
    name = f"atom{next(_group_numbers)}"
    return rf"(?=(?P<{name}>{pattern}))(?P={name})"


def _term() -> str:
    """What is counted may follow its number, as in "12 boxes × 6 eggs"."""
    return r"\({0,5}" + _atomic(rf"{_BARE}(?:(?: [a-z]{{3,}}){{1,3}}?(?= ?[+*×÷=≈]| [x−–-] ))?\)*")


def _side() -> str:
    return _atomic(rf"{_term()}(?:(?:{_OPERATOR}){_term()}){{0,30}}")


_EQUATION = re.compile(
    rf"(?<![\w.,])(?<!\d:){_side()}(?:(?:{_EQUALS})(?:about |roughly |approximately )?{_side()})+(?!\w|[.,:]\d)"
)
_LONE_TERM = re.compile(rf"{_term()}(?:{_EQUALS})")
# With a letter, a word, a power or a root at either end it is only a part of the equation.
_GOES_BEFORE = re.compile(
    r"(?:[-+*/×÷·−–^√_]|\d|\b(?:x|times|plus|minus|by|log|ln|sin|cos|tan|root of)|[+×÷](?: [a-z]+){1,3}) ?$"
)
_GOES_AFTER = re.compile(
    r"(?! \(\D| ?[–-] ?[a-z]{2})(?: ?[-+*/×÷·−–^√(²³½¼¾!π]| (?:\d|x\b|times\b|mod|r\b|remainder))"
)


def check(sentence: str) -> Iterator[Proof]:
    """A proof for each equation, whether it holds or not."""
    text = re.sub(r"`[^`]*`", lambda code: "`" * len(code[0]), sentence)
    for match in _EQUATION.finditer(text) if not text.endswith("?") else ():
        start, end = match.span()
        # In "a tip on £80 comes to £80 × 15% = £12" the sum starts after "comes to".
        if lone := _LONE_TERM.match(match[0]):
            start += lone.end()
        start += text.startswith("(", start) and match[0].count("(") > match[0].count(")")
        end -= match[0].endswith(")") and match[0].count("(") < match[0].count(")")
        before = text[max(0, start - 80) : start]
        if (
            _GOES_BEFORE.search(before)
            or _GOES_AFTER.match(text, end)
            or not (proof := _worked(text[start:end]))
        ):
            continue
        if proof.old and text.count(proof.old) > 1:  # The sign before the result tells it from an operand.
            lead = "".join(re.findall(r"(?:[=≈]|\w+) ?$", text[start : text.rfind(proof.old, start, end)]))
            proof.old, proof.new = lead + proof.old, lead + proof.new
        if re.search(r"(?:\b(?:that|writes?|wrote|says?|said)|[“\"‘]) ?$", before):
            proof.caveat = "the sum may be somebody else's"
        proof.start, proof.end = start, end
        yield proof


def _worked(equation: str) -> Proof | None:
    sides = re.split(_EQUALS, equation)
    # "2019-20 is 5", "24/7 = 168 hours" and "1/2 lb = 8 oz" are no sums.
    if len(sides) < 2 or re.fullmatch(
        r"[\d/-]+ ?[a-z]*" if re.search("[a-z]", equation) else r"[\d-]+", sides[0]
    ):
        return None
    for left, right in pairwise(sides):
        given, stated = _readings(left), _readings(right)
        result = list(re.finditer(_OPERAND, right))
        if not given or not stated:
            return None
        if not any(_agree(one, other, result, equation) for one in given for other in stated):
            return _wrong(left, right, result, is_plain=not re.search(r"[^\d\s.,()+*/×x÷·−–=≈-]", equation))
    return Proof(verdict="supported", reasoning=f"The sum is right: {equation}.")


def _wrong(left: str, right: str, result: list[re.Match[str]], *, is_plain: bool) -> Proof | None:
    """By the reading that comes nearest. One that is far off has probably been misread, unless it is all bare numbers."""
    first, stated = result[0], _readings(right)
    # Each reading of the left goes with the same reading of the right; "$80 + 10%" has further ones.
    pairs = [(value, stated[at % len(stated)]) for at, value in enumerate(_readings(left))]
    ratios = [value / other for value, other in pairs if value * other > 0]
    ratio = min(ratios, key=lambda one: abs(math.log(one)), default=0.0)
    is_near = 1 / NEAR_A_SUM <= ratio <= NEAR_A_SUM
    if not (is_near or (is_plain and ratio)) or re.match(r"[^%]+(?: [-+−] [\d.]+%){2}", left):
        return None
    if len(result) > 1:
        value = write_number(round(ratio * stated[0], 2))
        return Proof(verdict="contradicted", reasoning=f"{left} is {value}, not {right}.")
    decimals = len(first["number"].partition(".")[2]) or 2
    number = write_number(
        round(ratio * float(first["number"].replace(",", "")), decimals), like=first["number"]
    )
    new = first[0].replace(first["number"], number, 1)
    return Proof(
        verdict="contradicted",
        reasoning=f"{left} is {new}, not {first[0]}.",
        old=first[0],
        new=new,
        caveat=None if is_near else "the result is so far off that something else may be meant",
    )


def _readings(side: str) -> list[float]:
    """Its value by the bare numbers, with their scales, with percentages as shares, and in base units."""
    values = []
    for depth in range(4):

        def number(operand: re.Match[str], depth: int = depth) -> str:
            value = float(operand["number"].replace(",", "")) * (-1 if operand["sign"] else 1)
            short = _SHORT_SCALES.get(operand["unit"]) if operand["money"] or operand["unit"] != "m" else None
            value *= (short or SCALES.get(operand["scale"], 1)) if depth else 1
            unit = None if short else units.lookup(operand["unit"] or "")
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
