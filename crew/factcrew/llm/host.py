"""What a host's CrewAI sees of a call to a model: its hooks run, and its bus hears of the call once."""

from collections.abc import Callable
from typing import Any

from crewai import BaseLLM
from crewai.events.types.llm_events import LLMCallType
from crewai.hooks.dispatch import HookAborted, InterceptionPoint, dispatch
from crewai.hooks.llm_hooks import (
    LLMCallHookContext,
    after_llm_call_reducer,
    before_llm_call_reducer,
    model_call_hooks_already_dispatched,
)
from crewai.llms.base_llm import llm_call_context

from factcrew.agents.workarounds import Noted, caller, untraced
from factcrew.llm.failures import Refused


def origin() -> dict[str, Any]:
    agent, task = caller.get() or (None, None)
    return {"from_agent": agent, "from_task": task}


def hooked(llm: BaseLLM, messages: Any, send: Callable[[Any], Any]) -> Any:
    if model_call_hooks_already_dispatched():  # by the tool round's executor
        return send(messages)
    agent, task = caller.get() or (None, None)
    context = LLMCallHookContext(
        messages=messages, llm=llm, agent=agent, task=task, crew=getattr(agent, "crew", None)
    )
    try:
        dispatch(InterceptionPoint.PRE_MODEL_CALL, context, reducer=before_llm_call_reducer)
        reply = send(context.messages)
        if not isinstance(reply, str):
            return reply
        context.response = reply
        dispatch(InterceptionPoint.POST_MODEL_CALL, context, reducer=after_llm_call_reducer)
    except HookAborted as error:
        raise Refused(f"a hook stopped the call to the model ({error.reason})") from None
    return context.response


def announced(llm: BaseLLM, messages: Any, tools: Any, send: Callable[[Noted], Any]) -> Any:
    noted = Noted()
    with untraced(), llm_call_context():
        llm._emit_call_started_event(messages, tools, stream=False, **origin())
        try:
            reply = send(noted)
        except Exception as error:
            llm._emit_call_failed_event(str(error), **origin())
            raise
        kind = LLMCallType.TOOL_CALL if isinstance(reply, list) else LLMCallType.LLM_CALL
        details = {
            name: getattr(noted.completed, name, None) for name in ("usage", "finish_reason", "response_id")
        }
        llm._emit_call_completed_event(reply, kind, messages=messages, **details, **origin())
        return reply
