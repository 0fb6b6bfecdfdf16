"""The defaults that the help strings of a Python file state for its own options."""

import re
from collections.abc import Iterator

from factcrew.code.claims.defaults import stated_default
from factcrew.code.claims.examples import Use
from factcrew.code.claims.shell import OPTION
from factcrew.code.index import Codebase, Symbol
from factcrew.code.index.options import declared_options
from factcrew.handoffs import Probe

_LITERAL = re.compile(r"""(?s)[a-zA-Z]{0,2}("{3}|'{3}|["'])(.*)\1""")


def help_uses(code: Codebase, module: Symbol) -> Iterator[Use]:
    for option in declared_options(code, module):
        if not option.help or not option.names:
            continue
        literal = _LITERAL.fullmatch(module.file.text, *module.file.extent(option.help))
        if not literal:
            continue
        # Adjacent literals are one string. Their joints are blanked, so that offsets hold.
        joint = rf"{literal[1]}\s*\n\s*[a-zA-Z]{{0,2}}{literal[1]}|\s"
        text = re.sub(joint, lambda found: " " * len(found[0]), literal[2])
        default = stated_default(text)
        if not default or not default.is_certain:
            continue
        if set(OPTION.findall(text[: default.cue].rpartition(". ")[2])) - set(option.names):
            continue
        first = literal.start(2)
        probe = Probe(
            kind="option_default",
            subject=module.key,
            name=option.key,
            stated=text[default.start : default.end],
            start=first + default.start,
            end=first + default.end,
        )
        if probe.stated == module.file.text[probe.start : probe.end]:
            yield Use(first, literal.end(2), f"`{option.label}` defaults to {probe.stated}.", probe)
