"""What every part of a run shares: its limits and events, the cache, and the retry layer."""

from factcrew.runtime.control import OnEvent, Runtime, Stopped, cause, redact, result_of

__all__ = ["OnEvent", "Runtime", "Stopped", "cause", "redact", "result_of"]
