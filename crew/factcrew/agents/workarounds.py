"""Every place where factcrew works around CrewAI, with its reason. Those on calls to a model are next door.

tests/agents/test_workarounds.py shows each reason on plain CrewAI, and fails when it no longer holds.
"""

from contextvars import ContextVar

from crewai import Agent, Task

# CrewAI names the agent and task in a model's events only if each call does. A stage sets this while it works.
caller: ContextVar[tuple[Agent, Task] | None] = ContextVar("factcrew_caller", default=None)
