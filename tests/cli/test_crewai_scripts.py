"""The scripts behind `crewai replay`, `crewai test` and `crewai train`."""

import json
import sys
from pathlib import Path

import pytest
from crewai_cli.task_outputs import load_task_outputs

from factcrew import cli
from support import Result


@pytest.fixture
def script(capfd, write):
    write("facts.md", "The firm has 41 staff. Most are weavers.")
    write("draft.md", "The firm has 914 staff.")

    def script(name, *arguments):
        capfd.readouterr()
        return Result(cli.run(arguments, name), *capfd.readouterr())

    return script


def test_replay_starts_from_a_task_that_crewai_lists(script, model, configure, monkeypatch):
    monkeypatch.setenv("FACTCREW_INPUT", "draft.md")
    monkeypatch.setenv("FACTCREW_SOURCES", "facts.md")
    assert script("run_crew").status == 0
    assert load_task_outputs() == []
    assert "store_outputs: true" in script("replay", "any").err
    configure("settings.yaml", "store_outputs: false", "store_outputs: true")
    first = script("run_crew")
    Path("report.md").unlink()
    monkeypatch.delenv("FACTCREW_SOURCES")
    again = script("replay", load_task_outputs()[1]["task_id"])
    assert (again.status, again.out) == (0, first.out)
    assert "The firm has 41 staff." in Path("report.md").read_text()


def test_test_scores_the_crew(script, model, write, monkeypatch):
    assert "FACTCREW_CASES" in script("test", "3", "gpt-4o").err
    write("cases/firm/document.md", "The firm has 914 staff.")
    write("cases/firm/sources/facts.md", "The firm has 41 staff. Most are weavers.")
    write("cases/firm/expected.json", json.dumps([{"quote": "914 staff", "verdict": "contradicted"}]))
    monkeypatch.setenv("FACTCREW_CASES", "cases")
    result = script("test", "3", "gpt-4o")
    assert result.status == 0
    assert ["caught", "1.000"] in map(str.split, result.out.splitlines())


def test_train_says_that_it_cannot(script):
    result = script("train", "3", "trained.pkl")
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert "cannot be trained" in result.err


def test_a_hosts_script_of_the_same_name_is_run_instead(write, monkeypatch, capsys):
    write("site/host-1.0.dist-info/METADATA", "Name: host\nVersion: 1.0\n")
    write("site/host-1.0.dist-info/entry_points.txt", "[console_scripts]\nrun_crew = hosts_own_main:run\n")
    write("site/hosts_own_main.py", "def run():\n    print('the host ran')\n")
    monkeypatch.setattr(sys, "path", [*sys.path, str(Path("site").resolve())])
    with pytest.raises(SystemExit):
        cli.run_crew()
    assert capsys.readouterr().out == "the host ran\n"
