"""A project's name, version, oldest Python and requirements."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import tomli
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from factcrew.code.index.symbols import Quote, SourceFile, Symbol, dotted


class Declared(NamedTuple):
    value: str
    quote: Quote


@dataclass
class Project:
    names: set[str] = field(default_factory=set)
    version: Declared | None = None
    python: Declared | None = None  # a version specifier
    requirements: dict[str, Declared] = field(default_factory=dict)  # specifiers by canonical name
    optional: dict[str, Declared] = field(default_factory=dict)
    listing: Quote | None = None  # where the requirements are listed
    scripts: dict[str, str] = field(default_factory=dict)  # the module that each command starts


def lower_bound(specifier: str) -> str:
    found = re.search(r"(?:>=|~=|==|\^)\s*(\d+(?:\.\d+)*)", specifier)
    return found[1] if found else ""


def read_project(manifest: SourceFile | None, modules: list[Symbol]) -> Project:
    project = Project({module.name.partition(".")[0] for module in modules})
    if manifest:
        with suppress(tomli.TOMLDecodeError, AttributeError, TypeError):
            _read_manifest(project, manifest, tomli.loads(manifest.text))
    for module in sorted(modules, key=lambda module: module.name.count(".")):
        version = module.members.get("__version__")
        if version and isinstance(version.value, ast.Constant) and not version.rebound:
            project.version = project.version or Declared(str(version.value.value), version.quote())
        project.python = project.python or _interpreter_guard(module)
    return project


def _read_manifest(project: Project, file: SourceFile, tables: dict[str, Any]) -> None:
    def quote(pattern: str) -> Quote:
        found = re.search(pattern, file.text, re.M)
        return file.quote(file.text.count("\n", 0, found.start()) + 1 if found else 1)

    def declared(table: dict[str, Any], key: str) -> Declared | None:
        value = table.get(key)
        return Declared(value, quote(rf"^{key}\s*=.*{re.escape(value)}")) if isinstance(value, str) else None

    def requirements(lines: list[str]) -> dict[str, Declared]:
        found: dict[str, Declared] = {}
        for line in lines:
            with suppress(InvalidRequirement):
                one = Requirement(line)
                place = quote(rf"[\"']{re.escape(line)}[\"']")
                found[canonicalize_name(one.name)] = Declared(str(one.specifier), place)
        return found

    table, poetry = tables.get("project", {}), tables.get("tool", {}).get("poetry", {})
    pinned = poetry.get("dependencies", {})
    project.names |= {str(one["name"]) for one in (table, poetry) if "name" in one}
    project.version = declared(table, "version") or declared(poetry, "version")
    project.python = declared(table, "requires-python") or declared(pinned, "python")
    project.requirements = requirements(table.get("dependencies", []))
    for name in pinned.keys() - {"python"}:
        project.requirements[canonicalize_name(name)] = declared(pinned, name) or Declared(
            "", quote(f"^{name}")
        )
    for lines in table.get("optional-dependencies", {}).values():
        project.optional |= requirements(lines)
    for name, target in (poetry.get("scripts", {}) | table.get("scripts", {})).items():
        project.scripts[name] = str(target).partition(":")[0]
    if "dependencies" in table:
        project.listing = quote(r"^dependencies\s*=")


def _interpreter_guard(module: Symbol) -> Declared | None:
    """Reads `if sys.version_info < (3, 10): raise ...`."""
    for node in getattr(module.node, "body", []):
        if isinstance(node, ast.If) and isinstance(node.body[0], ast.Raise | ast.Expr):
            found = re.fullmatch(
                r"(?:sys\.)?version_info(?:\[:2\])? < \((\d+), (\d+).*\)", ast.unparse(node.test)
            )
            action = node.body[0]
            if found and (
                isinstance(action, ast.Raise) or dotted(getattr(action.value, "func", None)) == "sys.exit"
            ):
                return Declared(f">={found[1]}.{found[2]}", module.file.quote(node.lineno, action.end_lineno))
    return None
