"""factcrew in the projects that `crewai create crew` makes: by default one in JSON, with --classic one in Python."""

import os
import subprocess
import sys
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import pytest
import tomli
from click.testing import CliRunner
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from servers.chat import OpenAIServer
from support import EXAMPLE, ROOT

WRONG, RIGHT = (f"The Marram carries {count} passengers." for count in (420, 240))
SOURCES = f"sources=[{str(EXAMPLE / 'sources')!r}], model='local', web=False"


class Author(OpenAIServer):
    """Has the figure wrong until it is shown the source."""

    @property
    def environment(self):
        return {"MODEL": "openai/gpt-4o", "OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": self.key}

    def think(self, prompt):
        self.prompts.append(prompt)
        return RIGHT if "240 passengers" in prompt.text else WRONG


@pytest.fixture
def author(serve):
    return serve(Author())


@pytest.fixture
def create(monkeypatch):
    for name in ("CREWAI_DISABLE_TELEMETRY", "CREWAI_DISABLE_VERSION_CHECK", "CREWAI_DMN"):
        monkeypatch.setenv(name, "true")  # The last has the command ask no questions.

    def create(*flags):
        from crewai_cli.cli import crewai

        done = CliRunner().invoke(crewai, ["create", "crew", "newsroom", "--skip-provider", *flags])
        assert done.exit_code == 0, done.output
        monkeypatch.chdir("newsroom")
        monkeypatch.syspath_prepend(Path("src").resolve())

    yield create
    for name in [name for name in sys.modules if name.partition(".")[0] == "newsroom"]:
        del sys.modules[name]


def edit(file, old, new):
    text = Path(file).read_text(encoding="utf-8")
    assert old in text
    Path(file).write_text(text.replace(old, new, 1), encoding="utf-8")


def add_to_classic(old, new):
    edit("src/newsroom/crew.py", "from crewai import", "import factcrew\nfrom crewai import")
    edit("src/newsroom/crew.py", old, new)


def add_guardrail():
    add_to_classic("output_file=", f"guardrail=factcrew.fact_check_guardrail({SOURCES}), output_file=")


@pytest.mark.parametrize("flags", [[], ["--classic"]])
def test_the_templates_requirements_agree_with_ours(create, flags):
    create(*flags)
    host, own = (tomli.loads((top / "pyproject.toml").read_text())["project"] for top in (Path(), ROOT))
    pythons = [f"3.{minor}.0" for minor in range(8, 20)]
    wanted, offered = (set(SpecifierSet(one["requires-python"]).filter(pythons)) for one in (host, own))
    assert wanted and wanted <= offered
    pins = [Requirement(one) for one in (*host["dependencies"], *own["dependencies"])]
    assert [version("crewai") in pin.specifier for pin in pins if pin.name == "crewai"] == [True, True]


def test_the_guardrail_in_the_classic_crew(create, author):
    create("--classic")
    add_guardrail()
    import_module("newsroom.main").run()
    assert Path("report.md").read_text() == RIGHT
    assert "certified to carry 240 passengers" in author.prompts[-1].text


@pytest.mark.parametrize("folder", [".", "src/newsroom"])
def test_the_tasks_in_the_classic_crew_beside_its_own_yaml(create, author, folder):
    create("--classic")
    checks = f"checks = factcrew.FactCheckCrew({SOURCES}).tasks(self.tasks[-1])"
    add_to_classic("agents=self.agents,", "agents=[*self.agents, *(one.agent for one in checks)],")
    edit("src/newsroom/crew.py", "tasks=self.tasks,", "tasks=[*self.tasks, *checks],")
    edit("src/newsroom/crew.py", "return Crew(", f"{checks}\n        return Crew(")
    os.chdir(folder)
    crew = import_module("newsroom.crew").Newsroom().crew()
    (finding,) = crew.kickoff(inputs={"topic": "Ferries", "current_year": "2026"}).pydantic.findings
    assert (finding.verdict, finding.suggested_text) == ("contradicted", RIGHT)
    assert len(author.prompts) == 2  # the host's own two tasks


def test_the_guardrail_in_the_json_crew(create, author, write):
    from crewai.project.crew_loader import load_crew

    create()
    write("tools/facts.py", f"import factcrew\n\nguardrail = factcrew.fact_check_guardrail({SOURCES})\n")
    edit("crew.jsonc", '"agent":', '"guardrail": {"python": "tools.facts.guardrail"}, "agent":')
    edit("crew.jsonc", '"memory": true', '"memory": false')  # The stand-in has no embeddings.
    assert load_crew(Path("crew.jsonc"))[0].kickoff().raw == RIGHT
    assert len(author.prompts) == 2


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.live
def test_uv_adds_the_wheel_and_crewai_still_runs_the_hosts_crew(create, author, monkeypatch, tmp_path):
    """Needs a package index. FACTCREW_TEST_PYTHON names the host's interpreter."""
    for name in ("PYTHONPATH", "VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("UV_PYTHON", os.environ.get("FACTCREW_TEST_PYTHON", sys.executable))
    run("uv", "build", "--wheel", "--out-dir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    create("--classic")
    run("uv", "add", wheel, "transformers>=4.50,<5")

    Path("draft.md").write_text(RIGHT)
    checked = run("uv", "run", "factcrew", "check", "draft.md", "-s", EXAMPLE / "sources", "--model=local")
    assert "1 claim: 1 supported" in checked

    add_guardrail()
    for last in ("factcrew", "newsroom"):
        run("uv", "sync", "--reinstall-package", last)
        assert f"from {last}." in Path(".venv/bin/run_crew").read_text()
        assert "Reporting Analyst" in run("uv", "run", "crewai", "run")
        assert Path("report.md").read_text() == RIGHT
        Path("report.md").unlink()

    run("uv", "remove", "factcrew")
    assert "from newsroom." in Path(".venv/bin/run_crew").read_text()
