"""A name or term that the evidence spells slightly differently."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from breame.spelling import get_american_spelling
from rapidfuzz.distance import OSA

from factcrew.checks.case import Case, Place, places_in, said
from factcrew.config.thresholds import SHORTEST_TERM, TWO_LETTERS_OFF
from factcrew.handoffs import Proof
from factcrew.language.words import FUNCTION_WORDS, coverage, is_common, lemmas, pieces, stem
from factcrew.quantities.figures import find_figures

_LETTERS = re.compile(r"(?<!\w)_*[^\W\d_][^\W\d]*(?!\w)")


class _Word(NamedTuple):
    text: str
    plain: str
    before: str
    after: str
    is_name: bool  # capitalised other than by its place, or code


def check(case: Case) -> Proof | None:
    claim, verdict = case.claim, case.ruling.verdict
    sentence = claim.sentence or claim.claim
    known, own = set(pieces(f"{claim.paragraph} {sentence}")), set(pieces(claim.own_text))
    lines = places_in(case.passages)
    if verdict == "unverifiable":
        places = sorted(lines, key=lambda place: -coverage(claim.wording, said(place)))[:3]
    else:
        places = case.quoted
    twins = [(place, one) for place in places for one in _words(said(place))]
    for word in (one for one in _words(sentence) if one.plain in own):
        for place, twin in twins:
            # An author who has both words in one sentence means to tell them apart.
            if not _is_slip(word, twin) or twin.plain in pieces(sentence) or _is_used(word, place, lines):
                continue
            is_new = not any(word.plain in pieces(f"{one[0].context} {said(one)}") for one in lines)
            if not is_new and not _shares_a_neighbour(word, twin):
                continue
            if verdict == "supported" or (
                is_new and case.holds_with(word.text, twin.text, case.dossier.passages)
            ):
                is_sure = is_new and twin.is_name and word.plain[0] == twin.plain[0]
                is_sure &= twin.plain in known or _shares_a_neighbour(word, twin)
                new = twin.text.lower() if word.text.islower() and not twin.is_name else twin.text
                new = new.capitalize() if word.text.istitle() and new in (new.lower(), new.upper()) else new
                return Proof(
                    verdict="contradicted",
                    reasoning=f"The source has {new}, not {word.text}.",
                    evidence=[place[0].cite(place[1], "contradicts")],
                    old=word.text,
                    new=new,
                    caveat=None if is_sure else f"{word.text} may be meant, and be something else",
                )
    return None


def _words(text: str) -> Iterator[_Word]:
    figures = [(one.start, one.end) for one in find_figures(text)]
    matches = list(_LETTERS.finditer(text))
    plain = ["", *("".join(pieces(match[0])) for match in matches), ""]
    for at, match in enumerate(matches):
        if plain[at + 1] not in FUNCTION_WORDS and not any(
            start <= match.start() < end for start, end in figures
        ):
            is_capital = not match[0].islower() and (at > 0 or not is_common(match[0]))
            is_code = text.count("`", 0, match.start()) % 2 == 1
            yield _Word(match[0], plain[at + 1], plain[at], plain[at + 2], is_capital or is_code)


def _shares_a_neighbour(word: _Word, twin: _Word) -> bool:
    pairs = (word.before, twin.before), (word.after, twin.after)
    return any(one and one not in FUNCTION_WORDS and stem(one) == stem(other) for one, other in pairs)


def _is_slip(word: _Word, twin: _Word) -> bool:
    """Whether they are a letter or two apart, and not two forms or two national spellings of one word."""
    one, other = word.plain, twin.plain
    shorter, longer = sorted((one, other), key=len)
    is_beside = _shares_a_neighbour(word, twin)
    # The rest of a name vouches for it like one more letter.
    length = len(longer) + (twin.is_name and is_beside)
    most = 1 + (length >= TWO_LETTERS_OFF and (one[:1], one[-1:]) == (other[:1], other[-1:]))
    if length < SHORTEST_TERM or not 0 < OSA.distance(one, other, score_cutoff=most) <= most:
        return False
    is_variant = get_american_spelling(one) == get_american_spelling(other) or longer == f"{shorter}s"
    if is_variant or re.fullmatch("[ivxlc]+", one):
        return False
    is_inflected = bool(_forms(one) & _forms(other))
    if word.is_name and twin.is_name:
        is_people = longer == shorter + ("n" if shorter.endswith("a") else "i")  # Korean, Israeli
        return not is_people and not (is_inflected and is_common(one) and is_common(other))
    is_term = all(set(lemmas(text)) <= {"ADJ"} or "NOUN" in lemmas(text) for text in (one, other))
    is_in_place = is_beside or (word.before, word.after) == (twin.before, twin.after)
    return is_term and not is_inflected and (is_in_place or not (is_common(one) and is_common(other)))


def _forms(word: str) -> set[str]:
    return {form for kind in lemmas(word).values() for form in kind} | {stem(word)}


def _is_used(word: _Word, place: Place, lines: list[Place]) -> bool:
    """Whether the quoted words have the draft's spelling too, or any source has it in the same company."""
    passage, at = place
    if word.plain in pieces(f"{passage.context} {passage.excerpts[at].header} {said(place)}"):
        return True
    alike = (one for line in lines if word.plain in pieces(said(line)) for one in _words(said(line)))
    return any(one.plain == word.plain and (word.is_name and _shares_a_neighbour(word, one)) for one in alike)
