"""Checks a document's claims against trusted sources. docs/python.md describes these names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from factcrew.errors import FactcrewError

if TYPE_CHECKING:
    from factcrew.agents.api import FactCheckCrew, check, check_text
    from factcrew.schema import Event, Finding, Report

__all__ = ["Event", "FactCheckCrew", "FactcrewError", "Finding", "Report", "check", "check_text"]

# Imported on first use, so that the command line answers --help at once.
_MODULES = {
    "factcrew.agents.api": ("FactCheckCrew", "check", "check_text"),
    "factcrew.schema": ("Event", "Finding", "Report"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'factcrew' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
