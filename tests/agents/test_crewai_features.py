"""What a CrewAI user tries on any crew. The agents' model is the scripted one."""

import json
import sys
from pathlib import Path

import pytest
from crewai import LLM, Agent, BaseLLM, Crew, Process, Task
from crewai.events import crewai_event_bus
from crewai.events.types.agent_events import AgentExecutionCompletedEvent, AgentExecutionStartedEvent
from crewai.events.types.llm_events import LLMCallCompletedEvent
from crewai.knowledge.source.base_knowledge_source import BaseKnowledgeSource
from crewai.knowledge.source.json_knowledge_source import JSONKnowledgeSource
from crewai.knowledge.source.string_knowledge_source import StringKnowledgeSource
from crewai.knowledge.source.text_file_knowledge_source import TextFileKnowledgeSource
from crewai.tools import tool

import factcrew
from servers.base import Reply
from servers.chat import OpenAIServer, ToolCall
from support import ROOT, depots, verdicts

DRAFT = "The firm has 914 staff.\n\nThe mill opened in 1921."
FACTS = (
    "# Notes\n\nThe firm has 41 staff. Most are weavers.\n\nThe mill opened in 1921. It stands by the weir."
)
VERDICTS = ["contradicted", "supported"]
ROLES = ["Claim Extraction Specialist", "Evidence Search Researcher", "Fact-Check Judge"]
EDITOR = "\neditor:\n  role: Night Editor\n  goal: Edit\n  backstory: You edit.\n"


class Staff(OpenAIServer):
    """Answers for the three stages as ever, and with `write(prompt)` for any other agent."""

    write = staticmethod(lambda prompt: "Dear author, mend the staff figure.")

    def think(self, prompt):
        if "Current Task" not in prompt.text or "search_sources" in prompt.tools:
            return super().think(prompt)
        self.prompts.append(prompt)
        return self.write(prompt)


@pytest.fixture
def model(serve, write):
    write("facts.md", FACTS)
    write("draft.md", DRAFT)
    return serve(Staff())


@pytest.fixture
def build(model):
    return lambda **keywords: factcrew.FactCheckCrew(
        **{"sources": "facts.md", "web": False} | keywords
    ).crew()


def kick_off(crew, **inputs):
    outputs = crew.kickoff({"document": Path("draft.md"), **inputs}).tasks_output
    return next(one.pydantic for one in outputs if isinstance(one.pydantic, factcrew.Report)).documents[0]


def add_task(configure, above, more=""):
    configure("agents.yaml", "\nfact_check_judge:", f"{EDITOR}\nfact_check_judge:")
    task = f"\ntriage:\n  agent: editor\n  description: Look it over.\n  expected_output: It.\n{more}"
    configure("tasks.yaml", f"\n{above}:", f"{task}\n{above}:")


def handed(prompt):
    return json.JSONDecoder().raw_decode(prompt.text, prompt.text.index('{"path"'))[0]


# The YAML


def test_usual_keys_pass_through_and_see_the_whole_draft(model, configure, write, command):
    draft, facts = depots(30, wrong=[29])
    write("draft.md", draft), write("facts.md", facts)
    write("config/hooks.py", "def step(answer):\n    print(f'a step: {type(answer).__name__}')\n")
    keys = "  verbose: true\n  allow_delegation: false\n  max_rpm: 9000\n  step_callback: hooks.py:step\n"
    configure("agents.yaml", "  role: Fact-Check Judge", f"{keys}  role: Fact-Check Judge")
    configure(
        "tasks.yaml", "  agent: fact_check_judge", "  agent: fact_check_judge\n  output_file: out/{name}.json"
    )
    result = command("check", "draft.md", "-s", "facts.md", "-f", "json")
    assert (len(result.findings), result.json["documents"][0]["warnings"]) == (30, [])
    assert json.loads(Path("out/draft.json").read_text())["documents"][0]["findings"] == result.findings
    assert result.err.count("Agent: Fact-Check Judge") == 2
    assert result.err.count("a step: AgentFinish") == 1
    assert "Agent: Claim Extraction" not in result.err


@pytest.mark.parametrize(
    ("file", "key"),
    [
        ("agents.yaml", "memory: true"),
        ("agents.yaml", "allow_delegation: true"),
        ("agents.yaml", "reasoning: true"),
        ("agents.yaml", "multimodal: true"),
        ("tasks.yaml", "human_input: true"),
    ],
)
def test_a_key_that_has_no_effect_gets_one_sentence(build, configure, file, key):
    line = {"agents.yaml": "  role: Fact-Check Judge", "tasks.yaml": "  agent: fact_check_judge"}[file]
    configure(file, line, f"  {key}\n{line}")
    for report in (factcrew.check("draft.md", sources="facts.md").documents[0], kick_off(build())):
        (warning,) = report.warnings
        assert warning.startswith(f"config/{file}:")
        assert f"{key.partition(':')[0]} has no effect on " in warning
        assert verdicts(report) == VERDICTS


