"""The options that argparse, click and typer code declares."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from factcrew.code.index.codebase import Codebase
from factcrew.code.index.settings import UNKNOWN, constants_behind, evaluate
from factcrew.code.index.symbols import Function, Quote, Symbol, dotted, last_name

_SWITCH_ACTIONS = {"store_true", "store_false", "store_const", "append_const", "count", "help", "version"}
_BOTH_WAYS = "BooleanOptionalAction"


@dataclass(frozen=True)
class Option:
    """One without names has names that are worked out at run time."""

    names: tuple[str, ...]
    module: Symbol
    quote: Quote
    default: Any = UNKNOWN
    spelling: str = ""
    help: ast.expr | None = None
    choices: tuple[Any, ...] = ()
    takes_value: bool = True
    default_quotes: tuple[Quote, ...] = ()  # where the default is spelled, if not in `quote`

    @property
    def label(self) -> str:
        return next((name for name in self.names if name.startswith("--")), self.names[0])

    @property
    def key(self) -> str:
        return f"{self.quote.source}:{self.quote.line}:{self.label}"


@lru_cache(maxsize=64)
def declared_options(code: Codebase, module: Symbol) -> list[Option]:
    if not any(word in module.file.text for word in ("add_argument", "click", "typer")):
        return []
    nodes = list(ast.walk(module.node))
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    reset = {word.arg for call in calls if last_name(call.func) == "set_defaults" for word in call.keywords}
    found = [_of_call(code, module, call, reset) for call in calls]
    for function in nodes if "typer" in module.file.text else ():
        if isinstance(function, Function):
            found += _of_typer(code, module, function, calls)
    return [option for option in found if option]


def origin(module: Symbol, node: ast.expr) -> str:
    """The full name of something imported."""
    head, dot, rest = dotted(node).partition(".")
    member = module.members.get(head)
    return (member.target if member and member.kind == "import" else head) + dot + rest


def _is_from(module: Symbol, node: ast.expr, library: str, name: str) -> bool:
    full = origin(module, node)
    return full.endswith(f".{name}") and library in full.partition(".")[0]


def _keywords(call: ast.Call | None) -> dict[str | None, ast.expr]:
    return {word.arg: word.value for word in call.keywords} if call else {}


def _value(code: Codebase, module: Symbol, node: ast.expr | None) -> Any:
    """A name in lower case may be a local variable, whatever the module calls by that name."""
    names = (one.id for one in ast.walk(node) if isinstance(one, ast.Name)) if node else ()
    is_local = any(not name.isupper() and name in _locals(module) for name in names)
    return UNKNOWN if is_local else evaluate(code, node, module)


@lru_cache(maxsize=64)
def _locals(module: Symbol) -> set[str]:
    functions = (node for node in ast.walk(module.node) if isinstance(node, Function))
    return {
        one.arg if isinstance(one, ast.arg) else one.id
        for function in functions
        for one in ast.walk(function)
        if isinstance(one, ast.arg) or (isinstance(one, ast.Name) and isinstance(one.ctx, ast.Store))
    }


def _spelling(code: Codebase, module: Symbol, node: ast.expr | None, whole: Quote) -> tuple[Quote, ...]:
    own = module.file.quote(node.lineno, node.end_lineno) if node else whole
    return (*[own] * (own.text not in whole.text), *constants_behind(code, node, module))


def _names(code: Codebase, module: Symbol, nodes: list[ast.expr]) -> list[str] | None:
    """None if any cannot be known. Click writes a pair of switches as `--shout/--no-shout`."""
    values = [_value(code, module, node) for node in nodes]
    if not all(isinstance(value, str) for value in values):
        return None
    return [name.strip() for value in values for name in value.split("/") if name.strip().startswith("-")]


def _of_call(code: Codebase, module: Symbol, call: ast.Call, reset: set[str | None]) -> Option | None:
    words, declared = _keywords(call), call.args
    if _is_from(module, call.func, "click", "Option"):
        listed = next(iter(declared), words.get("param_decls", call))
        declared = listed.elts if isinstance(listed, ast.List | ast.Tuple) else [listed]
    elif last_name(call.func) != "add_argument" and not _is_from(module, call.func, "click", "option"):
        return None
    quote = module.file.quote(call.lineno, call.end_lineno)
    names = _names(code, module, declared)
    if not names:
        return Option((), module, quote) if names is None else None
    action = getattr(words.get("action"), "value", None)
    action = action if isinstance(action, str) else last_name(words.get("action"))
    default = _value(code, module, words.get("default"))
    is_flag = action == "store_true" or _value(code, module, words.get("is_flag")) is True
    is_pair = action == _BOTH_WAYS or any("/" in ast.unparse(node) for node in declared)
    if is_flag and "default" not in words and not {None, "dest"} & words.keys():
        default = False
    stored = [
        getattr(words.get("dest"), "value", None),
        *(one.lstrip("-").replace("-", "_") for one in names),
    ]
    # The default of these belongs to the variable that they write to, and says nothing of the option itself.
    is_indirect = action in ("store_false", "store_const") or "flag_value" in words
    if is_indirect or reset & set(filter(None, stored)) or (None in reset):
        default = UNKNOWN
    if action == _BOTH_WAYS:
        names += [f"--no-{name[2:]}" for name in names if name.startswith("--")]
    kind = words.get("type")
    listing = kind.args[0] if isinstance(kind, ast.Call) and kind.args else words.get("choices")
    choices = _value(code, module, listing)
    return Option(
        tuple(names),
        module,
        quote,
        default,
        ast.unparse(words["default"]) if "default" in words else "",
        words.get("help"),
        tuple(choices) if isinstance(choices, list | tuple | set) else (),
        takes_value=not (is_flag or is_pair or is_indirect or action in _SWITCH_ACTIONS or "count" in words),
        default_quotes=_spelling(code, module, words.get("default"), quote) if default is not UNKNOWN else (),
    )


def _of_typer(code: Codebase, module: Symbol, function: Function, calls: list[ast.Call]) -> Iterator[Option]:
    """A command's parameter is an option if it is marked as one, or has a plain default."""
    registrars = [one.func for one in function.decorator_list if isinstance(one, ast.Call)]
    for call in (one for one in calls if function.name in map(dotted, one.args)):
        registrars.append(call.func.func if isinstance(call.func, ast.Call) else call.func)
    is_command = any(
        last_name(one) in ("command", "callback") or _is_from(module, one, "typer", "run")
        for one in registrars
    )
    arguments = function.args
    defaults = [*[None] * (len(arguments.args) - len(arguments.defaults)), *arguments.defaults]
    pairs = zip([*arguments.args, *arguments.kwonlyargs], [*defaults, *arguments.kw_defaults], strict=False)
    for parameter, default in pairs:
        alias = code.resolve(dotted(parameter.annotation), module)
        annotation, home = (alias.value, alias.module) if alias.value else (parameter.annotation, module)
        marks = [(home, one) for one in ast.walk(annotation or ast.Pass())] + [
            (module, default or ast.Pass())
        ]
        mark = next(
            (
                one
                for scope, one in marks
                if isinstance(one, ast.Call)
                and any(_is_from(scope, one.func, "typer", name) for name in ("Option", "Argument"))
            ),
            None,
        )
        if (last_name(mark.func) == "Argument") if mark else not (is_command and default):
            continue
        quote = module.file.quote(parameter.lineno, (default or parameter).end_lineno)
        words, declared = _keywords(mark), list(mark.args) if mark else []
        if mark is default:
            default = declared.pop(0) if declared else words.get("default")
        names = _names(code, module, declared)
        value = _value(code, module, default)
        is_switch = isinstance(value, bool) or "bool" in ast.unparse(annotation or ast.Pass())
        if names == []:
            name = parameter.arg.lower().replace("_", "-")
            names = [f"--{name}", *[f"--no-{name}"] * is_switch]
        yield Option(
            tuple(names or ()),
            module,
            quote,
            UNKNOWN if value is ... else value,
            ast.unparse(default) if default else "",
            None if alias.value else words.get("help"),
            takes_value=not is_switch,
            default_quotes=_spelling(code, module, default, quote) if value is not UNKNOWN else (),
        )
