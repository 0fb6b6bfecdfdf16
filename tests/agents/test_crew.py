import os
from pathlib import Path

import crewai
import pytest

import factcrew
from support import EXAMPLE

ROLES = ["Claim Extraction Specialist", "Evidence Search Researcher", "Fact-Check Judge"]


def test_it_is_a_sequential_crew_that_hands_on_pydantic_outputs(capfd):
    crew = factcrew.FactCheckCrew(sources=[EXAMPLE / "sources"]).crew()
    assert isinstance(crew, crewai.Crew)
    assert (crew.process, [agent.role for agent in crew.agents]) == (crewai.Process.sequential, ROLES)
    output = crew.kickoff(inputs={"document": str(EXAMPLE / "draft.md")})
    claims, research, report = (task.pydantic for task in output.tasks_output)
    assert [dossier.claim for dossier in research.dossiers] == claims.claims
    assert isinstance(report, factcrew.Report)
    assert [finding.id for finding in report.findings] == [claim.id for claim in claims.claims]
    assert capfd.readouterr().out == ""


def test_a_plain_kickoff_agrees_with_a_check_in_sections(write):
    draft = write("long.md", (EXAMPLE / "draft.md").read_text(encoding="utf-8") * 3)
    events = []
    checked = factcrew.check(draft, sources=[EXAMPLE / "sources"], on_event=events.append)
    assert sum((event.step, event.status) == ("extract", "started") for event in events) > 1
    crew = factcrew.FactCheckCrew(sources=[EXAMPLE / "sources"]).crew()
    assert crew.kickoff(inputs={"document": draft}).pydantic.documents == checked.documents


def test_copies_of_the_crew_work_and_store_no_draft(write, monkeypatch):
    monkeypatch.delenv("CREWAI_DISABLE_TELEMETRY")
    crew = factcrew.FactCheckCrew(sources=[write("facts.md", "The firm has 41 staff.")], cache=False).crew()
    crew.kickoff(inputs={"text": "The firm has 9140 staff."})
    outputs = crew.kickoff_for_each([{"text": f"The firm employs {count} staff."} for count in (9140, 41)])
    assert [output.pydantic.documents[0].outcome for output in outputs] == ["revise", "pass"]
    stored = [
        file for name in ("XDG_DATA_HOME", "FACTCREW_HOME") for file in Path(os.environ[name]).rglob("*")
    ]
    assert not any(file.is_file() and b"9140" in file.read_bytes() for file in stored)
    assert os.environ["CREWAI_DISABLE_TELEMETRY"] == "true"


def test_a_kickoff_without_a_draft_says_what_to_give():
    with pytest.raises(factcrew.FactcrewError, match="document"):
        factcrew.FactCheckCrew(sources=[EXAMPLE / "sources"]).crew().kickoff()


def test_edited_yaml_is_used_but_never_the_working_folders(command, monkeypatch):
    assert command("init").status == 0
    agents = Path("config/agents.yaml")
    agents.write_text(agents.read_text().replace("Fact-Check Judge", "Night Editor"))
    assert "Kept" in command("init").out
    assert factcrew.FactCheckCrew().crew().agents[2].role == "Fact-Check Judge"
    assert factcrew.FactCheckCrew(config_dir="config").crew().agents[2].role == "Night Editor"
    monkeypatch.setenv("FACTCREW_CONFIG_DIR", "config")
    assert factcrew.FactCheckCrew().crew().agents[2].role == "Night Editor"


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("agents.yaml", "  backstory:", "  backstroy:", 'did you mean "backstory"?'),
        ("agents.yaml", "fact_check_judge:", "fact_judge:", 'did you mean "fact_check_judge"?'),
        ("agents.yaml", "  role: Fact-Check Judge", "  role:", '"role" in fact_check_judge is empty'),
        ("agents.yaml", "  role: Fact-Check Judge", "  role: [a, b]", "make it text"),
        ("agents.yaml", "  role: Fact-Check Judge", "  role: Judge: strict", "not valid YAML"),
        ("agents.yaml", "fact_check_judge:", "evidence_search_researcher: ", "given twice"),
        ("tasks.yaml", "  agent: fact_check_judge", "  agent: judge", "fact_check_judge"),
        ("settings.yaml", "  reranker:", "  rerankr:", 'did you mean "reranker"?'),
    ],
)
def test_a_mistake_in_the_yaml_gets_file_line_and_remedy(command, file, old, new, message):
    command("init")
    path = Path("config", file)
    text = path.read_text()
    path.write_text(text.replace(old, new, 1))
    result = command("check", EXAMPLE / "draft.md", "-s", EXAMPLE / "sources", "--config-dir", "config")
    assert result.status == 2
    assert f"{path}:{text[: text.index(old)].count(chr(10)) + 1}: " in result.err
    assert message in result.err
