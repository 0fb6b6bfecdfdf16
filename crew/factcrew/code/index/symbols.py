"""What one Python file defines."""

import ast
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from factcrew.documents.positions import line_starts
from factcrew.documents.python import parse

Function = ast.FunctionDef | ast.AsyncFunctionDef
Kind = Literal["module", "class", "function", "attribute", "import", "foreign"]

_QUOTED_LINES = 12


class Quote(NamedTuple):
    source: str
    line: int
    text: str


@dataclass(eq=False)
class SourceFile:
    name: str
    text: str

    @cached_property
    def starts(self) -> list[int]:
        return [*line_starts(self.text), len(self.text)]

    def line(self, number: int) -> str:
        return self.text[self.starts[number - 1] : self.starts[min(number, len(self.starts) - 1)]]

    def offset(self, line: int, column: int) -> int:
        """The syntax tree counts columns in UTF-8 bytes."""
        return self.starts[line - 1] + len(self.line(line).encode()[:column].decode(errors="ignore"))

    def extent(self, node: ast.expr | ast.keyword | ast.alias) -> tuple[int, int]:
        start = self.offset(node.lineno, node.col_offset)
        return start, self.offset(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def quote(self, first: int, last: int | None = None) -> Quote:
        numbers = range(first, min(last or first, first + _QUOTED_LINES - 1) + 1)
        return Quote(self.name, first, " ".join("".join(map(self.line, numbers)).split()))

    def comment(self, number: int) -> str:
        """The comment that ends a line, else the one on the line above."""
        own = re.search(r"\s#:? ([^\"'\n]*)$", self.line(number).rstrip())
        above = re.match(r"\s*#:? (.*)", self.line(number - 1)) if number > 1 else None
        found = own or above
        return found[1].strip() if found else ""


@dataclass(eq=False)
class Symbol:
    """A module, or something defined in one. `foreign` stands for whatever cannot be known from the sources."""

    kind: Kind
    name: str
    file: SourceFile
    node: ast.AST
    parent: "Symbol | None" = None
    members: dict[str, "Symbol"] = field(default_factory=dict)
    target: str = ""  # what an import names
    value: ast.expr | None = None  # what an attribute is set to
    stars: list[str] = field(default_factory=list)  # modules from which a module imports everything
    rebound: bool = False  # the name is bound more than once, so this definition may not be the one in force

    @property
    def module(self) -> "Symbol":
        return self.parent.module if self.parent else self

    @property
    def owner(self) -> "Symbol | None":
        """The class that it is a member of."""
        return self.parent if self.parent and self.parent.kind == "class" else None

    @property
    def label(self) -> str:
        return f"{self.owner.label}.{self.name}" if self.owner else self.name

    @property
    def line(self) -> int:
        return getattr(self.node, "lineno", 1)

    @property
    def key(self) -> str:
        return f"{self.file.name}:{self.line}:{self.label}"

    @property
    def decorators(self) -> list[str]:
        nodes = getattr(self.node, "decorator_list", [])
        return [last_name(node.func if isinstance(node, ast.Call) else node) for node in nodes]

    @property
    def docstring(self) -> ast.Constant | None:
        first = next(iter(getattr(self.node, "body", [])), None)
        if isinstance(first, ast.Expr) and isinstance(first.value, ast.Constant):
            return first.value if isinstance(first.value.value, str) else None
        return None

    def quote(self) -> Quote:
        """The lines that define it, without any body or docstring."""
        node = self.node
        if isinstance(node, ast.Module):
            code = node.body[bool(self.docstring) :] or node.body
            return self.file.quote(code[0].lineno if code else 1)
        if isinstance(node, Function | ast.ClassDef):
            return self.file.quote(self.line, max(self.line, node.body[0].lineno - 1))
        return self.file.quote(self.line, getattr(node, "end_lineno", None))

    def walk(self) -> Iterator["Symbol"]:
        yield self
        for member in self.members.values():
            if member.kind != "import":
                yield from member.walk()


FOREIGN = Symbol("foreign", "", SourceFile("", ""), ast.Pass())


def dotted(node: ast.AST | None) -> str:
    """`a.b.c` for a chain of names, else nothing."""
    if isinstance(node, ast.Attribute) and (head := dotted(node.value)):
        return f"{head}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def last_name(node: ast.AST | None) -> str:
    return node.attr if isinstance(node, ast.Attribute) else dotted(node)


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """What runs as part of a body, which leaves out nested functions and classes."""
    waiting = list(reversed(getattr(node, "body", [])))
    while waiting:
        yield (current := waiting.pop())
        if not isinstance(current, Function | ast.ClassDef | ast.Lambda):
            waiting += reversed(list(ast.iter_child_nodes(current)))


def read_module(name: str, file: SourceFile, *, is_package: bool = False) -> Symbol:
    """Raises SyntaxError."""
    tree = parse(file.text)
    module = Symbol("module", name, file, tree)
    _collect(module, tree.body, name if is_package else name.rpartition(".")[0])
    return module


def _statements(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """A body with its `if`, `try` and the like opened up."""
    for node in body:
        yield node
        if not isinstance(node, Function | ast.ClassDef):
            inner = ast.iter_child_nodes(node)
            yield from _statements(one for one in inner if not isinstance(one, ast.expr))


def _collect(scope: Symbol, body: list[ast.stmt], package: str) -> None:
    for node in _statements(body):
        if isinstance(node, ast.ClassDef):
            _collect(_bind(scope, "class", node.name, node), node.body, package)
        elif isinstance(node, Function):
            _bind(scope, "function", node.name, node)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for name, target in imported(node, package):
                if name == "*":
                    scope.stars.append(target.removesuffix(".*"))
                else:
                    _bind(scope, "import", name, node).target = target
        else:
            for place, value in assignments(node):
                if isinstance(place, ast.Name):
                    _bind(scope, "attribute", place.id, node).value = value
                elif isinstance(place, ast.Attribute) and (owner := scope.members.get(dotted(place.value))):
                    _bind(owner, "attribute", place.attr, node).value = value
    if scope.kind == "class":
        _collect_instance_attributes(scope, body)


def _collect_instance_attributes(scope: Symbol, body: list[ast.stmt]) -> None:
    for node in (one for method in body if isinstance(method, Function) for one in _statements(method.body)):
        for place, value in assignments(node):
            if isinstance(place, ast.Attribute) and dotted(place.value) in ("self", "cls"):
                if place.attr not in scope.members:
                    _bind(scope, "attribute", place.attr, node).value = value
                elif not scope.members[place.attr].node.col_offset <= body[0].col_offset:  # type: ignore[attr-defined]
                    scope.members[place.attr].rebound = True


def _bind(scope: Symbol, kind: Kind, name: str, node: ast.AST) -> Symbol:
    symbol = Symbol(kind, name, scope.file, node, scope)
    earlier = scope.members.get(name)
    if earlier and {"setter", "deleter"} & set(symbol.decorators):
        return symbol
    symbol.rebound = earlier is not None and "overload" not in earlier.decorators
    if earlier and kind == "attribute" and earlier.kind in ("class", "function"):
        earlier.rebound = True
    else:
        scope.members[name] = symbol
    return symbol


def imported(node: ast.Import | ast.ImportFrom, package: str = "") -> Iterator[tuple[str, str]]:
    """Each name that an import binds, with the full name of what it is bound to."""
    for alias in node.names:
        if isinstance(node, ast.Import):
            top = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (top, top)
        else:
            base = package.rsplit(".", node.level - 1)[0] if node.level else ""
            yield alias.asname or alias.name, ".".join(filter(None, (base, node.module, alias.name)))


def assignments(node: ast.AST) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    """What a statement assigns to, with the value where that is plain to see."""
    if isinstance(node, ast.AnnAssign):
        yield node.target, node.value
    elif isinstance(node, ast.AugAssign):
        yield node.target, None
    elif isinstance(node, ast.Assign):
        for target in node.targets:
            if isinstance(target, ast.Tuple | ast.List):
                yield from ((part, None) for part in target.elts)
            else:
                yield target, node.value
