"""One writer per format. Each module has `write` for a report, and may have `write_claims` for `extract`."""

from importlib import import_module
from types import ModuleType

FORMATS = ("text", "markdown", "json", "html", "csv", "concise", "github", "sarif")
CLAIM_FORMATS = ("text", "markdown", "json", "csv")
SUFFIXES = {
    ".txt": "text",
    ".md": "markdown",
    ".markdown": "markdown",
    ".json": "json",
    ".html": "html",
    ".htm": "html",
    ".csv": "csv",
    ".sarif": "sarif",
}


def writer(format: str) -> ModuleType:
    return import_module(f"factcrew.reports.{format}")
