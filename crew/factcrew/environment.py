"""Where the packaged files are, and the `.env` of the working folder."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from dotenv import dotenv_values
from dotenv.main import DotEnv

from factcrew.documents import decode
from factcrew.errors import ConfigError


def packaged(folder: str) -> Path:
    """A folder that a wheel carries inside the package and a checkout has at its top."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parents[1] / folder


def load_dotenv() -> None:
    """Sets the variables that are not set already."""
    path = Path(".env")
    try:
        data = path.read_bytes() if path.is_file() else b""
    except OSError as error:
        raise ConfigError(f".env: cannot read it ({error.strerror}); check its permissions") from error
    if data.strip():
        _let_others_read(data)
        for name, value in dotenv_values(stream=io.StringIO(decode(data, ".env"), newline=None)).items():
            if value:
                os.environ.setdefault(name, value)


def _let_others_read(data: bytes) -> None:
    """CrewAI and ChromaDB read `.env` as UTF-8 as they are imported, and crash on any other encoding."""
    try:
        data.decode()
    except UnicodeDecodeError:
        DotEnv._get_stream = _decoded_stream  # type: ignore[method-assign, assignment]


@contextmanager
def _decoded_stream(file: DotEnv) -> Iterator[IO[str]]:
    if file.dotenv_path and Path(file.dotenv_path).is_file():
        yield io.StringIO(decode(Path(file.dotenv_path).read_bytes(), str(file.dotenv_path)), newline=None)
    else:
        yield file.stream or io.StringIO()
