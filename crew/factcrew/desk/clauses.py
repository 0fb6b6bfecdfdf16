"""What goes with a part of a sentence: its comma and its "and", or all that cannot do without it.

It is told by joints and word forms, with no model, so an editor is always shown what is left.
"""

import re
from itertools import takewhile
from typing import NamedTuple

from factcrew.language.words import (
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    PREPOSITIONS,
    PRONOUNS,
    WORD,
    is_past_tense,
    is_verb,
    lemmas,
)

Range = tuple[int, int]

_CONJUNCTION = rf"\b(?:{'|'.join(sorted(CONJUNCTIONS))})\b(?!-)"
_JOINT = re.compile(rf"(?:[\s,;:—–]|(?=--|(?<=-)-|(?<= )- )-|{_CONJUNCTION})*", re.I)
_JOINT_BEFORE = re.compile(rf"{_JOINT.pattern}\Z", re.I)
_STOP = re.compile(r"[.!?:;,]*[\"'”’)]*\s*\Z")


def joined(text: str, ranges: list[Range]) -> list[Range]:
    """With those made one that only a joint parts."""
    done: list[Range] = []
    for start, end in sorted(ranges):
        if done and _JOINT.fullmatch(text[done[-1][1] : start]):
            first, last = done.pop()
            start, end = first, max(last, end)
        done.append((start, end))
    return done


class Sentence(NamedTuple):
    text: str
    claims: list[Range]  # those that stay

    def without(self, start: int, end: int) -> tuple[int, int, str]:
        """What to take out with `start:end`, and the stop that then ends the sentence."""
        text, whole = self.text, (0, len(self.text), "")
        start, end = self._bare(start, end)
        if (text[start - 1 : start], text[end : end + 1]) == ("(", ")") and start > 1:
            return start - 1, end + 1, ""
        left, right = self._joints(start, end)
        mark = text[left:start].strip()
        is_aside = mark and mark == text[end:right].strip() and not _is_firm(mark)
        if is_aside and self._follows(right) and left and all(stop != left for _, stop in self.claims):
            return self._trimmed(left, right) if " " in text[left:start] else (left, right, " ")
        stated = start
        start, end = self._clause(start, end)
        left, right = self._joints(start, end)
        is_first = not WORD.search(text[:left])
        if not self._follows(right):
            is_predicate = (
                ", " in text[:left] and text[left:start] == ", " and _is_main_verb(_first_word(text[start:]))
            )
            return (
                whole if is_first or is_predicate else (*self._trimmed(left, len(text))[:2], self._stop(left))
            )
        if (is_first or _is_firm(text[left:start])) and (subject := self._subject(start, end)):
            return self._trimmed(max(stated, subject), right)
        opening = int(text[0] == "(" and ")" not in text[:right])
        return self._trimmed(opening, right) if is_first else self._trimmed(left, end)

    def _clause(self, start: int, end: int) -> Range:
        """With the words beside it that no other claim needs, and with the phrases that hang on it."""
        text, (left, right) = self.text, self._joints(start, end)
        if not _is_firm(text[left:start]):
            is_led = _is_lead_in(text[:left]) and _opens_clause(text[start:])
            start = max((stop for _, stop in self.claims if stop <= start and not is_led), default=0)
        if not _is_firm(text[end:right]):
            end = min((at for at, _ in self.claims if at >= end), default=len(text))
        start, end = self._bare(start, end)
        left, right = self._joints(start, end)
        joint, rest = text[end:right], text[right:]
        following = min((stop for _, stop in self.claims if stop > right), default=len(text))
        if not WORD.search(text[:left]):
            is_clause = _is_clause(rest) if _is_firm(joint) else _has_own_verb(text[right:following])
            # A condition is no claim.
            is_apart = joint.strip() and not re.search(r"\b(?:if|unless)\b", joint)
            stands = is_apart and (_opens_clause(rest) or is_clause or self._subject(start, end))
        else:
            stands = _is_firm(joint) or (joint.strip() and not _is_firm(text[left:start]))
        if stands or not self._follows(right):
            return start, end
        return self._clause(start, following)

    def _subject(self, start: int, end: int) -> int:
        """Where its subject ends, if what follows needs that, as "and has a bar" does. Else 0."""
        right = self._joints(start, end)[1]
        joint, word = self.text[end:right], _first_word(self.text[right:])
        if joint == ", " and _is_main_verb(word):
            return max(self.text.find(", ", start, end), 0)
        verb = next((one for one in WORD.finditer(self.text, start, end) if _has_tense(one[0])), None)
        if not verb or not _is_firm(joint) or verb.start() == start:
            return 0
        # After a comma a word in -s is as likely a noun, and after "was" one in -ed an adjective.
        is_alike = verb[0] not in AUXILIARIES and (
            is_past_tense(word) or (is_verb(word) and "," not in joint)
        )
        return verb.start() * (word in AUXILIARIES or is_alike)

    def _bare(self, start: int, end: int) -> Range:
        """Without the joints at its ends and the sentence's stop."""
        end = max(start, min(end, _found(_STOP.search(self.text)).start()))
        start = _found(_JOINT.match(self.text, start, end)).end()
        return start, _found(_JOINT_BEFORE.search(self.text, start, end)).start()

    def _joints(self, start: int, end: int) -> Range:
        before, after = _JOINT_BEFORE.search(self.text, 0, start), _JOINT.match(self.text, end)
        return _found(before).start(), _found(after).end()

    def _follows(self, at: int) -> bool:
        return bool(WORD.search(self.text, at))

    def _trimmed(self, start: int, end: int) -> tuple[int, int, str]:
        """A bracket that is cut in two keeps both halves."""
        words = self.text[start:end]
        if words.count(")") > words.count("(") and words.endswith(")"):
            words = words[:-1]
        return start + len(words) - len(words.lstrip()), start + len(words.rstrip()), ""

    def _stop(self, end: int) -> str:
        """The sentence's own, with what closes a bracket or a quotation that is still open at `end`."""
        left, stop = self.text[:end], _found(_STOP.search(self.text))[0].strip()
        is_open = {")": left.count("(") > left.count(")"), "”": left.count("“") > left.count("”")}
        is_open['"'] = left.count('"') % 2 == 1
        inside = ")" * (is_open[")"] and ")" not in stop)
        return inside + "".join(mark for mark in stop if is_open.get(mark, mark in ".!?:;,"))


