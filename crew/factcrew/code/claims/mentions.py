"""Finds the functions, classes and constants that a text names."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from factcrew.code.index import Codebase, Symbol
from factcrew.code.index.settings import name_words
from factcrew.code.index.stated import INLINE_CODE, masked
from factcrew.code.index.symbols import FOREIGN

_REFERENCE = re.compile(r"~?\.?(?P<name>[A-Za-z_]\w*(?:(?:\(\))?\.[A-Za-z_]\w*)*)(?P<call>\(.*\))?=?")
# Without backticks, only what no English word looks like.
_BARE = re.compile(
    r"(?<![\w./-])(?:[\w.]+\(\)|[A-Z]\w*[a-z_]\w*[A-Z]\w*(?:\.\w+)?|[A-Za-z]+(?:_\w+)+|[A-Z][a-z]+\.[a-z_]+)"
)
_CAPITALISED = re.compile(r"(?<![\w./-])[A-Z][a-z]+(?![\w(])")


class Mention(NamedTuple):
    """`start:end` holds the last part of the name. `owner` is what that part was looked up in."""

    start: int
    end: int
    name: str
    symbol: Symbol | None = None
    owner: Symbol | None = None
    is_call: bool = False


def find_mentions(code: Codebase, text: str, context: Sequence[Symbol] = ()) -> list[Mention]:
    """`context` holds what has been spoken of, nearest first, and settles which namesake is meant."""
    plain = masked(text)
    places = [match.span("code") for match in INLINE_CODE.finditer(text)]
    places += [match.span() for match in _BARE.finditer(plain)]
    places += [
        match.span()
        for match in _CAPITALISED.finditer(plain)
        if any(one.kind == "class" for one in code.named(match[0]))
        and text[match.end() : match.end() + 1] != "."
    ]
    mentions: list[Mention] = []
    for start, end in sorted(places):
        if found := _REFERENCE.fullmatch(text, start, end):
            *path, name = found["name"].replace("()", "").split(".")
            nearby = [*(one.symbol for one in reversed(mentions) if one.symbol), *context]
            owner = _owner(code, path, nearby) if path else None
            symbol = code.member(owner, name) if owner else None if path else _choose(code, name, nearby)
            if path and not owner and len(path) == 1 and path[0].islower() and found["call"]:
                symbol = _method_of_instance(code, path[0], name, nearby)
            last = found.end("name")
            known = None if symbol is FOREIGN else symbol
            mentions.append(Mention(last - len(name), last, name, known, owner, bool(found["call"])))
    return mentions


def classes_described(code: Codebase, text: str) -> list[Symbol]:
    """Classes named in plain words: "the bulk client". The longest name comes first."""
    words = masked(text).lower()
    found = [
        symbol
        for symbol in code.symbols
        if symbol.kind == "class"
        and re.search(
            rf"\b(?:the|an?|each|every|new) {name_words(symbol.name)}\b(?! \w+ (?:is|are)\b)", words
        )
    ]
    return sorted(found, key=lambda symbol: -len(symbol.name))


def _owner(code: Codebase, path: list[str], nearby: Sequence[Symbol]) -> Symbol | None:
    owner = code.module(path[0]) or _choose(code, path[0], nearby)
    if owner and owner.kind == "class" and path[0].islower() and code.named(path[0].capitalize()):
        return None  # `job.cancel()` is likelier said of a `Job` than of the class `job`.
    for part in path[1:]:
        owner = owner and code.member(owner, part)
    return owner if owner and owner.kind in ("module", "class") else None


def _method_of_instance(code: Codebase, variable: str, name: str, nearby: Sequence[Symbol]) -> Symbol | None:
    method = _choose(code, name, nearby)
    is_ours = method and method.owner and (variable in method.owner.name.lower() or method.owner in nearby)
    return method if is_ours else None


def _choose(code: Codebase, name: str, nearby: Sequence[Symbol]) -> Symbol | None:
    candidates = code.named(name)
    if len(candidates) > 1:
        for near in nearby:
            cls = near if near.kind == "class" else near.owner
            if cls and (own := code.member(cls, name)) in candidates:
                return own
        exported = {code.member(module, name) for module in code.modules if "." not in module.name}
        candidates = [one for one in candidates if one in exported] or [
            one for one in candidates if not one.owner
        ]
    return candidates[0] if len(candidates) == 1 else None
