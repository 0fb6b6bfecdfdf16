"""Guards on the local engine's judgement, and the ruler that measures it."""

import json
import re
from datetime import date
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factcrew.checks.names import find_names
from factcrew.quantities.comparison import comparable, compare, restyle
from factcrew.quantities.figures import find_figures
from support import ROOT, verdicts

pytestmark = pytest.mark.slow


def test_a_whole_draft_is_mostly_judged_right(command):
    """A floor that broken weights or retrieval fall through. `crewai test` measures."""
    figures = command("eval", ROOT / "benchmarks/cases/development/history-canal", "-f", "json").json[
        "figures"
    ]
    assert figures["caught"] >= 0.5 and figures["exact"] >= 0.7
    assert figures["false_alarms"] <= 0.1 and figures["false_passes"] <= 0.2


def test_eval_scores_labelled_claims_by_their_evidence_or_by_retrieval(command, write):
    rows = [
        ("The firm has 41 staff.", "supported"),
        ("The firm has 9 staff.", "contradicted"),
        ("The firm has 7 staff.", "supported"),
    ]
    data = write(
        "c.jsonl",
        "\n".join(
            json.dumps({"claim": c, "label": label, "evidence": ["The firm has 41 staff."]})
            for c, label in rows
        ),
    )
    figures = command("eval", data, "-f", "json").json["figures"]
    assert (figures["false_alarms"], figures["false_passes"], figures["macro_f1"]) == (0.5, 0, 0.6667)
    printed = command("eval", data, "-s", write("s.md", "The firm has 7 staff.")).out
    assert "c1: expected supported, got contradicted" in printed
    assert "Confusion" in printed and "Calibration" in printed
    assert "c.jsonl:1" in command("eval", write("c.jsonl", '{"claim": "x", "label": "yes"}')).err


def test_eval_says_what_was_confirmed_and_whether_the_judge_saw_the_evidence(command, write):
    write("case/document.md", "The firm has 41 staff. The firm owns 3 vans.")
    write(
        "case/sources/s.md",
        "| Item | Number |\n|---|---|\n| Staff | 41 |\n\nThe firm has 41 staff, all in Leeds.",
    )
    entries = [
        {"quote": "41 staff", "verdict": "supported", "evidence": ["Staff 41", "never shown"]},
        {"quote": "3 vans", "verdict": "supported", "evidence": ["41 Leeds"]},
    ]
    write("case/expected.json", json.dumps(entries))
    figures = command("eval", "case", "-f", "json").json["figures"]
    assert (figures["confirmed"], figures["evidence_shown"]) == (0.5, 0.5)
    assert "not shown the deciding words" in command("eval", "case").out


def test_eval_reads_sets_with_two_labels(command, write):
    labels = {
        "41 staff": "supported",
        "9 staff": "unsupported",
        "7 vans": "unsupported",
        "forty-one staff": "unsupported",
    }
    rows = (
        {"claim": f"The firm has {what}.", "label": labels[what], "evidence": ["The firm has 41 staff."]}
        for what in labels
    )
    scores = command("eval", write("c.jsonl", "\n".join(map(json.dumps, rows))), "-f", "json").json
    assert scores["confusion"]["unsupported"] == {"unsupported": 2, "supported": 1}
    assert (scores["figures"]["balanced_accuracy"], scores["figures"]["false_passes"]) == (0.8333, 0.3333)


def test_eval_reads_drafts_with_labelled_sentences(command, write):
    sentences = [
        {"start": 0, "end": 22, "label": "supported"},
        {"start": 23, "end": 44, "label": "contradicted"},
    ]
    draft = {"text": "The firm has 41 staff. The firm owns 3 vans.", "sentences": sentences}
    write(
        "set/drafts.jsonl",
        json.dumps(draft | {"sources": ["The firm has 41 staff.", "The firm owns 8 vans."]}),
    )
    figures = command("eval", "set", "-f", "json").json["figures"]
    assert (figures["caught"], figures["confirmed"], figures["balanced_accuracy"]) == (1, 1, 1)
    assert (
        "d.jsonl:1: Field required at ['sources']" in command("eval", write("d.jsonl", json.dumps(draft))).err
    )


