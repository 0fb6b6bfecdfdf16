"""Which files a folder of drafts stands for, and the code that Python drafts bring with them."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from pathspec import GitIgnoreSpec

from factcrew.code.index.codebase import package_root
from factcrew.documents import DRAFT_SUFFIXES
from factcrew.errors import InputError
from factcrew.research.sources import walk
from factcrew.schema import REPORT_MARK

_NOT_PROSE = ("requirements", "constraints", "license", "licence", "robots.txt", "cmakelists")
_PACKAGE_DOCS = (".md", ".rst")  # other files in a package are its data and templates
_REPORT_OPENING = 400


def expand(names: Iterable[str]) -> list[str]:
    """The names, with each folder replaced by the drafts below it."""
    expanded: list[str] = []
    for name in names:
        is_folder = name != "-" and Path(name).is_dir()
        expanded += (
            [file for file in map(str, _drafts_in(Path(name))) if file not in expanded]
            if is_folder
            else [name]
        )
    return expanded


def own_code(paths: Iterable[Path]) -> tuple[str, ...]:
    """The packages that these Python files belong to."""
    return tuple(dict.fromkeys(str(package_root(path)) for path in paths))


def _drafts_in(folder: Path) -> list[Path]:
    def unreadable(message: str) -> None:
        raise InputError(f"{message}; check its permissions")

    files = sorted(_unignored(folder, walk(folder, unreadable)))
    docs = [file for file in files if file.suffix.lower() in DRAFT_SUFFIXES and _is_prose(file)]
    python = [file for file in files if file.suffix.lower() == ".py" and _has_docstring(file)]
    found = sorted([*docs, *python]) if (folder / "__init__.py").is_file() else docs or python
    if not found:
        suffixes = ", ".join(sorted(DRAFT_SUFFIXES))
        raise InputError(
            f"{folder}: no draft in this folder; it needs {suffixes} files, or Python with docstrings"
        )
    return found


def _opening(file: Path, size: int) -> bytes:
    try:
        with file.open("rb") as stream:
            return stream.read(size)
    except OSError:
        return b'"""'  # Reading it as a draft will say what is wrong.


def _is_prose(file: Path) -> bool:
    if not file.is_file() or (file.suffix == ".txt" and file.name.lower().startswith(_NOT_PROSE)):
        return False
    is_data = file.suffix.lower() not in _PACKAGE_DOCS or "templates" in file.parts
    if is_data and _is_in_package(file):
        return False
    opening = _opening(file, _REPORT_OPENING)
    return bool(opening.strip()) and REPORT_MARK.encode() not in opening


def _is_in_package(file: Path) -> bool:
    return any((parent / "__init__.py").is_file() for parent in file.parents)


def _has_docstring(file: Path) -> bool:
    return file.is_file() and any(quotes in _opening(file, 10**7) for quotes in (b'"""', b"'''"))


def _unignored(folder: Path, files: Iterable[Path]) -> Iterator[Path]:
    """As git has it: the nearest .gitignore with a rule decides, and nothing in an ignored folder comes back.

    The folder itself was asked for by name, so a rule that ignores all of it does not count.
    """
    root = Path(os.path.abspath(folder))  # noqa: PTH100 - links must not be resolved
    above = [root, *root.parents]
    top = next(
        (parent for parent in above if (parent / ".git").exists()),
        Path.cwd() if Path.cwd() in above else root,
    )

    @cache
    def rules(parent: Path) -> GitIgnoreSpec | None:
        try:
            spec = GitIgnoreSpec.from_lines(
                (parent / ".gitignore").read_text("utf-8-sig", "replace").splitlines()
            )
        except (OSError, ValueError):
            return None
        return (
            None
            if parent in root.parents and spec.match_file(f"{root.relative_to(parent).as_posix()}/")
            else spec
        )

    @cache
    def is_ignored(path: Path, slash: str) -> bool:
        if path == root:
            return False
        if is_ignored(path.parent, "/"):
            return True
        for parent in (one for one in path.parents if one.is_relative_to(top)):
            spec = rules(parent)
            if (
                spec
                and (rule := spec.check_file(path.relative_to(parent).as_posix() + slash).include) is not None
            ):
                return rule
        return False

    return (file for file in files if not is_ignored(root / file.relative_to(folder), ""))
