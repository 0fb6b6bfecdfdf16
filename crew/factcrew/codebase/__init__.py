"""Python source and pyproject.toml as evidence. They are parsed, and never imported or run."""

from factcrew.codebase.index import Codebase
from factcrew.codebase.symbols import Symbol

__all__ = ["Codebase", "Symbol"]
