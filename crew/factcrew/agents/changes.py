"""Reads back what a user has set on the crew's objects in Python, so that it counts as the YAML would."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from crewai import Agent, Crew, Task
from crewai.agents.agent_builder.base_agent import BaseAgent

from factcrew.agents import keys, workarounds
from factcrew.agents.crew import FactCrew
from factcrew.agents.stages import Kickoff, StageTask
from factcrew.config.specs import STAGES, AddedTask, AgentSpec, Config
from factcrew.errors import NO_TRAINING

_SLOT = re.compile(r"\{(\w+)\}")
_NEVER_FILLED = {"text", "claim", "sentence", "span"}


class Changes(NamedTuple):
    config: Config
    tools: list[Any]  # the researcher's
    knowledge: list[Any]
    warnings: list[str]


def changes(config: Config, kickoff: Kickoff) -> Changes:
    crew, tasks = kickoff.crew, kickoff.tasks
    # The slots of factcrew's prompts keep their meaning, whatever a host's inputs are called.
    slots = {slot for _, task in config.tasks for slot in _SLOT.findall(str(getattr(task, "prompts", "")))}
    inputs = {name: value for name, value in kickoff.inputs.items() if name not in slots | _NEVER_FILLED}
    names = {id(task.agent): STAGES[step].agent for step, task in tasks.items()}
    agent_specs: dict[str, Any] = {
        name: spec.own() for name, spec in config.agents if name not in config.agents.added
    }
    task_specs: dict[str, Any] = {
        name: spec.own() for name, spec in config.tasks if name not in config.tasks.added
    }
    for step, task in tasks.items():
        agent, (agent_name, task_name) = task.stage_agent, STAGES[step]
        given = _filled(agent, ("role", "goal", "backstory"), inputs) | {"llm": _model(agent)}
        given |= {
            "max_rpm": agent.max_rpm or (crew and crew.max_rpm),
            "use_system_prompt": agent.use_system_prompt,
        }
        given |= {"max_iter": agent.max_iter} if step == "research" else {}
        agent_specs[agent_name] = agent_specs[agent_name].model_copy(update=given)
        task_specs[task_name] = task_specs[task_name].model_copy(
            update=_filled(task, ("description", "expected_output"), inputs) | _guardrails(task)
        )
    # In a host's crew the other tasks are the host's own affair.
    if isinstance(crew, FactCrew):
        for member in (*crew.agents, *(task.agent for task in crew.tasks)):
            if member and id(member) not in names:
                names[id(member)] = name = f"agent {len(names) + 1}"
                given = {"role": member.role.strip(), "llm": _model(member), "tools": _names(member.tools)}
                agent_specs[name] = AgentSpec.model_construct(**given)
        for number, other in enumerate(crew.tasks, 1):
            if not isinstance(other, StageTask):
                given = {"agent": names[id(other.agent)], "tools": _names(other.tools)}
                task_specs[f"task {number}"] = AddedTask.model_construct(**given)
    changed = replace(
        config,
        agents=type(config.agents).model_construct(**agent_specs),
        tasks=type(config.tasks).model_construct(**task_specs),
    )
    holders: list[Agent | Crew] = [*(task.stage_agent for task in tasks.values()), *([crew] if crew else [])]
    researcher = tasks.get("research")
    return Changes(
        changed,
        list((researcher.stage_agent.tools or researcher.tools or ()) if researcher else ()),
        [source for holder in holders for source in _knowledge(holder)],
        list(_warnings(kickoff)),
    )


def _names(tools: list[Any] | None) -> list[str]:
    return [tool.name for tool in tools or ()]


def _model(agent: BaseAgent) -> Any:
    return "local" if isinstance(agent.llm, workarounds.LocalModels) else agent.llm


def _filled(owner: Agent | Task, fields: tuple[str, ...], inputs: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: _SLOT.sub(lambda slot: str(inputs.get(slot[1], slot[0])), getattr(owner, name))
        for name in fields
    }


def _guardrails(task: Task) -> dict[str, Any]:
    sentences = [one for one in (task.guardrail, task.guardrails) if keys.is_judged_by_model(one)]
    return {"guardrail": sentences[0]} if sentences else {}


def _knowledge(holder: Agent | Crew) -> list[Any]:
    settings = workarounds.settings_of(holder)
    return list(settings["knowledge_sources"] or getattr(settings["knowledge"], "sources", ()))


def _warnings(kickoff: Kickoff) -> Iterator[str]:
    said: list[tuple[str, str]] = []
    for step, task in kickoff.tasks.items():
        agent = task.stage_agent
        values = vars(agent) | {"tools": step != "research" and (agent.tools or task.tools)}
        said += keys.sentences(f"the {agent.role}", Agent, values, keys.STAGE_AGENT)
        if kickoff.crew and not any(agent is one for one in kickoff.crew.agents):
            yield f"the {agent.role} does {task.name} though it is not among the crew's agents; change it instead"
        said += keys.sentences(str(task.name), Task, vars(task), keys.STAGE_TASK)
    if kickoff.crew:
        said += keys.sentences("factcrew's tasks", Crew, workarounds.settings_of(kickoff.crew), keys.CREW)
        yield from [NO_TRAINING] if kickoff.crew._train else ()
    yield from (sentence for _, sentence in said)
