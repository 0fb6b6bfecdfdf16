"""Reads a row of a table of options, constants or methods."""

import re
from collections.abc import Collection, Sequence

from factcrew.code.claims.defaults import DEPENDS, stated_default
from factcrew.code.claims.mentions import find_mentions
from factcrew.code.claims.shell import OPTION
from factcrew.code.index import Codebase, Symbol
from factcrew.code.index.commands import command_line
from factcrew.code.index.settings import settings_of
from factcrew.code.index.stated import literal, stated_values
from factcrew.documents import Block, Cell
from factcrew.handoffs import Probe

_VALUE_COLUMN = re.compile(r"default|^\W*value\W*$", re.I)
_NAME = re.compile(r"`?(?:[\w.]+\.)?([A-Za-z_]\w*)(?:=|: [^`]*)?`?")


def read_row(
    code: Codebase, row: Block, table: Sequence[Block], context: Sequence[Symbol], written: Collection[Symbol]
) -> list[Probe]:
    """`written` is what its section names as code. The probes' offsets are in the row's text."""
    cell = _name_cell(row)
    if cell and OPTION.match(cell.text.lstrip("`")):
        return _option_row(code, row, cell, table)
    if not cell or not (name := _NAME.fullmatch(cell.text)):
        return []
    names = {found[1] for one in table if (own := _name_cell(one)) and (found := _NAME.fullmatch(own.text))}
    in_row = [one.owner or one.symbol for one in find_mentions(code, row.cells[0].text, context)]
    is_told = cell is not row.cells[0] or "." in cell.text
    probes: list[Probe] = []
    for column in (one for one in row.cells if one is not cell):
        mentions = find_mentions(code, column.header, context)
        headed = [
            one.symbol
            for one in mentions
            if one.symbol and ("`" in column.header or " " not in column.header)
        ]
        if not _VALUE_COLUMN.search(column.header) and not headed:
            continue
        named = headed or [one for one in in_row if one and is_told]
        holder = holder_of(
            code, {name[1]} if is_told else names, [*named, *_in_header(code, cell, context), *context]
        )
        if holder and name[1] in settings_of(code, holder):
            probes += _value(holder, name[1], column)
        elif (
            len(
                constants := [
                    one for one in code.named(name[1]) if one.kind == "attribute" and one.name.isupper()
                ]
            )
            == 1
        ):
            probes += _value(constants[0], name[1], column)
        elif (
            holder
            and holder.kind != "module"
            and name[1].islower()
            and not (holder.kind == "class" and code.member(holder, name[1]))
        ):
            start = cell.start + name.start(1)
            others = sorted(names - {name[1]})
            probes.append(
                Probe(
                    kind="parameter",
                    subject=holder.key,
                    stated=name[1],
                    start=start,
                    end=start + len(name[1]),
                    others=others,
                    decides=False,
                    refutes=holder in (*written, *named, *_in_header(code, cell, context))
                    and not code.knows(name[1]),
                )
            )
    return probes


def option_probe(code: Codebase, name: str, at: int, beside: Collection[str]) -> list[Probe]:
    """A list of options is the project's own if at least half of them are."""
    line = command_line(code)
    if 2 * sum(bool(line.named(one)) for one in beside) < len(beside):
        return []
    others = sorted(set(beside) - {name})
    return [Probe(kind="option", stated=name, start=at, end=at + len(name), others=others, decides=False)]


def _option_row(code: Codebase, row: Block, cell: Cell, table: Sequence[Block]) -> list[Probe]:
    def longest(cell: Cell | None) -> str:
        return max(OPTION.findall(cell.text) if cell else [], key=lambda one: one[1] == "-", default="")

    name = longest(cell)
    beside = {longest(_name_cell(one)) for one in table} - {""}
    probes = option_probe(code, name, cell.start + cell.text.find(name), beside)
    for column in (one for one in row.cells if one is not cell and probes and command_line(code).named(name)):
        lead = "default: " if "default" in column.header.lower() else ""
        if default := stated_default(lead + column.text):
            start, end = (column.start + at - len(lead) for at in (default.start, default.end))
            probes.append(
                Probe(
                    kind="option_default",
                    name=name,
                    stated=row.text[start:end],
                    start=start,
                    end=end,
                    refutes=default.is_certain,
                )
            )
    return probes


def _name_cell(row: Block) -> Cell | None:
    headed = (
        one
        for one in row.cells[:2]
        if re.search(r"(?i)option|flag|param|arg|setting|keyword|constant", one.header)
    )
    return next(headed, next(iter(row.cells), None))


def _in_header(code: Codebase, cell: Cell, context: Sequence[Symbol]) -> list[Symbol]:
    return [one.symbol for one in find_mentions(code, cell.header, context) if one.symbol]


def holder_of(code: Codebase, names: set[str], nearby: list[Symbol]) -> Symbol | None:
    """What the table describes: the nearest thing that has half of its names, else the only one that has most."""

    def share(symbol: Symbol) -> float:
        return len(names & settings_of(code, symbol).keys()) / len(names)

    for symbol in (one for near in nearby for one in (near, near.owner) if one):
        if symbol.kind in ("class", "function") and share(symbol) >= 0.5:
            return symbol
    callables = (one for one in code.symbols if one.kind in ("class", "function") and one.name != "__init__")
    fitting = [one for one in callables if share(one) > 0.5] if len(names) > 1 else []
    return fitting[0] if len(fitting) == 1 else None


def _value(holder: Symbol, name: str, cell: Cell) -> list[Probe]:
    if re.fullmatch(r"(?i)\W*required\W*", cell.text) and holder.kind == "function":
        return [Probe(kind="trait", subject=holder.key, name=name, stated="required")]
    values = stated_values(cell.text)
    if isinstance(literal(cell.text), list | tuple | dict):
        stated, start, end = cell.text, 0, len(cell.text)
    elif values and values[0].start <= 1:
        stated, start, end = values[0].text, values[0].start, values[0].end
    elif re.fullmatch(r"\w[\w./:+-]*", cell.text) and cell.text.lower() not in (
        "none",
        "required",
        "unset",
        "n/a",
        "empty",
    ):
        stated, start, end = cell.text, 0, len(cell.text)
    else:
        return []
    return [
        Probe(
            kind="value",
            subject=holder.key,
            name=name,
            stated=stated,
            start=cell.start + start,
            end=cell.start + end,
            refutes=not any(one.start >= end for one in values) and not DEPENDS.match(cell.text, end),
        )
    ]
