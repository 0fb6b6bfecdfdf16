"""The values that code fixes: defaults of parameters, constants and class attributes."""

import ast
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from factcrew.code.index.codebase import Codebase
from factcrew.code.index.signatures import Parameter, signature
from factcrew.code.index.symbols import Quote, Symbol, assignments, dotted, last_name, own_nodes

UNKNOWN: Any = object()

_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
}
_UNITS = {
    "milliseconds": "ms|msecs?|millis|milliseconds?",
    "seconds": "s|secs?|seconds?",
    "minutes": "mins|minutes?",
    "hours": "h|hrs?|hours?",
    "days": "days?",
    "bytes": "bytes",
    "KiB": "ki?b",
    "MiB": "mi?b",
    "GiB": "gi?b",
    "percent": "pct|percent",
}
_LARGEST = 1e30
_DEEPEST = 12


@dataclass(frozen=True)
class Setting:
    name: str
    holder: Symbol
    quotes: tuple[Quote, ...]
    value: Any = UNKNOWN
    spelling: str = ""  # the expression as the code has it; empty for a parameter without a default
    fallback: Any = UNKNOWN  # what the body puts in place of a None
    unit: str = ""
    comment: str = ""
    is_parameter: bool = False

    @property
    def effective(self) -> Any:
        return self.fallback if self.value is None else self.value


def name_words(name: str) -> str:
    """`PayloadTooLarge` and `payload_too_large` alike as "payload too large"."""
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)).lower()


def unit_named(word: str) -> str:
    return next((unit for unit, spellings in _UNITS.items() if re.fullmatch(spellings, word)), "")


def evaluate(code: Codebase, node: ast.expr | None, scope: Symbol, depth: int = 0) -> Any:
    """A literal, arithmetic on literals or a constant that holds one; else UNKNOWN."""
    if node is None or depth > _DEEPEST:
        return UNKNOWN
    if name := dotted(node):
        found = code.resolve(name, scope)
        is_member = found.owner and any(
            "Enum" in base or "Flag" in base for base in code.foreign_bases(found.owner)
        )
        return UNKNOWN if found.rebound or is_member else evaluate(code, found.value, found.module, depth + 1)
    try:
        if isinstance(node, ast.BinOp):
            left, right = (evaluate(code, side, scope, depth + 1) for side in (node.left, node.right))
            limit = 100 if isinstance(node.op, ast.Pow | ast.LShift) else _LARGEST
            return (
                _ARITHMETIC[type(node.op)](left, right)
                if abs(left) < _LARGEST and abs(right) < limit
                else UNKNOWN
            )
        return ast.literal_eval(node)
    except (ValueError, TypeError, KeyError, ArithmeticError, RecursionError):
        return UNKNOWN


def constants_behind(code: Codebase, node: ast.expr | None, scope: Symbol, depth: int = 0) -> list[Quote]:
    """The definitions that `evaluate` follows."""
    if isinstance(node, ast.BinOp):
        return [one for side in (node.left, node.right) for one in constants_behind(code, side, scope, depth)]
    found = code.resolve(dotted(node), scope)
    if found.kind != "attribute" or depth > _DEEPEST:
        return []
    return [found.quote(), *constants_behind(code, found.value, found.module, depth + 1)]


@lru_cache(maxsize=512)
def settings_of(code: Codebase, symbol: Symbol) -> dict[str, Setting]:
    """A callable's parameters, a class's attributes, a module's constants, or a constant itself."""
    if symbol.kind == "attribute":
        return {symbol.name: _of_attribute(code, symbol)}
    scopes = reversed(code.lineage(symbol)) if symbol.kind == "class" else [symbol]
    found = {
        name: _of_attribute(code, member)
        for scope in scopes
        for name, member in scope.members.items()
        if member.kind == "attribute"
    }
    return found | {
        name: _of_parameter(code, one) for name, one in signature(code, symbol).parameters.items()
    }


def namesakes(code: Codebase, name: str) -> list[tuple[Symbol, Setting]]:
    """Every parameter and class attribute of that name, with what has it."""
    return [
        (one, own[name]) for one in _holders(code).get(name, ()) if name in (own := settings_of(code, one))
    ]


@lru_cache(maxsize=4)
def _holders(code: Codebase) -> dict[str, list[Symbol]]:
    found: dict[str, list[Symbol]] = {}
    for symbol in (one for one in code.symbols if one.kind in ("class", "function")):
        for name in symbol.members | signature(code, symbol).parameters:
            found.setdefault(name, []).append(symbol)
    return found


