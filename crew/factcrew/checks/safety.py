"""Whether a judge's fix may be applied unasked. That the same judge agrees afterwards would prove nothing."""

import re
from difflib import SequenceMatcher
from pathlib import PurePath

from factcrew.checks.case import Case, Place, places_in, said
from factcrew.checks.names import find_names
from factcrew.checks.quotes import frame_of
from factcrew.checks.values import Values
from factcrew.config.thresholds import ANCHORS
from factcrew.handoffs import DraftClaim
from factcrew.language.words import WORD, is_common, pieces, terms
from factcrew.quantities.comparison import comparable, is_same
from factcrew.quantities.figures import NAMING, Figure, find_figures, without_figures

_MEANT_TO_BE_FALSE = re.compile(
    r"\b(?:false|untrue|myths?|misconceptions?|quiz|wrong\w*|incorrect\w*|mistakes?|the error)\b", re.I
)


def may_be_meant(claim: DraftClaim) -> bool:
    """Whether the words around it speak of mistakes, in a way that extraction may not have understood."""
    return bool(_MEANT_TO_BE_FALSE.search(" ".join([*claim.headings, claim.paragraph.replace("`", "_")])))


def caveat(case: Case, old: str, new: str, *, by_words: bool) -> str | None:
    """Why a person should decide on `new` for `old`. With `by_words`, the judge is not trusted to know the subject."""
    places = [place for place in case.quoted if not _agrees(case, place)]
    gone, brought = _changed(old, new)
    figures = [one for one in find_figures(new) if one.text not in {own.text for own in find_figures(old)}]
    values = Values.quoted(places)
    for result in case.ruling.worked:
        values.read(result)
    if not places or not all(
        values.give(one, loosely=False) for one in figures if one.number or one.kind in NAMING
    ):
        return "its new figure is in no quote"
    names = [
        name for name in find_names(f"x {without_figures(new)}") if set(pieces(name)) & set(pieces(brought))
    ]
    around = " ".join(map(_whole, places))
    if not all(_is_named(name, f"{around} {case.claim.sentence}") for name in names):
        return "its new name is in no quote"
    if names and any(set(terms(name)) <= set(terms(said(places[0]))) for name in gone.split(" of ")[:-1]):
        return "it takes out a name that its quote has too"
    own = case.claim.claim
    kept = (
        name
        for name in find_names(f"x {own}" if case.claim.offset else own)
        if not set(pieces(name)) & set(pieces(gone))
    )
    # A chat model words a claim with its subject's full name, which the author and the source need not use.
    if stranger := next(
        (name for name in kept if name in case.claim.own_text and not _is_named(name, around)), None
    ):
        return f"its quote does not name {stranger}"
    if not figures and not names:
        is_quoted = set(terms(brought)) <= set(terms(f"{around} {case.claim.sentence}"))
        return None if is_quoted and not by_words else "it changes the wording, and no figure or name"
    replaced = [one for one in find_figures(old) if one.text not in {own.text for own in find_figures(new)}]
    if by_words and {one.bound for one in figures} - {"", *(one.bound for one in replaced)}:
        return "the source's figure is an estimate or a limit, which the sentence may not fit"
    return _doubt_of_subject(case, places, replaced, gone) if by_words else None


def _doubt_of_subject(case: Case, places: list[Place], replaced: list[Figure], gone: str) -> str | None:
    claim = case.claim
    named = {name for place in places for name in find_names(said(place))}
    for name in set(find_names(claim.claim)) - named:
        if longer := next((one for one in named if one.startswith(f"{name} ") and " " in name), None):
            return f"its quote is about {longer}"
    phrase, sentence = (
        set(terms(text)) - set(terms(gone)) for text in (claim.claim, f"{claim.before} {claim.wording}")
    )

    def anchors(place: Place) -> int:
        passage, at = place
        label = set(terms("".join(value for _, value in passage.excerpts[at].cells[:1])))
        return (bool(label) and label <= phrase) + len(
            sentence
            & set(terms(" ".join([*passage.headings[-1:], passage.excerpts[at].section, said(place)])))
        )

    operands = places if case.ruling.worked else []
    is_of_another = any(not phrase & set(terms(without_figures(said(place)))) for place in operands)
    best = max(map(anchors, places))
    if is_of_another or best < min(ANCHORS, len(set(terms(claim.wording)) - set(terms(gone))) / 2):
        return "its quote may be about something else"
    for place in places_in(case.passages):
        has_it = (
            any(is_same(one, other) for one in replaced for other in _figures(place))
            if replaced
            else gone in said(place)
        )
        if (
            has_it
            and said(place) not in map(said, places)
            and not _agrees(case, place)
            and anchors(place) >= best
        ):
            return "a source has the draft's own value too"
    rivals = {
        (other.value, other.date)
        for one in replaced
        for other in _figures(places[0], f"{' '.join(claim.headings)} {claim.paragraph} {claim.wording}")
        if comparable(one, other) and not any(is_same(own, other) for own in find_figures(claim.wording))
    }
    return "its quote has several figures that could be meant" if len(rivals) > 1 and not operands else None


def _agrees(case: Case, place: Place) -> bool:
    """Whether the ruling quotes it as the older word that bears the claim out."""
    quote = place[0].excerpts[place[1]].quote
    return any(one.quote == quote and one.stance == "supports" for one in case.ruling.evidence)


def _figures(place: Place, context: str = "") -> list[Figure]:
    """With a context, of a row only those in the columns that it names best."""
    cells, known = place[0].excerpts[place[1]].cells[1:], set(terms(context))
    fits = [len(known.intersection(terms(header))) for header, _ in cells]
    texts = [value for (_, value), fit in zip(cells, fits, strict=True) if fit == max(fits)] or [said(place)]
    return [figure for text in texts for figure in find_figures(text)]


def _changed(old: str, new: str) -> tuple[str, str]:
    """The words that go, and those that come."""
    before, after = WORD.findall(old), WORD.findall(new)
    edits = [
        one for one in SequenceMatcher(None, before, after, autojunk=False).get_opcodes() if one[0] != "equal"
    ]
    gone, brought = (
        (word for _, a, b, _, _ in edits for word in before[a:b]),
        (word for *_, a, b in edits for word in after[a:b]),
    )
    return " ".join(gone), " ".join(brought)


def _whole(place: Place) -> str:
    """The excerpt's passage, with all that says whom it is about."""
    passage = place[0]
    return " ".join(
        [PurePath(passage.source).stem, frame_of(passage), *(one.text for one in passage.excerpts)]
    )


def _is_named(name: str, text: str) -> bool:
    """In full, or by a word of it that is no ordinary word."""
    words, known = terms(name), terms(text)
    return f" {' '.join(words)} " in f" {' '.join(known)} " or any(
        set(terms(word)) <= set(known) for word in pieces(name) if not is_common(word)
    )
