"""Every place where factcrew works around CrewAI, with its reason.

The `test_*workarounds.py` in tests/agents show each reason on plain CrewAI, and fail when it no longer holds.
"""

import inspect
import json
import logging
import os
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import Context, ContextVar
from copy import copy
from dataclasses import dataclass, field
from functools import wraps
from types import SimpleNamespace
from typing import Any

from crewai import LLM, Agent, BaseLLM, Crew, Task
from crewai.crews.utils import setup_agents
from crewai.events.event_bus import CrewAIEventsBus
from crewai.events.event_listener import EventListener
from crewai.events.listeners.tracing.utils import set_suppress_tracing_messages
from crewai.events.types.llm_events import LLMCallCompletedEvent, LLMCallFailedEvent, LLMCallStartedEvent
from crewai.events.utils.console_formatter import set_suppress_console_output
from crewai.execution import begin_execution, end_execution
from crewai.hooks.llm_hooks import model_call_hooks_dispatched
from crewai.knowledge.source.base_knowledge_source import BaseKnowledgeSource
from crewai.llms.retry import run_with_rate_limit_retry
from crewai.types.usage_metrics import UsageMetrics
from crewai.utilities.file_handler import FileHandler
from crewai.utilities.string_utils import interpolate_only
from crewai.utilities.task_output_storage_handler import TaskOutputStorageHandler
from pydantic import BaseModel, ConfigDict, PrivateAttr, ValidationError
from typing_extensions import Self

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
    _withheld: dict[str, Any] = PrivateAttr(default_factory=dict)

    @classmethod
    def of(cls, name: str, agents: Sequence[Agent], tasks: list[Task], *, store_outputs: bool) -> Self:
        with _hosts_verbosity_kept():
            crew = cls(
                name=name, agents=list(agents), tasks=tasks, tracing=False, before_kickoff_callbacks=[_plain]
            )
        if store_outputs:
            crew._task_output_handler = TaskOutputStorageHandler()
        return crew

    @contextmanager
    def _withholding(self) -> Iterator[None]:
        """A crew's memory, knowledge and planner send the draft or the sources to OpenAI, whatever the agents' models."""
        outer, names = self._withheld, ("memory", "knowledge", "knowledge_sources", "planning")
        held = {name: value for name in names if (value := getattr(self, name))}
        self._withheld = outer | held
        vars(self).update({name: Crew.model_fields[name].default for name in held})
        try:
            yield
        finally:
            vars(self).update(held)
            self._withheld = outer

    def kickoff(self, *args: Any, **kwargs: Any) -> Any:
        with self._withholding():
            return super().kickoff(*args, **kwargs)

    async def akickoff(self, *args: Any, **kwargs: Any) -> Any:
        with self._withholding():
            return await super().akickoff(*args, **kwargs)

    def __setattr__(self, name: str, value: Any) -> None:
        """Without a prompt loop, no validation opens a log file that is set after the crew is made."""
        super().__setattr__(name, value)
        if name == "output_log_file" and value:
            self._file_handler = FileHandler(value)

    def copy(self) -> Crew:  # type: ignore[override]
        """CrewAI's copy is a plain `Crew`, which stores the draft and embeds the knowledge sources."""
        with _hosts_verbosity_kept():
            copied = Crew.copy(self.model_copy(update={"knowledge_sources": None, "memory": False}))
        object.__setattr__(copied, "__class__", type(self))
        copied.__pydantic_private__.update(_task_output_handler=self._task_output_handler, _withheld={})  # type: ignore[union-attr]
        copied.knowledge_sources, copied.memory = self.knowledge_sources, self.memory
        return copied

    def replay(self, task_id: str, inputs: dict[str, Any] | None = None) -> Any:
        """Unlike a kickoff, a replay does not tell the agents of their crew, nor keep tracing off."""
        execution = begin_execution(tracing=self.tracing)
        try:
            with self._withholding():
                setup_agents(self, self.agents, self.embedder, None, self.step_callback)
                return super().replay(task_id, inputs and _plain(inputs))
        finally:
            end_execution(execution)


