"""Every place where factcrew works around CrewAI, with its reason.

tests/agents/test_workarounds.py shows each reason on plain CrewAI, and fails when it no longer holds.
"""

import logging
import sys
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

from crewai import Agent, BaseLLM, Task
from crewai.events.utils.console_formatter import set_suppress_console_output
from crewai.llms.retry import run_with_rate_limit_retry

Result = TypeVar("Result")

# Calls to a model

# CrewAI names the agent and task in a model's events only if each call does. A stage sets this while it works.
caller: ContextVar[tuple[Agent, Task] | None] = ContextVar("factcrew_caller", default=None)

_ours: ContextVar[bool] = ContextVar("factcrew_model_call", default=False)


class _RootLogging:
    """What CrewAI's providers get for `logging`. During our calls it is silent, since they log each failure,
    echoed key and all, and in doing so configure the host's root logger. For anyone else nothing changes."""

    def __getattr__(self, name: str) -> Any:
        if _ours.get() and name in ("debug", "info", "warning", "error", "exception"):
            return lambda *args, **kwargs: None
        return getattr(logging, name)


def silence_logging(llm: BaseLLM) -> None:
    for kind in type(llm).__mro__:
        module = sys.modules[kind.__module__]
        if kind.__module__.startswith("crewai.") and getattr(module, "logging", None) is logging:
            vars(module)["logging"] = _RootLogging()


def call_once(attempt: Callable[[], Result]) -> Result:
    """CrewAI retries a 429 by itself unless it is inside its own wrapper. `attempt` must return its failure."""
    _ours.set(True)
    set_suppress_console_output(True)
    return run_with_rate_limit_retry(attempt)
