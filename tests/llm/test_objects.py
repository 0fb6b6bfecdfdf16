"""A CrewAI `LLM` object, or a class of the user's own, as an agent's model."""

import copy
from concurrent.futures import ThreadPoolExecutor

import pytest
from crewai import LLM, Agent, BaseLLM, Task
from crewai.events import LLMCallCompletedEvent, LLMCallFailedEvent, LLMCallStartedEvent, crewai_event_bus
from crewai.hooks import clear_all_global_hooks, register_after_llm_call_hook, register_before_llm_call_hook

from factcrew.agents.workarounds import caller
from factcrew.errors import FactcrewError
from factcrew.llm.calling import connect
from factcrew.llm.choosing import choose
from llm.asking import SPEC, ask, chat_model
from servers.base import Reply
from servers.chat import AnthropicServer, GeminiServer, OpenAIServer


class Own(BaseLLM):
    def call(self, messages, tools=None):
        self._track_token_usage_internal({"prompt_tokens": 100, "completion_tokens": 10})
        return '{"topic": "Own"}'


def at(server, **settings):
    return LLM(model="openai/own", base_url=f"{server.url}/v1", api_key=server.key, **settings)


def test_an_object_keeps_its_address_key_and_settings(model):
    with OpenAIServer() as own:
        own.key = "sk-its-own-key"
        llm = at(own, temperature=0.3, stream=True)
        before = llm.model_dump()
        chat = chat_model(llm, temperature=1)
        assert ask(chat) == "A scripted topic"
    assert (chat.name, chat.llm is llm) == (f"openai/own (127.0.0.1:{own.port})", True)
    assert (own.requests[0].json["temperature"], model.requests, llm.model_dump()) == (0.3, [], before)


def test_only_equal_objects_share_answers():
    with OpenAIServer() as one, OpenAIServer() as other:
        objects = [
            at(one),
            at(one),
            at(one, temperature=0),
            at(other),
            Own(model="m"),
            Own(model="m", top_p=1),
        ]
    first, *others = [chat_model(llm).identity for llm in objects]
    assert (others[0], len(set(others))) == (first, 5)


@pytest.mark.parametrize("make", [at, lambda server: Own(model="own")])
def test_runs_that_share_an_object_count_their_own_tokens(model, make):
    llm = make(model)
    runs = [chat_model(llm), chat_model(llm)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(ask, [runs[0]] * 5 + [runs[1]] * 3))
    assert [run._runtime.usage().prompt_tokens for run in runs] == [500, 300]
    assert llm.get_token_usage_summary().prompt_tokens == 800


@pytest.mark.parametrize("kind", [OpenAIServer, AnthropicServer, GeminiServer])
def test_a_connected_model_that_comes_back_acts_as_its_name_did(serve, kind):
    server = serve(kind())
    named = choose(None, None)
    llm = copy.copy(connect(named, SPEC, 5))
    llm.stream = True
    back = choose(None, llm)
    assert (back, back.service, back.key_variable) == (named, named.service, named.key_variable)
    assert ask(chat_model(llm)) == ask(chat_model())
    assert server.requests[0].body == server.requests[1].body


@pytest.mark.parametrize("own_class", [False, True])
def test_each_call_is_announced_once_with_its_agent_and_task(model, own_class):
    llm = Own(model="own") if own_class else at(model)
    agent = Agent(role="Judge", goal="g", backstory="b", llm=llm)
    token, heard = caller.set((agent, Task(name="judging", description="d", expected_output="e"))), []
    model.fail(Reply(403, {"error": {"message": f"Flagged, {model.key}"}}), after=1)
    with crewai_event_bus.scoped_handlers():
        for kind in (LLMCallStartedEvent, LLMCallCompletedEvent, LLMCallFailedEvent):
            crewai_event_bus.on(kind)(lambda source, event: heard.append(event))
        ask(chat_model(llm))
        if not own_class:
            with pytest.raises(FactcrewError, match="Flagged"):
                ask(chat_model(llm))
        crewai_event_bus.flush()
    caller.reset(token)
    ends = ["completed", "started"] if own_class else ["completed", "failed", "started", "started"]
    assert sorted(event.type for event in heard) == [f"llm_call_{end}" for end in ends]
    assert {(event.agent_role, event.task_name) for event in heard} == {("Judge", "judging")}
    assert model.key not in str(heard)


@pytest.mark.parametrize("kind", [OpenAIServer, AnthropicServer, GeminiServer])
def test_the_hosts_hooks_change_or_stop_a_call(serve, kind):
    server = serve(kind())
    try:
        register_before_llm_call_hook(lambda call: call.messages[-1].update(content="<draft>masked</draft>"))
        register_after_llm_call_hook(lambda call: call.response.replace("scripted", "hooked"))
        assert ask(chat_model()) == "A hooked topic"
        register_before_llm_call_hook(lambda call: False)
        with pytest.raises(FactcrewError, match="a hook stopped"):
            ask(chat_model())
    finally:
        clear_all_global_hooks()
    assert [prompt.inside("draft") for prompt in server.prompts] == ["masked"]
