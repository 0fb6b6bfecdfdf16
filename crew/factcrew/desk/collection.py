"""The sources that the desk's operator gave. Editors know them by name, never by the server's folders."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from factcrew.errors import InputError, encodable
from factcrew.research.sources import code_files, source_files
from factcrew.runtime.cache import digest, file_digest
from factcrew.runtime.urls import is_url


class Collection:
    def __init__(self, sources: Sequence[str]) -> None:
        self.sources = tuple(sources)

    @property
    def names(self) -> list[str]:
        return [_public(source) for source in self.sources]

    def without_paths(self, text: str) -> str:
        for source in self.sources:
            path = Path(source).expanduser()
            if not is_url(source) and len(path.parts) > 1:
                text = re.sub(
                    rf"(?<![\w/.]){re.escape(str(path))}", _public(source).replace("\\", r"\\"), text
                )
        return text

    def read(self, name: str) -> bytes | None:
        """The file that a quote names, if it is one of the collection's."""
        with suppress(KeyError, OSError, InputError):
            return self._files[name].read_bytes()
        return None

    def digest(self) -> str:
        """Of the files' content. A page counts by its address."""
        contents = {}
        for name, file in self._files.items():
            with suppress(OSError):
                contents[name] = file.is_file() and file_digest(file)
        return digest(self.names, contents)

    @cached_property
    def _files(self) -> dict[str, Path]:
        paths = [Path(source).expanduser() for source in self.sources if not is_url(source)]
        found = [*source_files(paths, lambda _: None), *code_files(self.sources)]
        return {self.without_paths(encodable(str(file))): file for file in found}


def _public(source: str) -> str:
    """Without the server's folders or a password."""
    if is_url(source):
        return re.sub(r"(?<=://)[^/]*@", "", source)
    return Path(source).expanduser().resolve().name
