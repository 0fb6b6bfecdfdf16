"""Reads what a clause says about command-line options."""

import re
from collections.abc import Iterator

from factcrew.code.claims.clause import Clause
from factcrew.code.claims.shell import OPTION, command_uses
from factcrew.code.claims.values import default_after
from factcrew.code.index.commands import command_line
from factcrew.code.index.stated import INLINE_CODE
from factcrew.handoffs import Probe

_CALLED = r"(?:command[- ]line )?(?:option|flag|switch|argument)s?"


def option_probes(clause: Clause) -> Iterator[Probe]:
    line = command_line(clause.code)
    if not line.options:
        return
    named = list(OPTION.finditer(clause.text))
    for at, name in enumerate(named):
        if line.named(name[0]):
            stop = named[at + 1].start() if at + 1 < len(named) else len(clause.text)
            if found := default_after(clause, name.start(), name.end(), stop):
                value, is_certain = found
                yield Probe(
                    kind="option_default",
                    name=name[0],
                    stated=value.text,
                    start=value.start,
                    end=value.end,
                    refutes=is_certain,
                )
        if name[0].startswith("--") and not clause.denies and _is_ours(clause, name):
            is_all = len(clause.plain.replace("§", "").split()) <= 6 and bool(
                clause.find(r"\bhas|accepts|takes")
            )
            yield Probe(kind="option", stated=name[0], start=name.start(), end=name.end(), decides=is_all)
    for code in INLINE_CODE.finditer(clause.text) if not clause.denies else ():
        for use in command_uses(line, code["code"]):
            start = code.start("code") + use.start
            yield use.probe.model_copy(
                update={"start": start, "end": start + len(use.probe.stated), "decides": False}
            )


def _is_ours(clause: Clause, name: re.Match[str]) -> bool:
    """Docs name other programs' options too, so the sentence or its heading must say whose this is."""
    programs = "|".join(re.escape(one.removeprefix("-m ")) for one in command_line(clause.code).programs)
    if not programs:
        return False
    before, after = clause.text[: name.start()].replace("`", ""), clause.text[name.end() :].replace("`", "")
    program = rf"(?<![\w-])(?:{programs})"
    owns = (
        rf"{program}(?:['’]s| (?:also )?(?:has|accepts|takes|supports)(?: an?| the)?|(?= with) with(?: the)?)"
    )
    return bool(
        re.search(rf"(?i){owns} (?:--[\w-]+,? (?:and |or )?)*$", before)
        or re.match(rf"(?i) {_CALLED} (?:of|to) {program}(?![\w-])", after)
        or (
            before.lower() in ("the ", "")
            and re.match(rf" (?:{_CALLED} (?!of|to|in|from|for)|defaults )", after)
            and any(re.fullmatch(rf"(?i)`*{program}`*", heading) for heading in clause.headings[-1:])
        )
    )
