"""The learned judge: a small network over the inner states of a frozen entailment model.

It gives a phrase its chances, points at the wrong words, and points at the premise's words that belong there.
benchmarks/train.py fits it.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from factcrew.config.thresholds import BLAMED, LEAST_DOUBT, LONGEST_MEND
from factcrew.entailment.premises import Statement
from factcrew.errors import FactcrewError
from factcrew.inference import Entailment, Inference
from factcrew.language.words import WORD, terms
from factcrew.quantities.comparison import comparable, compare, is_same
from factcrew.quantities.figures import find_figures

WEIGHTS = Path(__file__).with_name("network.npz")
EXACT_SIGNS = 7

Stretch = tuple[int, int]
Floats = NDArray[np.float32]


@cache
def weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}


@dataclass(frozen=True)
class Tokens:
    """One text of a pair, as the frozen model read it."""

    places: NDArray[np.int64]  # start and end
    states: Floats  # by token, layer and dimension

    def within(self, start: int, end: int) -> NDArray[np.bool_]:
        return (self.places[:, 0] < end) & (self.places[:, 1] > start)


# The model's own labels, the premise's tokens, and those of the statement's own sentence.
Pair = tuple[Inference, Tokens, Tokens]


def read_pair(model: Entailment, premise: str, statement: Statement) -> Pair:
    labels, encoded = model.read(premise, statement.text)
    places = np.array([(-1 if side is None else side, start, end) for side, start, end in encoded.places])
    states = np.stack(encoded.taps, axis=1)
    sides = places[:, 0] == 0, (places[:, 0] == 1) & (places[:, 2] > statement.opening)
    source, draft = (Tokens(places[side, 1:], states[side]) for side in sides)
    return labels, source, draft


def exact_signs(premise: str, statement: Statement, draft: Tokens) -> Floats:
    """For each token, what code knows for certain: whether the premise has its word, or its figure's value."""
    signs, known, found = (
        np.zeros((len(draft.places), EXACT_SIGNS), np.float32),
        set(terms(premise)),
        find_figures(premise),
    )
    for word in WORD.finditer(statement.text):
        if own := set(terms(word[0])):
            signs[draft.within(*word.span()), :3] = (
                own <= known,
                not own <= known,
                not own <= known and not word[0].islower(),
            )
    for figure in find_figures(statement.text):
        rivals = [one for one in found if comparable(figure, one)]
        same = any(is_same(figure, one) for one in rivals)
        holds = not same and any(compare(figure, one) in ("same", "within") for one in rivals)
        signs[draft.within(figure.start, figure.end)] = (
            0,
            0,
            0,
            same,
            holds,
            bool(rivals) and not (same or holds),
            not rivals,
        )
    return signs


def own_labels(labels: Inference) -> Floats:
    return np.asarray(np.log(np.add(labels, 1e-3)), np.float32)


def standardised(tokens: Tokens) -> Floats:
    return (tokens.states - weights()["mean"]) / weights()["spread"]


def unit(states: Floats) -> Floats:
    return np.asarray(states / np.linalg.norm(states, axis=-1, keepdims=True))


def is_echoed(premise: str, source: Tokens, statement: Statement) -> Floats:
    """Whether each of the premise's tokens is in a word that the sentence has too, and so mends nothing."""
    echoed, said = (
        np.zeros(len(source.places), np.float32),
        {word.lower() for word in WORD.findall(statement.sentence)},
    )
    for word in WORD.finditer(premise):
        echoed[source.within(*word.span())] = word[0].lower() in said
    return echoed


@dataclass(frozen=True)
class Opinion:
    """What a model makes of one phrase, given one premise."""

    odds: Floats  # the logarithms of its chances to be supported, unstated and contradicted
    likeness: Floats | None = (
        None  # for each character of the premise, how much of the phrase is most like it
    )
    wrong: Stretch | None = None  # of the statement
    right: Stretch | None = None  # of the premise

    def to_json(self) -> str:
        return json.dumps(
            [self.odds, self.likeness, self.wrong, self.right], default=lambda array: array.tolist()
        )

    @classmethod
    def from_json(cls, text: str) -> "Opinion":
        odds, likeness, wrong, right = json.loads(text)
        return cls(
            np.array(odds, np.float32),
            likeness and np.array(likeness, np.float32),
            wrong and tuple(wrong),
            right and tuple(right),
        )


def opinion(pair: Pair, premise: str, statement: Statement) -> Opinion:
    labels, source, draft = pair
    own, known = draft.within(statement.start, statement.end), weights()
    if not own.any() or draft.places[-1, 1] < len(statement.text[: statement.end].rstrip()):
        raise FactcrewError("its sentence is too long for the local model")
    states = standardised(draft)
    given = np.hstack([states.reshape(len(own), -1), exact_signs(premise, statement, draft)])
    hidden = np.maximum(0, given @ known["tokens"] + known["tokens_bias"])
    pooled = [hidden[own].mean(0), hidden[own].max(0), hidden.mean(0), own_labels(labels)]
    odds = np.concatenate(pooled) @ known["phrase"] + known["phrase_bias"]
    blame = np.where(own, logistic(hidden @ known["blame"] + known["blame_bias"]), 0)
    first = last = int(blame.argmax())
    while first and blame[first - 1] > blame.max() * BLAMED:
        first -= 1
    while last + 1 < len(blame) and blame[last + 1] > blame.max() * BLAMED:
        last += 1
    mine, theirs = unit(states), unit(standardised(source))
    likeness = np.zeros(len(premise), np.float32)
    np.add.at(likeness, source.places[(mine[own, 0] @ theirs[:, 0].T).argmax(1), 1] - 1, 1 / own.sum())
    ends = np.einsum("tld,eld->et", theirs, mine[[first, last]] * known["match"] + known["mend"])
    right = _best_stretch(ends + np.outer(known["echo"], is_echoed(premise, source, statement)))
    return Opinion(
        odds - np.logaddexp.reduce(odds),
        likeness,
        _whole_words(statement.text, draft.places[first, 0], draft.places[last, 1]),
        right and _whole_words(premise, source.places[right[0], 0], source.places[right[1], 1]),
    )


def log_odds(chance: float) -> Floats:
    return np.asarray(np.log((chance + LEAST_DOUBT) / (1 + LEAST_DOUBT - chance)), np.float32)


def logistic(odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -odds))


def _best_stretch(ends: Floats) -> Stretch | None:
    """The likeliest first and last token, unless it is likelier that the premise lacks the words."""
    scores = np.add.outer(ends[0], ends[1])
    length = np.subtract.outer(np.arange(len(scores)), np.arange(len(scores))).T
    scores[(length < 0) | (length >= LONGEST_MEND)] = -np.inf
    first, last = divmod(int(scores.argmax()), len(scores))
    return (first, last) if scores[first, last] > weights()["none"] else None


def _whole_words(text: str, start: int, end: int) -> Stretch | None:
    units = [word.span() for word in WORD.finditer(text)] + [
        (one.start, one.end) for one in find_figures(text)
    ]
    touched = [(first, last) for first, last in units if first < end and start < last]
    return (min(touched)[0], max(last for _, last in touched)) if touched else None
