"""One writer per format. Each module has `write` for a report, and may have `write_claims` for `extract`."""

from importlib import import_module
from types import ModuleType

FORMATS = ("text", "markdown", "json")
SUFFIXES = {".txt": "text", ".md": "markdown", ".markdown": "markdown", ".json": "json"}


def writer(format: str) -> ModuleType:
    return import_module(f"factcrew.reports.{format}")
