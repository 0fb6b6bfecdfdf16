"""Makes the user's own objects that the YAML names."""

import importlib
import importlib.util
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from factcrew.config.specs import Named
from factcrew.errors import ConfigError
from factcrew.runtime import redact


def make(entry: Any, folder: Path, file: str) -> Any:
    """`Name` is one of crewai-tools; `module:Name` and `file.py:Name` are the user's own. A class is called."""
    arguments = (
        entry.args if isinstance(entry, Named) else entry.get("args") if isinstance(entry, dict) else None
    )
    found = load(label(entry), folder, file)
    with _explained(label(entry), folder / file):
        return found(**arguments or {}) if isinstance(found, type) else found


def load(name: str, folder: Path, file: str) -> Any:
    module, _, attribute = name.rpartition(":")
    with _explained(name, folder / file):
        return getattr(_module(module or "crewai_tools", folder), attribute)


@contextmanager
def _explained(name: str, path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        reason = redact(" ".join(str(error).split())[:200])
        raise ConfigError(
            f'{path}: cannot make "{name}" ({type(error).__name__}: {reason}); name a class of crewai-tools, '
            'or your own as "module:Name" or "file.py:Name", and give what it needs under args'
        ) from None


def _module(name: str, folder: Path) -> ModuleType:
    file = name if name.endswith(".py") else f"{name.replace('.', '/')}.py"
    path = next((base / file for base in (folder, folder.parent, Path()) if (base / file).is_file()), None)
    if not name.endswith(".py") and (not path or importlib.util.find_spec(name.partition(".")[0])):
        return importlib.import_module(name)
    spec = path and importlib.util.spec_from_file_location(
        f"factcrew_plugin_{abs(hash(path.resolve()))}", path
    )
    if not spec or not spec.loader:
        raise FileNotFoundError(f"no file {file} beside the YAML")
    if spec.name not in sys.modules:
        sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[spec.name]
            raise
    return sys.modules[spec.name]


def label(entry: Any) -> str:
    return str(
        entry.name if isinstance(entry, Named) else entry.get("name") if isinstance(entry, dict) else entry
    )
