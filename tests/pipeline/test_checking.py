"""What must hold for any check with the local engine."""

import os
from pathlib import Path

import pytest

import factcrew
from documents.builders import make_docx
from support import EXAMPLE, verdicts

STAFF = "The firm has 41 staff. Its office is in Leeds."


def test_a_wrong_figure_is_contradicted_with_its_quote_and_fix(check):
    (finding,) = check("The firm has 914 staff.", STAFF).findings
    assert (finding.verdict, finding.action) == ("contradicted", "REPLACE")
    assert finding.suggested_text == "The firm has 41 staff."
    assert [(e.source, e.line, e.stance, e.quote) for e in finding.evidence] == [
        (str(Path("sources/facts.md")), 1, "contradicts", "The firm has 41 staff.")
    ]


@pytest.mark.parametrize(
    "claim", ["The firm owns 12 lorries.", "The firm sells bread.", "Mount Orvel is 3,100 metres high."]
)
def test_silence_is_unverifiable(check, claim):
    assert verdicts(check(claim, f"{STAFF} The firm makes bicycles.")) == ["unverifiable"]


@pytest.mark.parametrize(
    ("name", "copy"),
    [
        ("notes.md", "The firm has 914 staff. It owns 12 lorries."),
        ("notes.html", "<p>The firm has <b>914</b> staff.\nIt owns 12 lorries.</p>"),
    ],
)
def test_a_copy_of_the_draft_is_no_evidence(check, name, copy):
    document = check("The firm has 914 staff. It owns 12 lorries.", {"facts.md": STAFF, name: copy})
    assert verdicts(document) == ["contradicted", "unverifiable"]
    assert any(name in warning and "copy" in warning for warning in document.warnings)


def test_the_draft_in_its_own_sources_folder_is_no_evidence(write):
    draft = write("all/draft.md", "The firm has 914 staff.")
    (document,) = factcrew.check(draft, sources=["all"]).documents
    assert verdicts(document) == ["unverifiable"]
    assert "draft itself" in document.warnings[0]


def test_a_source_that_the_draft_follows_closely_is_still_evidence(check):
    lines = [
        f"Depot {name} holds {count} crates."
        for count, name in enumerate(("Ash", "Birch", "Cedar", "Elm"), 11)
    ]
    document = check(" ".join(lines).replace("14", "41"), " ".join(lines))
    assert verdicts(document) == ["supported"] * 3 + ["contradicted"]


@pytest.mark.parametrize(
    "source",
    [
        "## Student plan\n\nThe fee is $5.\n\n## Standard plan\n\nThe fee is $9.",
        "| Plan | Fee |\n|---|---|\n| Student | $5 |\n| Standard | $9 |",
        "The Standard plan costs $9. The Student plan costs $5.",
    ],
)
def test_a_heading_sets_the_scope(check, source):
    document = check("## Student plan\n\nThe fee is $5.\n\n## Standard plan\n\nThe fee is $5.\n", source)
    assert verdicts(document) == ["supported", "contradicted"]


def test_offsets_count_code_points(check):
    draft = "# Café 🎉\r\n\r\n東京 🎉 é! The firm has **914**\r\nstaff.\r\n"
    finding = check(draft, STAFF).findings[-1]
    span = finding.span
    assert draft[span.start : span.end] == span.text == "The firm has **914**\r\nstaff."
    assert (span.line, span.column) == (3, 9)
    assert finding.suggested_text == "The firm has **41**\r\nstaff."


def test_braces_pass_through(write):
    text = 'The route /users/{id} returns {"limit": 50} for {document} within 20 ms.'
    crew = factcrew.FactCheckCrew(sources=[write("api.md", STAFF)]).crew()
    (finding,) = crew.kickoff(inputs={"text": text}).pydantic.findings
    assert finding.span.text == finding.claim == text


def test_opinions_alone_never_pass(check):
    document = check("We think the logo is lovely. Try it yourself! Who could resist?", STAFF)
    assert (document.outcome, document.findings) == ("review", [])
    assert "no claim was found" in document.warnings[0]


def test_a_rerun_agrees_and_an_edit_changes_only_its_sentence(write):
    text = (EXAMPLE / "draft.md").read_text(encoding="utf-8")

    def run(text, **options):
        return factcrew.check(write("draft.md", text), sources=EXAMPLE / "sources", **options)

    first, second, uncached = run(text), run(text), run(text, cache=False)
    assert first.documents == second.documents == uncached.documents
    assert (
        second.usage.entailment_pairs == 0 < first.usage.entailment_pairs == uncached.usage.entailment_pairs
    )
    edited = run(text.replace("420", "240"))
    pairs = zip(first.findings, edited.findings, strict=True)
    assert [new.claim for old, new in pairs if old.verdict != new.verdict] == [
        "The Marram carries 240 passengers"
    ]
    assert edited.usage.entailment_pairs <= first.usage.entailment_pairs / 4


def test_the_index_follows_its_files(check):
    assert verdicts(check("The firm has 52 staff.", STAFF)) == ["contradicted"]
    stat = Path("sources/facts.md").stat()
    Path("sources/facts.md").write_text(STAFF.replace("41", "52"))
    os.utime("sources/facts.md", ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert verdicts(check("The firm has 52 staff.", {})) == ["supported"]
    Path("sources/facts.md").unlink()
    assert verdicts(check("The firm has 52 staff.", {})) == ["unverifiable"]


def test_an_unreadable_source_is_a_warning_on_every_run(check):
    for _ in range(2):
        document = check(
            "The firm has 41 staff in total.", {"facts.md": STAFF, "broken.pdf": b"%PDF-1.7 cut"}
        )
        assert verdicts(document) == ["supported"]
        assert len(document.warnings) == 1
        assert "broken.pdf" in document.warnings[0]


def test_a_damaged_cache_is_rebuilt(check):
    check("The firm has 914 staff.", STAFF)
    for file in Path(os.environ["FACTCREW_HOME"]).rglob("*.sqlite"):
        file.write_bytes(b"not a database" * 99)
    assert verdicts(check("The firm has 914 staff.", STAFF)) == ["contradicted"]


def test_a_word_draft_is_checked_against_json_lines(write):
    source = write("corpus.jsonl", '{"id": "r7", "title": "Harl & Sons", "text": "The firm has 41 staff."}\n')
    (finding,) = factcrew.check(
        write("draft.docx", make_docx("Harl & Sons has 914 staff.")), sources=source
    ).findings
    assert (finding.verdict, finding.evidence[0].record) == ("contradicted", "r7")


def test_a_failure_is_unchecked_and_is_not_cached(check, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("factcrew.inference.Entailment.read", lambda *arguments: 1 / 0)
        (finding,) = check("The firm has 914 staff.", STAFF).findings
    assert (finding.verdict, finding.action) == ("unchecked", None)
    assert verdicts(check("The firm has 914 staff.", STAFF)) == ["contradicted"]


def test_events_give_each_step_and_each_finding():
    events = []
    report = factcrew.check(EXAMPLE / "draft.md", sources=[EXAMPLE / "sources"], on_event=events.append)
    steps = [(event.step, event.status) for event in events if event.step != "setup" and not event.finding]
    assert steps == [
        (step, status) for step in ("extract", "research", "judge") for status in ("started", "finished")
    ]
    emitted = {event.finding.id: event.finding for event in events if event.finding}
    assert emitted == {finding.id: finding for finding in report.findings}


def test_a_failing_callback_is_raised():
    with pytest.raises(ZeroDivisionError):
        factcrew.check(EXAMPLE / "draft.md", sources=[EXAMPLE / "sources"], on_event=lambda event: 1 / 0)
