"""Finds a model by name or folder, and keeps a converted copy that later runs load without the network."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from factcrew.errors import ModelError

FILES = ("config.json", "tokenizer.json", "model.safetensors")
LAYOUT = 1  # Raise when the graph or the files beside it change, so that old conversions are not loaded.
_DEBERTA_V3 = {
    "model_type": "deberta-v2",
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
}

Notify = Callable[[str], None]


def identity(name: str) -> str:
    """Changes when the model behind a name does; for a folder, when its weights are replaced."""
    weights = Path(name).expanduser() / FILES[-1]
    if weights.is_file():
        stat = weights.stat()
        return f"{weights.parent.resolve()}:{stat.st_size}:{stat.st_mtime_ns}"
    return name


def converted(name: str, *, classify: bool, variable: str, notify: Notify) -> Path:
    """The folder of the converted model. `variable` is the setting that a failure tells the user about."""
    root = Path(os.environ.get("FACTCREW_MODELS_DIR") or platformdirs.user_cache_path("factcrew") / "models")
    digest = hashlib.sha256(f"{LAYOUT}:{classify}:{identity(name)}".encode()).hexdigest()[:12]
    target = root / f"{Path(name).name}-{digest}"
    if target.is_dir():
        return target
    original = _original(name, variable, notify)
    notify(f"Preparing {name} for ONNX Runtime (once)")
    try:
        root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=root) as scratch:
            staged = Path(scratch, "model")
            staged.mkdir()
            _convert(original, staged, classify)
            staged.rename(target)
    except OSError as error:
        if not target.is_dir():  # Otherwise another process finished the same conversion first.
            raise ModelError(
                f"{root}: cannot store the model {name} ({error.strerror}); "
                "set FACTCREW_MODELS_DIR to a writable folder with 1 GB free"
            ) from error
    except Exception as error:
        raise ModelError(
            f"{name}: cannot use this model ({type(error).__name__}: {error}); set {variable} to a BERT or "
            "DeBERTa-v3 model of the right kind, or unset it to use the default"
        ) from error
    return target


def _original(name: str, variable: str, notify: Notify) -> Path:
    remedy = f"set {variable} to a folder that holds the model's {', '.join(FILES)}"
    folder = Path(name).expanduser()
    if folder.is_dir():
        if missing := [file for file in FILES if not (folder / file).is_file()]:
            raise ModelError(f"{name}: the model folder has no {' or '.join(missing)}; {remedy}")
        return folder
    if folder.is_absolute() or name.startswith("."):
        raise ModelError(f"{name}: no such model folder; {remedy}")

    from huggingface_hub import hf_hub_download

    notify(f"Downloading {name} from Hugging Face (once)")
    try:
        return [Path(hf_hub_download(name, file)) for file in FILES][0].parent  # noqa: RUF015
    except Exception as error:
        cause = str(error).strip().partition("\n")[0].partition(". ")[0] or type(error).__name__
        raise ModelError(
            f"cannot download the model {name} ({cause}). Check the name and your connection, or fetch it "
            f"on another machine from https://huggingface.co/{name} and {remedy}"
        ) from error


def _convert(original: Path, target: Path, classify: bool) -> None:
    import onnx
    from safetensors.numpy import load_file

    from factcrew.inference.graph import EncoderGraph

    config: dict[str, Any] = json.loads((original / "config.json").read_text(encoding="utf-8"))
    is_deberta = all(config.get(key) == value for key, value in _DEBERTA_V3.items())
    if not (is_deberta or config["model_type"] == "bert") or config["hidden_act"] != "gelu":
        raise ValueError(f"its architecture is {config['model_type']}")
    weights = {
        key.removeprefix("bert.").removeprefix("deberta."): value
        for key, value in load_file(original / "model.safetensors").items()
    }
    for table in ("word",) if is_deberta else ("word", "position", "token_type"):
        np.save(target / f"{table}.npy", weights.pop(f"embeddings.{table}_embeddings.weight"))
    model = EncoderGraph(config, weights, classify=classify).build()
    onnx.save(model, target / "model.onnx", save_as_external_data=True, location="weights.bin")
    for file in FILES[:2]:
        shutil.copyfile(original / file, target / file)
