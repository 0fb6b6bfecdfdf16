"""What code does with a chat judge's answers: it finds the quotes, redoes the sums, and leaves the reading alone."""

from pathlib import Path

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import factcrew
from factcrew.checks.calculations import WrongCalculation, redo
from factcrew.checks.values import Values
from servers.chat import Mind, ruling
from support import ROOT, depots, verdicts

ACCOUNTS = """# Harlow Mills plc

(in millions of dollars)

| | 2024 | 2025 |
|---|---|---|
| Revenue | 61,250 | 72,418 |
| Dyeing profit | 240 | 615 |

The Harlow weir is 0.35 m high. The firm raised $1,200 million.
"""
REVENUE, PROFIT = "Revenue | 61,250 | 72,418", "Dyeing profit | 240 | 615"


def says(model, verdict, quote, *calculations, **more):
    stance = "supports" if verdict == "supported" else "contradicts"
    worked = [{"expression": expression, "result": result} for expression, result in calculations]
    model.mind.verdict = lambda prompt: ruling(verdict, 1, quote, stance, calculations=worked, **more)


@pytest.mark.parametrize(
    ("claim", "quote"),
    [
        ("Revenue was $72.4 billion in 2025.", REVENUE),
        ("Harlow took more than $70 billion in 2025.", REVENUE),
        ("The weir stands 35 centimetres high.", "The Harlow weir is 0.35 m high."),
        ("Harlow Textiles raised $1.2 billion.", "The firm raised … million"),
    ],
)
def test_a_right_reading_stands_without_a_calculation(check, model, claim, quote):
    says(model, "supported", quote)
    assert verdicts(check(claim, ACCOUNTS)) == ["supported"]
    assert len(model.asked("verdict")) == 1


@pytest.mark.parametrize(
    ("claim", "quote", "expression", "result"),
    [
        ("Dyeing profit rose by $375 million.", PROFIT, "(615 - 240) million", "$375 million"),
        ("Revenue grew 18% in 2025.", REVENUE, "(72,418 - 61,250) / 61,250 * 100", "18.2%"),
        ("Revenue rose by $11.2 billion.", REVENUE, "72418 - 61250", "$11.2 billion"),
        ("The weir is 13.8 inches high.", "The Harlow weir is 0.35 m high.", "0.35 m", "13.8 inches"),
    ],
)
def test_a_calculation_is_redone_and_shown(check, model, claim, quote, expression, result):
    says(model, "supported", quote, (expression, result))
    (finding,) = check(claim, ACCOUNTS).findings
    assert finding.verdict == "supported"
    assert f"{expression} = {result}" in finding.reasoning


@pytest.mark.parametrize(
    ("claim", "quote", "calculations", "fault"),
    [
        ("Dyeing profit rose by $735 million.", PROFIT, [("615 - 240", "735")], "615 - 240 is 375, not 735"),
        (
            "Dyeing profit rose by $735 million.",
            PROFIT,
            [("975 - 240", "735")],
            "975 in 975 - 240 is in none",
        ),
        (
            "Dyeing profit rose by $735 million.",
            PROFIT,
            [("(615 - 240) million", "$375 million")],
            "gives $735",
        ),
        (
            "Dyeing profit rose by $735 million.",
            PROFIT,
            [("__import__('os')", "735")],
            "cannot be worked out",
        ),
        ("Revenue was $72.4 million in 2025.", REVENUE, [], "gives $72.4 million"),
        ("The firm raised $1.4 billion.", "The firm raised $1,200 million.", [], "gives $1.4 billion"),
        ("The weir is 0.35 feet high.", "The Harlow weir is 0.35 m high.", [], "gives 0.35 feet"),
    ],
)
def test_figures_that_do_not_hold_overrule_the_model(check, model, claim, quote, calculations, fault):
    says(model, "supported", quote, *calculations)
    (finding,) = check(claim, ACCOUNTS).findings
    assert (finding.verdict, fault in finding.reasoning) == ("unverifiable", True)
    assert fault in model.asked("verdict")[1].text


@pytest.mark.parametrize(
    ("calculations", "fix"), [([("615 - 240", "375")], "Profit rose by $375 million."), ([], None)]
)
def test_a_fix_may_bring_in_a_figure_that_was_worked_out(check, model, calculations, fix):
    says(model, "contradicted", PROFIT, *calculations, suggested_text="Profit rose by $375 million.")
    (finding,) = check("Profit rose by $735 million.", ACCOUNTS).findings
    assert (finding.verdict, finding.suggested_text) == ("contradicted", fix)


