"""A project's command line: what it is called, and which options it surely lacks."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import PurePath

from factcrew.code.index.codebase import Codebase
from factcrew.code.index.listings import listing, with_nearest
from factcrew.code.index.options import Option, declared_options, origin
from factcrew.code.index.settings import UNKNOWN, name_words, unit_named
from factcrew.code.index.symbols import FOREIGN, Function, Symbol, imported, last_name
from factcrew.handoffs import CodeFact, Probe

_BUILT_IN = ("--help", "--version", "--install-completion", "--show-completion")
_TAKES_ANYTHING = re.compile(r"\bparse_known_(?:intermixed_)?args\(|\btoken_normalize_func\b|\.add_option\(")
_PASSES_ON = re.compile(r"\bREMAINDER\b|\bignore_unknown_options\b|\ballow_interspersed_args\b")
_LOADS_PLUGINS = re.compile(r"\bpluggy\b|entry_points\(")
_ADD_NO_OPTION = {"click", "typer", "rich_click", "functools", "contextlib", "typing"}
_IMPORTS_FOLLOWED = 3


class CommandLine:
    """The options of all its commands and subcommands are taken together."""

    def __init__(self, code: Codebase) -> None:
        self._code = code
        self.options = [option for module in code.modules for option in declared_options(code, module)]
        self._modules = list(dict.fromkeys(option.module for option in self.options))

    def named(self, name: str) -> list[Option]:
        return [option for option in self.options if name in option.names]

    @cached_property
    def programs(self) -> set[str]:
        """What a user types to start it, with `-m name` for a module."""
        code = self._code
        names = {name for name, target in code.project.scripts.items() if self._leads_here(target)}
        for module in code.modules:
            if module in self._modules or (
                module.name.endswith(".__main__") and self._leads_here(module.name)
            ):
                names.add(f"-m {module.name.removesuffix('.__main__')}")
        for module in self._modules:
            names |= {PurePath(module.file.name).name} - {"__init__.py"} if "." not in module.name else set()
            names |= set(re.findall(r"""\bprog(?:_name)?=["']([\w.-]+)["']""", module.file.text))
        return names

    @cached_property
    def passes_on(self) -> bool:
        """Whether some command hands what follows its first argument to another program."""
        return any(_PASSES_ON.search(module.file.text) for module in self._modules)

    def may_be_a_plugins(self, words: Sequence[str]) -> bool:
        """Whether the arguments that follow the program's name lead to a subcommand that the sources lack."""
        for word in words if self._subcommands else ():
            if not self._subcommands.get(word):
                return word not in self._subcommands
        return False

    @cached_property
    def _subcommands(self) -> dict[str, bool]:
        """Whether each has subcommands of its own. Empty for a project that loads no plugins."""
        found: dict[str, bool] = {}
        has_plugins = any(_LOADS_PLUGINS.search(module.file.text) for module in self._code.modules)
        for node in (one for module in self._modules if has_plugins for one in ast.walk(module.node)):
            if isinstance(node, ast.Call) and last_name(node.func) == "add_parser" and node.args:
                found[str(getattr(node.args[0], "value", ""))] = False
            for mark in node.decorator_list if isinstance(node, Function) else ():
                if isinstance(mark, ast.Call) and (kind := last_name(mark.func)) in ("command", "group"):
                    given = [*mark.args, *(word.value for word in mark.keywords if word.arg == "name")]
                    name = (
                        getattr(given[0], "value", "")
                        if given
                        else getattr(node, "name", "").replace("_", "-")
                    )
                    found[str(name)] = kind == "group"
        return found if len(found) > 1 else {}

    def is_built_in(self, name: str) -> bool:
        """Whether it is one that the parsing library supplies."""
        return name in _BUILT_IN and not self.named(name)

    def lacks(self, name: str) -> bool:
        if not self._is_closed or name in _BUILT_IN or not name.startswith("--"):
            return False
        # argparse takes any unambiguous beginning of a name.
        for option in self.options:
            if "add_argument" in option.quote.text and any(one.startswith(name) for one in option.names):
                if "allow_abbrev=False" not in option.module.file.text:
                    return False
        spelled = re.compile(rf"""["'/]{re.escape(name)}["'=/]""")
        return not any(spelled.search(module.file.text) for module in self._code.modules)

    @cached_property
    def _is_closed(self) -> bool:
        """Whether the syntax shows every option that there is."""
        return all(option.names for option in self.options) and not any(
            _TAKES_ANYTHING.search(module.file.text) or self._borrows_options(module)
            for module in self._modules
        )

    def _borrows_options(self, module: Symbol) -> bool:
        """Whether another library is given a command or a parser, or gives one."""
        nodes = list(ast.walk(module.node))
        calls = [node for node in nodes if isinstance(node, ast.Call)]
        parsers = {
            ast.unparse(call.func.value)
            for call in calls
            if isinstance(call.func, ast.Attribute) and call.func.attr == "add_argument"
        }
        helpers = [call.func for call in calls if parsers & {last_name(one) for one in call.args}]
        for node in nodes:
            if isinstance(node, Function):
                used = [one.func if isinstance(one, ast.Call) else one for one in node.decorator_list]
                helpers += used if {"command", "group", "option"} & set(map(last_name, used)) else []
            elif isinstance(node, ast.keyword) and node.arg == "parents":
                helpers += [getattr(one, "func", one) for one in getattr(node.value, "elts", [])]
            elif isinstance(node, ast.Assign) and last_name(node.targets[0]) in parsers:
                maker = getattr(node.value, "func", node.value)
                helpers += [maker] if last_name(maker) != "ArgumentParser" else []
        imports = {one.target.partition(".")[0] for one in module.members.values() if one.kind == "import"}
        foreign = imports - self._code.project.names - _ADD_NO_OPTION - {"shtab", "argcomplete"}
        return any(origin(module, one).partition(".")[0] in foreign for one in helpers)

    def _leads_here(self, name: str) -> bool:
        reached = {self._code.module(name) or FOREIGN}
        for _ in range(_IMPORTS_FOLLOWED):
            targets = [target for module in reached for target in _imports(module)]
            reached |= {self._code.resolve(target).module for target in targets}
        return bool(reached & set(self._modules))


def _imports(module: Symbol) -> Iterator[str]:
    """Those in functions too, where entry points often keep them."""
    package = module.name if module.file.name.endswith("__init__.py") else module.name.rpartition(".")[0]
    for node in ast.walk(module.node):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from (target for _, target in imported(node, package))


@lru_cache(maxsize=4)
def command_line(code: Codebase) -> CommandLine:
    return CommandLine(code)


def option_fact(code: Codebase, probe: Probe) -> CodeFact:
    line = command_line(code)
    if found := line.named(probe.stated):
        return CodeFact(
            label="the command line", names=[probe.stated], quotes=[found[0].quote], complete=True
        )
    named = [option for option in line.options if option.names]
    named.sort(key=lambda option: not option.label.startswith(probe.stated[:5]))
    places = {name: one.quote for one in reversed(named) for name in one.names if name not in probe.others}
    quotes = [option.quote for option in named[:1]]
    fact = listing("the command line", places, quotes, complete=line.lacks(probe.stated))
    return with_nearest(fact, probe.stated, places)


def option_default_fact(code: Codebase, probe: Probe) -> CodeFact:
    """A help string speaks of its own option; docs may speak of any that has the name."""
    if probe.subject:
        module = code.at(probe.subject)
        found = [one for one in declared_options(code, module) if one.key == probe.name]
    else:
        found = command_line(code).named(probe.name)
    if not found:
        return CodeFact()
    option = found[0]
    values = list(dict.fromkeys(repr(one.default) for one in found if one.default is not UNKNOWN))
    is_known = all(one.default is not UNKNOWN and one.default not in (None, "", [], ()) for one in found)
    # Of a switch, only True and False are plain: "on" may be said of what it turns off.
    is_plain = option.takes_value or (
        probe.stated.lower() in ("true", "false")
        and not (option.label if probe.subject else probe.name).startswith("--no-")
    )
    return CodeFact(
        label=f"the default of `{option.label}`",
        names=values,
        spelling=option.spelling,
        unit=unit_named(name_words(option.label).rpartition(" ")[2]),
        quotes=[quote for one in found[:2] for quote in (one.quote, *one.default_quotes)],
        complete=is_known and is_plain,
        choices=[str(choice) for choice in option.choices],
    )
