"""Facts about whether a name is among those that the code has."""

from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher

from factcrew.code.index.symbols import Quote
from factcrew.handoffs import CodeFact


def listing(label: str, names: Iterable[str], quotes: Iterable[Quote], *, complete: bool) -> CodeFact:
    return CodeFact(label=label, names=list(names), quotes=list(quotes), complete=complete)


def is_slip(stated: str, name: str) -> bool:
    """One letter is amiss, whatever the case and separators. Names further apart often mean different things."""
    one, other = (word.lower().replace("_", "").replace("-", "") for word in (stated, name))
    shared = sum(block.size for block in SequenceMatcher(None, one, other).get_matching_blocks())
    return one == other or shared == max(len(one), len(other)) - 1 > 1


def with_nearest(fact: CodeFact, stated: str, places: Mapping[str, Quote]) -> CodeFact:
    """Adds the name that may have been meant, with the line that spells it."""
    if stated not in fact.names:
        slips = [name for name in places if is_slip(stated, name)]
        fact.instead = fact.instead or (slips[0] if len(slips) == 1 else "")
        if fact.instead in places and not fact.is_quoted(fact.instead):
            fact.quotes.append(places[fact.instead])
    return fact
