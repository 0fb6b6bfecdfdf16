"""Checks a document's claims against trusted sources. docs/python.md describes these names."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from factcrew.errors import FactcrewError

if TYPE_CHECKING:
    from factcrew.api import acheck, acheck_text, check, check_text, revise, revise_text
    from factcrew.integrations.crew import FactCheckCrew
    from factcrew.integrations.gates import FactCheckTool, fact_check_guardrail
    from factcrew.research.plugins import EvidenceSource
    from factcrew.schema import Event, Finding, Report, Revision

# Once it is imported, ONNX Runtime reports its use to Microsoft, and its own call to stop that comes too late.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = [
    "Event",
    "EvidenceSource",
    "FactCheckCrew",
    "FactCheckTool",
    "FactcrewError",
    "Finding",
    "Report",
    "Revision",
    "acheck",
    "acheck_text",
    "check",
    "check_text",
    "fact_check_guardrail",
    "revise",
    "revise_text",
]

# Imported on first use, so that the command line answers --help at once.
_MODULES = {
    "factcrew.api": (
        "acheck",
        "acheck_text",
        "check",
        "check_text",
        "revise",
        "revise_text",
    ),
    "factcrew.integrations.crew": ("FactCheckCrew",),
    "factcrew.integrations.gates": ("FactCheckTool", "fact_check_guardrail"),
    "factcrew.research.plugins": ("EvidenceSource",),
    "factcrew.schema": ("Event", "Finding", "Report", "Revision"),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            if (
                module == "factcrew.integrations.gates"
            ):  # It imports CrewAI, which crashes on an unreadable `.env`.
                import_module("factcrew.config.environment").prepare_environment()
            return getattr(import_module(module), name)
    raise AttributeError(f"module 'factcrew' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
