"""What a function does: how it ends and when, whether it removes anything, what it reads from the environment."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from factcrew.code.index.codebase import Codebase
from factcrew.code.index.settings import evaluate, name_words
from factcrew.code.index.signatures import signature
from factcrew.code.index.symbols import FOREIGN, Function, Quote, Symbol, dotted, last_name, own_nodes

_COMPARISONS: dict[type, str] = {
    ast.Gt: "is larger than",
    ast.GtE: "reaches",
    ast.Lt: "is less than",
    ast.LtE: "is at most",
    ast.Eq: "is",
    ast.NotEq: "is not",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "is already in",
    ast.NotIn: "is missing from",
}
_HARMLESS = {
    *(
        "len",
        "isinstance",
        "min",
        "max",
        "sorted",
        "list",
        "tuple",
        "dict",
        "set",
        "sum",
        "any",
        "all",
        "bool",
    ),
    *(
        "str",
        "repr",
        "range",
        "enumerate",
        "get",
        "items",
        "keys",
        "values",
        "copy",
        "format",
        "join",
        "strip",
    ),
    *("lower", "upper", "startswith", "endswith", "append", "split", "round", "abs", "time", "monotonic"),
}
_REMOVERS = {"pop", "popleft", "popitem", "remove", "discard", "clear", "heappop", "unlink", "rmtree"}
_DEPTH = 3


@dataclass(frozen=True)
class Ending:
    """A `raise` or `return`. `name` is the exception or the literal, and empty if it is neither."""

    raises: bool
    name: str
    condition: str
    quote: Quote
    message: str = ""
    is_direct: bool = True


def body_of(code: Codebase, symbol: Symbol) -> Symbol:
    """A class acts through its constructor."""
    return signature(code, symbol).holder if symbol.kind == "class" else symbol


def in_words(node: ast.expr) -> str:
    if isinstance(node, ast.BoolOp):
        return (" and " if isinstance(node.op, ast.And) else " or ").join(map(in_words, node.values))
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        if dotted(node.operand):
            return f"{in_words(node.operand)} is empty"
        is_type = isinstance(node.operand, ast.Call) and dotted(node.operand.func) == "isinstance"
        return f"{'the type is wrong for' if is_type else 'not'} {in_words(node.operand)}"
    if isinstance(node, ast.Compare):
        steps = zip(node.ops, node.comparators, strict=True)
        rest = " and ".join(f"{_COMPARISONS[type(sign)]} {in_words(other)}" for sign, other in steps)
        return re.sub(r"is less than 0$", "is negative", f"{in_words(node.left)} {rest}")
    if isinstance(node, ast.Constant):
        return repr(node.value)
    text = re.sub(r"\b(?:self|cls|len|isinstance)\b", "", ast.unparse(node))
    return name_words(text)


def endings(code: Codebase, function: Symbol, depth: int = _DEPTH) -> list[Ending]:
    """Its own, then what the functions that it calls raise."""
    found = list(_endings(function, getattr(function.node, "body", []), "", 0))
    for callee in dict.fromkeys(_callees(code, function)) if depth else ():
        if callee is not FOREIGN and callee is not function:
            found += [replace(one, is_direct=False) for one in endings(code, callee, depth - 1) if one.raises]
    return found


def _endings(function: Symbol, body: list[ast.stmt], condition: str, first: int) -> Iterator[Ending]:
    for node in body:
        if isinstance(node, ast.Raise | ast.Return):
            quote = function.file.quote(
                first if 0 <= node.lineno - first < 4 else node.lineno, node.end_lineno
            )
            yield from _ending(node, condition, quote)
        elif isinstance(node, ast.If):
            yield from _endings(function, node.body, in_words(node.test), node.lineno)
            yield from _endings(function, node.orelse, "", 0)
        elif not isinstance(node, Function | ast.ClassDef):
            for part in ("body", "orelse", "finalbody"):
                yield from _endings(function, getattr(node, part, []), condition, first)
            for case in getattr(node, "cases", []):
                yield from _endings(function, case.body, "", 0)
            for handler in getattr(node, "handlers", []):
                caught = last_name(handler.type)
                cause = "the key is missing" if caught == "KeyError" else f"there is a {name_words(caught)}"
                yield from _endings(function, handler.body, cause, handler.lineno)


def _ending(node: ast.Raise | ast.Return, condition: str, quote: Quote) -> Iterator[Ending]:
    if isinstance(node, ast.Raise):
        name = last_name(node.exc.func if isinstance(node.exc, ast.Call) else node.exc)
        texts = (one.value for one in ast.walk(node) if isinstance(one, ast.Constant))
        message = " ".join(text for text in texts if isinstance(text, str))
        yield Ending(True, name if name.lstrip("_")[:1].isupper() else "", condition, quote, message)
        return
    value = node.value or ast.Constant(None)
    choices = [(value, condition)]
    if isinstance(value, ast.IfExp):
        choices = [(value.body, ""), (value.orelse, in_words(ast.UnaryOp(ast.Not(), value.test)))]
    for choice, when in choices:
        yield Ending(False, repr(choice.value) if isinstance(choice, ast.Constant) else "", when, quote)


def _callees(code: Codebase, function: Symbol) -> Iterator[Symbol]:
    """What it calls, with FOREIGN for each call that cannot be followed and might do anything."""
    thrown = {node.exc for node in own_nodes(function.node) if isinstance(node, ast.Raise)}
    for node in own_nodes(function.node):
        if isinstance(node, ast.Call) and node not in thrown:
            head, _, rest = dotted(node.func).partition(".")
            if head in ("self", "cls") and function.owner and rest.isidentifier():
                callee = code.member(function.owner, rest) or FOREIGN
            else:
                callee = code.resolve(dotted(node.func), function.module)
            callee = body_of(code, callee)
            if callee.kind == "function":
                yield callee
            elif last_name(node.func) not in _HARMLESS:
                yield FOREIGN


def is_transparent(code: Codebase, function: Symbol, depth: int = _DEPTH) -> bool:
    """Whether everything that it calls can be read too."""
    callees = set(_callees(code, function))
    return all(depth and one is not FOREIGN and is_transparent(code, one, depth - 1) for one in callees)


def removal(function: Symbol) -> Quote | None:
    """Where it takes something out of the object's own state."""
    for node in own_nodes(function.node):
        is_call = isinstance(node, ast.Call) and last_name(node.func) in _REMOVERS
        if isinstance(node, ast.Call | ast.Delete) and (is_call or isinstance(node, ast.Delete)):
            if "self." in ast.unparse(node):
                return function.file.quote(node.lineno)
    return None


def only_reads(code: Codebase, function: Symbol) -> bool:
    nodes = list(own_nodes(function.node))
    writes = any(
        isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load)
        for node in nodes
    )
    gives = any(isinstance(node, ast.Return) and "self." in ast.unparse(node) for node in nodes)
    return gives and not writes and not list(_callees(code, function))


def variables_read(code: Codebase, symbol: Symbol) -> dict[str, Quote]:
    """The environment variables that it reads. One whose name is worked out at run time is under ""."""
    found: dict[str, Quote] = {}
    for node in ast.walk(symbol.node) if "env" in symbol.file.text else ():
        key = None
        if isinstance(node, ast.Subscript) and last_name(node.value) == "environ":
            key = node.slice
        elif (
            isinstance(node, ast.Call)
            and node.args
            and re.search(r"(?:getenv|environ\.get)$", dotted(node.func))
        ):
            key = node.args[0]
        if key:
            name = evaluate(code, key, symbol)
            found.setdefault(name if isinstance(name, str) else "", symbol.file.quote(key.lineno))
    return found
