"""The CrewAI crew: three agents and three sequential tasks, built from the YAML."""

from __future__ import annotations

import asyncio
import contextvars
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from crewai import Agent, BaseLLM, Crew, Process, Task
from crewai.events.event_listener import EventListener
from crewai.events.utils.console_formatter import set_suppress_console_output
from pydantic import BaseModel, PrivateAttr

from factcrew.config.specs import AgentSpec, Config, TaskSpec
from factcrew.handoffs import ClaimList, Research
from factcrew.schema import Report

if TYPE_CHECKING:
    from factcrew.pipeline.jobs import Job

_building = threading.Lock()


class Assignment(NamedTuple):
    """What one kickoff works on. `done` is called when its last task has finished."""

    job: Job
    section: range
    done: Callable[[], None] = lambda: None


# Makes the assignment from the kickoff's inputs and the text of any earlier task.
Assign = Callable[[dict[str, Any], str | None], Assignment]
Work = Callable[["StageAgent", Task], BaseModel]


class _NoModel(BaseLLM):
    """An agent without a model would fall back to OpenAI."""

    def call(self, *args: Any, **kwargs: Any) -> str:
        raise RuntimeError("a factcrew agent can do its own task only, and takes no delegated work")


class StageAgent(Agent):
    """An agent whose task is run by code, which calls a model once per claim rather than once for all."""

    _work: Work = PrivateAttr()
    _inputs: dict[str, Any] = PrivateAttr(default_factory=dict)

    @classmethod
    def of(cls, spec: AgentSpec, work: Work) -> Self:
        agent = cls(role=spec.role, goal=spec.goal, backstory=spec.backstory, llm=_NoModel(model="factcrew"))
        agent._work = work
        return agent

    def execute_task(self, task: Task, context: str | None = None, tools: Any = None) -> Any:
        return self._work(self, task)

    async def aexecute_task(self, task: Task, context: str | None = None, tools: Any = None) -> Any:
        return await asyncio.to_thread(self._work, self, task)

    def interpolate_inputs(self, inputs: dict[str, Any]) -> None:
        self._inputs = inputs

    def create_agent_executor(self, *args: Any, **kwargs: Any) -> None:
        """There is no prompt loop to set up."""

    def copy(self) -> Self:  # type: ignore[override]
        return self.of(AgentSpec(role=self.role, goal=self.goal, backstory=self.backstory), self._work)


class StageTask(Task):
    def interpolate_inputs_and_add_conversation_history(self, inputs: dict[str, Any]) -> None:
        """Braces in the YAML are not CrewAI's to fill, and the draft never goes into a description."""


class _Forgetful:
    """Stands in for the handler with which CrewAI stores each kickoff's inputs on disk."""

    def update(self, *args: Any) -> None: ...

    def reset(self) -> None: ...

    def load(self) -> list[Any]:
        return []


class PrivateCrew(Crew):
    """A crew that keeps no copy of the draft."""

    _task_output_handler: Any = PrivateAttr(default_factory=_Forgetful)

    def copy(self) -> Crew:  # type: ignore[override]
        copied = super().copy()
        copied._task_output_handler = self._task_output_handler
        return copied


class _Claims(ClaimList):
    _assignment: Assignment = PrivateAttr()


class _Research(Research):
    _assignment: Assignment = PrivateAttr()


def _handed(task: Task) -> Any:
    """The output of the task before."""
    before = task.context[0].output if isinstance(task.context, list) and task.context else None
    return before and (before.pydantic if isinstance(before.pydantic, _Claims | _Research) else before.raw)


def _research(agent: StageAgent, task: Task) -> BaseModel:
    claims: _Claims = _handed(task)
    research = _Research(**dict(claims._assignment.job.research(claims)))
    research._assignment = claims._assignment
    return research


def _judge(agent: StageAgent, task: Task) -> BaseModel:
    research: _Research = _handed(task)
    try:
        return research._assignment.job.judge(research, research._assignment.section)
    finally:
        research._assignment.done()


def build_tasks(config: Config, assign: Assign, after: Task | None = None) -> list[Task]:
    # The assignment travels with each output, so copies of a crew can run at once without sharing state.
    def extract(agent: StageAgent, task: Task) -> BaseModel:
        assignment = assign(agent._inputs, _handed(task))
        claims = _Claims(**dict(assignment.job.extract(assignment.section)))
        claims._assignment = assignment
        return claims

    stages: dict[str, tuple[Work, type[BaseModel]]] = {
        "extract_claims": (extract, ClaimList),
        "research_evidence": (_research, Research),
        "judge_claims": (_judge, Report),
    }
    tasks = [after] if after else []
    for name, (work, output) in stages.items():
        spec: TaskSpec = getattr(config.tasks, name)
        task = StageTask(
            name=name,
            description=spec.description,
            expected_output=spec.expected_output,
            agent=StageAgent.of(getattr(config.agents, spec.agent), work),
            context=tasks[-1:],
            output_pydantic=output,
        )
        tasks.append(task)
    return tasks[-len(stages) :]


def build_crew(tasks: list[Task]) -> Crew:
    agents = [task.agent for task in tasks if task.agent]
    # Making a crew sets the verbosity of every crew in the process, so the host's is put back.
    with _building:
        listener = EventListener()
        before = getattr(listener, "verbose", False), listener.formatter.verbose
        crew = PrivateCrew(
            name="factcrew", agents=agents, tasks=tasks, process=Process.sequential, tracing=False
        )
        if before[0]:
            listener.verbose, listener.formatter.verbose = before
    return crew


def kick_off_quietly(crew: Crew) -> Any:
    """Prints nothing, even beside a verbose crew of the host's."""

    def kick_off() -> Any:
        set_suppress_console_output(True)
        return crew.kickoff()

    return contextvars.Context().run(kick_off)
