"""Python source and pyproject.toml as evidence. They are parsed, and never imported or run."""

from factcrew.code.index.codebase import Codebase
from factcrew.code.index.symbols import Symbol

__all__ = ["Codebase", "Symbol"]
