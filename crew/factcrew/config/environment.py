"""Where the packaged files are, and the `.env` of the working folder."""

import io
import os
from importlib.util import find_spec
from pathlib import Path

from dotenv import dotenv_values

from factcrew.errors import ConfigError


def packaged(folder: str) -> Path:
    """A folder that a wheel carries inside the package and a checkout has at its top."""
    package = Path(__file__).parents[1]
    return (package / "bundled" if (package / "bundled").is_dir() else package.parents[1]) / folder


def prepare_environment() -> None:
    """Sets the variables that are not set already. Call it before importing CrewAI, which crashes on a bad `.env`."""
    for name, value in dotenv_values(stream=io.StringIO(_read(Path(".env")))).items():
        if value:
            os.environ.setdefault(name, value)
    for name in ("CREWAI_DISABLE_TELEMETRY", "CREWAI_DISABLE_VERSION_CHECK"):
        os.environ.setdefault(name, "true")
    # CrewAI also loads the nearest one above its own folder, as in a project that holds its virtual environment.
    if not os.environ.get("PYTHON_DOTENV_DISABLED") and (crewai := find_spec("crewai")) and crewai.origin:
        files = (folder / ".env" for folder in Path(crewai.origin).parents)
        if nearest := next(filter(os.path.isfile, files), None):
            _read(nearest)


def _read(path: Path) -> str:
    not_utf_8 = f"{path}: it is not UTF-8 text, which is all that CrewAI can read; save it again as UTF-8"
    try:
        text = path.read_text(encoding="utf-8-sig") if path.is_file() else ""
    except OSError as error:
        raise ConfigError(f"{path}: cannot read it ({error.strerror}); check its permissions") from error
    except UnicodeDecodeError:
        raise ConfigError(not_utf_8) from None
    if "\x00" in text:
        raise ConfigError(not_utf_8)
    return text
