"""Passages as a chat model is shown them: chosen to fit, joined where they meet, and marked where text is left out."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import PurePath
from textwrap import shorten
from typing import TypeVar

from factcrew.handoffs import TRUSTED, Passage
from factcrew.llm.prompts import fenced

GAP = "[…]"
_OUTER_HEADING, _LAST_HEADING = 60, 240  # characters

Item = TypeVar("Item")


def interleaved(rankings: Iterable[Sequence[Passage]]) -> list[Passage]:
    """The first of each ranking, then the second of each, and so on; each passage once."""
    found: dict[object, Passage] = {}
    for rank in zip_longest(*rankings):
        for passage in filter(None, rank):
            found.setdefault(passage.key, passage)
    return list(found.values())


def within(passages: Iterable[Passage], characters: int) -> list[Passage]:
    """The first passages that can be shown in so many characters, and always one."""
    kept: list[Passage] = []
    parts: dict[object, tuple[Passage, int]] = {}
    openers: dict[object, str] = {}
    for passage in passages:
        earlier, spent = parts.get(passage.key[:2], (None, 0))
        joined = _joined([earlier, passage]) if earlier else passage
        is_titled = openers.setdefault((passage.source, passage.title), passage.part) == passage.part
        size = len(_shown(joined, len(parts) + 1, short_name(joined.source), titled=is_titled)) + 1
        if kept and size - spent > characters:
            break
        characters -= size - spent
        parts[passage.key[:2]] = joined, size
        kept.append(passage)
    return kept


def exhibits(passages: Iterable[Passage]) -> list[Passage]:
    """One passage for each table or stretch of prose that these come from, a source at a time."""
    sources: dict[str, dict[str, list[Passage]]] = {}
    for passage in passages:
        sources.setdefault(passage.source, {}).setdefault(passage.part, []).append(passage)
    return [
        passage for parts in sources.values() for passage in sorted(map(_joined, parts.values()), key=_place)
    ]


def shown(passages: Sequence[Passage]) -> str:
    """The passages, numbered from 1. A source's title is given once, and a file goes by its name if that is clear."""
    names = {passage.source: short_name(passage.source) for passage in passages}
    if len(set(names.values())) < len(names):
        names = {source: source for source in names}
    origins = [(passage.source, passage.title) for passage in passages]
    return "\n".join(
        _shown(passage, at + 1, names[passage.source], titled=origins[at] not in origins[at - 1 : at])
        for at, passage in enumerate(passages)
    )


def _place(passage: Passage) -> tuple[int, int]:
    return passage.excerpts[0].page or 0, passage.excerpts[0].line or 0


def short_name(source: str) -> str:
    """A page by its address, and a file without its folders."""
    return source if "://" in source else PurePath(source).name


def _joined(passages: list[Passage]) -> Passage:
    excerpts = {excerpt.at: excerpt for passage in passages for excerpt in passage.excerpts}
    return passages[0].model_copy(update={"excerpts": [excerpts[at] for at in sorted(excerpts)]})


def _shown(passage: Passage, number: int, source: str, *, titled: bool) -> str:
    names = [passage.title] * titled + [heading for heading in passage.headings if heading != passage.title]
    path = " > ".join(
        shorten(
            name, _LAST_HEADING if name in (passage.title, names[-1]) else _OUTER_HEADING, placeholder="…"
        )
        for name in names
        if name
    )
    facts = {
        "source": source,
        "trusted": "" if passage.standing >= TRUSTED else "no",
        "date": passage.date,
        "about": path,
    }
    attributes = "".join(
        f' {name}="{fenced(value).replace(chr(34), chr(39))}"' for name, value in facts.items() if value
    )
    return f'<passage number="{number}"{attributes}>\n{fenced("".join(_text(passage)).strip())}\n</passage>'


def _text(passage: Passage) -> Iterator[str]:
    yield passage.note
    header, section, following = "", "", 0
    for excerpt in passage.excerpts:
        if excerpt.header != header:
            yield f"\n{(header := excerpt.header)}"
        if excerpt.at != following:
            yield f"\n{GAP}"
        if excerpt.cells and excerpt.section != section:
            section = excerpt.section
            yield f"\n## {section}" if section else "\n---"
        yield "\n" if excerpt.opens_block else " "
        yield excerpt.marker + excerpt.text
        following = excerpt.at + 1
    if following < passage.length:
        yield f"\n{GAP}"


def evenly(items: Sequence[Item], most: int) -> list[list[Item]]:
    """The fewest runs of at most so many items, alike in size."""
    count = -(-len(items) // most)
    return [list(items[at * len(items) // count : (at + 1) * len(items) // count]) for at in range(count)]
