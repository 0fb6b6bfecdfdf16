"""A project's defaults for the command line, from factcrew.toml or [tool.factcrew] in pyproject.toml."""

import difflib
import os
from argparse import Namespace
from pathlib import Path
from typing import Any

import tomli

from factcrew.config.environment import prepare_environment
from factcrew.documents import decode
from factcrew.errors import ConfigError
from factcrew.runtime.urls import is_url

_KEYS = {"sources": list, "model": str, "strict": bool, "web": bool, "config-dir": str, "baseline": str}
_EXAMPLES = {list: '["sources/"]', str: '"text in quotes"', bool: "true or false"}


def apply_defaults(arguments: Namespace) -> Path | None:
    """Fills in the options that neither the command line nor the environment gave. Gives the file that it read."""
    prepare_environment()
    path, table = _find()
    for key, value in table.items():
        value = [value] if key == "sources" and isinstance(value, str) else value
        _validate(path, key.replace("_", "-"), value)
        name = key.replace("-", "_")
        in_environment = name in ("model", "config_dir") and os.environ.get(f"FACTCREW_{name.upper()}")
        if name not in arguments or getattr(arguments, name) not in (None, []) or in_environment:
            continue
        if name == "sources":
            value = [source if is_url(source) else str(_from(path, source)) for source in value]
        setattr(arguments, name, _from(path, value) if name in ("config_dir", "baseline") else value)
    return path if table else None


def _find() -> tuple[Path, dict[str, Any]]:
    """The nearest settings, from the working folder up to the top of its repository."""
    for folder in (Path.cwd(), *Path.cwd().parents):
        for path in (folder / "factcrew.toml", folder / "pyproject.toml"):
            if path.is_file() and (table := _read(path)) is not None:
                return Path(os.path.relpath(path)), table
        if (folder / ".git").exists():
            break
    return Path(), {}


def _read(path: Path) -> dict[str, Any] | None:
    is_own = path.name == "factcrew.toml"
    try:
        text = decode(path.read_bytes(), str(path))
        data = tomli.loads(text) if is_own or "factcrew" in text else {}
    except (OSError, tomli.TOMLDecodeError) as error:
        raise ConfigError(f"{path}: not readable as TOML ({error}); mend the file") from None
    table = data.get("tool", {}).get("factcrew", data if is_own else None)
    return table if isinstance(table, dict) else None


def _validate(path: Path, key: str, value: Any) -> None:
    if key not in _KEYS:
        close = difflib.get_close_matches(key, _KEYS, 1)
        remedy = f'did you mean "{close[0]}"?' if close else f"the keys are {', '.join(_KEYS)}"
        raise ConfigError(f'{path}: unknown factcrew key "{key}"; {remedy}')
    if not isinstance(value, _KEYS[key]) or (
        isinstance(value, list) and not all(isinstance(item, str) for item in value)
    ):
        raise ConfigError(f'{path}: "{key}" is not valid; write it as {_EXAMPLES[_KEYS[key]]}')


def _from(settings: Path, path: str) -> Path:
    return Path(os.path.normpath(settings.parent / Path(path).expanduser()))
