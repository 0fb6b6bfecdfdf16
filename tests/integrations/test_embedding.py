"""factcrew inside other programs: a scripted writer, and the real local engine."""

import asyncio
import gc
import logging
import os
import runpy
import sys

import pytest
from crewai.tasks.task_output import TaskOutput

import factcrew
from servers.chat import OpenAIServer, ToolCall
from support import EXAMPLE, ROOT, until, verdicts

WRONG, RIGHT = (f"The Marram was launched in 2019. It carries {count} passengers." for count in (420, 240))
SOURCES = [EXAMPLE / "sources"]


class Writer(OpenAIServer):
    """Writes `draft` until it is told the right figure."""

    draft = WRONG

    @property
    def environment(self):
        return {
            "MODEL": "openai/gpt-4o",
            "OPENAI_BASE_URL": f"{self.url}/v1",
            "OPENAI_API_KEY": self.key,
            "FACTCREW_MODEL": "local",
        }

    def think(self, prompt):
        self.prompts.append(prompt)
        if prompt.tools and not prompt.tool_results:
            return ToolCall("fact_check", {"text": self.draft})
        return RIGHT if "240 passengers" in prompt.text else self.draft


@pytest.fixture
def writer(serve):
    return serve(Writer())


@pytest.fixture
def example(writer, write, capsys, monkeypatch):
    """Runs an example inside a host project that has YAML of its own."""
    write("config/agents.yaml", "writer:\n  role: Not factcrew's\n")
    monkeypatch.syspath_prepend(ROOT / "examples" / "embedding")

    def example(name):
        runpy.run_path(str(ROOT / "examples" / "embedding" / name))
        return capsys.readouterr().out

    return example


def test_the_guardrail_sends_the_task_back(example, writer):
    assert RIGHT in example("guardrail.py")
    assert "certified to carry 240 passengers" in writer.prompts[-1].text


def test_the_tool_answers_briefly(example, writer):
    assert RIGHT in example("tool.py")
    (answer,) = writer.prompts[-1].tool_results
    assert 'Write: "It carries 240 passengers."' in answer
    assert len(answer) < 400


def test_the_appended_crew_checks_the_writers_output(example, writer):
    assert example("appended_crew.py").splitlines() == [
        "supported: The Marram was launched in 2019.",
        "contradicted: It carries 420 passengers.",
    ]
    assert len(writer.requests) == 1


@pytest.mark.parametrize(
    ("draft", "ending"),
    [
        (RIGHT, f"Approved: {RIGHT}"),
        (WRONG, f"Approved: {RIGHT}"),
        ("The moon has 7 lakes.", "For an editor: The moon"),
    ],
)
def test_the_flow_routes_on_the_outcome(example, writer, draft, ending):
    writer.draft = draft
    assert any(line.startswith(ending) for line in example("flow.py").splitlines())


@pytest.mark.parametrize(
    ("text", "options", "passes"),
    [
        ("The moon has 7 lakes.", {}, True),
        ("The moon has 7 lakes.", {"strict": True}, False),
        (RIGHT, {"max_seconds": 0}, False),
        (f"<!-- factcrew off -->\n\n{WRONG}", {}, False),
        ("", {}, False),
    ],
)
def test_the_guardrail_fails_closed(text, options, passes):
    guardrail = factcrew.fact_check_guardrail(sources=SOURCES, **options)
    assert guardrail(TaskOutput(description="Write", raw=text, agent="Writer"))[0] is passes


def test_checks_run_side_by_side_in_an_event_loop(write):
    async def main():
        counts = range(11, 15)
        sources = [write(f"{count}.md", f"The firm has {count} staff.") for count in counts]
        reports = await asyncio.gather(
            *(factcrew.acheck_text("The firm has 900 staff.", sources=one) for one in sources)
        )
        assert [report.findings[0].suggested_text for report in reports] == [
            f"The firm has {n} staff." for n in counts
        ]
        assert verdicts(await factcrew.acheck(write("d.md", RIGHT), sources=SOURCES)) == ["supported"] * 2
        assert verdicts(factcrew.check_text(RIGHT, sources=SOURCES)) == ["supported"] * 2

    asyncio.run(main())


def test_the_hosts_state_is_left_alone_and_nothing_piles_up(capfd):
    from crewai.events.event_listener import EventListener

    def state():
        logs = list(logging.root.handlers), logging.root.level
        return dict(os.environ), logs, sys.stdout, gc.get_threshold(), EventListener().formatter.verbose

    def alive():
        gc.collect()
        return sum(
            type(thing).__name__ in ("Resources", "OpenDraft", "StageAgent", "Draft")
            for thing in gc.get_objects()
        )

    listener = EventListener()
    listener.verbose = listener.formatter.verbose = True
    try:
        before, others = state(), alive()
        for _ in range(10):
            factcrew.check_text(WRONG, sources=SOURCES)
        # CrewAI announces a kickoff's end on a thread of its own, which holds the crew until then.
        until(lambda: alive() <= others)
        assert state() == before
    finally:
        listener.verbose = listener.formatter.verbose = False
    assert capfd.readouterr() == ("", "")


class Archive:
    name = "the archive"

    def search(self, query):
        if "7 lakes" in query:
            raise TimeoutError("no answer")
        return [
            {
                "source": "archive://17",
                "title": "Staff",
                "text": "The firm has 41 staff.",
                "date": "2024-05-01",
            }
        ]


def test_a_source_of_the_users_own():
    events = []
    report = factcrew.check_text(
        "The firm has 914 staff.\n\nThe moon has 7 lakes.", sources=[Archive()], on_event=events.append
    )
    assert "the archive" in events[0].message
    assert verdicts(report) == ["contradicted", "unchecked"]
    assert [(e.source, e.date) for e in report.findings[0].evidence] == [("archive://17", "2024-05-01")]


TOOLS = '''
from crewai.tools import tool

@tool
def registry(topic: str) -> dict:
    """Looks a firm up."""
    return {"query": topic, "results": [{"body": "The firm has 41 staff at its only office."}]}
'''


def test_the_yaml_names_a_tool_for_the_local_researcher(configure, write, caplog):
    configure("agents.yaml", "  max_iter:", "  tools: [my_tools.py:registry]\n  max_iter:")
    write("config/my_tools.py", TOOLS)
    with caplog.at_level(logging.INFO, "factcrew"):
        (finding,) = factcrew.check_text("The firm has 914 staff.").findings
    assert (finding.verdict, finding.evidence[0].source) == ("contradicted", "tool:registry")
    assert "41 staff" in caplog.text


def test_a_chat_researcher_uses_one_of_crewai_tools(configure, write, model):
    write("notes.txt", "The firm has 41 staff.")
    configure(
        "agents.yaml",
        "  max_iter:",
        "  tools:\n    - name: FileReadTool\n      args: {file_path: notes.txt}\n  max_iter:",
    )
    model.mind.investigate = lambda prompt: (
        "Done." if prompt.tool_results else ToolCall(prompt.tools[-1], {"file_path": "notes.txt"})
    )
    (finding,) = factcrew.check_text("The firm has 914 staff.").findings
    assert (finding.verdict, finding.evidence[0].quote) == ("contradicted", "The firm has 41 staff.")


def test_a_tool_that_cannot_be_made_is_a_clear_error(configure):
    configure("agents.yaml", "  max_iter:", "  tools: [nowhere:Tool]\n  max_iter:")
    with pytest.raises(factcrew.FactcrewError, match=r'agents\.yaml: cannot make "nowhere:Tool"'):
        factcrew.check_text("The firm has 914 staff.")
