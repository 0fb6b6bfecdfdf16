"""Every place where factcrew works around CrewAI, with its reason.

tests/agents/test_workarounds.py shows each reason on plain CrewAI, and fails when it no longer holds.
"""

import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import Context, ContextVar
from types import SimpleNamespace
from typing import Any

from crewai import Agent, BaseLLM, Crew, Task
from crewai.crews.utils import setup_agents
from crewai.events.event_listener import EventListener
from crewai.events.utils.console_formatter import set_suppress_console_output
from crewai.execution import begin_execution, end_execution
from crewai.knowledge.source.base_knowledge_source import BaseKnowledgeSource
from crewai.utilities.string_utils import interpolate_only
from crewai.utilities.task_output_storage_handler import TaskOutputStorageHandler
from pydantic import BaseModel, PrivateAttr, ValidationError
from typing_extensions import Self

from factcrew.agents.model_workarounds import quietly as quiet_logging
from factcrew.agents.model_workarounds import silence_logging
from factcrew.errors import ConfigError

# Agents and tasks


class LocalModels(BaseLLM):
    """The `llm` of an agent on the local engine. An agent without one would fall back to OpenAI."""

    def __init__(self, **given: Any) -> None:
        super().__init__(**{"model": "local"} | given)

    def call(self, *args: Any, **kwargs: Any) -> str:
        raise ConfigError("factcrew's local models cannot write; give this agent a chat model as its llm")


class CodeAgent(Agent):
    """An agent whose task is run by code."""

    _inputs: dict[str, Any] = PrivateAttr(default_factory=dict)

    def interpolate_inputs(self, inputs: dict[str, Any]) -> None:
        """CrewAI raises on a `{slot}` that is no input, and the prompts' own slots are none."""
        self._inputs = inputs

    def set_knowledge(self, crew_embedder: Any = None) -> None:
        """CrewAI would send the knowledge sources to OpenAI to be embedded."""

    def create_agent_executor(self, tools: Any = None, task: Task | None = None) -> None:
        """Each kickoff sets up a prompt loop for every agent, which costs more than a short section's check."""
        if task:
            super().create_agent_executor(tools, task)


class CodeTask(Task):
    """A task whose output is made by code."""

    def interpolate_inputs_and_add_conversation_history(self, inputs: dict[str, Any]) -> None:
        """As for `CodeAgent`; only the name of the output file is CrewAI's to fill."""
        self._original_output_file = self._original_output_file or self.output_file
        if self._original_output_file:
            plain = {name: str(value) for name, value in inputs.items()}
            self.output_file = interpolate_only(self._original_output_file, plain)  # type: ignore[arg-type]

    def __setattr__(self, name: str, value: Any) -> None:
        """CrewAI ignores a guardrail that is set after the crew is made, the only time that a user can set ours."""
        super().__setattr__(name, value)
        if name == "guardrail" and value:
            self.ensure_guardrail_is_callable()  # type: ignore[operator]
        elif name == "guardrails" and value:
            self.ensure_guardrails_is_list_of_callables()  # type: ignore[operator]

    def _export_output(self, result: str | BaseModel) -> tuple[BaseModel | None, None]:
        """If a guardrail's text is not the output's JSON, CrewAI has a model make some up."""
        with suppress(ValidationError):
            if self.output_pydantic and isinstance(result, str):
                return self.output_pydantic.model_validate_json(result), None
        return result if isinstance(result, BaseModel) else None, None

    async def _aexport_output(self, result: str | BaseModel) -> tuple[BaseModel | None, None]:
        return self._export_output(result)


def text_of(source: BaseKnowledgeSource) -> str:
    """A knowledge source gives its text only to a storage, in chunks that overlap."""
    saved: list[str] = []
    whole = {
        "chunks": [],
        "chunk_size": sys.maxsize,
        "chunk_overlap": 0,
        "storage": SimpleNamespace(save=saved.extend),
    }
    source.model_copy(update=whole).add()
    return "\n\n".join(dict.fromkeys(saved))


# The crew

_building = threading.Lock()


class _Forgetful:
    """Stands in for the handler with which CrewAI stores each kickoff's inputs and outputs on disk."""

    def update(self, *args: Any) -> None: ...

    def reset(self) -> None: ...

    def load(self) -> list[Any]:
        return []


class PrivateCrew(Crew):
    """A crew that is not traced, and keeps no copy of the draft unless it is asked to."""

    _task_output_handler: Any = PrivateAttr(default_factory=_Forgetful)

    @classmethod
    def of(cls, name: str, agents: Sequence[Agent], tasks: list[Task], *, store_outputs: bool) -> Self:
        with _hosts_verbosity_kept():
            crew = cls(
                name=name, agents=list(agents), tasks=tasks, tracing=False, before_kickoff_callbacks=[_plain]
            )
        if store_outputs:
            crew._task_output_handler = TaskOutputStorageHandler()
        return crew

    def copy(self) -> Crew:  # type: ignore[override]
        """CrewAI's copy is a plain `Crew`, which stores the draft and embeds the knowledge sources."""
        with _hosts_verbosity_kept():
            copied = Crew.copy(self.model_copy(update={"knowledge_sources": None}))
        object.__setattr__(copied, "__class__", type(self))
        copied._task_output_handler, copied.knowledge_sources = (
            self._task_output_handler,
            self.knowledge_sources,
        )
        return copied

    def replay(self, task_id: str, inputs: dict[str, Any] | None = None) -> Any:
        """Unlike a kickoff, a replay does not tell the agents of their crew, nor keep tracing off."""
        setup_agents(self, self.agents, self.embedder, None, self.step_callback)
        execution = begin_execution(tracing=self.tracing)
        try:
            return super().replay(task_id, inputs and _plain(inputs))
        finally:
            end_execution(execution)


def _plain(inputs: dict[str, Any]) -> dict[str, Any]:
    """CrewAI can neither fill in nor store a `Path`."""

    def plain(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [plain(one) for one in value]
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    return {name: plain(value) for name, value in inputs.items()}


@contextmanager
def _hosts_verbosity_kept() -> Iterator[None]:
    """Making a crew sets the verbosity of every crew in the process."""
    with _building:
        listener = EventListener()
        before = getattr(listener, "verbose", False), listener.formatter.verbose
        yield
        if before[0]:
            listener.verbose, listener.formatter.verbose = before


def kick_off_apart(crew: Crew, inputs: dict[str, Any], *, quietly: bool) -> Any:
    """A crew inside a host's would join its trace, and print if the host is verbose or a task fails."""

    def kick_off() -> Any:
        set_suppress_console_output(quietly)
        for agent in crew.agents:
            silence_logging(type(agent.llm))
        with quiet_logging():
            return crew.kickoff(inputs)

    return Context().run(kick_off)


# Calls to a model

# CrewAI names the agent and task in a model's events only if each call does. A stage sets this while it works.
caller: ContextVar[tuple[Agent, Task] | None] = ContextVar("factcrew_caller", default=None)
