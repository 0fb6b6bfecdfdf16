"""The names that a module may bind in ways that its statements do not show."""

import ast
import re
from functools import lru_cache
from pathlib import Path

from factcrew.code.index.symbols import Symbol, dotted

_ANY = ""
_WRITES_ANYTHING = re.compile(r"\bsys\.modules\[|\b__dict__\.update\(|\bexec\(")


def may_bind(owner: Symbol, name: str) -> bool:
    """Whether its file may give a module or a class that name."""
    return bool({_ANY, name} & _bound(owner.module, in_classes=owner.kind == "class"))


@lru_cache(maxsize=1024)
def _bound(module: Symbol, *, in_classes: bool) -> frozenset[str]:
    text = module.file.text
    if _WRITES_ANYTHING.search(text):
        return frozenset([_ANY])
    nodes = list(ast.walk(module.node)) if re.search(r"(?:setattr|globals|locals)\(", text) else []
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    classes = {"self", "cls", *(name for name, one in module.members.items() if one.kind == "class")}
    setters = [call.args for call in calls if call.args and dotted(call.func).endswith("setattr")]
    given = [arguments[1:2] for arguments in setters if in_classes or dotted(arguments[0]) not in classes]
    names = {str(one[0].value) if one and isinstance(one[0], ast.Constant) else _ANY for one in given}
    spaces: set[ast.AST] = {call for call in calls if dotted(call.func) in ("globals", "locals")}
    aliasing = [node for node in nodes if isinstance(node, ast.Assign) and node.value in spaces]
    aliases = {dotted(target) for node in aliasing for target in node.targets}
    spaces |= {one for one in nodes if isinstance(one, ast.Name) and one.id in aliases}
    only_read = {
        one.value for one in nodes if isinstance(one, ast.Subscript) and isinstance(one.ctx, ast.Load)
    }
    only_read |= {one for node in aliasing for one in (node.value, *node.targets)}
    is_written = spaces - only_read or any(not alias.isidentifier() for alias in aliases)
    return frozenset(names | {_ANY} if is_written else names)


@lru_cache(maxsize=1024)
def files_beside(module: Symbol) -> frozenset[str]:
    """Their stems. A compiled or unread one is still a module."""
    return frozenset(path.name.partition(".")[0] for path in Path(module.file.name).parent.glob("*"))
