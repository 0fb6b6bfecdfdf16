"""Runs one converted model on one text or pair at a time."""

import json
import os
import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factcrew.errors import ModelError
from factcrew.inference import store

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
MAX_TOKENS = 384

# One unpadded sequence per core is faster than batching or than splitting a sequence across cores.
_cores = threading.BoundedSemaphore(CORES)
_loaded: dict[tuple[str, bool], "Encoder"] = {}
_loading = threading.Lock()


class Encoder:
    """A loaded model. Safe to call from many threads."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self.config: dict[str, Any] = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._tables = {path.stem: np.load(path, mmap_mode="r") for path in folder.glob("*.npy")}
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would remember a plan for every sequence length.
        options.log_severity_level = 3
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])

    def __call__(self, text: str, pair: str | None = None) -> NDArray[np.float32]:
        encoded = self._tokenizer.encode(text, pair)
        length = len(encoded.ids)
        feed = {"embedded": self._tables["word"][encoded.ids].astype(np.float32)}
        if "position" in self._tables:
            feed["embedded"] += (
                self._tables["position"][:length] + self._tables["token_type"][encoded.type_ids]
            )
        else:
            feed |= self._relative_positions(length)
        with _cores:
            output: NDArray[np.float32] = self._session.run(None, feed)[0]
        return output

    def _relative_positions(self, length: int) -> dict[str, NDArray[Any]]:
        """DeBERTa's position buckets: exact for near tokens, logarithmic for far ones."""
        buckets = self.config["position_buckets"]
        near = buckets // 2
        distance = np.subtract.outer(np.arange(length), np.arange(length))
        growth = np.log((self.config["max_position_embeddings"] - 1) / near)
        far = np.ceil(np.log(np.maximum(np.abs(distance), near) / near) / growth * (near - 1)) + near
        index = (
            np.where(np.abs(distance) <= near, distance, far * np.sign(distance)).astype(np.int64) + buckets
        )
        index = index.clip(0, 2 * buckets - 1)
        low = index.min()
        return {
            "offsets": np.repeat((index - low)[None], self.config["num_attention_heads"], axis=0),
            "low": np.array([low]),
            "high": np.array([index.max() + 1]),
        }


def load(name: str, *, classify: bool, variable: str, notify: store.Notify) -> Encoder:
    """The model, loaded once per process and shared by every check in it."""
    key = (store.identity(name), classify)
    if key not in _loaded:
        with _loading:
            if key not in _loaded:
                folder = store.converted(name, classify=classify, variable=variable, notify=notify)
                try:
                    _loaded[key] = Encoder(folder)
                except Exception as error:
                    raise ModelError(
                        f"{folder}: the converted model is damaged ({error}); delete this folder and run again"
                    ) from error
    return _loaded[key]
