"""The researcher's second round: a real CrewAI agent with tools, on one claim, under a step limit."""

import contextvars
from collections.abc import Callable, Mapping
from typing import Any

from crewai import Agent, BaseLLM, Task
from crewai.events.utils.console_formatter import set_suppress_console_output
from crewai.hooks.dispatch import HookAborted
from crewai.llms.base_llm import LLMCallBlockedError
from crewai.tools import BaseTool
from pydantic import BaseModel, PrivateAttr

from factcrew.agents.workarounds import caller, untraced
from factcrew.errors import FactcrewError
from factcrew.llm.calling import ChatModel
from factcrew.llm.failures import Refused
from factcrew.llm.prompts import Prompter, fill
from factcrew.research.notebook import Notebook
from factcrew.research.tools import ToolSource

_STOP = "Final Answer: stopped"


class _Query(BaseModel):
    query: str


class _Address(BaseModel):
    url: str
    query: str = ""


class _NotebookTool(BaseTool):
    _use: Callable[..., str] = PrivateAttr()

    def _run(self, **arguments: str) -> str:
        return self._use(**arguments)


class _AddedTool(BaseTool):
    """One of the user's tools, with what it returns kept as evidence."""

    _source: ToolSource = PrivateAttr()
    _notebook: Notebook = PrivateAttr()

    def _run(self, **arguments: Any) -> str:
        return self._notebook.consult(self._source, lambda: self._source.call(**arguments))


class _Metered(BaseLLM):
    """Sends the agent's calls through our limits. A failure ends the round; CrewAI would retry and print it."""

    _model: ChatModel = PrivateAttr()
    _steps: int = PrivateAttr()
    _failure: FactcrewError | None = PrivateAttr(default=None)

    def call(self, messages: Any, tools: Any = None, *args: Any, **kwargs: Any) -> Any:
        # Only what the tools read is used, so the closing answer that CrewAI asks for is not worth paying for.
        if self._steps == 0 or self._failure:
            return _STOP
        self._steps -= 1
        try:
            reply = self._model.call(messages, tools=tools) or _STOP
        except FactcrewError as error:
            self._failure = error
            return _STOP
        return self._apply_stop_words(reply) if isinstance(reply, str) else reply

    def get_input_tokens_count(self, messages: Any, *args: Any, **kwargs: Any) -> int:
        """The notebook bounds what a tool returns. CrewAI's own estimate logs a warning at each use."""
        return 0

    def supports_function_calling(self) -> bool:
        return bool(getattr(self._model.llm, "supports_function_calling", bool)())


def tool_round(
    prompter: Prompter,
    model: ChatModel,
    steps: int,
    added: list[ToolSource],
    notebook: Notebook,
    slots: Mapping[str, object],
) -> None:
    if not steps:
        return
    llm = _Metered(model=model.llm.model, provider=model.llm.provider)
    llm._model, llm._steps = model, steps
    tools: list[BaseTool] = []
    for name, use in notebook.tools().items():
        tool = _NotebookTool(
            name=name,
            description=prompter.wording(name, **slots),
            args_schema=_Address if name == "read_page" else _Query,
        )
        tool._use = use
        tools.append(tool)

    for source in added:
        wrapped = _AddedTool(
            name=source.tool.name, description=source.tool.description, args_schema=source.tool.args_schema
        )
        wrapped._source, wrapped._notebook = source, notebook
        tools.append(wrapped)

    def work() -> None:
        set_suppress_console_output(True)
        # One agent cannot serve two threads, so each claim gets its own.
        agent = Agent(
            **{name: fill(getattr(prompter.agent, name), slots) for name in ("role", "goal", "backstory")},
            llm=llm,
            tools=tools,
            max_iter=steps + 1,
            max_retry_limit=0,
            respect_context_window=False,
            step_callback=getattr((caller.get() or [None])[0], "step_callback", None),
            use_system_prompt=prompter.agent.use_system_prompt,
        )
        task = Task(
            description=prompter.wording("investigate", **slots),
            expected_output=prompter.wording("investigate_output"),
        )
        try:
            with untraced():
                agent.execute_task(task, tools=tools)
        except (HookAborted, LLMCallBlockedError):
            raise Refused("a hook stopped the call to the model") from None

    contextvars.copy_context().run(work)
    if llm._failure:
        raise llm._failure