def settings_of(owner: Agent | Crew) -> dict[str, Any]:
    """Its fields as the user set them."""
    return vars(owner) | (owner._withheld if isinstance(owner, PrivateCrew) else {})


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
        set_suppress_tracing_messages(True)
        for agent in crew.agents:
            silence_logging(type(agent.llm))
        with unlogged():
            return crew.kickoff(inputs)

    return Context().run(kick_off)


# Calls to a model

# CrewAI names the agent and task in a model's events only if each call does. A stage sets this while it works.
caller: ContextVar[tuple[Agent, Task] | None] = ContextVar("factcrew_caller", default=None)


def is_crewais(llm: BaseLLM) -> bool:
    """Whether one of CrewAI's providers sends the requests, rather than a class of the user's own."""
    return any(kind.__module__.startswith("crewai.") and kind is not BaseLLM for kind in type(llm).__mro__)


# Providers log each failure, echoed key and all, and in doing so configure the host's root logger.

_quiet: ContextVar[bool] = ContextVar("factcrew_quiet", default=False)


class _RootLogging:
    """What CrewAI's providers get for `logging`: silent during our calls, and unchanged for anyone else."""

    def __getattr__(self, name: str) -> Any:
        if _quiet.get() and name in ("debug", "info", "warning", "error", "exception"):
            return lambda *args, **kwargs: None
        return getattr(logging, name)


def silence_logging(kind: type) -> None:
    for parent in kind.__mro__:
        module = sys.modules.get(parent.__module__)
        if parent.__module__.startswith("crewai.") and getattr(module, "logging", None) is logging:
            vars(module)["logging"] = _RootLogging()


for _logger in ("crewai.llm", "crewai.llms.base_llm", "crewai.flow.runtime"):
    logging.getLogger(_logger).addFilter(lambda record: not _quiet.get())


@contextmanager
def unlogged() -> Iterator[None]:
    token = _quiet.set(True)
    try:
        yield
    finally:
        _quiet.reset(token)


@contextmanager
def untraced() -> Iterator[None]:
    """Outside a crew's run, an agent starts a trace of its own, and a model's events are collected for upload."""
    execution = begin_execution(tracing=False)
    try:
        yield
    finally:
        end_execution(execution)


# `call` returns neither its tokens nor why the reply ended; an object only keeps a total for all its users.
# Providers announce a failure twice, key and all, and a class of the user's announces nothing. So during our
# calls these are noted here, and the caller announces the call once.


@dataclass
class Noted:
    tokens: list[tuple[BaseLLM, UsageMetrics]] = field(default_factory=list)
    completed: LLMCallCompletedEvent | None = None


_noted: ContextVar[Noted | None] = ContextVar("factcrew_noted", default=None)
_counting = threading.Lock()
_emit, _track = CrewAIEventsBus.emit, BaseLLM._track_token_usage_internal


@wraps(_emit)
def _note_event(self: CrewAIEventsBus, source: Any, event: Any) -> Any:
    noted = _noted.get()
    if not noted or not isinstance(event, LLMCallStartedEvent | LLMCallCompletedEvent | LLMCallFailedEvent):
        return _emit(self, source, event)
    if isinstance(event, LLMCallCompletedEvent):
        noted.completed = event
    return None


@wraps(_track)
def _note_tokens(self: BaseLLM, usage_data: dict[str, Any]) -> None:
    _track(self, usage_data)
    if (noted := _noted.get()) and (tokens := UsageMetrics.from_provider_dict(usage_data)):
        noted.tokens.append((self, tokens))


CrewAIEventsBus.emit = _note_event  # type: ignore[method-assign]
BaseLLM._track_token_usage_internal = _note_tokens  # type: ignore[method-assign]


