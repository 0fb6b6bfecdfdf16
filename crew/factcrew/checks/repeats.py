"""One fact that a draft gives two values. Code finds the pairs of sentences, and a judge reads whether it is one fact."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from factcrew.checks.case import Case
from factcrew.checks.names import find_names
from factcrew.config.thresholds import REPEATS_COMPARED
from factcrew.handoffs import DraftClaim, Proof
from factcrew.language.speech import turn
from factcrew.language.words import (
    DETERMINERS,
    PREPOSITIONS,
    is_common,
    is_past_tense,
    is_verb,
    lemmas,
    pieces,
    terms,
)
from factcrew.quantities.comparison import comparable, compare
from factcrew.quantities.figures import NAMING, Figure, find_figures, without_figures

_DEFINITE = re.compile(r"\b(?:[Tt]he|[Oo]ur|[Tt]his) ([\w-]+)")
_AS_A_VALUE = re.compile(r"\b(?:is|are|was|were|of|at|to|[a-z]+ed) $")


@dataclass(frozen=True)
class Mention:
    """A figure in the draft's sentence of that index."""

    index: int
    figure: Figure
    clause: frozenset[str]  # the terms between the commas around it, without verbs
    sentence: frozenset[str]
    values: tuple[Figure, ...]  # all that the sentence has
    subjects: frozenset[str]  # its names, and the words that follow "the"
    scope: frozenset[str]  # the names and numbers in its headings


def rivals(sentences: Sequence[tuple[str, Sequence[str]]]) -> Iterator[tuple[Mention, Mention]]:
    """For texts with their headings: a figure, and an earlier one that differs amid the same words."""
    alike: defaultdict[object, list[Mention]] = defaultdict(list)
    for index, (text, headings) in enumerate(sentences):
        for key, mention in _mentions(index, text, headings):
            alike[key].append(mention)
    for mentions in alike.values():
        for at, later in enumerate(mentions):
            near = mentions[max(0, at - REPEATS_COMPARED) : at + REPEATS_COMPARED]
            same = [one for one in near if one.index != later.index and _is_same_subject(one, later)]
            others = [one for one in same if _differ(one, later)]
            # Three values make a series, as in exercises or a price list.
            if (
                len({one.figure.value or one.figure.date for one in others}) == 1
                and others[0].index < later.index
            ):
                yield later, others[0]


def _mentions(index: int, text: str, headings: Sequence[str]) -> Iterator[tuple[object, Mention]]:
    figures = tuple(
        one for one in find_figures(text) if one.kind != "count" or one.noun or not one.text.isalpha()
    )
    if not figures or not text.endswith(".") or "://" in text or turn(text):
        return
    opening, _, rest = text.partition(" ")
    if (
        opening.lower() in lemmas(opening).get("VERB", ())
        and rest.partition(" ")[0] in DETERMINERS | PREPOSITIONS
    ):
        return  # Steps of a method repeat their words.
    words = frozenset(terms(without_figures(text)))
    scope = frozenset(word for name in headings for word in pieces(name) if not is_common(word))
    names = frozenset(word for name in find_names(text) for word in pieces(name)[-1:] if not is_common(word))
    subjects = names | frozenset(terms(" ".join(_DEFINITE.findall(without_figures(text)))))
    for figure in (
        one for one in figures if one.kind not in ("label", "time", "share", "period") and not one.bound
    ):
        if figure.kind == "date" and len(figures) > 1:
            continue  # The same amount may come again on another date.
        is_bare = figure.kind == "count" and not figure.noun
        if is_bare and not _AS_A_VALUE.search(text[max(0, figure.start - 20) : figure.start]):
            continue  # A page, a note or an item's number.
        before = (own := re.split("[,;:] ", text[: figure.start])[-1]).split()
        before = before[: -1 if before and is_verb(before[-1]) else None]
        clause = " ".join([*before, re.split("[,;:] ", text[figure.end :])[0]])
        nouns = [word for word in pieces(without_figures(clause)) if _names_something(word)]
        when = frozenset(one.text for one in figures if one.kind in NAMING and one is not figure)
        key = figure.kind, figure.unit, figure.noun, figure.per, when, names, is_past_tense(own)
        yield key, Mention(index, figure, frozenset(terms(" ".join(nouns))), words, figures, subjects, scope)


def _names_something(word: str) -> bool:
    """As an adverb or a conjugated verb does not."""
    forms = lemmas(word)
    is_conjugated = not set(forms.get("VERB", ())) <= {word} and not (word.endswith("s") and "NOUN" in forms)
    return not is_conjugated and set(forms) != {"ADV"} and word != "total"


def _is_same_subject(one: Mention, other: Mention) -> bool:
    """Each sentence has all that the other says beside its figure. A date could be of anything, so it takes more."""
    is_in_scope = one.scope <= other.scope | other.sentence or other.scope <= one.scope | one.sentence
    shared = len(one.sentence & other.sentence) + bool(one.figure.noun)
    is_enough = shared >= 2 and (
        3 * shared > min(len(one.sentence), len(other.sentence)) * (2 if one.figure.kind in NAMING else 1)
    )
    is_enough &= bool(one.subjects & other.subjects)
    return is_in_scope and is_enough and one.clause <= other.sentence and other.clause <= one.sentence


def _differ(one: Mention, other: Mention) -> bool:
    """Each value is in its own sentence only. If other figures differ too, they are of other periods or things."""

    def is_own(figure: Figure, rest: Mention) -> bool:
        pairs = [
            pair for value in rest.values for pair in ((figure, value), (value, figure)) if comparable(*pair)
        ]
        return bool(pairs) and all(compare(*pair) == "differs" for pair in pairs)

    ours, theirs = (
        [figure for figure in own.values if is_own(figure, rest)]
        for own, rest in ((one, other), (other, one))
    )
    return (ours, theirs) == ([one.figure], [other.figure])


def check(case: Case) -> Proof | None:
    """What the sources settle stays settled."""
    rival = case.claim.rival
    if not rival or case.ruling.verdict != "unverifiable":
        return None
    # Either sentence may say more than the other, so one of them has to bear out the other, given its value.
    words = rival.there.excerpts[0].text.replace(rival.other, rival.own)
    mended = DraftClaim(id=case.claim.id, claim=words, headings=rival.there.headings)
    is_one_fact = case.holds_with(rival.own, rival.other, [rival.there])
    if not is_one_fact and case.rehear(mended, [rival.here]).verdict != "supported":
        return None
    earlier = rival.there.cite(0, "contradicts")
    place = (
        f"on page {earlier.page}"
        if earlier.page
        else f"on line {earlier.line}"
        if earlier.line
        else "earlier"
    )
    return Proof(
        verdict="disputed",
        reasoning=f"The draft gives {rival.own} here, and {rival.other} {place}.",
        evidence=[earlier, rival.here.cite(0, "supports")],
    )