def preset(code: Codebase, cls: Symbol, setting: Setting) -> Setting:
    """With the value that it has in the one instance of its class that the library uses as a default."""
    found = [
        (one, word.value)
        for one in code.symbols
        if isinstance(one.value, ast.Call) and not one.owner and not one.rebound
        if last_name(one.value.func) == cls.name and code.resolve(dotted(one.value.func), one.module) is cls
        for word in one.value.keywords
        if word.arg == setting.name and _is_a_default(code, one)
    ]
    if len(found) != 1:
        return setting
    instance, node = found[0]
    value, behind = evaluate(code, node, instance.module), constants_behind(code, node, instance.module)
    return replace(setting, fallback=value, quotes=(instance.quote(), *behind, *setting.quotes))


def _is_a_default(code: Codebase, constant: Symbol) -> bool:
    functions = (one for one in code.symbols if one.kind == "function")
    parameters = (one for function in functions for one in signature(code, function).parameters.values())
    return any(last_name(one.default) == constant.name for one in parameters)


@lru_cache(maxsize=512)
def constants_used(code: Codebase, symbol: Symbol) -> list[Symbol]:
    names = (dotted(node) for node in ast.walk(symbol.node) if last_name(node).isupper())
    found = (code.resolve(re.sub(r"^(?:self|cls)\.", "", name), symbol) for name in names)
    return [one for one in found if one.kind == "attribute"]


def _of_attribute(code: Codebase, symbol: Symbol) -> Setting:
    # A name in a method is most likely one of its parameters, whatever else shares that name.
    is_local = any(dotted(place).startswith("self.") for place, _ in assignments(symbol.node))
    is_unsure = symbol.rebound or (is_local and not isinstance(symbol.value, ast.Constant))
    setting = Setting(symbol.name, symbol, (symbol.quote(),), comment=symbol.file.comment(symbol.line))
    return _valued(code, setting, None if is_unsure else symbol.value)


def _of_parameter(code: Codebase, parameter: Parameter) -> Setting:
    holder, name, file = parameter.holder, parameter.name, parameter.holder.file
    kept = holder.owner.members.get(name) if holder.owner else None
    comment = file.comment(parameter.line) or (file.comment(kept.line) if kept else "")
    quote = file.quote(parameter.line, getattr(parameter.default, "end_lineno", None))
    setting = _valued(
        code, Setting(name, holder, (quote,), comment=comment, is_parameter=True), parameter.default
    )
    if setting.value is None and (stand_in := _stand_in(holder, name)):
        fallback = evaluate(code, stand_in, holder.module)
        behind = constants_behind(code, stand_in, holder.module) if fallback is not UNKNOWN else []
        return replace(
            setting, fallback=fallback, quotes=(*setting.quotes, file.quote(stand_in.lineno), *behind)
        )
    return setting


def _valued(code: Codebase, setting: Setting, node: ast.expr | None) -> Setting:
    holder = setting.holder
    unit = unit_named(name_words(setting.name).rpartition(" ")[2])
    if isinstance(node, ast.Call) and last_name(node.func) == "timedelta" and len(node.keywords) == 1:
        unit, node = unit_named(node.keywords[0].arg or ""), node.keywords[0].value
    scope = holder.owner if holder.owner and dotted(node) not in (setting.name, "") else holder.module
    if scope.kind == "class" and not dotted(node).isupper():
        scope = holder.module
    value = evaluate(code, node, scope)
    hints, quotes = setting.comment, setting.quotes
    if value is not UNKNOWN and dotted(node):
        constant = code.resolve(dotted(node), scope)
        hints += f" {name_words(constant.name)} {constant.file.comment(constant.line)}"
    quotes += tuple(constants_behind(code, node, scope)) if value is not UNKNOWN else ()
    unit = unit or _unit_hinted(hints, value)
    return replace(setting, value=value, spelling=ast.unparse(node) if node else "", unit=unit, quotes=quotes)


def _unit_hinted(hints: str, value: Any) -> str:
    """In "3600  # 60 minutes", the comment gives the value in another unit."""
    words = re.findall(r"(?:(\d[\d.]* ?|\bone |\ban? )|\b)([a-z]{2,})\b", hints.lower())
    units = {unit_named(word) for amount, word in words if amount.strip() in ("", str(value))} - {""}
    return units.pop() if len(units) == 1 else ""


def _stand_in(function: Symbol, name: str) -> ast.expr | None:
    """X in `name or X`, `X if name is None else name` and `if name is None: name = X`."""
    for node in own_nodes(function.node):
        if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or) and dotted(node.values[0]) == name:
            return node.values[-1]
        if isinstance(node, ast.IfExp | ast.If):
            test = ast.unparse(node.test)
            is_missing = test in (f"{name} is None", f"not {name}")
            if isinstance(node, ast.IfExp) and (is_missing or test in (f"{name} is not None", name)):
                chosen, other = (node.body, node.orelse) if is_missing else (node.orelse, node.body)
                return chosen if dotted(other) == name else None
            if isinstance(node, ast.If) and is_missing:
                return next(
                    (value for place, value in assignments(node.body[0]) if last_name(place) == name), None
                )
    return None
