"""Builds the sequential crew from the YAML: factcrew's three agents and tasks, and any that the user added."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any

from crewai import Agent, BaseLLM, Crew, Task
from pydantic import BaseModel, ValidationError

from factcrew.agents import keys, workarounds
from factcrew.agents.stages import Kickoff, StageAgent, Stages, StageTask, Team
from factcrew.config.specs import STAGES, Config
from factcrew.errors import NO_TRAINING, ConfigError
from factcrew.handoffs import ClaimList, Research
from factcrew.schema import Report, Step

TEXT = "<text>"  # the name of a draft that is no file
_OUTPUTS: dict[Step, type[BaseModel]] = {"extract": ClaimList, "research": Research, "judge": Report}

Begin = Callable[[Kickoff], Stages]
Models = Mapping[str, BaseLLM]  # by the agent's name in the YAML; one without is on the local engine


class FactCrew(workarounds.PrivateCrew):
    def train(self, *args: Any, **kwargs: Any) -> None:
        raise ConfigError(NO_TRAINING)

    def replay(self, task_id: str, inputs: dict[str, Any] | None = None) -> Any:
        stored = [str(output["task_id"]) for output in self._task_output_handler.load() or ()]
        if not stored:
            raise ConfigError(
                "there is nothing to replay, as outputs hold the draft and are stored only if you ask; "
                "set `store_outputs: true` in settings.yaml for the kickoff and for the replay"
            )
        if str(task_id) not in stored:
            raise ConfigError(f"the last kickoff had no task {task_id}; its tasks were {', '.join(stored)}")
        try:
            return super().replay(str(task_id), inputs)
        except ValueError as error:
            if not str(error).startswith("Cannot replay"):
                raise
            raise ConfigError(
                "the tasks have changed since their outputs were stored; kick the crew off again"
            ) from None

    def _create_manager_agent(self) -> None:
        raise ConfigError(
            "this crew cannot be hierarchical, since code must check every quote; keep it sequential"
        )


def build_crew(
    config: Config, models: Models, begin: Begin, *, store_outputs: bool = False, extract_only: bool = False
) -> Crew:
    agents, tasks = build_team(config, models, begin)
    if extract_only:
        agents, tasks = agents[:1], tasks[:1]
    with _as_config_error(config, "tasks.yaml"):
        crew = FactCrew.of("factcrew", agents, tasks, store_outputs=store_outputs)
    crew.before_kickoff_callbacks.append(_with_name)
    return crew


def _with_name(inputs: dict[str, Any]) -> dict[str, Any]:
    """`{name}` is the draft's file name without its suffix, as for an `output_file`."""
    document = inputs.get("document", TEXT)
    return {"document": document, "name": PurePath(str(document)).stem.strip("<>")} | inputs


def build_team(
    config: Config, models: Models, begin: Begin, after: Task | None = None
) -> tuple[list[Agent], list[Task]]:
    """The tasks are in the order that they run. With `after`, that task's output is the draft."""
    team = Team(begin)
    agents = {name: build_agent(config, name, models.get(name)) for name, _ in config.agents}
    for agent in agents.values():
        if isinstance(agent, StageAgent):
            agent._team = team
    steps = {stage.task: step for step, stage in STAGES.items()}
    tasks: dict[str, Task] = {}
    since_stage = [after] if after else []
    for name in config.task_order:
        spec = getattr(config.tasks, name)
        given = {"name": name, "description": spec.description, "expected_output": spec.expected_output}
        given |= {"agent": agents[spec.agent], **keys.for_task(config, name)}
        with _as_config_error(config, "tasks.yaml", name):
            if step := steps.get(name):
                stage = StageTask(**given, step=step, context=since_stage, output_pydantic=_OUTPUTS[step])
                team.tasks.append(stage)
                tasks[name], since_stage = stage, [stage]
            else:
                # CrewAI's default, every earlier output, would bury the report under all the passages.
                context = since_stage if spec.context is None else [tasks[other] for other in spec.context]
                tasks[name] = Task(**given, context=context)
                since_stage = [*since_stage, tasks[name]]
    return list(agents.values()), list(tasks.values())


def build_agent(config: Config, name: str, llm: BaseLLM | None = None) -> Agent:
    spec = getattr(config.agents, name)
    given = {
        "role": spec.role,
        "goal": spec.goal,
        "backstory": spec.backstory,
        **keys.for_agent(config, name),
    }
    given |= {"llm": llm or workarounds.LocalModels(), "use_system_prompt": spec.use_system_prompt}
    with _as_config_error(config, "agents.yaml", name):
        if name in config.agents.added:
            return Agent(**given, max_rpm=spec.max_rpm)
        agent = StageAgent(**given)
    agent.max_rpm = spec.max_rpm  # The run keeps that pace, so CrewAI's timer is not started.
    return agent


@contextmanager
def _as_config_error(config: Config, file: str, *names: str) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        detail = error.errors()[0]
        # CrewAI names a task by its whole description.
        reason = re.sub(
            r"'[^']*\n.*?'(?=\s|\.|$)", "…", detail["msg"].removeprefix("Value error, "), flags=re.S
        ).rstrip(".")
        place = [*names, *map(str, detail["loc"][:1])]
        raise ConfigError(
            f"{config.where(file, *place)}: CrewAI refuses {'.'.join(place) or 'the tasks'} "
            f"({reason}); change or remove it"
        ) from None
