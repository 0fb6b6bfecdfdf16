"""A report says how much of the draft was checked, and what was skipped."""

DRAFT = """# Harbour notes

## The Tern carries 58 passengers

The Tern was built in 1998. What a lovely way to travel!

<!-- factcrew off -->
The fare is £3.
<!-- factcrew on -->

```
tern --book
```

The Tern has a piano bar. The Tern has 2 masts.
"""
SOURCE = "The Tern carries 85 passengers. It was built in 1998. The Tern's sister ship has 3 masts."


def test_coverage_counts_words_and_gives_reasons(check):
    document = check(DRAFT, SOURCE)
    assert (document.findings[0].id, document.findings[0].suggested_text) == (
        "h2",
        "The Tern carries 85 passengers",
    )
    skipped = {one.span.text: one.reason for one in document.coverage.skipped}
    assert list(skipped) == [
        "Harbour notes",
        "What a lovely way to travel!",
        "The fare is £3.",
        "tern --book",
    ]
    assert [reason.split()[0] for reason in skipped.values()] == ["a", "no", "marked", "code"]
    assert (document.coverage.checked_words, document.coverage.words) == (22, 36)


def test_what_was_skipped_is_listed_on_request(command, write):
    arguments = "check", write("d.md", DRAFT), "-s", write("s.md", SOURCE)
    plain = command(*arguments).out
    assert "Checked 61% of the text (22 of 36 words)." in plain
    assert "skipped" not in plain
    assert "d.md:5:29: skipped (no claim found" in command(*arguments, "--show-skipped").out
    for format in ("markdown", "html", "csv"):
        assert (
            "tern --book" in command(*arguments, "--show-skipped", "-f", format).out.rpartition("kipped")[2]
        )
    assert command(*arguments, "-f", "json").json["documents"][0]["coverage"]["share"] == 0.6111


def test_unverifiable_claims_with_near_evidence_come_first(command, write):
    draft = write(
        "d.md", "The museum of clocks opened in 1931.\n\nThe Tern carries 85 passengers and their dogs."
    )
    out = command("check", draft, "-s", write("s.md", SOURCE), "-f", "markdown").out
    assert (
        out.index("with near evidence")
        < out.index("their dogs")
        < out.index("with no evidence")
        < out.index("clocks")
    )
