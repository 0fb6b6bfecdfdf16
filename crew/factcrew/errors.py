"""The errors that factcrew raises on purpose. Each message gives the place, the cause and the remedy."""

import re


def encodable(name: str) -> str:
    """A file's name as it can be stored and reported: a byte that is not UTF-8 is spelled out, as in `caf\\xe9.md`."""
    return re.sub("[\ud800-\udfff]", lambda byte: f"\\x{ord(byte[0]) & 0xFF:02x}", name)


class FactcrewError(Exception):
    """The root of every error that a user can act on."""


class InputError(FactcrewError):
    """A draft, source or claim list cannot be read."""


class ConfigError(FactcrewError):
    """The YAML, an option or an environment variable is wrong."""


class ModelError(FactcrewError):
    """A local model cannot be downloaded or loaded."""