def call_once(llm: BaseLLM, noted: Noted, messages: Any, **options: Any) -> Any:
    """The reply, or the exception. CrewAI retries a 429 by itself unless it is inside its own wrapper, and its
    providers run the hooks for only some replies, so the caller does."""
    taken = inspect.signature(llm.call).parameters
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in taken.values()):
        options = {name: value for name, value in options.items() if name in taken}

    def attempt() -> Any:
        try:
            return llm.call(messages, **options)
        except Exception as error:
            return error

    silence_logging(type(llm))
    set_suppress_console_output(True)
    token = _noted.set(noted)
    try:
        with unlogged(), model_call_hooks_dispatched(), _counted_apart(llm, noted):
            return run_with_rate_limit_retry(attempt)
    finally:
        _noted.reset(token)


@contextmanager
def _counted_apart(llm: BaseLLM, noted: Noted) -> Iterator[None]:
    """Bedrock's provider counts in a way of its own. One of CrewAI's is always a copy made for this call."""
    total = llm._token_usage
    if is_crewais(llm):
        llm._token_usage = dict.fromkeys(total, 0)
    yield
    if llm._token_usage is not total and any(llm._token_usage.values()):
        noted.tokens = [(llm, llm.get_token_usage_summary())]
        with _counting:
            total.update({name: total[name] + count for name, count in llm._token_usage.items()})


def changed(llm: BaseLLM, **settings: Any) -> BaseLLM:
    """A copy that shares the client and the token count. `LLM`'s own `copy` loses both, and the timeout."""
    twin = object.__new__(type(llm))
    state = {name: copy(part) for name, part in llm.__getstate__().items()}
    twin.__setstate__(state | {"__dict__": vars(llm) | settings})
    return twin


def asking_for(llm: BaseLLM, schema: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]] | None:
    """The settings and the arguments that ask this provider for JSON of this schema, if it can be asked."""
    if not is_crewais(llm):
        return None
    if isinstance(llm, LLM):
        if not sys.modules["litellm"].supports_response_schema(llm.model):
            return None
    elif llm.llm_type == "anthropic" and not _knows_anthropic_schemas(llm):
        # CrewAI would force a tool call on a model that is newer than its list, which binds it to no schema.
        prepare = llm._prepare_completion_params  # type: ignore[attr-defined]
        body = {"output_config": {"format": {"type": "json_schema", "schema": schema["schema"]}}}
        return {"_prepare_completion_params": lambda *given: prepare(*given) | {"extra_body": body}}, {}
    elif not hasattr(llm, "custom_openai"):
        return {}, {"response_model": _any_reply(schema)}
    elif getattr(llm, "api", "") == "responses":
        return {"response_format": {"type": "json_schema", **schema}}, {}
    return {"response_format": {"type": "json_schema", "json_schema": schema}}, {}


def _knows_anthropic_schemas(llm: BaseLLM) -> bool:
    provider = sys.modules["crewai.llms.providers.anthropic.completion"]
    return bool(provider._supports_native_structured_outputs(llm.model))


class AnyReply(BaseModel):
    """Most providers take a schema only as a class, and drop a reply that it refuses. This one refuses none."""

    model_config = ConfigDict(extra="allow")
    _text: str | None = None

    @classmethod
    def model_validate_json(cls, json_data: Any, **options: Any) -> Any:
        reply = cls()
        reply._text = json_data
        return reply

    def __str__(self) -> str:
        return json.dumps(self.model_extra) if self._text is None else self._text


def _any_reply(schema: dict[str, Any]) -> type[AnyReply]:
    def describe(*args: Any, **options: Any) -> Any:
        return json.loads(json.dumps(schema["schema"]))

    return type(schema["name"], (AnyReply,), {"model_json_schema": classmethod(describe)})


# Each provider keeps its address, timeout and retries in a place of its own.


