"""Splits a compound sentence into the clauses that each state something."""

import re
from typing import NamedTuple

from factcrew.language.figures import find_figures
from factcrew.language.grammar import SUBJECT_PRONOUNS, finite_verb, main_clause_start, opening_verb, subject
from factcrew.language.words import AUXILIARIES, PREPOSITIONS, is_past, lemmas

_JOINT = re.compile(
    r"; (?:(?:and|but|however,) )?|,? (?:and|but|yet|while|whereas|although|though) |, (?:so|(?P<relative>which)) "
)
_ASIDE = re.compile(r"`[^`]*`|\([^()]*\)|“[^“”]*”|\"[^\"]*\"")
# What follows these words is reported or conditional as a whole, so a half of it is not asserted.
_GOVERNS = re.compile(
    r"\b(?:(?<!of )(?<!in )(?<!at )(?<!by )(?<!for )that|if|unless|whether|when|because|who|which|where|either)\b",
    re.I,
)
_LONGEST = 1500


class Clause(NamedTuple):
    """`opening` holds the words that the clause shares with an earlier one, such as its subject."""

    start: int
    end: int
    opening: str = ""


def split_clauses(sentence: str) -> list[Clause]:
    if len(sentence) > _LONGEST:
        return [Clause(0, len(sentence))]
    masked = _ASIDE.sub(lambda aside: "X" * len(aside[0]), sentence)
    joints = list(_JOINT.finditer(masked))
    clauses = [Clause(0, len(sentence))]
    for joint in joints:
        current = clauses[-1]
        left = current.opening + sentence[current.start : joint.start()]
        stop = next(
            (later.start() for later in joints if later.start() > joint.start() and later[0][0] != " "), None
        )
        opening = _opening(left, joint, sentence[joint.end() : stop])
        if opening is not None:
            start = joint.start("relative") if joint["relative"] else joint.end()
            clauses[-1:] = [current._replace(end=joint.start()), Clause(start, len(sentence), opening)]
    return clauses


def _opening(left: str, joint: re.Match[str], right: str) -> str | None:
    """What the right side needs in front to stand alone, or None if it is no clause of its own."""
    main = main_clause_start(left)
    verb, place = finite_verb(left[main:]), subject(left)
    if not verb or not place or len(left[main + verb.end :].split()) < 1 or len(right.split()) < 2:
        return None
    if joint["relative"]:
        # A closing remark to the reader is cut off; a relative clause that adds a fact stays with its noun.
        return "" if re.match(r"(?:you|we|I)\b", right) and not re.search(r", ", right) else None
    is_bare = joint[0][0] == " "
    if _GOVERNS.match(left) or (
        is_bare and (_GOVERNS.search(left) or re.search(r"\b(?:between|both)\b", left))
    ):
        return None
    dated = left[:main] if any(figure.kind == "date" for figure in find_figures(left[:main])) else ""
    if any(figure.kind == "date" for figure in find_figures(right)):
        dated = ""
    own = finite_verb(right)
    if (
        (word := opening_verb(right))
        and _continues(word, verb.word, right)
        and not (own and own.start < 12)
        and not (is_bare and len(left[main + verb.end :].split()) < 2)
    ):
        if (
            is_past(word)
            and word not in AUXILIARIES
            and verb.word in AUXILIARIES
            and _is_passive(word, right)
        ):
            return f"{dated}{left[place[0] : place[1]]} {verb.word} "
        return f"{dated}{left[place[0] : place[1]]} "
    if not own:
        return dated if joint[0] == ", but " and re.match(r"(?:the|its|their) (?:\S+ ){3}", right) else None
    first = right.split()[0].lower()
    if first in ("whose", "which", "who"):
        return None
    if first in SUBJECT_PRONOUNS or joint[0][0] == ";":
        return dated
    may_be_list = is_bare or bool(re.search(r", (?!\d{4})", left[main + verb.end :][-30:]))
    if _GOVERNS.search(right[: own.start].removeprefix("that ")) or (may_be_list and not own.sure):
        return None
    return None if is_bare and len(right[: own.start].split()) > 4 else dated


def _continues(word: str, verb: str, right: str) -> bool:
    """Whether `word` is a second verb for the first one's subject."""
    rest = right[right.lower().index(word) + len(word) :].split()
    if not rest or not right[0].islower():
        return False
    if word in AUXILIARIES:
        return True
    if is_past(word):
        takes_noun = rest[0].islower() and rest[0].isalpha() and set(lemmas(rest[0].strip(".,"))) == {"NOUN"}
        return (is_past(verb) or verb in AUXILIARIES) and not takes_noun
    has_object = bool(re.match(r"[$€£\d]|(?:an?|the|its|no|up|about|with|on|at)$", rest[0]))
    return word.endswith("s") and verb.endswith("s") and (has_object or "NOUN" not in lemmas(word))


def _is_passive(word: str, right: str) -> bool:
    following = right[right.lower().index(word) + len(word) :].split()[0]
    return following in PREPOSITIONS and word.endswith(("ed", "en", "t"))
