"""What a pull request sees: formats for machines, markers, the baseline, project defaults and the hook."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support import ROOT, process

STAFF = "The firm has 41 staff. Its office is in Leeds."


@pytest.fixture
def run(command, write):
    write("facts.md", STAFF)
    return lambda text, *more, name="docs/a.md": command("check", write(name, text), "-s", "facts.md", *more)


def test_concise(run):
    (line,) = run(
        "# Notes\n\nHello! The firm has 914 staff. The firm is based in Leeds.", "-f", "concise"
    ).out.splitlines()
    assert line.startswith("docs/a.md:3:8: contradicted: ")
    assert line.endswith('Fix: "The firm has 41 staff."')


def test_github_annotations_escape_what_would_be_read_as_a_command(run):
    (line,) = run(
        "The firm has 914\nstaff ::error:: in all%.", "-f", "github", name="a,b:c.md"
    ).out.splitlines()
    assert re.match(r"::\w+ file=a%2Cb%3Ac.md,line=1,endLine=2,title=factcrew%3A \w+::", line)
    assert run("The firm has 914 staff.", "-f", "github").out.startswith("::error file=docs/a.md,")
    assert "all%25" in line


def test_sarif_has_a_result_per_flagged_claim_with_a_lasting_fingerprint(run):
    def results(text):
        run(text, "-o", "out.sarif", name="my docs/a.md")
        (log,) = json.loads(Path("out.sarif").read_text(encoding="utf-8"))["runs"]
        assert all(
            {"id", "shortDescription", "fullDescription", "help"} <= rule.keys()
            for rule in log["tool"]["driver"]["rules"]
        )
        return log["results"]

    (result,) = results("The firm has 914 staff. The moon has 7 lakes.")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20docs/a.md"},
        "region": {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 24},
    }
    assert (
        results("Hello!\n\nThe firm has 914 staff.")[0]["partialFingerprints"]
        == result["partialFingerprints"]
    )
    on_one_line = results("The firm has 914 staff. The firm has 915 staff.")
    assert len({one["partialFingerprints"]["primaryLocationLineHash"] for one in on_one_line}) == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.md",
            "<!-- factcrew off -->\nThe firm has 900 staff.\n<!-- factcrew on -->\n\nThe firm has 914 staff.",
        ),
        (
            "a.md",
            "Hi! <!-- factcrew off --> The firm has 900 staff. <!-- factcrew on --> The firm has 914 staff.",
        ),
        (
            "a.md",
            "```\n<!-- factcrew off -->\n```\n\nType `<!-- factcrew off -->`!\n\nThe firm has 914 staff.",
        ),
        ("a.html", "<p>The firm has 914 staff.</p><!-- factcrew off --><p>The firm has 900 staff.</p>"),
        ("a.rst", "The firm has 914 staff.\n\n.. factcrew off\n\nThe firm has 900 staff.\n"),
    ],
)
def test_markers_switch_checking_off_and_on(run, name, text):
    claims = [finding["claim"] for finding in run(text, "-f", "json", name=name).findings]
    assert [claim for claim in claims if "staff" in claim] == ["The firm has 914 staff."]


def test_a_baseline_survives_edits_elsewhere_and_reports_unused_entries(run):
    baseline = ("--baseline", "accepted.json")
    assert "--update-baseline writes one" in run("The firm has 914 staff.", *baseline).err
    assert run("The firm has 914 staff.", *baseline, "--update-baseline").status == 0
    assert run("# New\n\nHello!\n\nThe firm has\n914 staff.", *baseline, "-f", "concise")[:2] == (0, "")
    assert run("The firm has 914 staff.\n\nThe firm has 914 staff.", *baseline).status == 1
    changed = run("The firm has 915 staff.", *baseline)
    assert (changed.status, "unused entry" in changed.err) == (1, True)
    assert "unused" not in run("The firm employs 41 staff.", *baseline, name="other.md").err


def test_a_baseline_of_the_first_format_opens(run, write):
    entry = {"path": "docs/a.md", "text": "The firm has 914 staff.", "verdict": "contradicted"}
    write("accepted.json", json.dumps({"version": 1, "accepted": [entry]}))
    assert run("The firm has 914 staff.", "--baseline", "accepted.json").status == 0


@pytest.mark.parametrize(
    ("draft", "text"),
    [
        ("The firm is based in Leeds, and it has **914** staff.", "it has **914** staff."),
        ("The firm has 914 staff, and it is based in Leeds.", "The firm has 914 staff"),
        (
            "The firm, which is based in Leeds, has 914 staff.",
            "The firm, which is based in Leeds, has 914 staff.",
        ),
    ],
)
def test_a_baseline_holds_although_its_claims_were_cut_otherwise(run, write, draft, text):
    entry = {"path": "docs/a.md", "text": text, "verdict": "imprecise"}
    write("accepted.json", json.dumps({"version": 1, "accepted": [entry]}))
    accepted = run(draft, "--baseline", "accepted.json")
    assert (run(draft).status, accepted.status, "unused" in accepted.err) == (1, 0, False)
    assert run(draft.replace("914", "915"), "--baseline", "accepted.json").status == 1
    assert run(f"{draft}\n\n# Again\n\n{draft}", "--baseline", "accepted.json").status == 1


def test_a_baseline_does_not_guess_between_two_sentences_that_have_its_words(run, write):
    entry = {"path": "docs/a.md", "text": "914 staff", "verdict": "contradicted"}
    write("accepted.json", json.dumps({"version": 1, "accepted": [entry]}))
    draft = "The firm employs 914 staff.\n\nThe firm has 914 staff."
    findings = run(draft, "--baseline", "accepted.json", "-f", "json").json["documents"][0]["findings"]
    assert [(one["verdict"], one["accepted"]) for one in findings] == [("contradicted", False)] * 2


@pytest.mark.parametrize(("name", "table"), [("pyproject.toml", "[tool.factcrew]\n"), ("factcrew.toml", "")])
def test_project_defaults_apply_from_a_subfolder_and_yield_to_options(
    command, write, monkeypatch, name, table
):
    write("facts/staff.md", STAFF)
    write(name, f'{table}sources = ["facts"]\nstrict = true\nmodel = "local"\n')
    monkeypatch.chdir(write("docs/a.md", "The moon has 7 lakes.").parent)
    assert (command("check", "a.md").status, command("check", "a.md", "--no-strict").status) == (1, 0)
    write(f"../{name}", f"{table}sorces = []\n")
    assert 'did you mean "sources"?' in command("check", "a.md").err


def git(*arguments):
    subprocess.run(["git", *arguments], check=True, capture_output=True)


@pytest.mark.parametrize("install", [False, pytest.param(True, marks=pytest.mark.live)])
@pytest.mark.slow
def test_the_hook_under_real_pre_commit(write, monkeypatch, tmp_path, install):
    """With `install`, pre-commit builds the hook's own environment, which needs a package index."""
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    repository = {"repo": "local", "hooks": [hook | {"language": "system"}]}
    if install:
        revision = subprocess.check_output(["git", "-C", ROOT, "rev-parse", "HEAD"], text=True).strip()
        repository = {"repo": str(ROOT), "rev": revision, "hooks": [{"id": "factcrew"}]}
    else:
        monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / ".hooks"))
    write(".pre-commit-config.yaml", yaml.safe_dump({"repos": [repository]}))
    write("factcrew.toml", f'sources = ["{write("facts.txt", STAFF)}"]')
    write("README.md", "The firm has 914 staff.")
    git("init")
    git("add", "README.md", ".pre-commit-config.yaml")
    result = process("pre-commit", "run", timeout=1800)
    assert (result.status, "README.md:1:1: contradicted" in result.out) == (1, True)
    shutil.rmtree(".hooks")
