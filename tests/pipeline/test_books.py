"""Long PDFs, files as people save them, and the reports that reviewers pass on."""

import csv
import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import lxml.html
import pytest

import factcrew
from documents.builders import make_docx, make_pdf, make_xlsx, scan_of
from support import EXAMPLE, ROOT, depots, verdicts

pytestmark = pytest.mark.slow

TEXTBOOK = ROOT / "examples" / "textbook"
ON_TEXTBOOK = ("check", TEXTBOOK / "book.pdf", "-s", TEXTBOOK / "reference.pdf")


def test_a_textbook_gets_pages_labels_and_a_brief_per_chapter(command):
    result = command(*ON_TEXTBOOK, "-f", "json")
    places = [
        (f["span"]["page"], f["span"]["page_label"], f["suggested_text"])
        for f in result.findings
        if f["suggested_text"]
    ]
    assert places == [
        (1, "11", "Its deepest pool is 13 metres deep."),
        (2, "12", "Lake Senna was first mapped in 1847."),
    ]
    assert (result.findings[0]["claim"], result.findings[0]["verdict"]) == (
        "The Orvel River is 120 kilometres long.",
        "supported",
    )
    chapters = result.json["documents"][0]["chapters"]
    assert ["Senna" in chapter["brief"]["topic"] for chapter in chapters] == [False, True]
    assert len({finding["id"] for finding in result.findings}) == len(result.findings)


def test_pages(command):
    assert {
        finding["span"]["page"] for finding in command(*ON_TEXTBOOK, "--pages", "2", "-f", "json").findings
    } == {2}
    assert command(*ON_TEXTBOOK, "--pages", "5-2").status == command(*ON_TEXTBOOK, "--pages", "9").status == 2
    assert (
        "only a PDF" in command("check", EXAMPLE / "draft.md", "-s", EXAMPLE / "sources", "--pages", "1").err
    )


def test_a_scanned_page_never_counts_as_checked(write, monkeypatch):
    monkeypatch.setitem(sys.modules, "rapidocr", None)
    draft = write("a.pdf", make_pdf("The firm employs 41 staff.", scan_of("The firm has 9 vans.")))
    (document,) = factcrew.check(draft, sources=write("s.md", "The firm has 41 staff.")).documents
    assert (verdicts(document), document.outcome) == (["supported"], "review")
    assert "2" in document.warnings[0]


def test_a_killed_run_resumes_without_repeating_finished_claims(model, write, command):
    model.latency = 0.2
    draft, source = depots(60)
    arguments = ["check", write("d.md", draft), "-s", write("s.md", source)]
    with subprocess.Popen(
        [sys.executable, "-m", "factcrew", *arguments], stderr=subprocess.PIPE, text=True
    ) as run:
        lines = (line.partition("supported: ")[2].strip() for line in run.stderr if "supported: " in line)
        finished = {next(lines) for _ in range(10)}
        run.send_signal(signal.SIGKILL)
    model.latency, model.prompts = 0, []
    result = command(*arguments, "-f", "json")
    assert [finding["verdict"] for finding in result.findings] == ["supported"] * 60
    assert not finished & {claim for prompt in model.asked("verdict") for claim in prompt.claims}
    assert " left" in result.err


def test_the_errata_sheet_holds_no_formula(command, write):
    claims = [
        {"id": "@x", "claim": text, "evidence": ["-41 is the count; =1+1"]}
        for text in ("=SUM(A1) is 914 café", "\t+1 is 9")
    ]
    command("verify", write("c.jsonl", "\n".join(map(json.dumps, claims))), "-o", "errata.csv")
    data = Path("errata.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
    assert sorted(row["claim"] for row in rows) == ["'+1 is 9", "'=SUM(A1) is 914 café"]
    assert not any(cell.startswith(tuple("=+-@\t")) for row in rows for cell in row.values())


def test_the_html_report_marks_the_draft_and_loads_nothing(command, write):
    text = (EXAMPLE / "draft.md").read_text(
        encoding="utf-8"
    ) + "\nThe hull has 3 `<script>alert(1)</script>` plates."
    page = lxml.html.fromstring(
        command("check", write("d.md", text), "-s", EXAMPLE / "sources", "-f", "html").out
    )
    assert "The Marram carries 420 passengers" in [
        mark.text for mark in page.xpath("//mark[@class='contradicted']")
    ]
    assert "Pack a warm coat" in page.text_content()
    assert not page.xpath("//script | //link | //*[@src]")
    assert {link.get("href")[1:] for link in page.xpath("//a")} == {
        card.get("id") for card in page.xpath("//details")
    }


def test_files_as_people_save_them(command):
    saved = ROOT / "examples" / "as-saved"
    findings = command("check", saved / "notice.TXT", "-s", saved / "prices.csv", "-f", "json").findings
    assert [(finding["verdict"], finding["suggested_text"]) for finding in findings] == [
        ("supported", None),
        ("contradicted", "and a croissant\r\ncosts €2.60."),
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "s.xlsx",
            make_xlsx(
                {"Fees": [["Fees of 2026"], [], ["Plan", "Fee (USD)"], ["Student", 5], ["Standard", 9]]}
            ),
        ),
        ("s.docx", make_docx([["Plan", "Fee"], ["Student", "$5"], ["Standard", "$9"]])),
        ("s.CSV", "Plan\tFee (USD)\r\nStudent\t5\r\n\t\r\nStandard\t9\r\n".encode("utf-16")),
        ("s.rst", b"======== ===\nPlan     Fee\n======== ===\nStudent  $5\nStandard $9\n======== ===\n"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_table_gives_the_same_verdicts_in_any_format(check, name, content):
    document = check("The Student plan's fee is\u00a0$5. The Standard plan's\nfee is $5.", {name: content})
    assert verdicts(document) == ["supported", "contradicted"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_yaml_in_any_encoding(command, write, encoding):
    command("init", "café")
    agents = Path("café/config/agents.yaml")
    agents.write_bytes(
        agents.read_text().replace("Fact-Check Judge", "Rédactrice").replace("\n", "\r\n").encode(encoding)
    )
    write(".env", "FACTCREW_CONFIG_DIR=café/config\r\n".encode("utf-8-sig"))
    assert factcrew.FactCheckCrew().crew().agents[2].role == "Rédactrice"


@pytest.mark.parametrize(
    "text",
    [
        "Die Firma hat 914 Mitarbeiter und ihren Sitz in der Stadt Leeds.",
        "この会社には914人の従業員がいて、本社はリーズにあります。",
    ],
)
def test_a_draft_that_is_not_english_is_not_guessed_at(check, text):
    document = check(text, "The firm has 41 staff.")
    assert verdicts(document) == ["unchecked"]
    assert "not English" in document.warnings[0]
