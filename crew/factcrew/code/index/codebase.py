"""Finds what a name stands for, across imports, aliases and inheritance."""

import ast
import builtins
import re
import threading
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from factcrew.code.index.dynamic import files_beside, may_bind
from factcrew.code.index.project import Project, read_project
from factcrew.code.index.symbols import FOREIGN, SourceFile, Symbol, dotted, last_name, read_module
from factcrew.documents import decode, limits
from factcrew.errors import InputError, encodable

_PLAIN_BASES = {"object", "ABC", "Generic", "Protocol"}
_HOPS = 12
_NOT_THE_LIBRARY = re.compile(r"(?:^|\.)(?:tests?|conftest|test_\w+|setup|noxfile|conf)(?:\.|$)")


def package_root(file: Path) -> Path:
    """The outermost package that holds a file, or the file itself."""
    root = file
    while (root.resolve().parent / "__init__.py").is_file() and root.resolve().parent.name.isidentifier():
        root = root.parent if root.parent.name not in ("", "..") else root.resolve().parent
    return root


def module_name(file: Path) -> str:
    parts = file.resolve().relative_to(package_root(file).resolve().parent).with_suffix("").parts
    return ".".join(parts[:-1] if parts[-1] == "__init__" else parts)


class Codebase:
    """Files are parsed when first needed. A lookup gives None only for what is surely not there."""

    def __init__(self, files: Iterable[Path]) -> None:
        files = list(files)
        self._files = {file.resolve(): file for file in files if file.suffix.lower() == ".py"}
        self._paths = {module_name(file): path for path, file in self._files.items()}
        self._manifests = [file for file in files if file.name == "pyproject.toml"]
        self._modules: dict[Path, Symbol] = {}
        self._by_key: dict[str, Symbol] = {}
        self._lock = threading.RLock()

    def __bool__(self) -> bool:
        return bool(self._files or self._manifests)

    @cached_property
    def project(self) -> Project:
        manifests = sorted(self._manifests, key=lambda file: len(file.resolve().parts))
        return read_project(_source(manifests[0]) if manifests else None, self.modules)

    @cached_property
    def modules(self) -> list[Symbol]:
        """Those of the library itself, without its tests and build scripts."""
        modules = (self.module(name) for name in self._paths if not _NOT_THE_LIBRARY.search(name))
        return [module for module in modules if module and module is not FOREIGN]

    @cached_property
    def symbols(self) -> list[Symbol]:
        return [symbol for module in self.modules for symbol in module.walk()]

    @cached_property
    def _by_name(self) -> dict[str, list[Symbol]]:
        found = defaultdict(list)
        for symbol in self.symbols:
            found[symbol.name].append(symbol)
        for module in self.modules:
            for name, member in module.members.items():
                if member.kind == "import" and name not in found and not member.target.endswith(name):
                    found[name] += [one for one in [self.member(module, name)] if one and one is not FOREIGN]
        return dict(found)

    def named(self, name: str) -> list[Symbol]:
        return self._by_name.get(name, [])

    def knows(self, name: str) -> bool:
        """Whether anything in the library has that name: as defined, as set on an object, or as a string key."""
        spellings = (f".{name} = ", f'"{name}"', f"'{name}'")
        texts = (module.file.text for module in self.modules)
        return bool(self.named(name)) or any(one in text for text in texts for one in spellings)

    def at(self, key: str) -> Symbol:
        return self._by_key[key]

    def module(self, name: str) -> Symbol | None:
        return self.module_in(self._paths[name]) if name in self._paths else None

    def module_in(self, path: Path) -> Symbol:
        if path not in self._files:  # A draft's name has any byte that is not UTF-8 spelled out.
            path = next((one for one in self._files if encodable(str(one)) == encodable(str(path))), path)
        with self._lock:
            if path not in self._modules:
                file = self._files.get(path, path)
                try:
                    module = read_module(module_name(file), _source(file), is_package=file.stem == "__init__")
                    self._by_key |= {symbol.key: symbol for symbol in module.walk()}
                except (SyntaxError, RecursionError):
                    module = FOREIGN  # Reading it as a document has given the warning.
                self._modules[path] = module
            return self._modules[path]

    def resolve(self, name: str, scope: Symbol | None = None, hops: int = 0) -> Symbol:
        """What a dotted name means in a scope, or as the target of an import."""
        head, *rest = name.split(".")
        if scope is None:
            found = self.module(head)
            while rest and (inner := self.module(f"{head}.{rest[0]}")):
                found, head = inner, f"{head}.{rest.pop(0)}"
        else:
            enclosing = scope if scope.kind == "class" else scope.owner
            own = enclosing.members.get(head) if enclosing else None
            is_visible = own is not None and own.kind != "function" and dotted(own.value) != head
            found = own if is_visible else self.member(scope.module, head, hops + 1)
        for part in rest:
            found = found and self.member(found, part, hops + 1)
        return found or FOREIGN

    def member(self, owner: Symbol, name: str, hops: int = 0) -> Symbol | None:
        if owner.kind not in ("module", "class") or hops > _HOPS:
            return FOREIGN
        for scope in self.lineage(owner, hops) if owner.kind == "class" else [owner]:
            if found := scope.members.get(name):
                return self._followed(found, hops)
        if owner.kind == "module":
            if found := self.module(f"{owner.name}.{name}"):
                return found
            for star in owner.stars:
                if found := self.member(self.resolve(star, None, hops + 1), name, hops + 3):
                    return found
        return FOREIGN if name.startswith("__") or self._may_have(owner, name, hops) else None

    def _followed(self, symbol: Symbol, hops: int) -> Symbol:
        if symbol.kind == "import":
            # A package's own name comes before a submodule that shares it.
            package, _, name = symbol.target.rpartition(".")
            own = (self.module(package) or FOREIGN).members.get(name, symbol)
            if own is not symbol and hops <= _HOPS:
                return self._followed(own, hops + 1)
            return self.resolve(symbol.target, None, hops + 1)
        if symbol.kind == "attribute" and (alias := dotted(symbol.value)) and not symbol.rebound:
            target = self.resolve(alias, symbol.parent, hops + 1)
            return target if target.kind in ("class", "function") else symbol
        return symbol

    def _may_have(self, owner: Symbol, name: str, hops: int) -> bool:
        """Whether the name could come from somewhere that the syntax does not show."""
        if owner.kind == "module":
            is_listed = f'"{name}":' in owner.file.text  # as in a table of aliases
            return (
                is_listed
                or name in files_beside(owner)
                or "__getattr__" in owner.members
                or may_bind(owner, name)
            )
        for cls in self.lineage(owner, hops):
            if {"__getattr__", "__getattribute__", "__slots__"} & cls.members.keys() or is_rewritten(cls):
                if name in cls.file.text or "__slots__" not in cls.members or "__getattr__" in cls.members:
                    return True
            patches = (f"setattr({cls.name},", f"{cls.name}.{name} = ")
            is_patched = any(patch in module.file.text for module in self.modules for patch in patches)
            if is_patched or may_bind(cls, name) or f".{name} = " in cls.file.text:
                return True
        bases = self.foreign_bases(owner, hops)
        return any(not hasattr(builtins, base) or hasattr(getattr(builtins, base), name) for base in bases)

    def bases(self, cls: Symbol, hops: int = 0) -> list[tuple[str, Symbol]]:
        """Each direct base, by the name written and as resolved."""
        nodes = [
            one.value if isinstance(one, ast.Subscript) else one for one in getattr(cls.node, "bases", [])
        ]
        found = [(last_name(node), self.resolve(dotted(node), cls.parent, hops + 1)) for node in nodes]
        return [(name, base if base.kind == "class" and base is not cls else FOREIGN) for name, base in found]

    def lineage(self, cls: Symbol, hops: int = 0) -> list[Symbol]:
        """The class and its ancestors among the sources, in the order of lookup."""
        line = [cls]
        for _, base in self.bases(cls, hops) if hops <= _HOPS else ():
            line += self.lineage(base, hops + 1) if base is not FOREIGN else []
        return list(reversed(dict.fromkeys(reversed(line))))

    def foreign_bases(self, cls: Symbol, hops: int = 0) -> list[str]:
        bases = (pair for ancestor in self.lineage(cls, hops) for pair in self.bases(ancestor, hops))
        return [name for name, base in bases if base is FOREIGN and name not in _PLAIN_BASES]

    def ancestor_names(self, cls: Symbol) -> list[str]:
        """Nearest first, with the ancestors of built-in bases."""
        names = [base.name for base in self.lineage(cls)[1:]]
        names += [name for name, _ in self.bases(cls)]
        for name in self.foreign_bases(cls):
            names += [name, *builtin_ancestors(name)]
        return list(dict.fromkeys(names))


def builtin_ancestors(name: str) -> list[str]:
    return [cls.__name__ for cls in getattr(getattr(builtins, name, None), "__mro__", ())]


def is_rewritten(cls: Symbol) -> bool:
    """Whether a metaclass or a decorator may have changed what the class statement shows."""
    keywords = getattr(cls.node, "keywords", [])
    has_metaclass = any(word.arg == "metaclass" and last_name(word.value) != "ABCMeta" for word in keywords)
    return has_metaclass or bool(
        set(cls.decorators) - {"dataclass", "final", "total_ordering", "runtime_checkable"}
    )


def _source(file: Path) -> SourceFile:
    try:
        limits.check_size(str(file), file.stat().st_size, limits.MAX_MARKUP_BYTES)
        return SourceFile(
            encodable(str(file)), decode(file.read_bytes(), str(file)) if file.is_file() else "("
        )
    except (OSError, InputError):
        return SourceFile(
            encodable(str(file)), "("
        )  # Neither Python nor TOML, so nothing is concluded from it.
