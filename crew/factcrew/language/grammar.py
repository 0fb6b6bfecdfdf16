"""Finds a clause's subject and verb from word forms alone, without a parser model."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from factcrew.language.words import (
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    is_past,
    is_plural,
    lemmas,
    wordset,
)

SUBJECT_PRONOUNS = wordset("i you he she it we they there")
_TOKEN = re.compile(r"`[^`]+`|[$€£]?[^\W_]+(?:['’.,-][^\W_]+)*%?")
_CONTRACTED = re.compile(r"(?:it|he|she|that|there|we|you|they|i)['’](?:s|re|ve|ll|d|m)|\w+n['’]t")
_ADVERBS = wordset(
    "alone itself also still now then never not only just first later already often always once please simply"
)
_OPENERS = (
    PREPOSITIONS
    | CONJUNCTIONS
    | wordset("second third fourth finally however today meanwhile still later then last once")
)


class Verb(NamedTuple):
    """A finite verb. It is `sure` if the word could be nothing else there."""

    start: int
    end: int
    word: str
    sure: bool


def _is_adverb(word: str) -> bool:
    return word in _ADVERBS or (word.endswith("ly") and "ADV" in lemmas(word))


@lru_cache(maxsize=4096)
def finite_verb(clause: str) -> Verb | None:
    """The first finite verb that has a subject before it."""
    tokens = [token for token in _TOKEN.finditer(clause) if not _is_adverb(token[0].lower())]
    doubtful: Verb | None = None
    for index, token in enumerate(tokens):
        word = token[0]
        if _CONTRACTED.fullmatch(word.lower()) or (index and word in AUXILIARIES):
            return (
                doubtful
                if doubtful and _ends_phrase(clause, doubtful, token)
                else Verb(*token.span(), word, True)
            )
        forms = lemmas(word) if index and word.islower() else {}
        if "VERB" not in forms or word.endswith("ing") or word in FUNCTION_WORDS:
            continue
        before = tokens[index - 1][0]
        after = tokens[index + 1][0].lower() if index + 1 < len(tokens) else ""
        if _cannot_precede_verb(before):
            continue
        has_pronoun = before.lower() in SUBJECT_PRONOUNS
        is_many = before.lower() in ("i", "you", "we", "they") or is_plural(before)
        is_same_in_past = word in ("cost", "put", "set", "cut", "hit", "shut", "let", "read", "spread")
        if not (is_past(word) or is_same_in_past or word.endswith("s") != is_many or before[0].isupper()):
            continue
        if before[0].isupper() and not (is_past(word) or is_same_in_past or word.endswith("s") or is_many):
            continue
        takes_object = after in DETERMINERS or bool(re.match(r"[$€£\d]", after))
        is_participle = is_past(word) and (after == "by" or after in PREPOSITIONS)
        if has_pronoun or takes_object or not (is_participle or forms.keys() & {"NOUN", "ADJ"}):
            return (
                doubtful
                if doubtful and _ends_phrase(clause, doubtful, token)
                else Verb(*token.span(), word, True)
            )
        if is_past(word) or re.search(r"\w", clause[token.end() :]):
            doubtful = doubtful or Verb(*token.span(), word, False)
    return doubtful


def _cannot_precede_verb(word: str) -> bool:
    lower = word.lower()
    if lower in ("this", "that", "both", "each", "all"):
        return False
    is_adjective = word.islower() and set(lemmas(lower)) - {"ADV"} == {"ADJ"}
    return lower in DETERMINERS | PREPOSITIONS | CONJUNCTIONS or lower.endswith(("'s", "’s")) or is_adjective


def _ends_phrase(clause: str, doubtful: Verb, later: re.Match[str]) -> bool:
    """Whether a later verb belongs to another clause, which leaves the doubtful one as this clause's."""
    between = clause[doubtful.end : later.start()].lower()
    return bool(
        re.search(r"[,;:]|\b(?:that|which|who|when|if|and|but|because|while|it|they|you|we)\b", between)
    )


def opening_verb(text: str) -> str | None:
    """The verb that a text opens with, after any adverbs."""
    word = next((token[0].lower() for token in _TOKEN.finditer(text) if not _is_adverb(token[0].lower())), "")
    is_verb = word in AUXILIARIES or ("VERB" in lemmas(word) and word not in FUNCTION_WORDS)
    return word if is_verb and not word.endswith("ing") else None


def main_clause_start(clause: str) -> int:
    """Where the clause proper begins, after an opening such as "In 2020," or "If you ask,"."""
    first = _TOKEN.search(clause)
    if not first or not (first[0].lower() in _OPENERS or _is_adverb(first[0].lower())):
        return 0
    if first[0].lower() in ("second", "third", "fourth") and clause[first.end() : first.end() + 1] != ",":
        return 0
    comma = re.search(r"(?<!\d), |, (?!\d{4})", clause)
    verb = finite_verb(clause)
    if comma and (
        not verb or comma.start() < verb.start or first[0].lower() in CONJUNCTIONS | {"as", "once"}
    ):
        return comma.end()
    starts = [
        token.start()
        for before, token in pairwise(_TOKEN.finditer(clause))
        if verb
        and token.start() < verb.start
        and token[0] in DETERMINERS | SUBJECT_PRONOUNS
        and before[0].lower() not in PREPOSITIONS
    ]
    return starts[-1] if starts else 0


def subject(clause: str) -> tuple[int, int] | None:
    """The stretch before the main verb."""
    start = main_clause_start(clause)
    verb = finite_verb(clause[start:])
    if not verb:
        return None
    if contracted := re.match(r"\w+(?=['’](?!t))", verb.word):
        return start + verb.start, start + verb.start + contracted.end()
    words = [
        token for token in _TOKEN.finditer(clause, start, start + verb.start) if not _is_adverb(token[0])
    ]
    return (words[0].start(), words[-1].end()) if words else None


def is_imperative(sentence: str) -> bool:
    """Whether the main clause opens with a bare verb: "Ask first", "If in doubt, ask"."""
    clause = sentence[main_clause_start(sentence) :]
    if re.match(r"(?i)(?:please|let['’]s|let us|do not|don['’]t|do|be|never|always)\b", clause):
        return True
    word = opening_verb(clause)
    if not word or word not in lemmas(word).get("VERB", ()):
        return False
    rest = clause[clause.lower().index(word) + len(word) :].split()
    following = rest[0].lower().strip(",.") if rest else ""
    if re.match(r"[$€£]?\d", following) and not (finite_verb(clause) or Verb(0, 0, "", False)).sure:
        return True
    if following in DETERMINERS | {
        "me",
        "us",
        "it",
        "them",
        "yourself",
        "what",
        "how",
        "whichever",
        "down",
        "up",
    }:
        return True
    return finite_verb(
        re.split(r"[,;:]| (?:and|that|if|when|before|what|where|to) ", clause)[0]
    ) is None and (following not in ("of", "and", "to") or "NOUN" not in lemmas(word))


def is_past_tense(clause: str) -> bool:
    verb = finite_verb(clause[main_clause_start(clause) :])
    return bool(verb and is_past(verb.word))
