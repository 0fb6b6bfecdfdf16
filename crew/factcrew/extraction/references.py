"""Replaces pronouns and phrases like "the bank" with what they stand for."""

import re
from collections.abc import Callable, Iterator

from factcrew.extraction.entities import PLACE_NOUNS, Entities, Entity, Kind
from factcrew.language.grammar import SUBJECT_PRONOUNS, finite_verb, subject
from factcrew.language.names import find_names
from factcrew.language.words import FUNCTION_WORDS, PREPOSITIONS, is_plural, lemmas, wordset

_NOUNS: dict[Kind, frozenset[str]] = {
    "organization": wordset(
        "company firm bank business maker manufacturer lender insurer issuer provider vendor startup organisation "
        "organization charity"
    ),
    "place": PLACE_NOUNS,
    "thing": wordset(
        "account product device board card fund plan service machine model package library loan"
    ),
}
_REFERENCE = re.compile(
    r"\b(?:(?P<pronoun>it|its|he|she|his|they|their|them)\b(?!-)|(?P<there>there)(?=\W*$| in \d| on \d)"
    r"|(?:the|this) (?P<noun>[a-z]+)\b(?!-))",
    re.I,
)
# "It is hard to say" and "it takes a day to" refer to nothing.
_EMPTY_IT = re.compile(r"(?:['’]s| is| was| seems| takes| took)(?: \w+){1,3} (?:to|that)\b")
_LONGEST_SUBJECT = 8


class Resolver:
    """Resolves a clause against the clauses before it, which the caller gives nearest first."""

    def __init__(self, entities: Entities) -> None:
        self._entities = entities

    def resolve(self, clause: str, earlier: list[str]) -> str:
        done: set[str] = set()

        def replace(match: re.Match[str]) -> str:
            referent = self._referent(match, clause, earlier)
            if not referent or referent in done or (not match["pronoun"] and referent in clause):
                return match[0]
            done.add(referent)
            if referent.split()[0].lower() in ("the", "a", "an", "this", "that"):
                referent = ("The " if match[0][0].isupper() else "the ") + referent.partition(" ")[2]
            if match[0].lower() in ("its", "his", "their"):
                return referent + ("'" if referent.endswith("s") else "'s")
            if re.match("['’]s", clause[match.end() :]) and match["pronoun"]:
                return f"{referent} is\0"
            return f"at {referent}" if match["there"] else referent

        return re.sub("\0['’]s", "", _REFERENCE.sub(replace, clause))

    def _referent(self, match: re.Match[str], clause: str, earlier: list[str]) -> str | None:
        if match["there"]:
            places = (name for text in earlier[:2] for name in reversed(find_names(text)))
            return next((re.sub(r"^\w+ of ", "", name.text) for name in places), None)
        if noun := match["noun"]:
            return self._called(noun, match, clause, earlier) if noun.islower() else None
        word = match[0].lower()
        if match[0].isupper() or (word == "it" and _EMPTY_IT.match(clause, match.end())):
            return None
        own = subject(clause)
        if own and own[1] <= match.start():
            is_named = find_names(clause[: match.start()])
            # A possessive, or any pronoun after a name, usually points back into its own clause.
            if (
                word in ("its", "his", "their", "they")
                or is_named
                or re.search(r"\b(?:when|if|you)\b", clause)
            ):
                return None
        elif own and own[0] > 0 and find_names(clause[: match.start()]):
            return None
        if word in ("he", "she", "his"):
            return self._nearest(earlier, lambda entity: entity.kind == "person")
        if word == "it" or word == "its":
            is_subject = bool(own and own[0] <= match.start() < own[1])
            return self._singular(earlier, is_subject)
        return next((phrase for phrase in _phrases(earlier[:2]) if is_plural(phrase.split()[-1])), None)

    def _singular(self, earlier: list[str], is_subject: bool) -> str | None:
        for text in earlier[:6]:
            place = subject(text)
            phrase = text[place[0] : place[1]] if place else ""
            names = [name for name in find_names(text) if self._entities.named(name, text).kind != "person"]
            is_person = any(
                self._entities.named(name, phrase).kind == "person" for name in find_names(phrase)
            )
            words = phrase.split()
            if words and words[0].lower() not in SUBJECT_PRONOUNS | {"here", "that", "this", "these", "all"}:
                owner = re.match(r"(.+?)['’]s? ", phrase)
                if owner and find_names(owner[1]) and text is not earlier[0]:
                    return owner[1]
                is_one = find_names(words[-1]) or not is_plural(
                    re.split(r" (?:of|on|in|for) ", phrase)[0].split()[-1]
                )
                if (
                    is_one
                    and not is_person
                    and len(words) <= _LONGEST_SUBJECT
                    and (is_subject or not names or find_names(phrase))
                ):
                    return owner[1] if owner and find_names(owner[1]) else phrase
            if names:
                return names[-1].text
        return next((entity.name for entity in self._entities.ranked if entity.kind != "person"), None)

    def _called(self, noun: str, match: re.Match[str], clause: str, earlier: list[str]) -> str | None:
        following = re.match(r" ([\w-]+)", clause[match.end() :])
        if following and following[1] in ("of", "called", "named"):
            return None
        if following and following[1] not in FUNCTION_WORDS and not following[1].endswith("ly"):
            verb = finite_verb(clause)
            if not (verb and verb.start == match.end() + 1) and set(lemmas(following[1])) != {"ADV"}:
                return None  # The noun only describes the next word, as in "the bank rate".
        if name := self._nearest(earlier, lambda entity: noun in entity.nouns, anywhere=True):
            return name
        kind = next((kind for kind, nouns in _NOUNS.items() if noun in nouns), None)
        if kind == "thing":
            leading = (entity for entity in self._entities.ranked[:3] if entity.kind == "thing")
            return next((entity.name for entity in leading if entity.mentions > 2), None)
        return self._nearest(earlier, lambda entity: entity.kind == kind)

    def _nearest(
        self, earlier: list[str], fits: Callable[[Entity], bool], *, anywhere: bool = False
    ) -> str | None:
        named = [self._entities.named(name, text) for text in earlier for name in find_names(text)]
        return next(
            (entity.name for entity in named + self._entities.ranked[: 3 * anywhere] if fits(entity)), None
        )


def _phrases(clauses: list[str]) -> Iterator[str]:
    """Each clause's subject, then the noun that its verb acts on."""
    for clause in clauses:
        if place := subject(clause):
            phrase = clause[place[0] : place[1]]
            if phrase.lower() not in SUBJECT_PRONOUNS and len(phrase.split()) <= _LONGEST_SUBJECT:
                yield phrase
            for word in re.findall(r"\b[a-z]{3,}\b", clause[place[1] :])[1:]:
                if word not in FUNCTION_WORDS | PREPOSITIONS and is_plural(word):
                    yield f"the {word}"