@pytest.mark.parametrize(
    ("claim", "source", "verdict", "fix"),
    [
        (
            "The bank cut its rate by 25 basis points.",
            "The bank lowered its rate by 0.25 percentage points.",
            "supported",
            None,
        ),
        (
            "The fund holds $1.4 billion.",
            "The fund holds $1,200 million.",
            "contradicted",
            "The fund holds $1.2 billion.",
        ),
        (
            "The warranty lasts two years.",
            "The warranty runs for 36 months.",
            "contradicted",
            "The warranty lasts three years.",
        ),
        (
            "The dam opened on May 3, 1960.",
            "The dam opened on 1960-06-03.",
            "contradicted",
            "The dam opened on June 3, 1960.",
        ),
        (
            "The museum has three lifts.",
            "The museum has just one lift.",
            "contradicted",
            None,
        ),
        (
            "The tonic holds 5-30% quinine.",
            "The tonic holds between 5 and 12% quinine.",
            "contradicted",
            "The tonic holds 5-12% quinine.",
        ),
        (
            "The permit is valid for two years.",
            "The permit is valid for six months.",
            "contradicted",
            "The permit is valid for six months.",
        ),
        ("About 5,000 people live in Orm.", "Orm has 4,912 inhabitants.", "supported", None),
        ("The trip takes 3 to 5 hours.", "The trip took us 240 minutes.", "supported", None),
        ("All fees are under $20.", "The fees are $12, $14 and $27.", "contradicted", None),
        ("The three fees total $43.", "The three fees are $12, $14 and $17.", "supported", None),
        (
            "Sales doubled between 2020 and 2024.",
            "Sales were $4 million in 2020 and $8 million in 2024.",
            "supported",
            None,
        ),
        (
            "Sales nearly doubled.",
            "Sales rose from $10 million to $15 million.",
            "imprecise",
            None,
        ),
        (
            "Nearly all of the staff lived in Leeds.",
            "Only 60% of the staff lived in Leeds.",
            "imprecise",
            "60% of the staff lived in Leeds.",
        ),
        (
            "Visitors may wear a helmet if they wish.",
            "Visitors must wear a helmet; it is not optional.",
            "contradicted",
            None,
        ),
        (
            "The urn was made in 310 BC.",
            "The urn was made in AD 310.",
            "contradicted",
            "The urn was made in AD 310.",
        ),
        ("A pass costs A$35.", "A pass costs NZ$35.", "contradicted", "A pass costs NZ$35."),
        (
            "Replies take 15 business days.",
            "Replies take 15 calendar days.",
            "contradicted",
            "Replies take 15 calendar days.",
        ),
        ("The gate shuts at 9:30 pm.", "The gate shuts at 21:30.", "supported", None),
        (
            "The gate shuts at 9:30 am.",
            "The gate shuts at 21:30.",
            "contradicted",
            "The gate shuts at 21:30.",
        ),
        (
            "Bids are due on 02/05/2031.",
            "Bids are due on 09/10/2031.",
            "contradicted",
            "Bids are due on 09/10/2031.",
        ),
        (
            "The Senna Trust owns the ferry.",
            "The Senna Trust manages the lake. A ferry crosses the lake.",
            "unverifiable",
            None,
        ),
    ],
)
def test_figures_are_values_and_words_are_weighed(check, claim, source, verdict, fix):
    (finding,) = check(claim, source).findings
    assert (finding.verdict, finding.suggested_text) == (verdict, fix)


@pytest.mark.parametrize(
    "source",
    [
        "The Orla Plus costs $90. The Orla costs $60.",
        "The Orla costs $60, while the Orla Plus costs $90.",
        "## Orla Plus\n\nIt costs $90.\n\n## Orla\n\nIt costs $60.",
        "| Product | Price |\n|---|---|\n| Orla Plus | $90 |\n| Orla | $60 |",
    ],
)
def test_each_product_is_judged_against_its_own_figure(check, source):
    draft = (
        "The Orla costs $60.\n\nThe Orla Plus costs $60.\n\nThe Orla costs $90.\n\nThe Orla Plus costs $90."
    )
    assert verdicts(check(draft, source)) == ["supported", "contradicted", "contradicted", "supported"]


def test_a_sign_is_part_of_a_value(check):
    assert verdicts(check("The cellar is kept at 6 °C.", "The cellar is kept at -6 °C.")) != ["supported"]


