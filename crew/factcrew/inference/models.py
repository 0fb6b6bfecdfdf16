"""The three jobs that local models do: similarity, relevance and entailment."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from factcrew.errors import ModelError
from factcrew.inference import encoder, store


class Inference(NamedTuple):
    """How likely a premise is to entail, leave open or contradict a hypothesis."""

    entails: float
    neutral: float
    contradicts: float


class _Model:
    """A model named by its Hugging Face id or its folder, and loaded on first use."""

    variable: ClassVar[str]
    classify: ClassVar[bool] = True

    def __init__(self, name: str, notify: store.Notify = lambda message: None) -> None:
        self.name = name
        self.identity = store.identity(name)
        self._notify = notify

    @cached_property
    def _encoder(self) -> encoder.Encoder:
        return encoder.load(self.name, classify=self.classify, variable=self.variable, notify=self._notify)

    def load(self) -> None:
        _ = self._encoder


@lru_cache(maxsize=8192)
def _embedding(model: encoder.Encoder, text: str) -> NDArray[np.float32]:
    mean: NDArray[np.float32] = model(text).mean(axis=0)
    return mean / np.linalg.norm(mean)


class Embedder(_Model):
    """Unit vectors whose dot product says how alike two texts are."""

    variable = "FACTCREW_EMBEDDING_MODEL"
    classify = False

    def vector(self, text: str) -> NDArray[np.float32]:
        return _embedding(self._encoder, text)

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        vector = self.vector(text)
        return [float(vector @ self.vector(other)) for other in others]


class Reranker(_Model):
    """Grades how well a passage answers a query, as a logit: above 0 is relevant, near -11 unrelated."""

    variable = "FACTCREW_RERANKER_MODEL"

    def relevance(self, query: str, passage: str) -> float:
        return float(self._encoder(query, passage)[0, -1])


class Entailment(_Model):
    """A three-way natural language inference model."""

    variable = "FACTCREW_ENTAILMENT_MODEL"

    def infer(self, premise: str, hypothesis: str) -> Inference:
        logits = self._encoder(premise, hypothesis)[0]
        odds = np.exp(logits - logits.max())
        return Inference(*(float(odds[index] / odds.sum()) for index in self._order))

    def load(self) -> None:
        _ = self._order

    @cached_property
    def _order(self) -> list[int]:
        labels = {
            name.lower(): int(index) for index, name in self._encoder.config.get("id2label", {}).items()
        }
        try:
            return [labels[name] for name in ("entailment", "neutral", "contradiction")]
        except KeyError:
            raise ModelError(
                f"{self.name}: not an entailment model, as its labels are {', '.join(labels)}; "
                f"set {self.variable} to one with entailment, neutral and contradiction"
            ) from None
