"""What the judge learns from: a premise and a statement as a check would show them, and a label for each phrase."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from factcrew.documents import read_text
from factcrew.entailment.premises import Line, Premise, Statement
from factcrew.entailment.ranking import Ranker, with_units
from factcrew.handoffs import DraftClaim, Passage
from factcrew.inference import Embedder
from factcrew.quantities.comparison import is_same
from factcrew.quantities.figures import find_figures
from factcrew.research.passages import passages_of
from training.written import Sentence, Written

SUPPORTED, UNSTATED, CONTRADICTED = range(3)
_ROWS = 4
# Examples are put together by a rough ranking of lines, so that fitting the real one does not change them.
_ROUGH = np.array([2.4, 1.2, 0, 0, 0.9, 4.6, 3.2, 0, 0.3, 0, 0, 3.5, 3.5], np.float32)

Stretch = tuple[int, int]


@dataclass(frozen=True)
class Label:
    """Stretches are of the sentence, until `example` moves them into the statement."""

    phrase: Stretch
    says: int
    wrong: Stretch | None = None  # the words that make it contradicted or unstated, where they are known
    right: str = ""  # the words that belong there


@dataclass(frozen=True)
class Example:
    kind: str
    group: str  # examples of one group share text, so they are never split between training and validation
    premise: str
    statement: Statement
    labels: tuple[Label, ...]

    def mends(self, label: Label) -> list[Stretch]:
        """Where the premise has the right words."""
        figures = find_figures(label.right)
        if len(figures) == 1 and len(label.right.split()) <= len(figures[0].text.split()) + 1:
            return [(one.start, one.end) for one in find_figures(self.premise) if is_same(figures[0], one)]
        words = re.sub(r"(?i)^(?:the|an?) ", "", label.right.strip(" .,"))
        return [
            one.span()
            for one in re.finditer(rf"(?<!\w){re.escape(words)}(?!\w)", self.premise, re.I)
            if words
        ]


def statement_of(sentence: str, heading: str = "", before: str = "") -> Statement:
    claim = DraftClaim(id="", claim=sentence, headings=[heading] * bool(heading), before=before)
    return Statement.of(claim, 0, len(sentence))


def example(
    kind: str, group: str, lines: Sequence[Line], statement: Statement, labels: Sequence[Label]
) -> Example:
    def moved(stretch: Stretch) -> Stretch:
        return stretch[0] + statement.opening, stretch[1] + statement.opening

    placed = tuple(
        replace(one, phrase=moved(one.phrase), wrong=one.wrong and moved(one.wrong)) for one in labels
    )
    return Example(kind, group, Premise.of(lines, statement).text, statement, placed)


def passages_in(text: str, form: str = "text", title: str = "") -> list[Passage]:
    found = list(passages_of(read_text(text, "source", form)))
    return [passage.model_copy(update={"title": title}) for passage in found] if title else found


def lines_in(passages: Sequence[Passage]) -> list[Line]:
    lines = (
        Line(one, index, with_units(excerpt))
        for one in passages
        for index, excerpt in enumerate(one.excerpts)
    )
    return list({(line.passage.part, line.excerpt.at): line for line in lines}.values())


def roughly_ranked(sentence: str, passages: Sequence[Passage], embedder: Embedder) -> list[Line]:
    return Ranker(embedder, passages).ranked(statement_of(sentence), _ROUGH[:-2], _ROUGH)


def from_written(document: Written, embedder: Embedder) -> Iterator[Example]:
    """Each sentence true, with errors, and against a passage that leaves some or all of it unsettled."""
    sources = {number: passages_in(text, "markdown") for number, text in document.passages.items()}
    for sentence in document.sentences:
        text, _ = sentence.worded()
        random = Random(text)
        needed = sorted({number for phrase in sentence.phrases for number in phrase.passages} & set(sources))[
            :2
        ]
        if all(phrase.mark == "-" for phrase in sentence.phrases):
            continue
        ranked = roughly_ranked(text, [one for own in sources.values() for one in own], embedder)
        nearest = [number for line in ranked for number, own in sources.items() if line.passage in own]
        others = [number for number in dict.fromkeys(nearest) if number not in needed]
        lines = {number: _shortened(lines_in(own), ranked) for number, own in sources.items()}
        stray = [line for line in ranked if others and line.passage in sources[others[0]]][
            : random.randrange(3)
        ]
        shown = needed or others[:1]
        beside = stray * (
            len(needed) == 1 and not any(others[:1] == [n] for one in sentence.phrases for n in one.passages)
        )
        blocks = [*(lines[number] for number in shown), beside]
        random.shuffle(blocks)
        wordings = list(_wordings(sentence, random))
        for choices in wordings:
            yield _written(
                document, sentence, choices, set(shown), [line for block in blocks for line in block]
            )
        if needed and others and random.random() < 0.5:
            wrong = random.choice(needed) if len(needed) > 1 and random.random() < 0.6 else others[0]
            yield _written(document, sentence, random.choice(wordings), {wrong}, lines[wrong])


def _shortened(lines: list[Line], ranked: list[Line]) -> list[Line]:
    """A table is shown by its best rows."""
    order = [(line.passage.part, line.excerpt.at) for line in ranked]
    keys = sorted(
        ((one.passage.part, one.excerpt.at) for one in lines if one.excerpt.cells),
        key=lambda key: [*order, key].index(key),
    )
    return [line for line in lines if (line.passage.part, line.excerpt.at) not in keys[_ROWS:]]


def _wordings(sentence: Sentence, random: Random) -> Iterator[list[int]]:
    """Every phrase with a choice is true in one of these. Most are false, or unsettled, in another."""
    places = [at for at, phrase in enumerate(sentence.phrases) if len(phrase.choices) > 1]
    random.shuffle(places)

    def changing(changed: Sequence[int], *, unsettled: bool = False) -> list[int]:
        choices = [0] * len(sentence.phrases)
        for at in changed:
            own = [
                n
                for n, words in enumerate(sentence.phrases[at].choices)
                if n and words.startswith("~") == unsettled
            ]
            choices[at] = random.choice(own or [0])
        return choices

    sets = [[], places[:1]] if len(places) < 2 or random.random() < 0.5 else [places[:1], places[1:3]]
    wordings = [*map(changing, sets), *filter(any, [changing(places, unsettled=True)])]
    yield from map(list, dict.fromkeys(map(tuple, wordings)))


def _written(
    document: Written, sentence: Sentence, choices: list[int], shown: set[int], lines: list[Line]
) -> Example:
    text, starts = sentence.worded(choices)
    labels = []
    for phrase, choice, start in zip(sentence.phrases, choices, starts, strict=True):
        stretch, words = (start, start + len(phrase.worded(choice).rstrip(",;— "))), phrase.choices[choice]
        wrong = start + len(phrase.head), start + len(phrase.head) + len(words.removeprefix("~"))
        if not phrase.is_settled_by(shown) or words.startswith("~"):
            # Half of what a phrase needs may still be enough to show it wrong, so that case teaches nothing.
            labels += [Label(stretch, UNSTATED)] * (
                not (choice and "+" in phrase.mark and phrase.passages & shown)
            )
        else:
            labels.append(
                Label(stretch, CONTRADICTED, wrong, phrase.choices[0])
                if choice
                else Label(stretch, SUPPORTED)
            )
    statement = statement_of(text, sentence.heading, sentence.before * sentence.leans)
    return example("written", document.name, lines, statement, labels)
