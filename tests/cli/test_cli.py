import json
import os
from pathlib import Path

import pytest

from documents.builders import Text, make_pdf
from support import EXAMPLE, ROOT, process

STAFF = "The firm has 41 staff. Its office is in Leeds."
ON_EXAMPLE = (EXAMPLE / "draft.md", "-s", EXAMPLE / "sources")


@pytest.mark.parametrize(
    "arguments", [["--help"], ["check", "--help"], ["check"], ["check", "a.md", "-f", "pdf"]]
)
def test_help_and_argument_errors_import_nothing_heavy(arguments):
    result = process("python", "-X", "importtime", "-m", "factcrew", *arguments)
    imported = {line.split("|")[-1].strip() for line in result.err.splitlines()}
    assert "factcrew.cli" in imported
    assert not imported & {"crewai", "onnxruntime", "numpy", "pydantic"}
    assert result.status == (0 if "--help" in arguments else 2)


@pytest.mark.parametrize(
    ("draft", "status", "strict"),
    [
        ("The firm employs 41 staff.", 0, 0),
        ("The firm has 914 staff.", 1, 1),
        ("The moon is 384,400 km away.", 0, 1),
        ("We think it is lovely.", 0, 1),
    ],
)
def test_exit_status(command, write, draft, status, strict):
    arguments = ("check", write("draft.md", draft), "-s", write("facts.md", STAFF))
    assert (command(*arguments).status, command(*arguments, "--strict").status) == (status, strict)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.md", None, "no such"),
        ("empty.md", b" \n", "empty"),
        ("binary.txt", bytes(range(256)) * 9, "binary"),
        ("cut.pdf", b"%PDF-1.7 cut", "corrupt"),
        ("locked.pdf", make_pdf([Text("Secret.", 72, 700)], password="x"), "password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_draft_exits_2_with_the_cause(command, write, name, content, cause):
    if content:
        write(name, content)
    result = command("check", name, "-s", EXAMPLE / "sources")
    assert (result.status, result.out) == (2, "")
    assert name in result.err
    assert cause in result.err


def test_a_missing_source_is_an_error(command):
    result = command("check", EXAMPLE / "draft.md", "-s", "sorces")
    assert (result.status, "sorces: no such source" in result.err) == (2, True)


def test_one_bad_draft_does_not_lose_the_others(command, write):
    result = command(
        "check", "gone.md", write("b.md", "The firm has 914 staff."), "-s", write("s.md", STAFF), "-f", "json"
    )
    assert result.status == 2
    assert [(entry["path"], entry["outcome"]) for entry in result.json["documents"]] == [
        ("gone.md", "review"),
        ("b.md", "revise"),
    ]


def test_the_report_never_overwrites_the_draft(command, write):
    draft = write("draft.md", "The firm has 914 staff.")
    assert command("check", draft, "-s", EXAMPLE / "sources", "-o", "./draft.md").status == 2
    assert draft.read_text() == "The firm has 914 staff."


def test_the_report_never_overwrites_a_source_in_a_folder(command, write):
    source = write("all/facts.md", STAFF)
    result = command("check", EXAMPLE / "draft.md", "-s", "all", "-o", source)
    assert (result.status, source.read_text()) == (2, STAFF)


def test_a_dotenv_that_is_not_utf_8_is_refused_before_crewai_can_crash_on_it(write):
    write(".env", "# café\r\nFACTCREW_MODEL=local\r\n".encode("utf-16"))
    result = process(
        "factcrew", "check", write("d.md", "The firm employs 41 staff."), "-s", write("s.md", STAFF)
    )
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert result.err.startswith("factcrew: error: .env:") and "save it again as UTF-8" in result.err


def test_a_saved_report_is_no_evidence(command, write):
    arguments = ("check", write("draft.md", "The moon is 12 km away."), "-s", write("all/s.md", STAFF).parent)
    command(*arguments, "-o", "all/report.md")
    assert [finding["verdict"] for finding in command(*arguments, "-f", "json").findings] == ["unverifiable"]


def test_the_terminal_report_puts_the_worst_first(command):
    result = command("check", *ON_EXAMPLE)
    shown = [line.split(": ")[1] for line in result.out.splitlines() if line.startswith(str(EXAMPLE))]
    assert (shown[0], shown[-1]) == ("contradicted", "supported")
    assert "draft.md:8:1: contradicted: The Marram carries 420 passengers\n" in result.out
    assert "  fix    The Marram carries 240 passengers" in result.out
    assert result.out.splitlines()[-1].endswith("Outcome: revise.")
    assert "Judging" in result.err


def test_markup_and_escapes_stay_text_in_reports(command, write):
    claims = write("claims.txt", "The firm <script>x</script> [a](b) \x1b[2J has 914 staff.")
    arguments = ("verify", claims, "-s", write("facts.md", STAFF))
    assert "\x1b" not in "".join(command(*arguments)[1:])
    command(*arguments, "-o", "out/report.md")
    report = Path("out/report.md").read_text(encoding="utf-8")
    assert r"\<script\>x\</script\> \[a\](b)" in report
    assert ("## Summary" in report, "## Conclusion" in report) == (True, True)


@pytest.mark.parametrize(
    ("name", "content", "ids"),
    [
        ("claims.txt", "The firm has 914 staff.\n\nThe firm is based in Leeds.\n", ["c1", "c2"]),
        (
            "claims.csv",
            "id;Claim;note\na;The firm has 914 staff.;x\nb;The firm is based in Leeds.;\n",
            ["a", "b"],
        ),
        (
            "claims.jsonl",
            '{"id": 7, "claim": "The firm has 914 staff."}\n{"claim": "The firm is based in Leeds."}',
            ["7", "c2"],
        ),
    ],
)
def test_verify_gives_one_finding_per_claim(command, write, name, content, ids):
    findings = command("verify", write(name, content), "-s", write("facts.md", STAFF), "-f", "json").findings
    assert [(f["id"], f["verdict"], f["span"]) for f in findings] == [
        (ids[0], "contradicted", None),
        (ids[1], "supported", None),
    ]


def test_given_evidence_is_a_claims_only_source(command, write):
    rows = [
        {"claim": "The firm has 41 staff.", "evidence": texts} for texts in (["The firm has 9 staff."], [])
    ]
    claims = write("claims.jsonl", "\n".join(map(json.dumps, rows)))
    findings = command("verify", claims, "-s", write("facts.md", STAFF), "-f", "json").findings
    assert [finding["verdict"] for finding in findings] == ["contradicted", "unverifiable"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"claim": "x y"}\n{"claim": ', "a.jsonl:2: not valid JSON"),
        ("a.jsonl", '{"text": "x"}', "a.jsonl:1: no claim"),
        ("a.csv", "text,id\nx,1", 'no column is headed "claim"'),
        ("a.txt", "\n", "empty"),
    ],
)
def test_a_bad_claim_list_names_the_place(command, write, name, content, message):
    result = command("verify", write(name, content), "-s", EXAMPLE / "sources")
    assert (result.status, message in result.err) == (2, True)


@pytest.mark.slow
def test_main_py_reads_standard_input(write):
    result = process(
        "python",
        ROOT / "main.py",
        "-",
        "-s",
        write("s.md", STAFF),
        "-f",
        "json",
        stdin="The firm has 914 staff.",
    )
    assert (result.status, result.findings[0]["verdict"]) == (1, "contradicted")


@pytest.mark.slow
def test_run_crew_takes_its_input_from_dotenv_or_a_pipe_or_the_example(write):
    assert "bundled example" in process("run_crew").err
    assert "The Marram carries 240 passengers" in Path("report.md").read_text(encoding="utf-8")
    sources = os.pathsep.join(map(str, (write("s.md", STAFF), EXAMPLE / "sources")))
    write(".env", f"FACTCREW_SOURCES={sources}\n")
    assert "<stdin>:1:1: contradicted" in process("run_crew", stdin="The firm has 914 staff.").out
    write(
        ".env", f"FACTCREW_SOURCES={sources}\nFACTCREW_INPUT={write('d.md', 'The firm employs 41 staff.')}\n"
    )
    assert process("run_crew").status == 0
    assert "Outcome: pass." in Path("report.md").read_text(encoding="utf-8")
