"""The errors that factcrew raises on purpose. Each message gives the place, the cause and the remedy."""


class FactcrewError(Exception):
    """The root of every error that a user can act on."""


class InputError(FactcrewError):
    """A draft, source or claim list cannot be read."""


class ConfigError(FactcrewError):
    """The YAML, an option or an environment variable is wrong."""


class ModelError(FactcrewError):
    """A local model cannot be downloaded or loaded."""
