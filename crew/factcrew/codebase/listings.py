"""Facts about whether a name is among those that the code has."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches

from factcrew.codebase.symbols import Quote
from factcrew.handoff import CodeFact

_NEGATION = re.compile(r"^-*no[-_]")


def listing(label: str, names: Iterable[str], quotes: Iterable[Quote], *, complete: bool) -> CodeFact:
    return CodeFact(label=label, names=list(names), quotes=list(quotes), complete=complete)


def with_nearest(fact: CodeFact, stated: str, places: Mapping[str, Quote]) -> CodeFact:
    """Adds the name that may have been meant, with the line that spells it."""
    if stated not in fact.names:
        alike = [name for name in places if bool(_NEGATION.match(name)) == bool(_NEGATION.match(stated))]
        fact.instead = fact.instead or next(iter(get_close_matches(stated, alike, n=1, cutoff=0.7)), "")
        if fact.instead in places and not fact.is_quoted(fact.instead):
            fact.quotes.append(places[fact.instead])
    return fact