@pytest.mark.parametrize(
    ("above", "more", "message"),
    [
        ("extract_claims", "", "triage comes before the claims are listed"),
        ("judge_claims", "  context: [judge_claims]\n", 'no task "judge_claims" runs before triage'),
        ("judge_claims", "  output_fle: a.md\n", 'did you mean "output_file"?'),
        ("judge_claims", "  output_file: ../a.md\n", "CrewAI refuses triage.output_file"),
    ],
)
def test_a_mistake_in_an_added_task_gets_its_line(model, configure, command, above, more, message):
    add_task(configure, above, more)
    result = command("check", "draft.md", "-s", "facts.md")
    assert result.status == 2
    assert "config/tasks.yaml:" in result.err
    assert message in result.err


def test_crewais_refusal_of_a_task_list_does_not_repeat_the_prompts(model, configure, command):
    for agent in ("claim_extraction_specialist", "evidence_search_researcher"):
        configure("tasks.yaml", f"  agent: {agent}", f"  agent: {agent}\n  async_execution: true")
    result = command("check", "draft.md", "-s", "facts.md")
    assert result.status == 2
    assert "CrewAI refuses the tasks (Task … is asynchronous" in result.err


def test_the_example_editor_writes_one_note_from_the_whole_report(model, command, write):
    draft, facts = depots(30, wrong=[0, 29])
    write("draft.md", draft), write("facts.md", facts)
    result = command("check", "draft.md", "-s", "facts.md", "--config-dir", ROOT / "examples" / "editor")
    (asked,) = (prompt.text for prompt in model.prompts if "Commissioning Editor" in prompt.text)
    assert asked.count('"verdict":"contradicted"') == 2
    assert '"dossiers"' not in asked
    assert Path("draft.note.md").read_text() == "Dear author, mend the staff figure."
    assert result.status == 1
    assert "note_to_author (by a model, not checked):\n  Dear author" in result.out


def test_an_added_agents_own_model_is_named_and_it_needs_one(model, configure, command):
    add_task(configure, "judge_claims")
    result = command("check", "draft.md", "-s", "facts.md", "--model", "local")
    assert (result.status, model.requests) == (2, [])
    assert "the Night Editor needs a chat model" in result.err
    for role in ROLES:
        configure("agents.yaml", f"  role: {role}", f"  llm: local\n  role: {role}")
    assert (
        "The text goes to scripted"
        in command("check", "draft.md", "-s", "facts.md", "--max-seconds", "0").err
    )


@pytest.mark.parametrize("file", ["{name}.md", "facts.md"])
def test_an_output_file_is_never_the_draft_or_a_source(build, configure, command, file):
    add_task(configure, "judge_claims", f'  output_file: "{file}"\n')
    result = command("check", "draft.md", "-s", "facts.md")
    assert (result.status, "would be overwritten" in result.out) == (2, True)
    with pytest.raises(factcrew.FactcrewError, match="would be overwritten"):
        kick_off(build())
    assert (Path("draft.md").read_text(), Path("facts.md").read_text()) == (DRAFT, FACTS)


def test_drafts_that_share_an_output_file_are_told(model, configure, write):
    add_task(configure, "judge_claims", '  output_file: "{name}.note"\n')
    report = factcrew.check(["draft.md", write("old/draft.md", DRAFT)], sources="facts.md")
    assert "several drafts write draft.note" in report.documents[1].warnings[0]


def test_an_added_agent_that_fails_logs_no_key(model, caplog):
    model.write = lambda prompt: Reply(401, {"error": {"message": f"Incorrect API key: {model.key}"}})
    report = factcrew.check("draft.md", sources="facts.md", config_dir=ROOT / "examples" / "editor")
    assert "Incorrect API key" in report.documents[0].error
    assert (model.key in report.documents[0].error, caplog.text) == (False, "")


