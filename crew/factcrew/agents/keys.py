"""CrewAI's own keys in the YAML: which pass through, and a sentence for each that cannot."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from crewai import Agent, Task
from pydantic import BaseModel

from factcrew.config.loading import unknown_key
from factcrew.config.plugins import load, make
from factcrew.config.specs import Config

_BY_CODE = "code runs this stage, not CrewAI's prompt loop"
_NO_MEMORY = "a verdict rests on the sources alone, and a memory would send the draft to an embedding service"
# Why a key has no effect. These are also looked for on a crew that was changed in Python.
STAGE_AGENT = (
    {
        "memory": _NO_MEMORY,
        "allow_delegation": "a stage does its own work, so that code checks every quote",
        "max_execution_time": "set limits.seconds in settings.yaml instead",
        "max_retry_limit": "set tries in settings.yaml instead",
        "guardrail": "put the guardrail on its task instead",
        "embedder": "the sources are embedded on this machine",
        "tools": "only the researcher uses tools",
    }
    | dict.fromkeys(
        (
            "reasoning",
            "planning",
            "planning_config",
            "inject_date",
            "skills",
            "mcps",
            "apps",
            "function_calling_llm",
        ),
        _BY_CODE,
    )
    | dict.fromkeys(
        ("system_template", "prompt_template", "response_template"), "edit prompts in tasks.yaml instead"
    )
)
STAGE_TASK = {
    "human_input": "code runs this task; add a task after it, or use the review desk",
    "markdown": "its output is JSON; `factcrew check -o report.md` writes Markdown",
    "output_json": "its output is a pydantic model, whose JSON is the raw output",
}
CREW = {
    "memory": _NO_MEMORY,
    "planning": _BY_CODE,
    "checkpoint": "a restored crew would lose factcrew's agents; run it again, and the caches answer for what is done",
}
_ADDED_AGENT = {"memory": _NO_MEMORY} | dict.fromkeys(
    (
        "knowledge_sources",
        "embedder",
        "function_calling_llm",
        "mcps",
        "apps",
        "a2a",
        "from_repository",
        "checkpoint",
    ),
    "it would send the draft to a service that the run does not name",
)
# What a stage heeds. Any other key of CrewAI's is answered with a sentence.
_STAGE_AGENT_HEEDS = {
    "verbose",
    "step_callback",
    "knowledge_sources",
    "max_iter",
    "cache",
    "respect_context_window",
}
_STAGE_TASK_HEEDS = {"output_file", "create_directory", "callback", "async_execution", "context"}
_STAGE_TASK_HEEDS |= {"guardrail", "guardrails", "guardrail_max_retries"}

_REFERENCE = re.compile(r"[\w./\\-]+:\w+")


def check(config: Config) -> list[str]:
    """Raises for a key that CrewAI does not know either. Gives a warning for each that has no effect."""
    warnings = []
    for file, specs, kind in (("agents.yaml", config.agents, Agent), ("tasks.yaml", config.tasks, Task)):
        for name, spec in specs:
            for key in spec.crewai_keys.keys() - kind.model_fields.keys():
                known = [*type(spec).model_fields, *kind.model_fields]
                raise unknown_key(config.where(file, name, key), key, name, known)
            reasons = _unheeded(config, kind, name)
            warnings += [
                f"{config.where(file, name, key)}: {sentence}"
                for key, sentence in sentences(name, kind, spec.crewai_keys, reasons)
            ]
    return warnings


def sentences(
    owner: str, kind: type[BaseModel], values: Mapping[str, Any], reasons: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    for key, reason in reasons.items():
        if values.get(key) and values[key] != kind.model_fields[key].default:
            yield key, f"{key} has no effect on {owner}: {reason}"


def _unheeded(config: Config, kind: type[BaseModel], name: str) -> dict[str, str]:
    specs = config.agents if kind is Agent else config.tasks
    if name in specs.added:
        return _ADDED_AGENT if kind is Agent else {}
    reasons, heeded = (STAGE_AGENT, _STAGE_AGENT_HEEDS) if kind is Agent else (STAGE_TASK, _STAGE_TASK_HEEDS)
    return {key: reasons.get(key, _BY_CODE) for key in getattr(specs, name).crewai_keys if key not in heeded}


def for_agent(config: Config, name: str) -> dict[str, Any]:
    """Arguments for `Agent`."""
    spec, unheeded = getattr(config.agents, name), _unheeded(config, Agent, name)
    given = {key: value for key, value in spec.crewai_keys.items() if key not in unheeded}
    given |= {"max_iter": spec.max_iter} if hasattr(spec, "max_iter") else {}
    return _with_objects(given, config, "agents.yaml")


def for_task(config: Config, name: str) -> dict[str, Any]:
    """Arguments for `Task`. A stage's context is always the tasks since the stage before."""
    unheeded = {*_unheeded(config, Task, name), "context", "name"}
    given = {
        key: value for key, value in getattr(config.tasks, name).crewai_keys.items() if key not in unheeded
    }
    return _with_objects(given, config, "tasks.yaml")


def _with_objects(given: dict[str, Any], config: Config, file: str) -> dict[str, Any]:
    """Where CrewAI's YAML names a method of the crew's class, this one has `file.py:name` or `module:name`."""

    def resolved(key: str, value: Any) -> Any:
        if isinstance(value, list):
            return [resolved(key, one) for one in value]
        if key in ("tools", "knowledge_sources") and not (isinstance(value, dict) and "source_type" in value):
            return make(value, config.folder, file)
        is_code = key in ("callback", "callbacks", "step_callback", "output_pydantic", "output_json")
        if isinstance(value, str) and (
            is_code or (key.startswith("guardrail") and _REFERENCE.fullmatch(value))
        ):
            return load(value, config.folder, file)
        return value

    return {key: resolved(key, value) for key, value in given.items() if value is not None}


def is_judged_by_model(guardrails: Any) -> bool:
    """A guardrail that is a sentence is read by its agent's model."""
    every = guardrails if isinstance(guardrails, list | tuple) else [guardrails]
    return any(isinstance(one, str) and not _REFERENCE.fullmatch(one) for one in every)
