"""Reads the options that shell examples and pasted help give the project's own commands."""

import re
from collections.abc import Iterator
from itertools import takewhile

from factcrew.code.claims.defaults import stated_default
from factcrew.code.claims.examples import SHOWS_FAILURE, Use
from factcrew.code.index.commands import CommandLine
from factcrew.handoffs import Probe

OPTION = re.compile(r"(?<![\w-])(?:--[A-Za-z][\w-]*\w|-[A-Za-z])(?![\w-])")

# shlex gives no offsets, which a finding needs.
_TOKEN = re.compile(
    r"""(?:\\[^\r\n]|"(?:\\.|[^"\\])*"|'[^']*'|\$\([^)]*\)|`[^`]*`|[^\s"'\\;|&])+|\\\r?\n|\S|\n"""
)
_OPENING = r"(?m)^[ \t]*(?:[$%>] +)?(?:[A-Z_]+=\S* +)*(?:(?:uv|poetry|pipenv) run +)?(?:python[\d.]* +|\./)?"
_REFUSED = re.compile(r"(?i)no such option|unrecognized arguments")
_HELP_ENTRY = re.compile(r"(?m)^ {1,6}(-\S+(?: \S+)*)(?:.*)(?:\r?\n {7,}\S.*)*")


def command_uses(line: CommandLine, example: str) -> Iterator[Use]:
    if not line.programs or SHOWS_FAILURE.search(example) or _REFUSED.search(example):
        return
    programs = "|".join(map(re.escape, sorted(line.programs)))
    for call in re.finditer(rf"{_OPENING}({programs})(?= )", example):
        given = list(_options(line, example, call.end()))
        words = takewhile(lambda word: word[0] != "-", example[call.end() :].partition("\n")[0].split())
        if line.may_be_a_plugins(list(words)):
            continue
        for start, name in given:
            others = [other for _, other in given if other != name]
            probe = Probe(kind="option", stated=name, start=start, end=start + len(name), others=others)
            yield Use(start, probe.end, f"`{call[1].removeprefix('-m ')}` has the option `{name}`.", probe)
    if usage := re.search(rf"(?mi)^ *usage: (?:python[\d.]* )?(?:{programs}) ", example):
        yield from _help(line, example, usage.end())


def _options(line: CommandLine, example: str, at: int) -> Iterator[tuple[int, str]]:
    is_value, arguments = False, 0
    for token in _TOKEN.finditer(example, at):
        word = token[0]
        if word in ("--", "\n", ";", "|", "&", '"', "'") or word.startswith("#"):
            return
        if word.startswith("\\"):
            continue
        name = word.partition("=")[0]
        if is_value:
            is_value = False
        elif OPTION.fullmatch(name):
            if name.startswith("--") and not line.is_built_in(name):
                yield token.start(), name
            is_value = word == name and any(one.takes_value for one in line.named(name))
        elif line.passes_on and (arguments := arguments + 1) > 1:
            return


def _help(line: CommandLine, example: str, at: int) -> Iterator[Use]:
    for entry in _HELP_ENTRY.finditer(example, at):
        found = re.search(r"(?<![\w-])--[A-Za-z][\w-]*\w", entry[1])
        if not found or line.is_built_in(found[0]):
            continue
        name, start = found[0], entry.start(1) + found.start()
        default = stated_default(re.sub(r"\s", " ", entry[0]))
        if default and default.is_certain and line.named(name):
            first, last = entry.start() + default.start, entry.start() + default.end
            probe = Probe(kind="option_default", name=name, stated=example[first:last], start=first, end=last)
            yield Use(start, entry.end(), f"`{name}` defaults to {probe.stated}.", probe)
        else:
            probe = Probe(kind="option", stated=name, start=start, end=start + len(name))
            yield Use(start, probe.end, f"The command line has the option `{name}`.", probe)