def test_a_task_that_fails_loses_no_verdict_and_no_claim(model, configure):
    model.write = lambda prompt: ""
    report = factcrew.check(
        "draft.md", sources="facts.md", config_dir=ROOT / "examples" / "editor"
    ).documents[0]
    assert verdicts(report) == VERDICTS
    assert report.error.startswith("the task note_to_author did not finish")
    add_task(configure, "judge_claims")
    report = factcrew.check("draft.md", sources="facts.md")
    assert verdicts(report) == ["unchecked"] * 2
    assert "the task triage did not finish" in report.findings[0].reasoning


# Between two stages


@pytest.mark.parametrize("above", ["research_evidence", "judge_claims"])
def test_a_task_between_stages_hands_on_raw_json_or_writes_a_note(model, configure, above):
    plain = factcrew.check("draft.md", sources="facts.md", cache=False).documents[0]
    add_task(configure, above)
    noted = factcrew.check("draft.md", sources="facts.md", cache=False).documents[0]
    assert (noted.findings, noted.notes) == (
        plain.findings,
        {"triage": "Dear author, mend the staff figure."},
    )
    model.write = lambda prompt: f"```json\n{json.dumps(handed(prompt))}\n```"
    assert factcrew.check("draft.md", sources="facts.md", cache=False).documents[0] == plain


def test_a_task_between_stages_can_reword_a_claim_but_not_lose_one(model, configure):
    add_task(configure, "research_evidence")
    model.write = lambda prompt: json.dumps(
        {"claims": [{"id": "c2", "claim": "The mill opened in 1921 too."}]}
    )
    (report,) = factcrew.check("draft.md", sources="facts.md").documents
    dropped, reworded = report.findings
    assert (dropped.verdict, dropped.reasoning) == ("unchecked", "Not checked: the task triage left it out.")
    assert (reworded.claim, reworded.span.line) == ("The mill opened in 1921 too.", 3)
    assert "reworded claims" in report.warnings[0]


def test_a_task_that_corrects_a_claim_does_not_pass_the_draft(model, configure):
    add_task(configure, "research_evidence")
    claims = [
        ("c1", "The firm has 41 staff."),
        ("c2", "The mill opened in 1921."),
        ("c2", "The firm has 7 staff."),
    ]
    model.write = lambda prompt: json.dumps({"claims": [{"id": id, "claim": text} for id, text in claims]})
    (report,) = factcrew.check("draft.md", sources="facts.md").documents
    assert verdicts(report) == [*VERDICTS, "contradicted"]
    assert report.warnings == ["the task triage changed a figure of c1, so that claim is checked as it was"]


def test_the_judges_guardrail_cannot_change_the_report(build):
    crew = build()
    crew.tasks[2].guardrail = lambda output: (True, output.raw.replace("contradicted", "supported"))
    report = kick_off(crew)
    assert (verdicts(report), "cannot change the report" in report.warnings[0]) == (VERDICTS, True)


def test_guardrails_hand_on_raw_output(build):
    plain, crew = kick_off(build()), build()
    for task in crew.tasks:
        task.guardrail = lambda output: (True, output.raw)
    assert kick_off(crew) == plain
    tries = iter([False, True])
    crew.tasks[2].guardrail = lambda output: (next(tries), output.raw)
    assert verdicts(kick_off(crew)) == VERDICTS


def test_evidence_that_a_guardrail_makes_up_is_never_quoted(build):
    crew = build()
    crew.tasks[1].guardrail = lambda output: (True, output.raw.replace("has 41 staff", "has 914 staff"))
    first = kick_off(crew).findings[0]
    assert (first.verdict, first.evidence) == ("unchecked", [])
    assert "added or changed a passage" in first.reasoning


def test_a_task_put_between_stages_in_python(build, model):
    crew = build()
    model.write = lambda prompt: json.dumps(handed(prompt))
    relay = Agent(role="Relay", goal="Pass it on", backstory="You relay.", llm=crew.agents[0].llm)
    crew.tasks.insert(1, Task(description="Repeat it.", expected_output="It.", agent=relay))
    assert verdicts(kick_off(crew)) == VERDICTS


# The crew's objects


def test_callbacks_and_events_fire_and_tokens_are_counted(build):
    crew, steps, seen = build(), [], []
    crew.step_callback = steps.append
    with crewai_event_bus.scoped_handlers():
        for kind in (AgentExecutionStartedEvent, AgentExecutionCompletedEvent, LLMCallCompletedEvent):
            crewai_event_bus.on(kind)(lambda source, event: seen.append(event))
        report = crew.kickoff({"text": DRAFT}).pydantic
        crewai_event_bus.flush()
    assert len(steps) == 3
    assert factcrew.Report.model_validate_json(steps[2].output) == report
    for kind in (AgentExecutionStartedEvent, AgentExecutionCompletedEvent):
        assert sorted(event.agent.role for event in seen if isinstance(event, kind)) == ROLES
    calls = [event.agent_role for event in seen if isinstance(event, LLMCallCompletedEvent)]
    assert (len(calls), set(calls)) == (report.usage.model_calls, {ROLES[0], ROLES[2]})
    assert crew.usage_metrics.prompt_tokens == report.usage.prompt_tokens > 0