@pytest.mark.parametrize(("quote", "verdict"), [("tar,zip,xz", "supported"), ("formats", "unchecked")])
def test_a_quote_is_more_than_one_word(check, model, quote, verdict):
    says(model, "supported", quote)
    assert verdicts(check("It reads 3 formats.", "The formats are tar,zip,xz today.")) == [verdict]


def test_one_invented_quote_beside_a_real_one_carries_no_verdict(check, model):
    cited = [{"passage": 1, "quote": quote, "stance": "supports"} for quote in (REVENUE, "It is a record.")]
    model.mind.verdict = lambda prompt: {"verdict": "supported", "citations": cited}
    assert verdicts(check("Revenue was a record $72.4 billion.", ACCOUNTS)) == ["unchecked"]


def test_a_fix_covers_as_much_of_the_sentence_as_it_needs(model, write):
    draft = "# Fleet\n\nToday the *Tern* and\nthe Gull carry 90 and 40 people, respectively.\n"
    source = write("s.md", "The Tern carries 40 people. The Gull carries 90 people.")
    claims = [
        {"sentence": 1, "quote": "90", "claim": "The Tern carries 90 people."},
        {"sentence": 1, "quote": "40 people", "claim": "The Gull carries 40 people."},
    ]
    model.mind.claims = lambda prompt: {"claims": claims}
    fix = {"replace": "the Gull carry 90 and 40 people", "suggested_text": "the Gull carry 40 and 90 people"}
    says(model, "contradicted", "The Tern carries 40 people. The Gull carries 90 people.", **fix)
    first = factcrew.check(write("d.md", draft), sources=source).findings[0]
    assert (first.span.text, first.span.line, first.span.column) == ("90 and 40", 4, 16)
    assert (draft[first.span.start : first.span.end], first.suggested_text) == ("90 and 40", "40 and 90")
    assert "*Tern*" in model.asked("verdict")[0].inside("sentence")
    factcrew.revise("d.md", sources=source, rounds=1)
    assert Path("d.revised.md").read_text() == draft.replace("90 and 40", "40 and 90")


def test_a_paragraphs_claims_share_a_call_and_one_left_out_is_asked_again(check, model):
    draft, source = depots(4, wrong=[2])

    def forgetful(prompt):
        reply = Mind().verdicts(prompt)
        return {"verdicts": reply["verdicts"][::-1][:3]}

    model.mind.verdicts = forgetful
    assert verdicts(check(draft.replace("\n\n", " "), source)) == [
        "supported",
        "supported",
        "contradicted",
        "supported",
    ]
    assert [len(prompt.claims) for prompt in model.asked("verdict")] == [4, 1]


def test_given_evidence_is_not_shared(command, model, write):
    lines = [
        '{"claim": "It has 4 vans.", "evidence": ["It has 4 vans."]}',
        '{"claim": "It has 4 vans.", "evidence": ["Rain."]}',
    ]
    found = command("verify", write("c.jsonl", "\n".join(lines)), "-f", "json").findings
    assert [finding["verdict"] for finding in found] == ["supported", "unverifiable"]


def test_the_yaml_of_format_1_still_serves(check, model):
    document = check(depots(3, wrong=[1])[0], depots(400)[1], config_dir=ROOT / "tests/config_version_1")
    assert verdicts(document) == ["supported", "contradicted", "supported"]
    assert document.findings[1].suggested_text == "The Bramford depot holds 101 crates."
    assert len(model.asked("verdict")) == 3
    assert not any(
        "{" + slot + "}" in prompt.text for prompt in model.prompts for slot in ("claim", "passages")
    )
    assert model.asked("plan") and model.asked("grade")


WORDS = [
    "615",
    "240",
    "1,000",
    "0",
    ".5",
    "(",
    ")",
    "+",
    "-",
    "*",
    "/",
    "**",
    "$",
    "%",
    " ",
    "million",
    "km",
    "°C",
    "e9",
]


@given(*[st.lists(st.sampled_from(WORDS), max_size=9).map("".join) | st.text(max_size=12)] * 2)
def test_any_calculation_is_either_shown_or_refused(expression, result):
    try:
        assert " = " in redo(expression, result, Values(numbers={615, 240, 0, 0.5}))
    except WrongCalculation as error:
        assert str(error)


@given(st.integers(2, 10**7), st.integers(2, 10**7), st.integers(-5, 5))
def test_a_difference_holds_only_if_it_is_exact(first, second, error):
    assume((first - second + error) % 10)  # which could be a rounding
    arguments = f"{first:,} - {second:,}", f"{first - second + error:,}", Values(numbers={first, second})
    if error:
        with pytest.raises(WrongCalculation):
            redo(*arguments)
    else:
        assert redo(*arguments).endswith(arguments[1])


def quoted(text):
    values = Values()
    values.read(text)
    return values


