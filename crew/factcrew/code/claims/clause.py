"""One clause of prose, with what it names and what it is about."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from factcrew.code.claims.mentions import Mention
from factcrew.code.index import Codebase, Symbol
from factcrew.code.index.stated import masked
from factcrew.handoffs import Probe, ProbeKind

_NEGATED = re.compile(
    r"(?:\bnot|n['’]t|\bnever|\bwithout|\bno|\bcannot|rather than|instead of)"
    r"(?: (?:be|ever|even|an?|the|to|set|\w+ly)){0,2} $",
    re.I,
)


@dataclass
class Clause:
    code: Codebase
    text: str
    mentions: list[Mention]
    context: list[Symbol]  # what was spoken of before it, nearest first
    sentence: str = ""
    before: str = ""  # the clause before it
    nearby: tuple[Symbol, ...] = ()  # what its paragraph so far, and the heading above, name outright
    headings: tuple[str, ...] = ()

    @cached_property
    def denies(self) -> bool:
        return bool(self.find(r"\b(?:no|not|never|cannot|without|instead|rather than|unlike)\b|n['’]t"))

    def names(self, symbol: Symbol) -> bool:
        """Whether it, or the text just before it, names the symbol as code."""
        written = (one for one in self.mentions if self.plain[one.start] == "§" or one.is_call)
        return symbol in self.nearby or any(one.symbol is symbol for one in written)

    @cached_property
    def plain(self) -> str:
        return masked(self.text)

    def find(self, pattern: str) -> re.Match[str] | None:
        return re.search(pattern, self.plain, re.I)

    def is_negated(self, at: int) -> bool:
        return bool(_NEGATED.search(self.plain[:at]))

    def after(self, at: int, reach: int = 40) -> Mention | None:
        return next((one for one in self.mentions if at <= one.start <= at + reach), None)

    def subjects(self, at: int | None = None) -> list[Symbol]:
        """The functions and classes that it may be about, the likeliest first."""
        named = [one for one in self.mentions if one.symbol and self.is_actor(one.symbol)]
        named.sort(key=lambda one: at is not None and one.start > at)
        if any(one.is_call and not one.symbol for one in self.mentions) and not named:
            return []
        own = [one.symbol for one in named if one.symbol]
        own.sort(key=lambda one: any(other.owner is one for other in own))
        return own or [one for one in self.context if self.is_actor(one)]

    def is_actor(self, symbol: Symbol) -> bool:
        return symbol.kind == "function" or (symbol.kind == "class" and not is_exception(self.code, symbol))


def is_exception(code: Codebase, cls: Symbol) -> bool:
    return cls.kind == "class" and any(
        name.endswith(("Exception", "Error")) for name in code.ancestor_names(cls)
    )


def about(kind: ProbeKind, subject: Symbol | None, mention: Mention, **more: Any) -> Probe:
    """A probe whose stated word is a mentioned name."""
    key = subject.key if subject else ""
    return Probe(kind=kind, subject=key, stated=mention.name, start=mention.start, end=mention.end, **more)
