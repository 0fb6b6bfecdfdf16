"""The three agents and tasks that are factcrew's own, as CrewAI runs them."""

import asyncio
import inspect
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import dropwhile
from typing import Any, NamedTuple, Protocol

from crewai import Crew, Process, Task, TaskOutput
from crewai.agents.parser import AgentFinish
from crewai.events import crewai_event_bus
from crewai.events.types.agent_events import (
    AgentExecutionCompletedEvent,
    AgentExecutionErrorEvent,
    AgentExecutionStartedEvent,
)
from crewai.events.types.logging_events import AgentLogsExecutionEvent, AgentLogsStartedEvent
from pydantic import BaseModel, PrivateAttr
from typing_extensions import Self

from factcrew.agents import workarounds
from factcrew.agents.handover import handed_over
from factcrew.errors import ConfigError, printable
from factcrew.handoffs import ClaimList, Research
from factcrew.schema import Report, Step


class Stages(Protocol):
    """The work of one kickoff."""

    def extract(self) -> ClaimList: ...

    def research(self, claims: ClaimList) -> Research: ...

    def judge(self, research: Research) -> Report: ...

    def warn(self, message: str) -> None: ...

    def will_write(self, files: Iterable[str]) -> None: ...

    def close(self) -> None: ...


class Kickoff(NamedTuple):
    """The crew as it stands when its first stage starts, whatever has been set on it since it was built."""

    inputs: dict[str, Any]
    crew: Crew | None
    tasks: "dict[Step, StageTask]"


@dataclass(eq=False)
class Team:
    """Three agents that were built together, and their copies. `begin` is how the run's services reach them."""

    begin: Callable[[Kickoff], Stages]
    tasks: "list[StageTask]" = field(default_factory=list)


class StageTask(workarounds.CodeTask):
    step: Step
    _stages: Stages | None = PrivateAttr(default=None)  # on the first of the three, during a kickoff
    _written: str | None = PrivateAttr(default=None)  # its output, before any guardrail saw it

    @property
    def stage_agent(self) -> "StageAgent":
        if not isinstance(self.agent, StageAgent):
            raise ConfigError(
                f"only factcrew's own agent can do {self.name}, since its quotes are checked by code; "
                "change that agent's role or llm instead"
            )
        return self.agent

    def execute_sync(self, agent: Any = None, context: str | None = None, tools: Any = None) -> Any:
        return super().execute_sync(self.stage_agent, context, tools)

    async def aexecute_sync(self, agent: Any = None, context: str | None = None, tools: Any = None) -> Any:
        return await super().aexecute_sync(self.stage_agent, context, tools)

    def _invoke_guardrail_function(self, *args: Any, **kwargs: Any) -> TaskOutput:
        return self._as_judged(super()._invoke_guardrail_function(*args, **kwargs))

    async def _ainvoke_guardrail_function(self, *args: Any, **kwargs: Any) -> TaskOutput:
        return self._as_judged(await super()._ainvoke_guardrail_function(*args, **kwargs))

    def _as_judged(self, output: TaskOutput) -> TaskOutput:
        """No code checks the quotes after the judge, so its guardrail may refuse the report but not change it."""
        if self.step == "judge" and self._written:
            report = Report.model_validate_json(self._written)
            if output.raw != self._written:
                report.documents[0].warnings.append(f"a guardrail of {self.name} cannot change the report")
            output.raw, output.pydantic = report.model_dump_json(), report
        return output


class StageAgent(workarounds.CodeAgent):
    """Its own task is run by code, which calls a model for a few claims at a time. At any other it is an ordinary agent."""

    _team: Team = PrivateAttr()

    def copy(self) -> Self:  # type: ignore[override]
        copied = super().copy()
        copied._team = self._team
        return copied

    def execute_task(self, task: Task, context: str | None = None, tools: Any = None) -> Any:
        if not isinstance(task, StageTask):
            if isinstance(self.llm, workarounds.LocalModels):
                return f"The {self.role} runs on small local models, and can do no work but its own."
            return super().execute_task(task, context, tools)
        with self._announced(task) as finished:
            return finished(self._work(task))

    async def aexecute_task(self, task: Task, context: str | None = None, tools: Any = None) -> Any:
        return await asyncio.to_thread(self.execute_task, task, context, tools)

    def _work(self, task: StageTask) -> BaseModel:
        crew = self.crew if isinstance(self.crew, Crew) else None
        every = crew.tasks if crew and any(task is one for one in crew.tasks) else self._team.tasks
        own = {
            one.step: one
            for one in every
            if isinstance(one, StageTask) and one.stage_agent._team is self._team
        }
        first = own.get("extract", task)
        # A replay starts at a later task, and a guardrail may send the last one back after the run has closed.
        if task is first or not first._stages:
            if first._stages:
                first._stages.close()
            first._stages = self._team.begin(Kickoff(self._inputs, crew, own))
            ahead = dropwhile(lambda one: one is not task, every)
            first._stages.will_write(one.output_file for one in ahead if one.output_file)
        stages = first._stages
        if task.retry_count:
            stages.warn(f"a guardrail sent {task.name} back, but code runs that task and cannot take advice")
        if crew and crew.process == Process.hierarchical:
            stages.warn(
                f"no manager directs {task.name}: its own agent does it, so that code checks every quote"
            )
        try:
            if task.step == "extract":
                return stages.extract()
            if task.step == "research":
                return stages.research(handed_over(ClaimList, own.get("extract"), task, every, stages.warn))
            return stages.judge(handed_over(Research, own.get("research"), task, every, stages.warn))
        finally:
            if task is [*own.values()][-1]:
                first._stages = None
                stages.close()

    @contextmanager
    def _announced(self, task: StageTask) -> Iterator[Callable[[BaseModel], BaseModel]]:
        """Gives the events, the log and the step callback that any agent's task does."""

        def finished(result: BaseModel) -> BaseModel:
            task._written = text = result.model_dump_json()
            brief = AgentFinish(thought="", output=_outline(result), text=text)
            emit(self, AgentLogsExecutionEvent(agent_role=self.role, formatted_answer=brief, verbose=verbose))
            if inspect.iscoroutine(
                called := self.step_callback and self.step_callback(AgentFinish("", text, text))
            ):
                asyncio.run(called)
            emit(self, AgentExecutionCompletedEvent(agent=self, task=task, output=text))
            return result

        emit, verbose = crewai_event_bus.emit, self.verbose or bool(getattr(self.crew, "verbose", False))
        emit(
            self,
            AgentExecutionStartedEvent(agent=self, task=task, tools=self.tools, task_prompt=task.description),
        )
        purpose = task.description.partition("\n\n")[0]
        emit(self, AgentLogsStartedEvent(agent_role=self.role, task_description=purpose, verbose=verbose))
        token = workarounds.caller.set((self, task))
        try:
            yield finished
        except Exception as error:
            emit(self, AgentExecutionErrorEvent(agent=self, task=task, error=str(error)))
            raise
        finally:
            workarounds.caller.reset(token)


def _outline(result: BaseModel) -> str:
    """For the verbose log, where the whole output would run to many screens."""
    if isinstance(result, ClaimList):
        lines = [f"{claim.id}: {claim.claim}" for claim in result.claims]
    elif isinstance(result, Research):
        lines = [
            f"{one.claim.id}: {one.shortfall or f'{len(one.passages)} passages'}" for one in result.dossiers
        ]
    else:
        lines = [f"{one.id}: {one.verdict}: {one.claim}" for one in getattr(result, "findings", ())]
    return "\n".join(map(printable, lines))
