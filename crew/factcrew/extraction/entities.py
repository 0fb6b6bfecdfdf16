"""The named things of a draft, and the brief that they make."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from factcrew.extraction.draft import Draft, Sentence
from factcrew.language.names import (
    ORGANISATION_WORDS,
    TITLES,
    Name,
    extends,
    find_names,
    look_alike,
    parts_of,
    same_name,
)
from factcrew.language.words import FUNCTION_WORDS, is_common, lemmas, pieces, stem, wordset
from factcrew.schema import Brief

Kind = Literal["organization", "person", "place", "thing"]

PLACE_NOUNS = wordset(
    "town city village port country kingdom island county region capital province colony state"
)
_PERSON_BEFORE = re.compile(
    r"\b(?:by|executive|founder|chair(?:man|woman)?|director|leader|author|\w+(?:er|or|ist)) $"
)
_PLACE_BEFORE = re.compile(rf"\b(?:in|at|near|(?:{'|'.join(PLACE_NOUNS)}|throne|siege) of) $")
_MAKER_BEFORE = re.compile(r"\b(?:comes from|made by|offered by|issued by|sold by) $")
_MAKER_AFTER = re.compile(r" (?:announced|launched|released|unveiled|sells|makes|employs|was founded)\b")
_ABSTRACT = wordset("information data part use number case name type time way end rest")
_MOST = 300
_IN_PLAY = 6


@dataclass
class Entity:
    """`nouns` are the common nouns that the draft calls it by: "card", from "the Wayfarer card"."""

    name: str
    mentions: int = 0
    kinds: Counter[Kind] = field(default_factory=Counter)
    nouns: set[str] = field(default_factory=set)

    @property
    def kind(self) -> Kind:
        return self.kinds.most_common(1)[0][0] if self.kinds else "thing"


class Entities:
    """The draft's names, with short forms merged into the full ones, the most mentioned first."""

    def __init__(self, draft: Draft) -> None:
        seen: dict[str, Entity] = {}
        for sentence in draft.sentences:
            for text in [cell.text for cell in sentence.block.cells[:1]] or [sentence.text]:
                for name in find_names(text):
                    _note(seen.setdefault(name.text, Entity(name.text)), name, text)
        self._sentences = draft.sentences
        # A title's capitals prove little, so its names count only if the text has a word of them too.
        used = {word for name in seen for word in parts_of(name)}
        self._titled = [
            name.text for name in find_names(f"the {draft.title}") if _is_titular(name, used, draft.title)
        ]
        for name in find_names(draft.title):
            for entity in seen.values():
                if same_name(name.parts, parts_of(entity.name)):
                    entity.mentions += 2
                    _note(entity, name, draft.title)
        self._by_name: dict[str, Entity] = {}
        full: list[Entity] = []
        frequent = sorted(seen.values(), key=lambda entity: -entity.mentions)[:_MOST]
        for entity in sorted(frequent, key=lambda entity: -len(parts_of(entity.name))):
            longer = [other for other in full if same_name(parts_of(entity.name), parts_of(other.name))]
            if len(longer) == 1:
                longer[0].mentions += entity.mentions
                longer[0].kinds += entity.kinds
                longer[0].nouns |= entity.nouns
            else:
                full.append(entity)
            self._by_name[entity.name] = longer[0] if len(longer) == 1 else entity
        self.ranked = sorted(
            (entity for entity in full if not _is_term(entity)), key=lambda entity: -entity.mentions
        )

    def in_play(self, sentence: Sentence) -> list[str]:
        """What an unnamed claim here may be about: names from its section, from the title, then the leading ones.

        Of two look-alikes, such as X and X Plus, only the nearer is kept.
        """
        near = []
        for before in reversed(self._sentences[max(0, sentence.index - _IN_PLAY) : sentence.index]):
            if before.block.headings == sentence.block.headings and not before.block.cells:
                near += [name.text for name in find_names(before.text) if self._is_recurring(name.text)]
        for heading in reversed(sentence.block.headings[1:] if self._titled else sentence.block.headings):
            near += [name.text for name in find_names(heading) if self._is_recurring(name.text)]
        kept: list[str] = []
        for name in [
            *near,
            *self._titled,
            *(entity.name for entity in self.ranked[:2] if entity.mentions > 1),
        ]:
            parts = parts_of(name)
            if not any(
                look_alike(parts, other) or extends(parts, other) or set(parts) <= set(other)
                for other in map(parts_of, kept)
            ):
                kept.append(name)
        return kept

    def _is_recurring(self, name: str) -> bool:
        return (
            name in self._by_name
            and self._by_name[name] in self.ranked[:4]
            and self._by_name[name].mentions > 1
        )

    def named(self, name: Name, text: str) -> Entity:
        if known := self._by_name.get(name.text):
            return known
        entity = Entity(name.text)
        _note(entity, name, text)
        return entity


