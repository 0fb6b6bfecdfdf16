"""Where the packaged files are, and the `.env` of the working folder."""

import io
import os
from pathlib import Path

from dotenv import dotenv_values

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
        for name, value in dotenv_values(stream=io.StringIO(decode(data, ".env"), newline=None)).items():
            if value:
                os.environ.setdefault(name, value)
