"""Finds a model by name or folder, and keeps a converted copy that later runs load without the network."""

import errno
import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from factcrew.errors import ModelError
from factcrew.inference.pins import PINS, Pin
from factcrew.runtime.cache import file_digest

FILES = ("config.json", "tokenizer.json", "model.safetensors")
READY = ("model.onnx", "onnx/model.onnx")  # where exporters put a graph
BITS = "FACTCREW_MODEL_BITS"
LAYOUT = 2  # Raise when the graph or the files beside it change, so that old conversions are not loaded.
_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_DEBERTA_V3 = {
    "model_type": "deberta-v2",
    "share_att_key": True,
    "position_biased_input": False,
    "norm_rel_ebd": "layer_norm",
}

Notify = Callable[[str], None]


def identity(name: str) -> str:
    """Changes when the model behind a name does; for a folder, when its weights are replaced."""
    if weights := _weights(Path(name).expanduser()):
        stat = weights.stat()
        return f"{weights.resolve()}:{stat.st_size}:{stat.st_mtime_ns}:{_bits()}"
    return f"{name}@{PINS[name].revision}:{_bits()}" if name in PINS else f"{name}:{_bits()}"


def _weights(path: Path) -> Path | None:
    if path.suffix == ".onnx" and path.is_file():
        return path
    return next((path / file for file in (FILES[-1], *READY) if (path / file).is_file()), None)


def _bits() -> str:
    if (bits := os.environ.get(BITS, "")) not in ("", "8", "32"):
        raise ModelError(f"{BITS} is {bits!r}; set it to 8 or 32, or unset it to have the faster chosen")
    return bits


def _target(name: str, classify: bool) -> Path:
    root = Path(os.environ.get("FACTCREW_MODELS_DIR") or platformdirs.user_cache_path("factcrew") / "models")
    taps = [pin.taps for pin in PINS.values()]
    digest = hashlib.sha256(f"{LAYOUT}:{taps}:{classify}:{identity(name)}".encode()).hexdigest()[:12]
    return root / f"{Path(name).name}-{digest}"


def pending(name: str, *, classify: bool, variable: str) -> str | None:
    """What the first run must do before it can load the model, if anything. Nothing is fetched."""
    if (target := _target(name, classify)).is_dir():
        return None
    if not (original := _in_folder(name, variable) or _downloaded(name)) and _is_offline():
        raise ModelError(
            f"{name} is not downloaded and HF_HUB_OFFLINE is set; unset it, or {_remedy(variable)}"
        )
    if original and original.suffix == ".onnx":
        return None
    try:
        tempfile.TemporaryFile(dir=next(filter(os.path.exists, target.absolute().parents))).close()
    except OSError as error:
        raise _cannot_store(name, target.parent, error) from None
    first = "" if original else "download it from Hugging Face (up to 1 GB; not tried) and "
    return f"is not ready yet; the first run will {first}convert it into {target.parent}"


def _downloaded(name: str) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    revision = PINS[name].revision if name in PINS else None
    found = (try_to_load_from_cache(name, file, revision=revision) for file in (FILES[-1], *READY))
    return next((Path(path) for path in found if isinstance(path, str)), None)


def _is_offline() -> bool:
    return os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "yes", "true")


def _cannot_store(name: str, root: Path, error: OSError) -> ModelError:
    return ModelError(
        f"{root}: cannot store the model {name} ({error.strerror or error}); "
        "set FACTCREW_MODELS_DIR to a writable folder with 2 GB free"
    )


def converted(name: str, *, classify: bool, variable: str, notify: Notify) -> Path:
    """The model's ONNX file. `variable` is the setting that a failure tells the user about."""
    target = _target(name, classify)
    root = target.parent
    if target.is_dir():
        return target / READY[0]
    original = _original(name, variable, notify)
    if original.suffix == ".onnx":
        return original
    notify(f"Preparing {name} for ONNX Runtime (once)")
    try:
        root.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=root) as scratch:
            staged = Path(scratch, "model")
            staged.mkdir()
            _convert(original.parent, staged, classify, PINS.get(name) or _recognised(original))
            staged.rename(target)
    except OSError as error:
        if not target.is_dir():  # Otherwise another process finished the same conversion first.
            raise _cannot_store(name, root, error) from error
    except Exception as error:
        raise ModelError(
            f"{name}: cannot use this model ({type(error).__name__}: {error}); set {variable} to a BERT or "
            "DeBERTa-v3 model of the right kind, or unset it to use the default"
        ) from error
    return target / READY[0]


def beside(graph: Path, file: str) -> Path:
    """A file of the model whose graph this is. Exporters put the graph with the others, or one folder down."""
    return next(
        (path for folder in graph.parents[:2] if (path := folder / file).is_file()), graph.parent / file
    )


def _remedy(variable: str) -> str:
    return f"set {variable} to a folder that holds the model's {', '.join(FILES)} (or {READY[0]})"


def _in_folder(name: str, variable: str) -> Path | None:
    """None if the name is one for Hugging Face."""
    path, remedy = Path(name).expanduser(), _remedy(variable)
    if path.exists():
        weights = _weights(path)
        missing = [file for file in FILES[:2] if not beside(weights or path / file, file).is_file()]
        if missing or not weights:
            raise ModelError(f"{name}: the model folder has no {' or '.join(missing or FILES[2:])}; {remedy}")
        return weights
    if path.is_absolute() or name.startswith(".") or path.suffix == ".onnx":
        raise ModelError(f"{name}: no such model folder or file; {remedy}")
    return None


def _original(name: str, variable: str, notify: Notify) -> Path:
    """The file of weights, or the ready graph."""
    if weights := _in_folder(name, variable):
        return weights

    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    notify(f"Downloading {name} from Hugging Face (once)")
    fetch = partial(hf_hub_download, name, revision=PINS[name].revision if name in PINS else None)
    try:
        for file in FILES[:2]:
            fetch(file)
        for file in (FILES[-1], READY[0]):
            with suppress(EntryNotFoundError):
                return Path(fetch(file))
        return Path(fetch(READY[1]))
    except Exception as error:
        # The download's native code reports a full disk only in words.
        if full := next((why for why in map(os.strerror, _DISK_FULL) if why in str(error)), None):
            raise ModelError(
                f"cannot store the download of {name} ({full}); free some space, or set HF_HOME to a folder with 2 GB free"
            ) from error
        cause = str(error).strip().partition("\n")[0].partition(". ")[0] or type(error).__name__
        raise ModelError(
            f"cannot download the model {name} ({cause}). Check the name and your connection, or fetch it "
            f"on another machine from https://huggingface.co/{name} and {_remedy(variable)}"
        ) from error


def _recognised(weights: Path) -> Pin | None:
    """A pinned model that was carried here as a folder is still that model."""
    digest = file_digest(weights)
    return next((pin for pin in PINS.values() if pin.weights == digest), None)


def _convert(original: Path, target: Path, classify: bool, pin: Pin | None) -> None:
    import onnx
    from safetensors.numpy import load_file

    from factcrew.inference.graph import EncoderGraph
    from factcrew.inference.precision import eight_bits_pay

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
    eight_bits = _bits() == "8" if _bits() else bool(pin and pin.eight_bits and eight_bits_pay())
    graph = EncoderGraph(
        config, weights, classify=classify, eight_bits=eight_bits, taps=pin.taps if pin else ()
    )
    onnx.save(graph.build(), target / READY[0], save_as_external_data=True, location="weights.bin")
    for file in FILES[:2]:
        shutil.copyfile(original / file, target / file)
