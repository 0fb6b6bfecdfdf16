"""Judges what a claim says in words, by entailment from one source's best sentences."""

from collections.abc import Iterator

from factcrew.judging.premises import Premise
from factcrew.judging.readings import Edit, Reading
from factcrew.judging.substitution import Infer, aligned, pair_figures
from factcrew.language.comparison import restyle
from factcrew.language.figures import find_figures
from factcrew.language.names import find_names, same_name
from factcrew.language.words import coverage

_SENTENCES = 2
_NEARLY_AS_RELEVANT = 5.0
_SWAPS_TRIED = 2


def read_wording(statement: str, premises: list[Premise], infer: Infer) -> Reading | None:
    """`premises` share an origin and come best first."""
    best = premises[0]
    chosen = [
        one for one in premises[:_SENTENCES] if one.hit.relevance > best.hit.relevance - _NEARLY_AS_RELEVANT
    ]
    ordered = sorted(chosen, key=lambda one: (one.hit.excerpt.line or 0, one.hit.index))
    body = " ".join(dict.fromkeys(text for one in ordered for text in (one.lead, one.text) if text))
    text = f"{best.context}: {body}" if best.context else body
    pairings = pair_figures(statement, body, best.context)
    inference = infer(text, aligned(statement, pairings))
    hits = tuple(one.hit for one in chosen)
    if inference.entails > 0.7 and all(pairing.match for pairing in pairings):
        return Reading("supports", 0.9 * inference.entails, hits, "says the same")
    if inference.contradicts > 0.8 and best.hit.relevance > -2:
        for edit, changed in _swaps(statement, body):
            if infer(text, changed).entails > 0.6:
                return Reading("contradicts", 0.9, hits, f"gives {edit.new}, not {edit.old}", edit)
        if not any(not pairing.match for pairing in pairings):
            return Reading("contradicts", 0.8 * inference.contradicts, hits, "says otherwise")
    return None


def _swaps(statement: str, body: str) -> list[tuple[Edit, str]]:
    """The claim with one of its names or periods replaced by one that only the source has."""
    return [
        (Edit.at(statement, start, end, new), statement[:start] + new + statement[end:])
        for start, end, new in list(_replacements(statement, body))[:_SWAPS_TRIED]
    ]


def _replacements(statement: str, body: str) -> Iterator[tuple[int, int, str]]:
    for stated in find_figures(statement):
        for found in reversed(find_figures(body)):
            if stated.kind == found.kind == "period" and stated.value != found.value:
                yield stated.start, stated.end, restyle(stated, found)
    own = find_names(statement)
    others = [name for name in find_names(body) if not any(same_name(name.parts, mine.parts) for mine in own)]
    pairs = [(mine, other) for mine in reversed(own) for other in others]
    pairs.sort(key=lambda pair: (abs(len(pair[0].parts) - len(pair[1].parts)), coverage(pair[0].text, body)))
    yield from ((mine.start, mine.end, other.text) for mine, other in pairs)
