"""The reasons for the workarounds in calls to a model, shown on plain CrewAI. If one fails, its workaround may go."""

import copy
import logging

import pytest
from crewai import LLM, Agent, BaseLLM, Task
from crewai.events import LLMCallFailedEvent, LLMCallStartedEvent, crewai_event_bus
from crewai.hooks import clear_all_global_hooks, register_after_llm_call_hook
from crewai.llms import retry
from pydantic import BaseModel

from servers.base import Reply
from servers.chat import AnthropicServer, GeminiServer, Withheld

TEXT = "<draft>Text.</draft>"


class Topic(BaseModel):
    topic: str


class Own(BaseLLM):
    def call(self, *args, **kwargs):
        return "Final Answer: Done."


def plain(server, **settings):
    return LLM(model="openai/own", base_url=f"{server.url}/v1", api_key=server.key, **settings)


@pytest.fixture
def heard():
    events = []
    with crewai_event_bus.scoped_handlers():
        for kind in (LLMCallStartedEvent, LLMCallFailedEvent):
            crewai_event_bus.on(kind)(lambda source, event: events.append(event))
        yield lambda: crewai_event_bus.flush() and events


def test_a_failure_is_logged_at_the_root_and_announced_twice_with_the_key(model, heard, caplog):
    llm, key = plain(model), model.key
    model.key = "another"
    with pytest.raises(Exception, match="Incorrect API key"):
        llm.call(TEXT)
    assert any(record.name == "root" and key in record.getMessage() for record in caplog.records)
    assert [key in event.error for event in heard() if event.type == "llm_call_failed"] == [True, True]


def test_a_class_of_the_users_announces_nothing_and_warns_when_it_counts(heard, caplog):
    llm = Own(model="own")
    llm.call(TEXT)
    llm.get_input_tokens_count(TEXT)
    assert (heard(), [record.levelno for record in caplog.records]) == ([], [logging.WARNING])


def test_an_agent_outside_a_crew_starts_a_trace(monkeypatch):
    started = []
    monkeypatch.setattr("crewai.execution._start_tracing", lambda uuid, tracing: started.append(tracing))
    agent = Agent(role="r", goal="g", backstory="b", llm=Own(model="own"))
    agent.execute_task(Task(description="d", expected_output="e"))
    assert started == [None]


def test_crewai_and_its_client_each_retry_a_429(model, monkeypatch):
    monkeypatch.setattr(retry, "get_retry_delay_seconds", lambda **given: 0)
    model.fail(Reply(429, {"error": {"message": "Slow down"}}, {"Retry-After-Ms": "1"}))
    with pytest.raises(Exception, match="Slow down"):
        plain(model).call(TEXT)
    assert len(model.requests) == 9


def test_a_call_gives_neither_its_tokens_nor_why_it_ended(serve):
    server = serve(GeminiServer())
    server.mind.brief = lambda prompt: Withheld()
    llm = LLM(model="gemini/gemini-2.5-flash")
    assert (llm.call(TEXT), copy.copy(llm).call(TEXT)) == ("", "")
    assert llm.get_token_usage_summary().prompt_tokens == 200


def test_a_structured_reply_skips_the_hooks_and_is_lost_if_it_is_not_exact(serve):
    server, seen = serve(GeminiServer()), []
    llm = LLM(model="gemini/gemini-2.5-flash")
    register_after_llm_call_hook(seen.append)
    try:
        assert (llm.call(TEXT, response_model=Topic).topic, seen) == ("A scripted topic", [])
    finally:
        clear_all_global_hooks()
    server.mind.brief = lambda prompt: 'Sure! {"topic": "Bridges"}'
    with pytest.raises(ValueError, match="Failed to validate"):
        llm.call(TEXT, response_model=Topic)


def test_a_claude_that_crewai_does_not_know_is_given_a_tool_for_a_schema(serve):
    server = serve(AnthropicServer())
    LLM(model="anthropic/claude-next").call(TEXT, response_model=Topic)
    assert server.requests[0].json["tool_choice"]["name"] == "structured_output"


def test_on_vertex_a_stray_key_replaces_the_project_and_the_timeout(serve, monkeypatch):
    server = serve(GeminiServer())
    monkeypatch.delenv("GOOGLE_API_KEY")
    monkeypatch.setenv("GEMINI_API_KEY", server.key)
    settings = {"use_vertexai": True, "project": "mine", "client_params": {"http_options": {"timeout": 5000}}}
    client = LLM(model="gemini/gemini-2.5-flash", **settings)._client._api_client
    assert (client.api_key, client.project, client._http_options.timeout) == (server.key, None, None)


def test_a_copy_of_a_litellm_model_loses_its_timeout(monkeypatch):
    monkeypatch.setenv("LITELLM_LOCAL_MODEL_COST_MAP", "true")
    pytest.importorskip("litellm")
    assert copy.copy(LLM(model="groq/llama", timeout=5)).timeout is None