def _found(match: re.Match[str] | None) -> re.Match[str]:
    """Of a pattern that matches the empty text too."""
    assert match
    return match


def _is_firm(joint: str) -> bool:
    """Whether it parts two clauses, where a comma may only set off a phrase."""
    return bool(re.search(rf";|{_CONJUNCTION}", joint, re.I))


def _first_word(text: str) -> str:
    return word[0] if (word := WORD.search(text)) else ""


def _opens_clause(text: str) -> bool:
    """By a name, a pronoun or a definite article, as a subject would."""
    words = WORD.findall(text)[:3] or ["a"]
    is_subject = words[0][0].isupper() or words[0] in (DETERMINERS | PRONOUNS) - {"a", "an"}
    return is_subject and not {"who", "whom", "which"}.intersection(words)


def _is_clause(text: str) -> bool:
    """By a verb with words on both sides of it."""
    first, *others = WORD.findall(text) or [""]
    return not is_past_tense(first) and any(map(_has_tense, others[:-1]))


def _has_own_verb(text: str) -> bool:
    """Before any preposition or relative word, as "a child's ticket costs £5" has and "a rise in costs" has not."""
    first, *others = WORD.findall(text) or [""]
    subject = takewhile(lambda word: word not in PREPOSITIONS | PRONOUNS | CONJUNCTIONS | {"that"}, others)
    is_phrase = first in PREPOSITIONS | PRONOUNS or first.endswith(("ing", "ly")) or is_past_tense(first)
    return not is_phrase and any(map(_has_tense, subject))


def _is_main_verb(word: str) -> bool:
    """A word in -ed may as well open a phrase."""
    return word in AUXILIARIES or (is_verb(word) and word.endswith("s"))


def _is_lead_in(text: str) -> bool:
    word = _first_word(text).lower()
    is_participle = word.endswith(("ing", "ed")) and "VERB" in lemmas(word)
    return ", " not in text and (word in CONJUNCTIONS | PREPOSITIONS or is_participle)


def _has_tense(word: str) -> bool:
    return is_verb(word) or is_past_tense(word)