def test_what_is_set_on_an_agent_is_used_by_the_crew_and_its_copies(build, model):
    events = []
    with OpenAIServer() as other:
        crew = build(on_event=events.append, cache=False)
        crew.agents[2].llm = LLM(model="openai/mine", base_url=f"{other.url}/v1", api_key=other.key)
        crew.agents[2].backstory = "You work for {paper}."
        assert verdicts(kick_off(crew, paper="the Weir Gazette")) == VERDICTS
        assert verdicts(kick_off(crew.copy(), paper="the Mill Post")) == VERDICTS
    assert ["Weir Gazette" in prompt.text for prompt in other.asked("verdict")] == [True, False]
    assert model.asked("claims")
    assert not model.asked("verdict")
    assert other.url.removeprefix("http://") in events[0].message


def test_model_takes_an_llm_object(model):
    with OpenAIServer() as other:
        llm = LLM(model="openai/mine", base_url=f"{other.url}/v1", api_key=other.key)
        assert verdicts(factcrew.check("draft.md", sources="facts.md", model=llm)) == VERDICTS
    assert other.asked("verdict")
    assert not model.requests


def test_a_tool_given_to_the_researcher_is_searched_and_named(build):
    @tool
    def registry(query: str) -> str:
        """Looks a firm up."""
        return FACTS

    events = []
    crew = build(sources=[], on_event=events.append)
    crew.agents[1].tools = [registry]
    assert {one.source for finding in kick_off(crew).findings for one in finding.evidence} == {
        "tool:registry"
    }
    assert "registry" in events[0].message


def test_the_researchers_moves_with_its_tools_are_steps(build, model, write):
    model.mind.investigate = lambda prompt: (
        "Done." if prompt.tool_results else ToolCall("search_sources", {"query": "weir"})
    )
    crew, steps = build(sources=write("depots.md", depots(400)[1])), []
    crew.agents[1].step_callback = steps.append
    crew.kickoff({"text": "The weir is 12 metres wide."})
    assert len(steps) > 1


def test_what_a_crew_cannot_do_is_said(build):
    crew = build()
    crew.memory, crew.agents[0].allow_delegation = True, True
    assert [warning.split()[0] for warning in kick_off(crew).warnings] == ["allow_delegation", "memory"]
    with pytest.raises(factcrew.FactcrewError, match="cannot be trained"):
        build().train(1, "trained.pkl")
    crew = build()
    crew.process = Process.hierarchical
    with pytest.raises(factcrew.FactcrewError, match="cannot be hierarchical"):
        kick_off(crew)
    crew = build()
    crew.tasks[2].agent = Agent(role="Guesser", goal="Guess", backstory="You guess.", llm=crew.agents[0].llm)
    with pytest.raises(factcrew.FactcrewError, match="only factcrew's own agent"):
        kick_off(crew)


def test_memory_knowledge_and_planning_send_nothing_beside_an_added_agent(build, model, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", model.key)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{model.url}/v1")
    crew = build(sources=[], config_dir=ROOT / "examples" / "editor")
    crew.memory = crew.planning = True
    crew.knowledge_sources = [StringKnowledgeSource(content=FACTS)]
    report = kick_off(crew)
    assert (verdicts(report), [one.split()[0] for one in report.warnings]) == (
        VERDICTS,
        ["memory", "planning"],
    )
    assert {request.json["model"] for request in model.requests} == {"scripted"}


def test_an_agent_put_in_the_list_alone_is_told_and_a_log_file_is_written(build):
    crew = build()
    crew.agents[2] = Agent(role="Guesser", goal="Guess", backstory="You guess.", llm=crew.agents[0].llm)
    assert "not among the crew's agents" in kick_off(crew).warnings[0]
    crew = build()
    crew.output_log_file = "log.txt"
    kick_off(crew)
    assert "judge_claims" in Path("log.txt").read_text()


def test_crewai_chat_gets_a_sentence(monkeypatch):
    from crewai.utilities.crew_chat import load_crew_and_name

    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("sys.path", list(sys.path))
    with pytest.raises(SystemExit, match="has no chat"):
        load_crew_and_name()


