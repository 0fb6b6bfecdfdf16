"""The parts of a sentence, told by a small recurrent network. It ships with the package, so nothing is downloaded.

benchmarks/training/parts/README.md says what each kind of part is.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from factcrew.language.words import lemmas

WEIGHTS = Path(__file__).with_name("parts.npz")
KINDS = LEAD_IN, SUBJECT, PREDICATE, WHOLE, JOINT, HANGING, DEPENDENT, CONTINUATION = "LSPWJHDC"
LAYERS = 2

# From each stage of a clause, the kinds of part that may come next and the stage that each leads to.
_GRAMMAR = {
    "opening": dict.fromkeys("JLDC", "opening") | {"S": "subject", "P": "complete", "W": "complete"},
    "subject": dict.fromkeys("HDC", "subject") | {"P": "complete"},
    "complete": dict.fromkeys("PWHDC", "complete") | dict.fromkeys("JL", "opening") | {"S": "subject"},
}
_WORD_START = re.compile(r"(?:(?<![^\s—])|(?<=--))[^\w\s—]*\w")

Array = NDArray[np.float32]


class Part(NamedTuple):
    kind: str
    start: int
    end: int  # where the next starts


@lru_cache(maxsize=1024)
def parts_of(sentence: str) -> list[Part]:
    """Every word is in one."""
    starts = word_starts(sentence)
    opened = [(kind, starts[at]) for at, kind in likeliest(scores_of(sentence))] if starts else []
    return [Part(kind, start, end) for (kind, start), (_, end) in pairwise([*opened, ("", len(sentence))])]


def word_starts(sentence: str) -> list[int]:
    return [word.start() for word in _WORD_START.finditer(sentence)]


def word_signs(sentence: str) -> Iterator[list[str]]:
    """For each word its spelling, its look, its punctuation and what the dictionary says it can be."""
    for start, end in pairwise([*word_starts(sentence), len(sentence)]):
        piece = sentence[start:end].translate(str.maketrans("“”‘’", "\"\"''"))
        letters = [one.start() for one in re.finditer(r"\w", piece)]
        before, word, after = (
            piece[: letters[0]],
            piece[letters[0] : letters[-1] + 1],
            piece[letters[-1] + 1 :],
        )
        plain = re.sub(r"\d+", "0", word.lower())
        look = re.sub(r"(.)\1+", r"\1", re.sub("[a-z]", "a", re.sub("[A-Z]", "A", re.sub(r"\d", "0", word))))
        classes = [f"{name} {plain in forms}" for name, forms in sorted(lemmas(plain).items())]
        yield [
            f"word {plain}",
            *(f"ends {plain[-length:]}" for length in (1, 2, 3)),
            f"look {look[:5]}",
            *(f"before {mark}" for mark in before),
            *(f"after {mark}" for mark in "".join(after.split())),
            *classes,
            f"only {' '.join(classes)}",
        ]


def likeliest(scores: Array) -> list[tuple[int, str]]:
    """The words that open parts, and their kinds. A word's scores are for opening each kind, then for being in it."""
    paths: dict[tuple[str, str], tuple[float, list[tuple[int, str]]]] = {("opening", ""): (0, [])}
    for at, row in enumerate(scores.reshape(-1, 2, len(KINDS)).tolist()):
        opens, goes_on = (dict(zip(KINDS, half, strict=True)) for half in row)
        steps = [
            (total + goes_on[kind], (stage, kind), path)
            for (stage, kind), (total, path) in paths.items()
            if kind
        ]
        steps += [
            (total + opens[kind], (following, kind), [*path, (at, kind)])
            for (stage, _), (total, path) in paths.items()
            for kind, following in _GRAMMAR[stage].items()
        ]
        paths = {state: (total, path) for total, state, path in sorted(steps)}
    return max(best for (stage, _), best in paths.items() if stage == "complete")[1]


def scores_of(sentence: str) -> Array:
    rows, weights = _network()
    known = ([rows[sign] for sign in signs if sign in rows] for signs in word_signs(sentence))
    states = np.array([weights["signs"][own].sum(axis=0) for own in known])
    for layer in range(LAYERS):
        forwards, backwards = _read(states, f"l{layer}"), _read(states[::-1], f"l{layer}_reverse")[::-1]
        states = np.hstack([forwards, backwards])
    scores: Array = states @ weights["weight"].T + weights["bias"]
    return scores


def _read(inputs: Array, layer: str) -> Array:
    """One direction of an LSTM, under PyTorch's names."""
    given, recurrent, *biases = (
        _network()[1][f"{name}_{layer}"] for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    states, cell = [np.zeros(recurrent.shape[1], np.float32)], np.zeros(recurrent.shape[1], np.float32)
    for row in inputs @ given.T + sum(biases):
        gates = (row + recurrent @ states[-1]).reshape(4, -1)
        takes, keeps, _, shows = (np.tanh(gates / 2) + 1) / 2
        cell = keeps * cell + takes * np.tanh(gates[2])
        states.append(shows * np.tanh(cell))
    return np.array(states[1:])


@cache
def _network() -> tuple[dict[str, int], dict[str, Array]]:
    with np.load(WEIGHTS) as stored:
        rows = {sign: row for row, sign in enumerate(stored["names"].tolist())}
        return rows, {name: stored[name].astype(np.float32) for name in stored if name != "names"}
