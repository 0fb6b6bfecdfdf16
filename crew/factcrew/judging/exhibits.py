"""The numbered passages that a chat judge sees, and the check that its quotes are really in them."""

import re
from dataclasses import dataclass

from factcrew.chat import fenced
from factcrew.handoff import TRUSTED, Hit

_MOST = 6
_CHARACTERS = 2600
_TYPOGRAPHY = str.maketrans("‘’“”–—−", "''\"\"---", "`*")
_SHORTEST_QUOTE = 2


@dataclass
class Exhibit:
    """Excerpts of one passage, in order. The neighbours of a hit share its grades."""

    hits: list[Hit]

    def shown(self, number: int) -> str:
        first = self.hits[0]
        passage = first.passage
        facts = {
            "source": passage.source,
            "trusted": "yes" if passage.standing >= TRUSTED else "no",
            "date": first.date,
            "about": passage.context[:200],
        }
        attributes = "".join(
            f' {name}="{fenced(value).replace(chr(34), chr(39))}"' for name, value in facts.items() if value
        )
        lines = [" | ".join(header for header, _ in first.excerpt.cells)] if first.excerpt.cells else []
        text = "\n".join([*lines, *(hit.excerpt.text for hit in self.hits)])
        return f'<passage number="{number}"{attributes}>\n{fenced(text)}\n</passage>'

    def find(self, quote: str) -> list[Hit]:
        """The excerpts that hold the quote, white space, case and typography aside; none if it was altered."""
        wanted = _plain(quote).strip("\"'.…| ")
        texts = [_plain(hit.excerpt.text) for hit in self.hits]
        if self.hits[0].excerpt.cells:
            wanted = wanted.removeprefix(
                _plain(" | ".join(header for header, _ in self.hits[0].excerpt.cells))
            ).strip("| ")
        match = re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(wanted)}(?!\w|[.,]\d)", " ".join(texts))
        if not match or len(wanted.split()) < _SHORTEST_QUOTE:
            return []
        found, start = [], 0
        for hit, text in zip(self.hits, texts, strict=True):
            if start < match.end() and match.start() < start + len(text):
                found.append(hit)
            start += len(text) + 1
        return found


def _plain(text: str) -> str:
    return " ".join(fenced(text).translate(_TYPOGRAPHY).lower().split())


def exhibits(hits: list[Hit]) -> list[Exhibit]:
    """The best hits first, then their neighbours while there is room."""
    chosen: dict[str, dict[int, Hit]] = {}
    room = _CHARACTERS
    for reach in (0, -1, 1, -2, 2, -3, 3):
        for hit in hits if reach == 0 else hits[:3]:
            index, excerpts = hit.index + reach, hit.passage.excerpts
            key = f"{hit.passage.source} {hit.passage.context} {excerpts[0].text} {hit.date}"
            is_wanted = 0 <= index < len(excerpts) and (abs(reach) < 2 or bool(hit.excerpt.cells))
            if not is_wanted or index in chosen.get(key, {}) or (key not in chosen and len(chosen) == _MOST):
                continue
            if len(excerpts[index].text) <= room:
                chosen.setdefault(key, {})[index] = hit.model_copy(update={"index": index})
                room -= len(excerpts[index].text)
    return [Exhibit([own[index] for index in sorted(own)]) for own in chosen.values()]
