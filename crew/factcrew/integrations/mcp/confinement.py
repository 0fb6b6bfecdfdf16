"""Keeps what a call names, and all that the checker would read because of it, below the working folder."""

import os
from pathlib import Path

from factcrew.documents.reading import format_of
from factcrew.errors import InputError
from factcrew.pipeline.folders import expand, own_code
from factcrew.research.sources import code_files, walk
from factcrew.runtime.urls import is_url


def drafts(name: str) -> list[str]:
    found = expand([_confined(name)])
    # A Python file is checked against its whole package.
    for package in own_code(path for path in map(Path, found) if format_of(path) == "python"):
        source(package)
    return found


def source(name: str) -> str:
    confined = _confined(name)
    for file in code_files([confined]):
        _inside(file)
    return confined


def _confined(name: str) -> str:
    if is_url(name):
        raise InputError(
            f"{name}: a call can name only files below the working folder; a URL goes in the server's --sources"
        )
    if "\x00" in name or not name:
        raise InputError(f"{name!r} is no path; name a file below the working folder")
    path = _inside(Path(os.path.expanduser(name)))  # noqa: PTH111 - never raises
    if path.is_file() and not format_of(path) and any(part.startswith(".") for part in path.parts):
        raise InputError(
            f"{name}: a hidden file that is no document may hold keys, so it is not read; name a document"
        )
    for file in walk(path, lambda _: None) if path.is_dir() else ():
        _inside(file)
    # The readers of sources would take a leading tilde for the home folder.
    return str(path.absolute() if str(path).startswith("~") else path)


def _inside(path: Path) -> Path:
    """The path from the working folder, with its links followed."""
    root, real = Path(os.path.realpath(Path.cwd())), Path(os.path.realpath(path))
    if not real.is_relative_to(root):
        raise InputError(
            f"{path}: this leads outside the working folder, {root}; "
            "copy it there, or start the server in a folder that holds it"
        )
    return real.relative_to(root)
