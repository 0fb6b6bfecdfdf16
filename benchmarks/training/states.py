"""The frozen model's states for pairs of texts, kept on disk, as they take nearly all of the training time."""

import pickle
import threading
from pathlib import Path

import numpy as np

from factcrew.inference import Entailment, Inference
from factcrew.inference.encoder import Encoded
from factcrew.inference.pins import JUDGE_MODEL
from factcrew.runtime.cache import digest


class StoredEntailment(Entailment):
    def __init__(self, folder: Path) -> None:
        super().__init__(JUDGE_MODEL, print)
        self._folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def path(self, premise: str, hypothesis: str) -> Path:
        return self._folder / digest(premise, hypothesis)[:24]

    def read(self, premise: str, hypothesis: str) -> tuple[Inference, Encoded]:
        if not (path := self.path(premise, hypothesis)).exists():
            inference, encoded = super().read(premise, hypothesis)
            halved = encoded._replace(taps=[states.astype(np.float16) for states in encoded.taps])
            part = path.with_suffix(f".{threading.get_ident()}")  # Two threads may want one pair.
            part.write_bytes(pickle.dumps((inference, halved)))
            part.replace(path)
        return pickle.loads(path.read_bytes())
