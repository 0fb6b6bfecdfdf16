"""Reads the names and keyword arguments that code examples take from the library."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from factcrew.code.index import Codebase, Symbol
from factcrew.code.index.signatures import is_wrapped, signature
from factcrew.code.index.symbols import FOREIGN, Function, SourceFile, dotted, imported, own_nodes
from factcrew.documents.python import parse
from factcrew.handoffs import Probe

_PROMPT = re.compile(r"^[ \t]*(?:>>>|\.\.\.)(?: |$)")
SHOWS_FAILURE = re.compile(
    r"(?:Type|Attribute|Import)Error|#.*\b(?i:before|old|wrong|removed|deprecated|fails)\b"
)


class Use(NamedTuple):
    """The probes of one line's expression, which stands at `start:end` of the example."""

    start: int
    end: int
    claim: str
    probe: Probe


class Value(NamedTuple):
    symbol: Symbol = FOREIGN
    is_instance: bool = False
    is_declared: bool = False  # only a return annotation gives its class


def runnable(example: str) -> tuple[str, list[int]]:
    """The example without prompts, output and indentation, and where each of its lines begins in the example."""
    is_session = any(line.lstrip().startswith(">>>") for line in example.split("\n"))
    filled = [line for line in example.split("\n") if line.strip()]
    indent = min((len(line) - len(line.lstrip()) for line in filled), default=0)
    lines, starts, at = [], [], 0
    for line in example.split("\n"):
        prompt = _PROMPT.match(line)
        cut = min(indent, len(line)) if not is_session else prompt.end() if prompt else len(line)
        lines.append(line[cut:].replace("\r", " "))
        starts.append(at + cut)
        at += len(line) + 1
    return "\n".join(lines), starts