def address(llm: Any) -> str:
    """Where the object's client sends, or nothing if that cannot be told."""
    if isinstance(llm, LLM):
        return llm.api_base or llm.base_url or _litellm_address(llm)
    if not is_crewais(llm):
        urls = (getattr(llm, name, None) for name in ("base_url", "api_base", "endpoint"))
        return next((url for url in urls if url and isinstance(url, str)), "")
    if llm.llm_type == "azure":
        return str(llm._make_client_kwargs()["endpoint"])
    client = changed(llm)._get_sync_client()  # type: ignore[attr-defined]
    if llm.llm_type == "gemini":
        return str(client._api_client._http_options.base_url)
    return str(client.meta.endpoint_url if llm.llm_type == "bedrock" else client.base_url)


def _litellm_address(llm: LLM) -> str:
    litellm = sys.modules["litellm"]
    litellm.suppress_debug_info = True  # type: ignore[attr-defined]
    _, provider, _, url = litellm.get_llm_provider(llm.model)
    variables = (f"{provider.upper()}_{end}" for end in ("BASE_URL", "API_BASE"))
    url = url or litellm.api_base or next(filter(None, map(os.environ.get, variables)), "")
    if not url and provider in litellm.openai_compatible_providers:
        raise ConfigError(
            f"{llm.model} needs {provider.upper()}_API_BASE; without it LiteLLM would send to OpenAI"
        )
    return str(url)


def litellm_key_variables(llm: LLM) -> list[str]:
    """Those that LiteLLM looks in and finds unset. It sends the request all the same."""
    return list(sys.modules["litellm"].validate_environment(llm.model)["missing_keys"])


def litellm_loggers() -> list[str]:
    """The services that LiteLLM was told to copy each request to."""
    litellm = sys.modules["litellm"]
    named = (*litellm.success_callback, *litellm.failure_callback, *litellm.callbacks)
    return [f"logged to {name}" for name in dict.fromkeys(name for name in named if isinstance(name, str))]


def sending_once(llm: BaseLLM, timeout: float) -> BaseLLM:
    """A copy that does not stream, retry or wait without end, unless the object was given retries or a timeout."""
    timeout = getattr(llm, "timeout", None) or timeout
    twin: Any = changed(llm, stream=False, response_format=None)
    if isinstance(llm, LLM):
        # Given tools, LiteLLM imports its MCP gateway, which needs a newer SDK than CrewAI allows.
        ours = {"max_retries": 0, "_skip_mcp_handler": True}
        vars(twin).update(timeout=timeout, additional_params=ours | llm.additional_params)
    elif llm.llm_type == "gemini":
        prepare = type(twin)._prepare_generation_config
        own = twin._get_sync_client()._api_client._http_options.timeout
        limit = sys.modules["google.genai.types"].HttpOptions(timeout=own or int(timeout * 1000))
        vars(twin)["_prepare_generation_config"] = lambda *given: prepare(twin, *given).model_copy(
            update={"http_options": limit}
        )
    elif llm.llm_type == "bedrock":
        client = twin._get_sync_client()
        keys = {name: getattr(llm, name) for name in type(llm).model_fields if name.startswith("aws_")}
        config = sys.modules["botocore.config"].Config(
            read_timeout=timeout, retries={"total_max_attempts": 1}
        )
        session = sys.modules["boto3"].Session(region_name=twin.region_name, **keys)
        twin._client = session.client("bedrock-runtime", endpoint_url=client.meta.endpoint_url, config=config)
    elif llm.llm_type == "azure":
        if twin.api != "responses":
            kind = type(twin._get_sync_client())
            twin._client = kind(**twin._make_client_kwargs(), retry_total=0, read_timeout=timeout)
    else:
        retries = twin.max_retries if "max_retries" in llm.model_fields_set else 0
        twin._client = twin._get_sync_client().with_options(timeout=timeout, max_retries=retries)
    return twin  # type: ignore[no-any-return]


def prefer_project_to_key(llm: Any) -> None:
    """On Vertex AI, CrewAI takes a key that is there for Gemini's own API over the project's credentials."""
    if llm.project and not os.environ.get("GOOGLE_API_KEY"):
        llm.api_key = None
        llm._client = llm._initialize_client(use_vertexai=True)
