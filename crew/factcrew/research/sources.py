"""Lists the files that the user's source paths stand for."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from factcrew.documents import SOURCE_SUFFIXES
from factcrew.errors import InputError

_TOOL_FOLDERS = ("__pycache__", "node_modules")
_NAMED = 5


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def source_files(paths: Sequence[Path], warn: Callable[[str], None]) -> list[Path]:
    """Each file once, under the first path that leads to it."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such source file or folder; check the path")
        found = list(walk(path, warn)) if path.is_dir() else [path]
        unknown = [file for file in found if file != path and file.suffix.lower() not in SOURCE_SUFFIXES]
        if unknown:
            names = ", ".join(file.name for file in unknown[:_NAMED]) + (
                ", ..." if len(unknown) > _NAMED else ""
            )
            warn(f"{path}: not read, as their formats are unknown: {names}; convert any that hold evidence")
        if not found:
            warn(f"{path}: the sources folder is empty")
        for file in sorted(set(found) - set(unknown)):
            files.setdefault(file.resolve(), file)
    return list(files.values())


def walk(folder: Path, warn: Callable[[str], None]) -> Iterator[Path]:
    """The files below a folder, without hidden ones and Office's lock files."""
    seen = {folder.resolve()}

    def unreadable(error: OSError) -> None:
        warn(f"{error.filename}: cannot read this folder ({error.strerror})")

    for parent, folders, names in os.walk(folder, onerror=unreadable, followlinks=True):
        visible = (name for name in sorted(folders) if not name.startswith(".") and name not in _TOOL_FOLDERS)
        folders[:] = [name for name in visible if Path(parent, name).resolve() not in seen]
        seen.update(Path(parent, name).resolve() for name in folders)
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
