"""Where the packaged files are, and the `.env` of the working folder."""

import io
import os
from pathlib import Path

from dotenv import dotenv_values

from factcrew.errors import ConfigError

_NOT_UTF_8 = ".env: it is not UTF-8 text, which is all that CrewAI can read; save it again as UTF-8"


def packaged(folder: str) -> Path:
    """A folder that a wheel carries inside the package and a checkout has at its top."""
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parents[1] / folder


def load_dotenv() -> None:
    """Sets the variables that are not set already. Call it before importing CrewAI, which crashes on a bad file."""
    path = Path(".env")
    try:
        text = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    except OSError as error:
        raise ConfigError(f".env: cannot read it ({error.strerror}); check its permissions") from error
    except UnicodeDecodeError:
        raise ConfigError(_NOT_UTF_8) from None
    if "\x00" in text:
        raise ConfigError(_NOT_UTF_8)
    for name, value in dotenv_values(stream=io.StringIO(text)).items():
        if value:
            os.environ.setdefault(name, value)