def test_a_matching_figure_does_not_carry_the_rest_of_its_sentence(check):
    draft = "The orchard yielded 40 tonnes in 2030, with its pears ripening before its apples."
    source = "In 2030 the orchard yielded 40 tonnes. Its apples ripened before its pears."
    assert verdicts(check(draft, source)) == ["supported", "contradicted"]


def test_a_change_is_worked_out_from_the_row_and_shown(check):
    table = "Amounts in millions of dollars\n\n| Segment | 2030 | 2031 |\n|---|---|---|\n"
    table += "| Rail | 4,120 | 5,150 |\n| Road | 900 | 810 |"
    right, wrong = check("Rail revenue rose 25% in 2031.\n\nRoad revenue fell 30% in 2031.", table).findings
    assert (right.verdict, wrong.verdict) == ("supported", "contradicted")
    assert "$4,120 million and $5,150 million" in right.reasoning
    assert re.fullmatch(r"Road revenue fell 10(\.0)?% in 2031\.", wrong.suggested_text)


def test_a_look_alike_alone_contradicts_nothing(check):
    assert verdicts(check("The Orla costs $60.", "The Orla Plus costs $90.")) == ["unverifiable"]


def test_what_a_source_says_of_someone_else_is_no_fix(check):
    source = "Ilse Varga teaches in Graz. Tomas Reed has done much for the study of lichens."
    (finding,) = check("Ilse Varga has done much for the study of lichens.", source).findings
    assert (finding.verdict, finding.suggested_text) == ("unverifiable", None)


def test_the_same_digits_elsewhere_are_no_fix(check):
    source = "The Ardle viaduct is a stone railway viaduct of 1874. The road to it is 40 km long."
    (finding,) = check("The Ardle viaduct is 40 m tall.", source).findings
    assert (finding.verdict, finding.suggested_text) == ("unverifiable", None)


def test_each_phrase_of_a_long_sentence_finds_its_own_evidence(check):
    trades = ("tanning", "brewing", "weaving", "fishing", "milling", "printing", "mining", "boatbuilding")
    parts = [
        f"## {trade.title()} in the {age} century\n\nThe old market town of Ormby, on the coast, lived by {trade} then."
        for trade in trades
        for age in ("sixteenth", "seventeenth", "eighteenth", "nineteenth")
    ]
    parts.insert(20, "## Leisure\n\nThe lido seats 640 spectators.")
    draft = "The old market town of Ormby, on the coast, once lived by tanning, and its lido seats 460 spectators."
    finding = check(draft, "\n\n".join(parts)).findings[-1]
    assert (finding.verdict, finding.evidence[0].quote) == ("contradicted", "The lido seats 640 spectators.")


def test_a_wide_row_is_read_with_its_name_and_the_column_in_question(check):
    measures = ("visits", "loans", "staff", "members")
    header = ",".join(
        ["id", "library", *(f"{one}_{year}" for one in measures for year in (2029, 2030, 2031))]
    )
    rows = [
        ",".join(map(str, [at, name, *range(100 * at + 11, 100 * at + 95, 7)]))
        for at, name in enumerate(("Arden", "Brayle", "Corran"), 1)
    ]
    says = "{} library had {} members in {}.".format
    draft = "\n\n".join([says("Brayle", 281, 2030), says("Corran", 999, 2031), says("Arden", 999, 2031)])
    document = check(draft, {"libraries.csv": "\n".join([header, *rows])})
    assert verdicts(document) == ["supported", "contradicted", "contradicted"]
    # Whether the model is sure enough of a fix differs between 8 and 32 bits.
    fixes = {finding.suggested_text for finding in document.findings} - {None}
    assert fixes and fixes <= {says("Corran", 388, 2031), says("Arden", 188, 2031)}


@pytest.mark.parametrize(
    ("draft", "source", "sound"),
    [
        ("The locker costs $5 a month.", "The locker costs $120 a year.", ()),
        ("The mill closed on 31 March 2024.", "The mill closed in February 2024.", ()),
        ("The quarry employs 500 staff.", "The quarry employs more than 800 staff.", ("over 800 staff",)),
        ("It has about 100 staff and 250 vans.", "It has 98 staff and 105 vans.", ("105 vans",)),
        ("Each tablet has Vitamin A 700 mcg.", "Each tablet has Vitamin A 800 mcg.", ("Vitamin A 800",)),
        (
            "You have **30** days to pay or 30 days to appeal.",
            "You have 14 days to pay or 30 days to appeal.",
            ("14",),
        ),
    ],
)
def test_a_fix_says_what_the_source_says_or_is_absent(check, draft, source, sound):
    findings = check(draft, source).findings
    assert any(finding.verdict != "supported" for finding in findings)
    for fix in filter(None, (finding.suggested_text for finding in findings)):
        assert any(words in fix for words in sound) and "14 days to appeal" not in fix