def _is_titular(name: Name, used: set[str], title: str) -> bool:
    is_plain_case = any(word.islower() and word not in FUNCTION_WORDS for word in title.split())
    is_opening = name.start <= len("the ") and len(name.parts) == 1 and is_common(name.text)
    is_numbering = name.parts[-1].isdigit() and is_common(name.parts[0])
    return (
        not is_opening
        and not is_numbering
        and (is_plain_case or bool(used.intersection(name.parts)) or not all(map(is_common, name.parts)))
    )


def _is_term(entity: Entity) -> bool:
    """An abbreviation such as APY is written like a name, but a draft is about it only if it recurs."""
    return entity.name.isupper() and entity.name.isalpha() and entity.mentions < 4


def _note(entity: Entity, name: Name, text: str) -> None:
    before, after = text[: name.start], text[name.end :]
    words = pieces(name.text)
    entity.mentions += 1
    entity.nouns.update(word for word in words[:1] + words[-1:] if "NOUN" in lemmas(word))
    for pattern, side in (
        (r"^ ([a-z]+)\b", after),
        (r"^(?:,| is| was) an? (?:[\w-]+ ){0,2}?([a-z]+)(?:[,.]| of| in| that)", after),
        (r"\b([a-z]+) of $", before),
    ):
        if (
            (noun := re.search(pattern, side))
            and noun[1] not in _ABSTRACT
            and "NOUN" in lemmas(noun[1])
            and not noun[1].endswith("s")
        ):
            entity.nouns.add(noun[1])
    if words and words[0] in TITLES:
        entity.kinds["person"] += 3
    elif ORGANISATION_WORDS.intersection(words):
        entity.kinds["organization"] += 3
    elif len(words) in (2, 3) and name.text.replace(" ", "").isalpha() and not is_common(words[0]):
        if not before.lower().endswith("the ") and (
            _PERSON_BEFORE.search(before) or not is_common(words[-1])
        ):
            entity.kinds["person"] += 1
    if _PLACE_BEFORE.search(before):
        entity.kinds["place"] += 2
    elif _MAKER_BEFORE.search(before) or (
        not before.lower().endswith("the ") and _MAKER_AFTER.match(after) and words[0] not in TITLES
    ):
        entity.kinds["organization"] += 2


def write_brief(draft: Draft, entities: Entities) -> Brief:
    """The title and the leading names; where those are few, the nouns that the draft keeps using."""
    names = [entity.name for entity in entities.ranked[:6]]
    topic = draft.title or ", ".join(names[:2])
    if len([word for word in pieces(topic) if word not in FUNCTION_WORDS]) < 3:
        known = {stem(word) for word in pieces(" ".join([topic, *names]))}
        nouns = Counter(
            forms["NOUN"][0]
            for sentence in draft.sentences[:200]
            for word in pieces(sentence.text)
            if len(word) > 3 and word not in FUNCTION_WORDS and stem(word) not in known
            if "NOUN" in (forms := lemmas(word)) and "ADJ" not in forms
        )
        keywords = ", ".join(noun for noun, _ in nouns.most_common(3))
        topic = ": ".join(filter(None, (topic, keywords)))
    return Brief(topic=topic, entities=names)
