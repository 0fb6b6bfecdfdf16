"""Each test shows on plain CrewAI why a workaround exists. If one fails, see whether its workaround can go."""

import os
from functools import partial
from pathlib import Path

import pytest
from crewai import Agent, BaseLLM, Crew, Task
from crewai.events import crewai_event_bus
from crewai.events.event_listener import EventListener
from crewai.events.listeners.tracing.trace_listener import TraceCollectionListener
from crewai.execution import get_execution_uuid
from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource
from pydantic import BaseModel

from factcrew.agents import workarounds


class Says(BaseLLM):
    answer: str = "Final Answer: done"

    def call(self, *args, **kwargs):
        return self.answer

    def supports_function_calling(self):
        return False


def agent(kind=Agent, **given):
    return kind(**{"role": "Clerk", "goal": "File", "backstory": "You file.", "llm": Says(model="m")} | given)


def task(kind=Task, **given):
    return kind(**{"description": "File it.", "expected_output": "It.", "agent": agent()} | given)


def crew(*tasks, kind=Crew, **given):
    return kind(agents=[one.agent for one in tasks], tasks=list(tasks), tracing=False, **given)


def test_an_agent_without_a_model_falls_back_to_openai(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    assert agent(llm=None).llm.provider == "openai"
    assert agent(llm=workarounds.LocalModels()).copy().llm.model == "local"


def test_a_slot_that_is_no_input_raises():
    with pytest.raises(KeyError):
        agent(goal="File {topic}").interpolate_inputs({"text": "t"})
    with pytest.raises(ValueError, match="topic"):
        task(description="File {topic}").interpolate_inputs_and_add_conversation_history({"text": "t"})
    agent(workarounds.CodeAgent, goal="File {topic}").interpolate_inputs({"text": "t"})
    ours = task(workarounds.CodeTask, description="File {topic}", output_file="{text}.md")
    ours.interpolate_inputs_and_add_conversation_history({"text": "t"})
    assert (ours.description, ours.output_file) == ("File {topic}", "t.md")


def test_knowledge_is_sent_to_be_embedded_and_is_given_only_to_a_storage(monkeypatch):
    saved = []
    monkeypatch.setattr(
        "crewai.knowledge.storage.knowledge_storage.KnowledgeStorage.save", lambda _, x: saved.extend(x)
    )
    source = StringKnowledgeSource(content="abcdefgh", chunk_size=6, chunk_overlap=2)
    assert workarounds.text_of(source) == "abcdefgh"
    agent(workarounds.CodeAgent, knowledge_sources=[source]).set_knowledge()
    assert saved == []
    agent(knowledge_sources=[source]).set_knowledge()
    assert saved == ["abcdef", "efgh"]


def test_a_kickoff_sets_up_a_prompt_loop_for_idle_agents():
    idle, ours = agent(), agent(workarounds.CodeAgent)
    busy = task()
    Crew(agents=[busy.agent, idle, ours], tasks=[busy], tracing=False).kickoff()
    assert (idle.agent_executor is None, ours.agent_executor is None) == (False, True)


@pytest.mark.parametrize(("kind", "raw"), [(Task, "done"), (workarounds.CodeTask, "guarded")])
def test_a_guardrail_that_is_set_late_is_ignored(kind, raw):
    built = crew(task(kind))
    built.tasks[0].guardrail = lambda output: (True, "guarded")
    assert built.kickoff().raw == raw


class Count(BaseModel):
    count: int


@pytest.mark.parametrize(("kind", "output"), [(Task, Count(count=7)), (workarounds.CodeTask, None)])
def test_a_model_makes_up_json_for_a_guardrails_prose(kind, output):
    clerk = agent(llm=Says(model="m", answer='{"count": 7}'))
    guarded = task(kind, agent=clerk, output_pydantic=Count, guardrail=lambda output: (True, "Looks fine."))
    assert crew(guarded).kickoff().pydantic == output


def stored():
    return b"".join(file.read_bytes() for file in Path(os.environ["XDG_DATA_HOME"]).rglob("*.db*"))


def test_a_kickoff_stores_its_inputs_and_a_copy_is_a_plain_crew():
    private = crew(task(), kind=workarounds.PrivateCrew)
    assert (type(Crew.copy(private)), type(private.copy())) == (Crew, workarounds.PrivateCrew)
    private.copy().kickoff({"text": "a secret"})
    assert b"a secret" not in stored()
    crew(task()).kickoff({"text": "a secret"})
    assert b"a secret" in stored()


def test_a_path_is_no_input():
    with pytest.raises(ValueError, match="Unsupported type"):
        crew(task()).kickoff({"document": Path("draft.md")})
    one = task(description="File {document}")
    workarounds.PrivateCrew.of("c", [one.agent], [one], store_outputs=True).kickoff(
        {"document": Path("draft.md")}
    )
    assert one.description == "File draft.md"


@pytest.mark.parametrize("is_ours", [False, True])
def test_a_replay_is_outside_any_crew_and_execution(is_ours):
    def build(seen):
        one = task(callback=lambda _: seen.append((bool(one.agent.crew), bool(get_execution_uuid()))))
        return (
            workarounds.PrivateCrew.of("c", [one.agent], [one], store_outputs=True) if is_ours else crew(one)
        )

    (first := build([])).kickoff()
    build(seen := []).replay(str(first.tasks[0].id))
    assert seen == [(is_ours, is_ours)]


def test_making_a_crew_sets_every_crews_verbosity():
    one = task()
    crew(one, verbose=True)
    workarounds.PrivateCrew.of("c", [one.agent], [one], store_outputs=False).copy()
    assert EventListener().formatter.verbose
    crew(one)
    assert not EventListener().formatter.verbose


def test_a_crew_inside_another_joins_its_execution():
    seen = []

    def inner():
        return crew(task(callback=lambda _: seen.append(get_execution_uuid())))

    def in_host(_):
        seen.append(get_execution_uuid())
        inner().kickoff()
        workarounds.kick_off_apart(inner(), {}, quietly=True)

    crew(task(callback=in_host)).kickoff()
    host, nested, apart = seen
    assert host == nested != apart


def test_in_a_verbose_host_every_crew_says_that_tracing_is_off(monkeypatch, capfd):
    class Idle(workarounds.CodeAgent):
        def execute_task(self, *args, **kwargs):
            return "Done."

    quiet = crew(task(agent=agent(Idle)))
    monkeypatch.setattr(EventListener().formatter, "verbose", True)
    monkeypatch.setattr(TraceCollectionListener().first_time_handler, "is_first_time", False)
    for kick_off, says in (
        (quiet.kickoff, True),
        (partial(workarounds.kick_off_apart, quiet, quietly=True), False),
    ):
        kick_off({})
        crewai_event_bus.flush()
        assert ("Tracing is disabled" in capfd.readouterr().out) == says


def test_a_kickoff_gives_a_crew_its_memory_and_its_log_file_by_validating_it_again(monkeypatch):
    made = []
    monkeypatch.setattr("crewai.memory.unified_memory.Memory", lambda **given: made.append(given))
    plain, ours = crew(task()), crew(task(), kind=workarounds.PrivateCrew)
    for one in (ours, plain):
        assert not made
        one.memory, one.output_log_file = True, "log.txt"
        one.kickoff()
    assert made and ours.memory