@pytest.mark.parametrize(
    ("text", "expression", "result"),
    [
        ("It costs $15 a month.", "15 * 12", "$180"),
        ("Of 200 boats, 15% sank.", "200 * 15%", "30"),
        ("Of 200 boats, 15% sank.", "200 * 0.15", "30 boats"),
        ("It rose from 702 to 2,000.", "2,000 - 702", "about 1,300"),
        ("It fell from 50 to 40.", "(40 - 50) / 50", "20% decrease"),
        ("It holds 1 cubic foot.", "1 cubic foot", "1,728 cubic inches"),
        ("The sea warmed by 1.5 °C.", "1.5 °C", "2.7 °F"),
        ("It had $1.2 billion and spent $300 million.", "(1,200 - 300) million", "$900 million"),
        ("The rate went from 4.5% to 4.75%.", "4.75 - 4.5", "25 basis points"),
    ],
)
def test_a_right_calculation_holds_however_it_is_put(text, expression, result):
    assert redo(expression, result, quoted(text)) == f"{expression} = {result}"


@pytest.mark.parametrize(
    ("text", "expression", "result"),
    [
        ("It rose from 40 to 50.", "(50 - 40) / 40 * 100", "2,500%"),
        ("It rose from 13 to 16.", "16 - 13", "300%"),
        ("It rose from 40 to 50.", "50 - 12", "38"),
        ("It rose from $200 million to $900 million.", "900 - 200", "$700 billion"),
        ("It rose from $200 million to $900 million.", "(900 - 200) billion", "$700 billion"),
        ("The path is 5 km long.", "5", "5 miles"),
        ("The path is 5 km long.", "5 miles", "5 miles"),
        ("The path is 5 km long.", "5 km", "5 kg"),
    ],
)
def test_a_wrong_scale_or_unit_is_a_wrong_calculation(text, expression, result):
    with pytest.raises(WrongCalculation):
        redo(expression, result, quoted(text))


@pytest.mark.parametrize(
    ("claim", "source", "verdict"),
    [
        ("The fair opens on 3 March.", "The fair opens on 3 May.", "unverifiable"),
        ("The ticket costs €40.", "The ticket costs $40.", "unverifiable"),
        ("The hall has over 440 seats.", "The hall has 400 seats.", "unverifiable"),
        ("The mill was built before 1900.", "The mill was built in 1895.", "supported"),
        ("The 10-Q names 3 plants.", "Our plants are at Ayr, Hull and Looe.", "supported"),
        ("The bank cut its rate by 25 basis points.", "The bank cut its rate by 0.25%.", "supported"),
        ("Sales were $36.2 million.", "Dollars are in millions, and sales were $36.2.", "supported"),
        ("The fee is $36.2 million.", "The fee is $36.2.", "unverifiable"),
        ("The transfer costs $0.", "The transfer is free.", "supported"),
    ],
)
def test_a_figure_overrules_the_model_only_where_the_quote_differs(check, model, claim, source, verdict):
    says(model, "supported", source)
    assert verdicts(check(claim, source)) == [verdict]


def test_a_changelogs_heading_can_be_quoted_and_dates_its_own_release(check, model):
    changes = "# Version 2.4.0 (2025-06-03)\n\nFaster.\n\n# Version 2.3.0 (2025-01-09)\n\n## Fixes\n\nC.UTF-8 works."
    says(model, "supported", "Version 2.3.0 (2025-01-09)")
    (finding,) = check("Version 2.3 came out on 9 January 2025.", changes).findings
    assert (finding.verdict, finding.evidence[0].quote) == ("supported", "Version 2.3.0 (2025-01-09)")
    passage = 'date="2025-01-09" about="Version 2.3.0 (2025-01-09) > Fixes">\nC.UTF-8 works.'
    assert passage in model.asked("verdict")[0].text


def test_a_fix_does_not_repeat_the_words_around_it(check, model):
    model.mind.claims = lambda prompt: {
        "claims": [{"sentence": 1, "quote": "90", "claim": "The Tern carries 90 people."}]
    }
    says(model, "contradicted", "The Tern carries 40 people.", suggested_text="carries 40 people.")
    (finding,) = check("Our Tern carries 90 people.", "The Tern carries 40 people.").findings
    assert (finding.span.text, finding.suggested_text) == ("90", "40")


def test_a_new_sentence_does_not_make_its_neighbours_be_judged_again(check, model):
    draft, source = depots(12)
    check(draft.partition("\n\n")[2], source)
    model.prompts.clear()
    assert verdicts(check(draft, source)) == ["supported"] * 12
    assert [len(prompt.claims) for prompt in model.asked("verdict")] == [1]