class Examples:
    """Follows one document's examples in order, since each may use what an earlier one imported or assigned."""

    def __init__(self, code: Codebase, module: Symbol | None = None) -> None:
        """`module` is the one whose names a docstring's examples may use without importing them."""
        self._code, self._module = code, module
        self._names: dict[str, Value] = {}
        self._assigned: set[str] = set()  # in the example at hand
        self._found: list[tuple[int, int, str, Probe]] = []
        self._file = SourceFile("", "")

    def read(self, example: str) -> list[Use]:
        text, starts = runnable(example)
        # Docs write `f(a=1, ...)`, which Python refuses.
        text = re.sub(r"(?<=,)(\s*)\.\.\.(?=\s*\))", r"\1   ", text)
        self._file, self._found, self._assigned = SourceFile("", text), [], set()
        try:
            self._visit(parse(text))
        except (SyntaxError, RecursionError):
            return []
        if SHOWS_FAILURE.search(example):
            return []

        def place(offset: int) -> int:
            line = text.count("\n", 0, offset)
            return starts[line] + offset - self._file.starts[line]

        return [
            Use(
                place(start),
                place(end),
                claim,
                probe.model_copy(update={"start": place(probe.start), "end": place(probe.end)}),
            )
            for start, end, claim, probe in sorted(self._found, key=lambda found: found[0])
        ]

    def _visit(self, node: ast.AST) -> Value:
        if isinstance(node, ast.Import | ast.ImportFrom):
            self._import(node)
        elif isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Load):
                return self._names.get(node.id) or self._unimported(node.id)
            self._names[node.id] = Value()
        elif isinstance(node, ast.Attribute):
            return self._attribute(node)
        elif isinstance(node, ast.Call):
            return self._call(node)
        elif isinstance(node, ast.Await):
            return self._visit(node.value)
        elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
            value = self._visit(node.value)
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                self._assign(target, value)
        elif isinstance(node, ast.withitem) and node.optional_vars:
            self._assign(node.optional_vars, self._entered(self._visit(node.context_expr)))
        else:
            if isinstance(node, Function | ast.ClassDef | ast.arg | ast.ExceptHandler):
                self._names[(node.arg if isinstance(node, ast.arg) else node.name) or ""] = Value()
            children = list(ast.iter_child_nodes(node))
            for child in sorted(children, key=lambda child: not isinstance(child, ast.comprehension)):
                self._visit(child)
        return Value()

    def _assign(self, target: ast.expr, value: Value) -> None:
        self._visit(target)
        if isinstance(target, ast.Name):
            self._names[target.id] = value
            self._assigned.add(target.id)
        elif isinstance(target, ast.Attribute):
            self._names[dotted(target)] = Value()

    def _unimported(self, name: str) -> Value:
        """A name that no example imports is ours if it is the package, or a class that the package exports."""
        if self._module:
            return Value(self._code.resolve(name, self._module))
        tops = (module for module in self._code.modules if "." not in module.name and name[0].isupper())
        exported = (
            one for module in tops if (one := self._code.member(module, name)) and one.kind == "class"
        )
        return Value(
            next(exported, FOREIGN) if name not in self._code.project.names else self._code.resolve(name)
        )

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        is_relative = isinstance(node, ast.ImportFrom) and node.level
        for alias, (name, target) in zip(node.names, imported(node), strict=True):
            self._names[name] = Value(FOREIGN if is_relative else self._code.resolve(target))
            if isinstance(node, ast.ImportFrom) and not is_relative and name != "*":
                start, _ = self._file.extent(alias)
                # A package's own name comes before a submodule that shares it.
                self._names[name] = Value(
                    self._use(self._code.resolve(node.module or ""), alias.name, start, start)
                )

    def _attribute(self, node: ast.Attribute) -> Value:
        owner, is_instance, is_declared = self._visit(node.value)
        if not isinstance(node.ctx, ast.Load) or dotted(node) in self._names:
            return Value()
        start, end = self._file.extent(node)
        at = end - len(node.attr)
        is_assumed = (
            isinstance(node.value, ast.Name) and node.value.id not in self._names and not self._module
        )
        # It may be another library's class of that name, or the name of a file or a logger.
        is_called = self._file.text.startswith("(", end)
        is_doubtful = owner.kind == "class" or (node.attr.islower() and not is_called)
        if is_assumed and is_doubtful and not self._code.member(owner, node.attr):
            return Value()
        is_assumed |= is_instance and isinstance(node.value, ast.Name) and node.value.id not in self._assigned
        # Any module may have set an attribute on the object.
        is_assumed |= is_declared or (owner.kind == "class" and not is_called)
        return Value(self._use(owner, node.attr, start if dotted(node) else at, at, is_assumed=is_assumed))

    def _use(self, owner: Symbol, name: str, start: int, at: int, *, is_assumed: bool = False) -> Symbol:
        """An owner that this example does not show is assumed, and may be some other object of the library."""
        found = self._code.member(owner, name)
        if found is not FOREIGN:
            probe = Probe(kind="member", subject=owner.key, stated=name, start=at, end=at + len(name))
            probe.refutes = not (is_assumed and not found and self._code.knows(name))
            self._found.append((start, probe.end, f"`{owner.label}` has `{name}`.", probe))
        return found or FOREIGN

    def _call(self, node: ast.Call) -> Value:
        called = self._visit(node.func)
        for argument in (*node.args, *(word.value for word in node.keywords)):
            self._visit(argument)
        symbol = called.symbol
        if called.is_instance or symbol.kind not in ("class", "function"):
            return Value()
        taken = signature(self._code, symbol)
        for word in node.keywords:
            if word.arg and (word.arg in taken.parameters or not taken.is_open):
                start, end = self._file.extent(word)
                others = [one.arg for one in node.keywords if one.arg and one.arg != word.arg]
                probe = Probe(
                    kind="parameter",
                    subject=symbol.key,
                    stated=word.arg,
                    start=start,
                    end=start + len(word.arg),
                    others=others,
                )
                self._found.append(
                    (start, end, f"`{symbol.label}` takes the keyword argument `{word.arg}`.", probe)
                )
        return self._result(symbol)

    def _result(self, symbol: Symbol) -> Value:
        if symbol.kind == "class":
            return (
                Value()
                if any("__new__" in cls.members for cls in self._code.lineage(symbol))
                else Value(symbol, True)
            )
        returns = getattr(symbol.node, "returns", None)
        name = returns.value if isinstance(returns, ast.Constant) else dotted(returns)
        cls = self._code.resolve(name, symbol.module) if isinstance(name, str) and name else FOREIGN
        # What is declared as a base class may be a subclass with more to it.
        is_final = cls.kind == "class" and not any(
            cls in self._code.lineage(one)[1:] for one in self._classes()
        )
        is_abstract = any("abstractmethod" in one.decorators for one in cls.members.values())
        return Value(cls, True, True) if is_final and not is_abstract and not is_wrapped(symbol) else Value()

    def _classes(self) -> Iterator[Symbol]:
        return (one for one in self._code.symbols if one.kind == "class")

    def _entered(self, value: Value) -> Value:
        for name in ("__enter__", "__aenter__"):
            method = self._code.member(value.symbol, name) or FOREIGN
            if any(
                isinstance(one, ast.Return) and dotted(one.value) == "self" for one in own_nodes(method.node)
            ):
                return value
        return Value()
