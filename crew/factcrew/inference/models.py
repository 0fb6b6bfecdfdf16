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

    def pending(self) -> str | None:
        return store.pending(self.name, classify=self.classify, variable=self.variable)


@lru_cache(maxsize=8192)
def _embedding(model: encoder.Encoder, text: str) -> NDArray[np.float32]:
    mean: NDArray[np.float32] = model(text).output.mean(axis=0)
    mean /= np.linalg.norm(mean)
    return mean


class Embedder(_Model):
    """Unit vectors whose dot product says how alike two texts are."""

    variable = "FACTCREW_EMBEDDING_MODEL"
    classify = False

    def vector(self, text: str) -> NDArray[np.float32]:
        return _embedding(self._encoder, text)

    def tokens(self, text: str) -> encoder.Encoded:
        return self._encoder(text)

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        vector = self.vector(text)
        return [float(vector @ self.vector(other)) for other in others]


class Reranker(_Model):
    """Grades how well a passage answers a query, as a logit: above 0 is relevant, near -11 unrelated."""

    variable = "FACTCREW_RERANKER_MODEL"

    def relevance(self, query: str, passage: str) -> float:
        return float(self._encoder(query, passage).output[0, -1])


class Entailment(_Model):
    """A natural language inference model. Labels other than entailment and contradiction count as neutral."""

    variable = "FACTCREW_ENTAILMENT_MODEL"

    @property
    def is_tapped(self) -> bool:
        """Whether it is the model whose inner states the learned judge reads."""
        return self._encoder.is_tapped

    def infer(self, premise: str, hypothesis: str) -> Inference:
        return self.read(premise, hypothesis)[0]

    def read(self, premise: str, hypothesis: str) -> tuple[Inference, encoder.Encoded]:
        encoded = self._encoder(premise, hypothesis)
        odds = np.exp(encoded.output[0] - encoded.output.max())
        return Inference(*map(float, np.bincount(self._meanings, odds / odds.sum(), 3))), encoded

    def load(self) -> None:
        _ = self._meanings

    @cached_property
    def _meanings(self) -> list[int]:
        """For each of the model's labels, its place in an `Inference`."""
        labels = self._encoder.config.get("id2label", {})
        names = [labels[index].lower() for index in sorted(labels, key=int)]
        if "entailment" not in names or len(names) < 2:
            raise ModelError(
                f"{self.name}: not an entailment model, as its labels are {', '.join(names)}; "
                f"set {self.variable} to one with entailment, neutral and contradiction"
            )
        return [{"entailment": 0, "contradiction": 2}.get(name, 1) for name in names]
