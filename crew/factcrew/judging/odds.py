"""Turns the entailment model's scores, and how well the evidence fits the claim, into calibrated chances.

The model alone finds contradiction in a fifth of the passages that merely share a claim's subject.
benchmarks/train_odds.py fits the weights.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

WEIGHTS = Path(__file__).with_name("odds.npz")
TO_SUPPORT = 0.47
TO_CONTRADICT = 0.53
FOR_A_RUNNER_UP = 0.28  # Every further source that is tried is another chance to be wrong.
TO_TRY_A_FIX = 0.15
# However well a passage fits, the entailment model must not rule the verdict out. It is reliable on a short
# claim, but calls a long one unproven for any detail, so the log odds asked of it fall with the claim's length.
_SHORT, _LONG = 5, 8  # content words
LEAST_ENTAILMENT = (-0.5, -4.5)
LEAST_CONTRADICTION = (0.0, -4.0)
LEAST_AFFINITY = (0.4, -0.2)


class Signals(NamedTuple):
    entails: float  # log odds against "neutral"
    contradicts: float
    relevance: float
    similarity: float
    affinity: float
    coverage: float  # of the claim's words, by the sentences read
    passage_coverage: float
    best_coverage: float
    length: float
    names_found: float
    name_missing: float
    figure_agrees: float
    figure_differs: float
    figure_missing: float
    negation_differs: float

    def features(self) -> list[float]:
        scaled = self._replace(
            entails=self.entails / 3, contradicts=self.contradicts / 3, relevance=self.relevance / 5
        )
        sure = [max(scaled.entails, 0), max(scaled.contradicts, 0)]
        return [*scaled, *sure, *(side * fit for side in sure for fit in (self.affinity, self.coverage))]


class Odds(NamedTuple):
    supported: float
    contradicted: float
    unverifiable: float


@cache
def _weights() -> NDArray[np.float64]:
    with np.load(WEIGHTS) as stored:
        return np.array(stored["weights"])


def estimate(signals: Signals) -> Odds:
    chances = np.exp(_weights() @ [*signals.features(), 1.0])
    return Odds(*map(float, chances / chances.sum()))


def may_support(signals: Signals) -> bool:
    if signals.figure_differs or signals.contradicts > max(0, signals.entails):
        return False
    return signals.entails > (0 if signals.figure_missing else _least(signals, LEAST_ENTAILMENT))


def may_contradict(signals: Signals) -> bool:
    return signals.contradicts > _least(signals, LEAST_CONTRADICTION) and signals.affinity > _least(
        signals, LEAST_AFFINITY
    )


def _least(signals: Signals, ends: tuple[float, float]) -> float:
    return float(np.interp(np.expm1(signals.length), (_SHORT, _LONG), ends))
