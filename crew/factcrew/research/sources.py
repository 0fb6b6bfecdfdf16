"""Lists the files that the user's source paths stand for."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from factcrew.documents.reading import format_of
from factcrew.errors import InputError
from factcrew.runtime.urls import is_url

_TOOL_FOLDERS = ("__pycache__", "node_modules", "site-packages")
_BUILT = (".pyc", ".pyo", ".pyi", ".pyd", ".so", ".typed", ".lock", ".egg-info", ".dist-info")
_NAMED = 5


def source_files(
    paths: Sequence[Path], warn: Callable[[str], None], on_unread: Callable[[str], None] = lambda _: None
) -> list[Path]:
    """Each file once, under the first path that leads to it. `on_unread` gets the folders that cannot be listed."""
    files: dict[Path, Path] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such source file or folder; check the path")
        found = list(walk(path, warn, on_unread)) if path.is_dir() else [path]
        unknown = [file for file in found if file != path and not format_of(file)]
        if unknown:
            names = ", ".join(file.name for file in unknown[:_NAMED]) + (
                ", ..." if len(unknown) > _NAMED else ""
            )
            warn(f"{path}: not read, as their formats are unknown: {names}; convert any that hold evidence")
        if not found:
            warn(f"{path}: the sources folder is empty")
        for file in sorted(set(found) - set(unknown)):
            if not _is_empty_module(file):
                files.setdefault(file.resolve(), file)
    return list(files.values())


def _is_empty_module(file: Path) -> bool:
    return file.suffix == ".py" and file.is_file() and file.stat().st_size <= len("\r\n")


def code_files(sources: Sequence[str]) -> list[Path]:
    """The Python files and pyproject.toml among the sources. Listing them for the index gives the warnings."""
    paths = [Path(source).expanduser() for source in sources if not is_url(source)]
    found = [file for path in paths for file in (walk(path, lambda _: None) if path.is_dir() else [path])]
    # `--sources src/` stands for the project, whose pyproject.toml is beside that folder.
    beside = [
        (path.parent if path.name == "src" else path.parent.parent) / "pyproject.toml"
        for path in paths
        if "src" in (path.name, path.parent.name)
    ]
    return [
        file for file in (*found, *beside) if format_of(file) in ("python", "pyproject") and file.is_file()
    ]


def _is_left_out(path: Path) -> bool:
    is_environment = os.path.exists(path / "pyvenv.cfg") or os.path.exists(path / "conda-meta")  # noqa: PTH110 - never raises
    return (
        path.name.startswith((".", "~$"))
        or path.name in _TOOL_FOLDERS
        or path.suffix in _BUILT
        or is_environment
    )


def walk(
    folder: Path, warn: Callable[[str], None], on_unread: Callable[[str], None] = lambda _: None
) -> Iterator[Path]:
    """The files below a folder, without hidden ones, lock files, compiled code and virtual environments."""
    seen = {folder.resolve()}

    def unreadable(error: OSError) -> None:
        warn(f"{error.filename}: cannot read this folder ({error.strerror})")
        on_unread(str(error.filename))

    for parent, folders, names in os.walk(folder, onerror=unreadable, followlinks=True):
        visible = (name for name in sorted(folders) if not _is_left_out(Path(parent, name)))
        folders[:] = [name for name in visible if Path(parent, name).resolve() not in seen]
        seen.update(Path(parent, name).resolve() for name in folders)
        yield from (Path(parent, name) for name in sorted(names) if not _is_left_out(Path(parent, name)))
