"""Reads lists and headings that name a parameter or an option and then describe it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, NamedTuple

from factcrew.code.claims.defaults import stated_default
from factcrew.code.claims.shell import OPTION
from factcrew.code.claims.tables import holder_of, option_probe
from factcrew.code.index import Codebase, Symbol
from factcrew.code.index.commands import command_line
from factcrew.code.index.settings import settings_of
from factcrew.documents import Block
from factcrew.handoffs import Probe

if TYPE_CHECKING:
    from factcrew.extraction.draft import Sentence

_OPTION = re.compile(r"`*(?:-\w(?: \w+)?`*(?:, *| */ *| )`*)?(--[A-Za-z][\w-]*\w)")
_PARAMETER = re.compile(r"`+([A-Za-z_]\w*)=?`+")
_ONLY_NAMES = re.compile(
    r"(?=((?:`+[^`]+`+|-[\w=<>-]+|[A-Z_]+|[, /])+))\1"
)  # taken whole, without backtracking
_SEPARATOR = re.compile(r"[^`]*`* *(?:$|[-–—:(])")
_HAS_NO_SUBJECT = re.compile(r"(?i)(?:^\W*(?:the|its?|this)?|[(\[,;:–—-]) *$")


class Entry(NamedTuple):
    name: str
    at: int  # where the name stands in the text of its block
    block: Block
    beside: frozenset[str] = frozenset()  # the names of its whole list


def entries_of(blocks: Sequence[Block]) -> dict[int, Entry]:
    """By the `id` of each block that describes a name: its own, or that of the heading or term just above."""
    found: dict[int, Entry] = {}
    for _, group in groupby(blocks, lambda block: (block.kind, block.headings, block.depth)):
        own = [entry for block in group if (entry := _entry(block))]
        beside = frozenset(entry.name for entry in own)
        found |= {id(entry.block): entry._replace(beside=beside) for entry in own}
    for above, block in pairwise(blocks):
        entry = found.get(id(above))
        if entry and block.kind == "paragraph":
            if above.kind == "heading" or _ONLY_NAMES.fullmatch(above.text):
                found.setdefault(id(block), entry)
    return found


def _entry(block: Block) -> Entry | None:
    name = _OPTION.match(block.text) or _PARAMETER.match(block.text)
    if not name or block.kind in ("code", "row"):
        return None
    is_term = block.kind != "paragraph" or _SEPARATOR.match(block.text, name.end(1))
    return Entry(name[1], name.start(1), block) if is_term else None


def read_entry(
    code: Codebase, entry: Entry, sentence: Sentence, context: Sequence[Symbol]
) -> Iterator[Probe]:
    """The probes' offsets are in the sentence."""
    text, is_option = sentence.text, entry.name.startswith("-")
    opens = sentence.block is entry.block and sentence.start == 0
    if is_option and opens:
        yield from option_probe(code, entry.name, entry.at, entry.beside)
    default = stated_default(text)
    if not default:
        return
    before = text[entry.at + len(entry.name) if opens else 0 : default.cue]
    others = {*OPTION.findall(before), *_PARAMETER.findall(before)} - {entry.name, "None", "True", "False"}
    others -= {one for one in others if re.fullmatch(r"-\w", one)}
    if others or not (text[default.cue] in "([," or _HAS_NO_SUBJECT.search(before)):
        return
    probe = Probe(
        kind="option_default" if is_option else "value",
        name=entry.name,
        stated=text[default.start : default.end],
        start=default.start,
        end=default.end,
        refutes=default.is_certain,
    )
    if is_option:
        yield from [probe] if command_line(code).named(entry.name) else []
    elif (holder := holder_of(code, set(entry.beside), list(context))) and entry.name in settings_of(
        code, holder
    ):
        probe.subject, probe.any_namesake = holder.key, len(entry.beside) == 1
        yield probe
