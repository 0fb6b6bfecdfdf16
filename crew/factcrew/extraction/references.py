"""Replaces pronouns and phrases like "the bank" with what they stand for."""

import re
from collections.abc import Callable, Iterator

from factcrew.extraction.entities import PLACE_NOUNS, Entities, Entity, Kind
from factcrew.language.figures import find_figures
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
_EMPTY_IT = re.compile(
    r"(?:['’]s| is| was| seems| takes| took| \w+ be)(?: \w+){1,3} (?:to|that)\b| is(?: also)? \w+(?:ful|ible|ant|ary) for\b"
)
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
        if re.search(r"\b(?:if|when|unless) $", clause[: match.start()]) and own and own[0] < match.start():
            return None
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
        """What "it" stands for: the draft's main subject if it was just named, else the last subject that fits."""
        things = [entity for entity in self._entities.ranked if entity.kind != "person"]
        for text in earlier[:6]:
            names = [name for name in find_names(text) if self._entities.named(name, text).kind != "person"]
            place = subject(text)
            phrase = text[place[0] : place[1]] if place else ""
            if own := [name for name in names if place and name.end <= place[1]]:
                is_whole = len(phrase.split()) <= len(own[0].text.split()) + 2 and not re.search(
                    "['’]s", phrase
                )
                is_whole = (
                    is_whole
                    and "(" not in phrase
                    and phrase.partition(own[0].text)[0].strip().lower() in ("", "the", "a", "an")
                )
                return phrase if is_whole and own[0].text in phrase else own[0].text
            if leading := [
                name for name in names if things and self._entities.named(name, text) is things[0]
            ]:
                return leading[0].text
            if is_subject and _is_one_thing(phrase):
                return phrase
            if names:
                return names[-1].text
        return things[0].name if things else None

    def _called(self, noun: str, match: re.Match[str], clause: str, earlier: list[str]) -> str | None:
        following = re.match(r" ([\w-]+)", clause[match.end() :])
        if following and following[1] in ("of", "called", "named"):
            return None
        if following and following[1] not in FUNCTION_WORDS and not following[1].endswith("ly"):
            verb = finite_verb(clause)
            if not (verb and verb.start == match.end() + 1) and set(lemmas(following[1])) != {"ADV"}:
                return None  # The noun only describes the next word, as in "the bank rate".
        if name := self._nearest(
            earlier,
            lambda entity: (
                noun in entity.nouns and (entity.kind == "organization") <= (noun not in _NOUNS["thing"])
            ),
            anywhere=True,
        ):
            # "The Skerrow ferry" is no Skerrow, so a noun that only followed the name stays with it.
            is_class = noun in name.lower() or any(noun in nouns for nouns in _NOUNS.values())
            return name if is_class else f"the {name} {noun}"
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


def _is_one_thing(phrase: str) -> bool:
    words = phrase.lower().split()
    return (
        1 < len(words) <= 4
        and words[0] in ("the", "a", "an")
        and not is_plural(words[-1])
        and not find_names(phrase)
    )


def _phrases(clauses: list[str]) -> Iterator[str]:
    """Each clause's subject, then the noun that its verb acts on."""
    for clause in clauses:
        if place := subject(clause):
            phrase = clause[place[0] : place[1]]
            if phrase.lower() not in SUBJECT_PRONOUNS and len(phrase.split()) <= _LONGEST_SUBJECT:
                yield f"the {phrase.split()[-1]}" if find_figures(phrase) else phrase
            for word in re.findall(r"\b[a-z]{3,}\b", clause[place[1] :])[1:]:
                if word not in FUNCTION_WORDS | PREPOSITIONS and is_plural(word):
                    yield f"the {word}"
