"""What is asked of the sources for a claim."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from factcrew.handoffs import DraftClaim
from factcrew.language.words import terms
from factcrew.quantities.figures import NAMING, find_figures

_MOST_CHARACTERS = 2000
_DIGITS = re.compile(r"\d[\d.,]*(?:st|nd|rd|th)?")


@dataclass(frozen=True)
class Question:
    """Only `sentence` holds figures. A passage that repeats a wrong one would crowd out the passage that corrects it."""

    wordings: tuple[str, ...]  # the first is the fullest
    context: str = ""  # the draft's heading and paragraph
    labels: tuple[str, ...] = ()  # dates and numbers that name things, for matching headings and row labels
    scope: str = ""  # the draft's headings
    said: str = ""  # the draft's own words, which may name something outside that scope
    has_amount: bool = False
    sentence: str = ""  # as it is written

    @classmethod
    def of(cls, claim: DraftClaim, queries: Sequence[str] = ()) -> "Question":
        """By the claim in its context, and by any other wordings of it."""
        wording = " ".join(filter(None, (claim.before, claim.wording)))
        return cls(
            tuple(dict.fromkeys(blind(text) for text in (wording, *queries))),
            blind(" ".join([*claim.headings[-1:], claim.paragraph])),
            _labels(" ".join([claim.wording, *queries])),
            "\n".join(claim.headings),
            f"{claim.claim} {claim.sentence}",
            any(figure.kind not in NAMING for figure in find_figures(claim.wording[:_MOST_CHARACTERS])),
            claim.wording[:_MOST_CHARACTERS],
        )

    @classmethod
    def by(cls, query: str) -> "Question":
        """By a model's query alone."""
        return cls((blind(query),), labels=_labels(query))


def blind(text: str) -> str:
    """The text without its numbers. Units and months stay, as they say what kind of figure is wanted."""
    text = text[:_MOST_CHARACTERS]
    for figure in reversed(find_figures(text)):
        is_part_of_a_name = figure.text.istitle() and text.startswith(
            "-", figure.end
        )  # "Twenty-First Amendment"
        if figure.kind != "label" and not is_part_of_a_name:
            rest = figure.text.replace(figure.number, "", 1) if figure.number[:1].isalpha() else figure.text
            text = text[: figure.start] + _DIGITS.sub("", rest) + text[figure.end :]
    return " ".join(text.split())


def _labels(text: str) -> tuple[str, ...]:
    named = (figure.text for figure in find_figures(text[:_MOST_CHARACTERS]) if figure.kind == "date")
    return tuple(term for term in terms(" ".join(named)) if term[0].isdigit())
