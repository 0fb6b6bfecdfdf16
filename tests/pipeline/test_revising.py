from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import factcrew
from documents.builders import make_docx
from factcrew.documents.editing import apply_edits
from factcrew.schema import Span
from support import EXAMPLE

STAFF = "The firm has 41 staff. Its office is in Leeds."


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.md", "# Café 🎉\r\n\r\nThe firm has **914**\r\nstaff.  \r\n\r\n```\r\n914\r\n```", "utf-8-sig"),
        ("a.txt", "Café notes\n\nThe firm has 914 staff.", "cp1252"),
        ("a.TXT", "Café notes\n\nThe firm has 914 staff.\n", "utf-16"),
        ("a.html", "<P class=x>The firm has <b>914</b>&nbsp;staff.<!-- 914 --></P>", "utf-8"),
    ],
)
def test_only_the_fixed_bytes_change(command, write, name, text, encoding):
    draft = write(name, text.encode(encoding))
    result = command("revise", draft, "-s", write("facts.md", STAFF))
    assert draft.read_bytes() == text.encode(encoding)
    assert Path(f"a.revised{draft.suffix}").read_bytes() == text.replace("914", "41", 1).encode(encoding)
    assert result.status == 0
    assert any(line.startswith("+") and "41" in line for line in result.out.splitlines())


def test_the_example_is_fixed_and_only_changed_claims_are_judged_again(tmp_path):
    first = factcrew.check(EXAMPLE / "draft.md", sources=EXAMPLE / "sources")
    revision = factcrew.revise(EXAMPLE / "draft.md", sources=EXAMPLE / "sources", output="copy.md")
    assert all(
        fix in Path("copy.md").read_text(encoding="utf-8")
        for fix in ("240 passengers", "£16", "Isla Penhallow")
    )
    assert (revision.rounds, len(revision.applied), revision.left, revision.outcome) == (1, 3, [], "review")
    assert revision.report.usage.entailment_pairs < first.usage.entailment_pairs


def test_unsure_and_disputed_fixes_are_left_and_listed(command, write):
    write("s/a.md", f"{STAFF} The hall seats 300 people.")
    write("s/b.md", "The hall seats 450 people.")
    draft = write("d.md", "The firm has 914 staff.\n\nThe hall seats 300 people.\n")
    result = command("revise", draft, "-s", "s", "--min-confidence", "1", "-o", "out.md")
    assert (result.status, Path("out.md").read_text()) == (1, draft.read_text())
    assert "is below 100%" in result.out
    assert "as the sources differ" in result.out


def test_overlapping_fixes_are_left(model, write):
    text = "The firm has 914 staff and 12 vans."
    claims = [
        {"sentence": 1, "quote": text, "claim": f"The firm has {what}."} for what in ("914 staff", "12 vans")
    ]
    model.mind.claims = lambda prompt: {"claims": claims}
    revision = factcrew.revise_text(
        text, sources=write("s.md", "The firm has 41 staff. The firm has 7 vans.")
    )
    assert (revision.text, [left.reason for left in revision.left]) == (text, ["it overlaps another fix"] * 2)


def test_the_draft_is_never_the_output_and_word_files_are_refused(command, write):
    source = write("facts.md", STAFF)
    assert (
        "overwritten"
        in command("revise", write("d.md", "The firm has 914 staff."), "-s", source, "-o", "d.md").err
    )
    assert (
        "only Markdown"
        in command("revise", write("d.docx", make_docx("The firm has 914 staff.")), "-s", source).err
    )


def test_a_fix_never_becomes_markup():
    span = Span(text="by <b>Ann</b>", start=3, end=16)
    edited = apply_edits(
        b"<p>by <b>Ann</b></p>", "a.html", "html", [(span, "by <b>A&B <script>x</script></b>")]
    )
    assert edited == b"<p>by <b>A&amp;B &lt;script&gt;x&lt;/script&gt;</b></p>"


@given(*[st.text("aé東🎉 \r\n", min_size=1)] * 3, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_edits_keep_every_other_byte(before, old, new, encoding):
    span = Span(text=old, start=len(before), end=len(before + old))
    edited = apply_edits(f"{before}{old}{before}".encode(encoding), "a.txt", "text", [(span, new)])
    assert edited == f"{before}{new}{before}".encode(encoding)


def test_a_fix_that_needs_a_person_is_offered_and_applied_only_on_request(command, write):
    draft = write("d.md", "The fair opens on Monday 4 June 2030.\n\nThe 4 stalls have 4 × 12 = 46 tables.\n")
    result = command("revise", draft, "--no-web", "-o", "out.md")
    assert Path("out.md").read_text() == draft.read_text().replace("46", "48")
    assert 'the date may be what is wrong) Offered: "The fair opens on Tuesday 4 June 2030."' in result.out
    command("revise", draft, "--no-web", "-o", "out.md", "--unsafe-fixes")
    assert "Tuesday" in Path("out.md").read_text()


def test_a_fix_from_a_quote_about_someone_else_is_not_applied(model, write):
    text = "Harlow Mills has 914 staff."
    quote = "Kelling Dyes has 41 staff."
    citations = [{"passage": 1, "quote": quote, "stance": "contradicts"}]
    answer = {"claim": 1, "verdict": "contradicted", "confidence": 1, "citations": citations}
    model.mind.verdict = lambda prompt: {
        "verdicts": [answer | {"suggested_text": "Harlow Mills has 41 staff."}]
    }
    revision = factcrew.revise_text(text, sources=write("s.md", quote))
    assert (revision.text, revision.left[0].reason) == (text, "its quote does not name Harlow Mills")


def test_another_company_s_call_changes_nothing(write):
    write("s/harlow-q3-2030-call.txt", "Thanks for joining Harlow today. Sales grew 49% to $1.4 billion.")
    write(
        "s/milling-q3-2030-call.txt",
        "See milling.com. Here at Milling, and for Milling staff, a Milling year is a good Milling year. "
        "Earnings per share were $2.07, up 12%.",
    )
    text = "## Harlow\n\nqtrly sales grew 49% to $1.4 billion.\n\nearnings per share $2.70, up 93%.\n"
    revision = factcrew.revise_text(text, sources="s", unsafe_fixes=True)
    assert (revision.text, revision.left) == (text, [])


def test_a_fix_keeps_the_author_s_currency_sign(write):
    source = write("p.csv", "ticket,price\nDay pass,9.25 GBP\nWeek pass,30 GBP")
    assert factcrew.revise_text("A day pass costs £9.50.", sources=source).text == "A day pass costs £9.25."