def test_a_cell_is_confirmed_by_the_same_row_column_and_value(check):
    draft = "| Walk | Time |\n|---|---|\n| Ridge | 90 minutes |\n| Ridge Loop | 90 minutes |"
    source = {"walks.csv": "walk,time_hours,stiles\nRidge,1.5,4\nRidge Loop,2.5,9\n"}
    assert verdicts(check(draft, source)) == ["supported", "contradicted"]


def test_a_falling_negative_rate_has_not_risen(check):
    table = "| Measure | 2030 | 2031 |\n|---|---|---|\n| Operating margin | -2% | -5% |"
    assert verdicts(check("The operating margin rose 3 percentage points in 2031.", table)) != ["supported"]


def test_irrelevant_sources_change_nothing(check):
    draft, deciding = (
        "The firm has 914 staff.\n\nThe firm is based in Leeds.",
        "The firm has 41 staff. Its office is in Leeds.",
    )
    alone = check(draft, deciding).findings
    things = (
        "zoo has 914 animals",
        "choir has 30 singers",
        "tower is 41 m high",
        "bus runs to York",
        "pool has 6 lanes",
    )
    things += ("library has 9,000 books", "river floods in spring", "team won 3 cups", "farm keeps 200 sheep")
    assert check(draft, {f"{at}.md": f"The {thing}." for at, thing in enumerate(things)}).findings == alone


PRICES = {
    "prices-2024-01.md": "Each ticket costs $5 at the gate.",
    "notice.txt": "Published 3 March 2026\n\nA ticket now costs $7.",
}


@pytest.mark.parametrize(
    ("claim", "as_of", "verdict"),
    [
        ("A ticket costs $5.", date(2026, 6, 1), "outdated"),
        ("A ticket costs $7.", date(2026, 6, 1), "supported"),
        ("A ticket costs $5.", date(2025, 6, 1), "supported"),
        ("In January 2024, a ticket cost $5.", date(2026, 6, 1), "supported"),
    ],
)
def test_time(check, claim, as_of, verdict):
    assert verdicts(check(claim, PRICES, as_of=as_of)) == [verdict]


def test_equal_sources_that_differ_are_both_quoted(check):
    sources = {"a.md": "The hall seats 300 people. It is old.", "b.md": "The hall seats 450 people."}
    (finding,) = check("The hall seats 300 people.", sources).findings
    assert (finding.verdict, {evidence.stance for evidence in finding.evidence}) == (
        "disputed",
        {"supports", "contradicts"},
    )


PIECES = "0 1 12 3.5 1,200 2024 -4 . , ; - $ € % half a of one twenty hundred million kg years pounds May 3rd to and"
PIECES += " about under twice times every month per the The Orla Plus it has is ( ) ` decade °C °F between"
texts = st.lists(st.sampled_from([*PIECES.split(), " ", " ", " "]), max_size=25).flatmap(
    lambda pieces: st.sampled_from(["".join(pieces), " ".join(pieces)])
)


@given(texts | st.text(), texts)
def test_the_language_parsers_take_any_text(text, other):
    figures = find_figures(text)
    assert all(text[part.start : part.end] == part.text for part in figures)
    assert all(name in text for name in find_names(text) if "`" not in name)
    assert all(first.end <= second.start for first, second in pairwise(figures))
    for stated in figures:
        for found in filter(lambda found: comparable(stated, found), find_figures(other)):
            assert compare(stated, found) in ("same", "within", "near", "differs")
            assert restyle(stated, found)


@given(st.integers(1, 10**9), st.integers(1, 10**9), st.sampled_from(["${:,}", "{:,} kg", "{:,}%"]))
def test_a_restyled_figure_reads_back_as_the_sources_value(old, new, style):
    (stated,), (found,) = find_figures(style.format(old)), find_figures(style.format(new))
    assert find_figures(restyle(stated, found))[0].value == new
