"""Requests that the desk turns down, beyond bad input."""

from factcrew.errors import FactcrewError


class NotFound(FactcrewError):
    """There is no such run, finding or file."""


class Conflict(FactcrewError):
    """The request does not fit the run's present state."""


class QueueFull(FactcrewError):
    """Too many drafts are waiting."""