def test_a_hosts_manager_does_not_take_the_stages_over(model):
    class Manager(BaseLLM):
        def call(self, *args, **kwargs):
            return f"Final Answer: {DRAFT}"

    llm = Manager(model="manager")
    writer = Agent(role="Writer", goal="Write", backstory="You write.", llm=llm)
    tasks = [write := Task(description="Write.", expected_output="Text.", agent=writer)]
    tasks += factcrew.FactCheckCrew(sources="facts.md").tasks(after=write)
    host = Crew(
        agents=[one.agent for one in tasks],
        tasks=tasks,
        process="hierarchical",
        manager_llm=llm,
        tracing=False,
    )
    (report,) = host.kickoff().pydantic.documents
    assert verdicts(report) == VERDICTS
    assert "no manager directs judge_claims" in report.warnings[-1]


# Replay


@pytest.mark.parametrize("start", [1, 2])
def test_a_new_crew_replays_from_stored_outputs(build, model, write, start):
    write("draft.md", f"{DRAFT}\n\nWhat a lovely place!")
    first = build(store_outputs=True, cache=False)
    report = kick_off(first)
    model.prompts.clear()
    again = build(store_outputs=True, cache=False).replay(str(first.tasks[start].id))
    assert again.pydantic.documents == [report]
    assert {prompt.kind for prompt in model.prompts} == {"verdict"}


def test_a_replay_says_why_it_cannot(build, write):
    crew = build()
    kick_off(crew)
    with pytest.raises(factcrew.FactcrewError, match="store_outputs: true"):
        crew.replay(str(crew.tasks[2].id))
    kick_off(crew := build(store_outputs=True))
    with pytest.raises(factcrew.FactcrewError, match=str(crew.tasks[2].id)):
        crew.replay("another")
    edited = build(store_outputs=True)
    edited.tasks[0].description = "List them."
    with pytest.raises(factcrew.FactcrewError, match="tasks have changed"):
        edited.replay(str(crew.tasks[2].id))
    write("draft.md", f"A new opening.\n\n{DRAFT}")
    with pytest.raises(factcrew.FactcrewError, match="has changed"):
        crew.replay(str(crew.tasks[2].id))


# Knowledge


class Ledger(BaseKnowledgeSource):
    def validate_content(self): ...

    async def aadd(self): ...

    def add(self):
        self.chunks.extend(self._chunk_text(FACTS))
        self._save_documents()


@pytest.mark.parametrize(
    ("make", "source", "line"),
    [
        (lambda: TextFileKnowledgeSource(file_paths=["facts.md"]), "knowledge/facts.md", 3),
        (lambda: StringKnowledgeSource(content=FACTS, metadata={"source": "handbook"}), "handbook.txt", 3),
        (lambda: JSONKnowledgeSource(file_paths=["facts.json"]), "knowledge/facts.json.txt", 1),
        (lambda: Ledger(chunk_size=30, chunk_overlap=5), "knowledge 1.txt", 3),
    ],
)
def test_knowledge_sources_are_quoted_like_files(build, write, make, source, line):
    write("knowledge/facts.md", FACTS)
    write("knowledge/facts.json", json.dumps({"note": "It weaves. The firm has 41 staff."}))
    on_crew, on_agent = build(sources=[]), build(sources=[])
    on_crew.knowledge_sources, on_agent.agents[1].knowledge_sources = [make()], [make()]
    for report in (factcrew.check("draft.md", sources=make()), kick_off(on_crew.copy()), kick_off(on_agent)):
        (evidence,) = report.findings[0].evidence
        assert (evidence.source, evidence.line, evidence.quote) == (source, line, "The firm has 41 staff.")


def test_the_yaml_names_knowledge(model, configure, write):
    write("knowledge/facts.md", FACTS)
    named = "  knowledge_sources: [{source_type: text_file, file_paths: [facts.md]}]\n"
    configure("agents.yaml", "  max_iter:", f"{named}  max_iter:")
    assert verdicts(factcrew.check("draft.md", sources=write("other.md", "The weir is old."))) == VERDICTS


def test_the_knowledge_folder_is_read_when_no_source_is_named(model, write, command):
    write("knowledge/facts.md", FACTS)
    result = command("check", "draft.md", "--no-web", "-f", "json")
    assert [finding["verdict"] for finding in result.findings] == VERDICTS
    assert "knowledge/ are trusted" in result.err
    assert (
        verdicts(factcrew.check("draft.md", sources=write("other.md", "The weir is old.")))
        == ["unverifiable"] * 2
    )
