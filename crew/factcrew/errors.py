"""The errors that factcrew raises on purpose. Each message gives the place, the cause and the remedy."""

import re

_CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
NO_TRAINING = (
    "factcrew cannot be trained by `crewai train`, whose advice its prompts would not carry; "
    "edit the YAML, and score the change with `crewai test`"
)


def encodable(name: str) -> str:
    """A file's name as it can be stored and reported: a byte that is not UTF-8 is spelled out, as in `caf\\xe9.md`."""
    return re.sub("[\ud800-\udfff]", lambda byte: f"\\x{ord(byte[0]) & 0xFF:02x}", name)


def printable(text: str) -> str:
    """Text with no characters that a terminal would obey."""
    return _CONTROL.sub("\ufffd", encodable(text))


class FactcrewError(Exception):
    """The root of every error that a user can act on."""


class InputError(FactcrewError):
    """A draft, source or claim list cannot be read."""


class TooLarge(InputError):
    """An input is over a limit."""


class ConfigError(FactcrewError):
    """The YAML, an option or an environment variable is wrong."""


class ModelError(FactcrewError):
    """A local model cannot be downloaded or loaded."""
