"""What a function or class can be called with."""

import ast
from dataclasses import dataclass, field

from factcrew.code.index.codebase import Codebase, is_rewritten
from factcrew.code.index.symbols import Function, Symbol, last_name

_KEEP_SIGNATURE = {
    *("staticmethod", "classmethod", "abstractmethod", "override", "final", "deprecated", "no_type_check"),
    *("cache", "lru_cache", "contextmanager", "asynccontextmanager"),
}
_RECORD_DECORATORS = {"dataclass", "define", "frozen"}
_RECORD_BASES = {"NamedTuple", "BaseModel", "BaseSettings"}


@dataclass(frozen=True)
class Parameter:
    name: str
    holder: Symbol  # the function, or the class of a field
    line: int
    default: ast.expr | None = None
    keyword_only: bool = False


@dataclass
class Signature:
    """`is_open` means that names beyond these may be accepted."""

    holder: Symbol
    parameters: dict[str, Parameter] = field(default_factory=dict)
    starred: list[str] = field(default_factory=list)  # the names of *args and **kwargs
    is_open: bool = False


def signature(code: Codebase, symbol: Symbol) -> Signature:
    if isinstance(symbol.node, Function):
        return _of_function(symbol, symbol.node.args)
    if symbol.kind != "class":
        return Signature(symbol, is_open=True)
    lineage = code.lineage(symbol)
    is_uncertain = symbol.rebound or any(is_rewritten(cls) or "__new__" in cls.members for cls in lineage)
    for at, cls in enumerate(lineage):
        maker = cls.members.get("__init__") or cls.members.get("__new__")
        if maker:
            found = signature(code, maker)
            if found.is_open and lineage[at + 1 :]:
                found.parameters = signature(code, lineage[at + 1]).parameters | found.parameters
            found.is_open |= is_uncertain or (at > 0 and bool(code.foreign_bases(symbol)))
            return found
        if _RECORD_DECORATORS & set(cls.decorators) or _RECORD_BASES & set(code.foreign_bases(cls)):
            is_open = is_uncertain or bool(set(code.foreign_bases(symbol)) - {"NamedTuple"})
            return Signature(cls, _fields(lineage[at:]), is_open=is_open)
    return Signature(symbol, is_open=is_uncertain or bool(code.foreign_bases(symbol)))


def is_wrapped(function: Symbol) -> bool:
    """Whether a call may reach something other than this definition."""
    return bool(set(function.decorators) - _KEEP_SIGNATURE) or function.rebound


def _of_function(symbol: Symbol, arguments: ast.arguments) -> Signature:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults]
    pairs = zip([*positional, *arguments.kwonlyargs], [*defaults, *arguments.kw_defaults], strict=True)
    parameters = [
        Parameter(one.arg, symbol, one.lineno, value, one in arguments.kwonlyargs) for one, value in pairs
    ]
    is_bound = bool(symbol.owner and positional) and "staticmethod" not in symbol.decorators
    return Signature(
        symbol,
        {parameter.name: parameter for parameter in parameters[is_bound:]},
        [one.arg for one in (arguments.vararg, arguments.kwarg) if one],
        is_open=bool(arguments.kwarg) or is_wrapped(symbol),
    )


def _fields(lineage: list[Symbol]) -> dict[str, Parameter]:
    return {
        name: Parameter(name, cls, member.line, _field_default(member.value))
        for cls in reversed(lineage)
        for name, member in cls.members.items()
        if isinstance(member.node, ast.AnnAssign)
    }


def _field_default(value: ast.expr | None) -> ast.expr | None:
    if isinstance(value, ast.Call) and last_name(value.func) in ("field", "Field"):
        return next(
            (word.value for word in value.keywords if word.arg == "default"), next(iter(value.args), value)
        )
    return value
