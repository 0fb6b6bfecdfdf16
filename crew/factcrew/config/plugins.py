"""Makes the user's own objects that the YAML names."""

import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from factcrew.config.specs import Named
from factcrew.errors import ConfigError
from factcrew.runtime import redact


def make(entry: str | Named, folder: Path, file: str) -> Any:
    """`Name` is one of crewai-tools; `module:Name` and `file.py:Name` are the user's own. A class is called."""
    name, arguments = (entry, {}) if isinstance(entry, str) else (entry.name, entry.args)
    module, _, attribute = name.rpartition(":")
    try:
        found = getattr(_module(module or "crewai_tools", folder), attribute)
        return found(**arguments) if isinstance(found, type) else found
    except Exception as error:
        reason = redact(" ".join(str(error).split())[:200])
        raise ConfigError(
            f'{folder / file}: cannot make "{name}" ({type(error).__name__}: {reason}); name a class of crewai-tools, '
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


def label(entry: str | Named) -> str:
    return entry if isinstance(entry, str) else entry.name
