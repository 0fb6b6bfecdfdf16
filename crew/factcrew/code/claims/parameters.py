"""Reads which arguments a clause says that a function or class takes."""

import re
from collections.abc import Iterator

from factcrew.code.claims.clause import Clause, about
from factcrew.code.claims.mentions import Mention, find_mentions
from factcrew.code.index import Codebase, Symbol
from factcrew.code.index.signatures import signature
from factcrew.handoffs import Probe

_CALLED = r"(?:keyword |optional )*(?:arguments?|parameters?|options?|keywords?|flags?|kwargs?)"
_LIST = r"§+(?:,? (?:and |or )?§+)*"
_TAKEN_BY = r"(?:also )?(?:available|accepted|supported|passed|given) (?:in|on|by|to|with|for)"
# Each ties the names to the callables by grammar alone.
_TIES = [
    re.compile(pattern, re.I)
    for pattern in (
        rf"(?P<takers>{_LIST}|^it)(?: (?:function|method|class|constructor)s?)? (?P<verb>(?:also |all |both )?"
        rf"(?:do(?:es)?(?: not|n['’]t) )?(?:accepts?|takes?|has|have|supports?) (?:no )?)(?:an? |the )?(?:optional )?"
        rf"(?:{_CALLED} (?P<after>{_LIST})|(?P<names>{_LIST}) {_CALLED})",
        rf"(?P<names>{_LIST}) {_CALLED} (?:of|to|on|in|for|(?:is|are|can be) {_TAKEN_BY}) (?:the )?(?P<takers>{_LIST})",
        rf"(?P<names>{_LIST}) (?:is|are|can be) {_TAKEN_BY} (?:the )?(?P<takers>{_LIST})(?P<uncalled>)",
        rf"\bpass(?:ing)? (?:an? |the )?(?P<names>{_LIST}) to (?:the )?(?P<takers>{_LIST})(?P<uncalled>)",
    )
]
_POINTS_BACK = re.compile(
    rf"\b(?:these|they|it|this)(?: {_CALLED})? (?:is|are|can be) {_TAKEN_BY} ({_LIST})", re.I
)


def parameter_probes(clause: Clause) -> Iterator[Probe]:
    tied: set[Mention] = set()
    may_fail = clause.find(r"\b(?:rais(?:es?|ed)|fails?|errors?)\b")
    for tie in (found for pattern in _TIES for found in pattern.finditer(clause.plain)):
        parts = tie.groupdict()
        names = [
            one for one in _within(clause, *tie.span("names" if parts["names"] else "after")) if _is_name(one)
        ]
        takers = _takers(clause, *tie.span("takers"))
        negated = bool(re.search(r"\bnot?\b|n['’]t", parts.get("verb", "")))
        is_all = "verb" in parts and not re.search(
            r"\w", clause.plain[: tie.start()] + clause.plain[tie.end() :]
        )
        for name in (one for one in names if one not in tied):
            # Without the word "argument" or an equals sign, it may be the reader's own variable.
            is_keyword = "uncalled" not in parts or clause.text[name.end : name.end + 1] == "="
            for symbol, is_named in takers:
                refutes = is_named and is_keyword and (negated or not clause.denies) and not may_fail
                yield about(
                    "parameter",
                    symbol,
                    name,
                    negated=negated,
                    decides=is_all,
                    refutes=refutes and (negated or not _is_near(clause.code, symbol, name.name)),
                    others=[one.name for one in names if one is not name],
                )
        tied |= set(names) if takers else set()
    yield from _pointed_back(clause)


def _pointed_back(clause: Clause) -> Iterator[Probe]:
    """For "These are available in `f`", after a clause that lists arguments."""
    if not (found := _POINTS_BACK.search(clause.plain)) or clause.denies:
        return
    before = Clause(clause.code, clause.before, find_mentions(clause.code, clause.before), [])
    lists = list(re.finditer(rf"({_LIST}) {_CALLED}", before.plain))
    names = _within(before, *lists[0].span(1)) if len(lists) == 1 else []
    for symbol, is_named in _takers(clause, *found.span(1)):
        for name in filter(_is_name, names):
            refutes = is_named and not _is_near(clause.code, symbol, name.name)
            yield Probe(
                kind="parameter", subject=symbol.key, stated=name.name, decides=False, refutes=refutes
            )


def _within(clause: Clause, start: int, end: int) -> list[Mention]:
    given = (Mention(*one.span(1), one[1]) for one in re.finditer(r"`([a-z_]\w*)=[^`]+`", clause.text))
    return [one for one in (*clause.mentions, *given) if start <= one.start < end]


def _is_name(mention: Mention) -> bool:
    return mention.name.islower() and not mention.is_call and not mention.owner


def _takers(clause: Clause, start: int, end: int) -> list[tuple[Symbol, bool]]:
    """Each callable, and whether the text leaves no doubt that it is the one meant."""
    if clause.plain[start:end].lower() == "it":
        return [(one, False) for one in clause.context[:1] if clause.is_actor(one)]
    return [
        (one.symbol, bool(one.owner) or (len(clause.code.named(one.name)) == 1 and not _is_name(one)))
        for one in _within(clause, start, end)
        if one.symbol and clause.is_actor(one.symbol)
    ]


def _is_near(code: Codebase, symbol: Symbol, name: str) -> bool:
    """Docs say loosely that a class takes what one of its methods takes, or what it has as an attribute."""
    members = [one for cls in code.lineage(symbol) for one in cls.members.values()]
    return symbol.kind == "class" and any(
        one.name == name or name in signature(code, one).parameters for one in members
    )
