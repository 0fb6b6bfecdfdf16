"""Does again a calculation or conversion that a model states, over operands that stand in its quotes."""

import ast
import math
import operator
import re
from collections.abc import Callable
from dataclasses import replace

from factcrew.checks.values import NUMBER, Values, converts, numbers_in, rounds_to
from factcrew.errors import FactcrewError
from factcrew.quantities.comparison import last_place, value_as
from factcrew.quantities.figures import NAMING, Figure, find_figures

_LONGEST = 400
_SIGNS = str.maketrans("×÷−–", "*/--", "$€£¥₹%")
_CALENDAR = {7, 12, 24, 52, 60, 365}
_RESCALINGS = (1, 1e2, 1e-2, 1e3, 1e-3, 1e6, 1e-6, 1e9, 1e-9)  # 0.15 for 15%, and 1.2 billion in millions
_UNIT = re.compile(r"(?<=[\d)\s])[A-Za-z°µ].*")
_OPERATORS: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_FORM = "write numbers, brackets and + - * / only, with at most one unit, at the end"


class WrongCalculation(FactcrewError):
    """Says what is wrong in words that serve both the model and the report."""


def redo(expression: str, result: str, values: Values) -> str:
    """The calculation as a report shows it. If it holds, its result joins `values`.

    The expression may end in a scale or unit, as in "(900 - 191) million" and "0.20 m".
    """
    expression, result = (" ".join(text.split())[:_LONGEST] for text in (expression, result))
    before_unit = _UNIT.sub("", expression)
    arithmetic, unit = before_unit.strip().translate(_SIGNS), expression[len(before_unit) :].strip()
    value = value_of(NUMBER.sub(lambda number: repr(numbers_in(number[0])[0]), arithmetic))
    if not math.isfinite(value) or re.search(r"(?<![a-z])\d|[-+*] ", unit):
        raise WrongCalculation(f'"{expression}" cannot be worked out; {_FORM}')
    _require_quoted(numbers_in(arithmetic), values, expression)
    if stated := _amount(result):
        readings = _readings(_amount(f"{value:.12f} {unit}"), expression, arithmetic, stated, values)
        # "A 20% fall" says its direction in words, which are the model's to read.
        may_be_negative = stated.value > 0 and not NUMBER.fullmatch(result)
        for exact in map(abs, readings) if may_be_negative else readings:
            if rounds_to(exact, stated.value, last_place(stated)):
                values.numbers |= {abs(stated.value), abs(stated.value) / stated.scale}
                values.figures += [stated, replace(stated, value=exact)]
                values.unscaled += values.figures[-1:] * (values.has_table and stated.scale == 1)
                return f"{expression} = {result}"
    worked = f"{value:,.4f}".rstrip("0").rstrip(".")
    raise WrongCalculation(f"{expression} is {f'{worked} {unit}'.strip()}, not {result}")


def value_of(arithmetic: str) -> float:
    """Of numbers with decimal points, brackets and + - * /. Anything else is not a number."""
    try:
        return _value(ast.parse(arithmetic.strip(), mode="eval").body)
    except (SyntaxError, ValueError, ArithmeticError, RecursionError, MemoryError):
        return math.nan


def _value(node: ast.expr) -> float:
    if isinstance(node, ast.Constant) and isinstance(node.value, float):
        return node.value
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub | ast.UAdd):
        return _value(node.operand) * (-1 if isinstance(node.op, ast.USub) else 1)
    if isinstance(node, ast.BinOp) and type(node.op) in _OPERATORS:
        return _OPERATORS[type(node.op)](_value(node.left), _value(node.right))
    raise ValueError(node)


def _require_quoted(operands: list[float], values: Values, expression: str) -> None:
    """Beside quoted operands there may be constants, and how many they are, for a mean. Ones alone are a tally."""
    quoted = [
        one
        for one in operands
        if any(math.isclose(one * by, number) for number in values.numbers for by in _RESCALINGS)
    ]
    for operand in operands:
        is_power_of_ten = operand > 0 and math.log10(operand).is_integer()
        is_constant = is_power_of_ten or operand in (*_CALENDAR, len(operands) - 1)
        # The calendar's numbers only ever multiply or divide.
        is_constant &= operand not in _CALENDAR or bool(
            re.search(rf"[*×/÷] ?{operand:g}\b|\b{operand:g} ?[*×]", expression)
        )
        if operand not in quoted and not (is_constant and (quoted or set(operands) == {1})):
            raise WrongCalculation(f"{operand:.10g} in {expression} is in none of the quotes")


def _amount(text: str) -> Figure | None:
    """The first number of the text, with its scale and unit if it has them."""
    if not (number := NUMBER.search(text)):
        return None
    sign = -1 if re.search(r"[-−–(]\D{0,3}$", text[: number.start()]) else 1
    for figure in find_figures(text):
        if figure.number == number[0] and figure.kind not in NAMING:
            return replace(figure, value=sign * abs(figure.value))
    step = 10.0 ** -len(number[0].partition(".")[2])
    return Figure(
        *number.span(), number[0], "count", sign * numbers_in(number[0])[0], step=step, number=number[0]
    )


def _readings(
    worked: Figure | None, expression: str, arithmetic: str, stated: Figure, values: Values
) -> list[float]:
    """What the expression may come to in the stated result's unit. It has its operands' scale and unit, if they have one."""
    if not worked:
        return []
    operands = numbers_in(arithmetic)
    quoted = [one for one in values.figures if set(operands).intersection(numbers_in(one.number))]
    is_sum = not re.search("[*/]", arithmetic)
    scales = {one.scale for one in quoted if is_sum and not values.has_table}
    if max(scales, default=1) == 1:
        scales = {stated.scale, worked.scale, *[1e3, 1e6, 1e9] * (values.has_table and stated.scale > 1)}
    if worked.scale not in (1, *scales):
        return []
    if is_sum and (own := [one for one in quoted if one.unit and converts(stated, one)]):
        if not worked.unit:
            worked = replace(worked, kind=own[0].kind, unit=own[0].unit)
        elif worked.kind == own[0].kind and worked.unit not in {one.unit for one in own}:
            return []
    amounts = [worked.value * by for by in ({1.0, *scales} if worked.scale == 1 else {1.0})]
    if worked.unit and stated.unit:
        if not converts(stated, worked):
            return []
        # A change of temperature converts without the offset between the scales.
        offsets = {0.0, value_as(worked, stated, 0)}
        return [value_as(worked, stated, amount) - offset for amount in amounts for offset in offsets]
    if stated.kind == "percent" and ("/" in arithmetic or len(operands) == 1) and 100 not in operands:
        amounts.append(worked.value * 100)
    return amounts + [amount / 100 for amount in amounts if "%" in expression and "*" in arithmetic]
