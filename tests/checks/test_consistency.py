"""The draft against itself, with no sources."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import factcrew
from factcrew.checks import equations, proportions, weekdays
from factcrew.inference import Embedder
from factcrew.inference.pins import EMBEDDING_MODEL

WRONG = {
    "Each of the 4 vans carries 12 crates, so the fleet moves 4 × 12 = 46 crates.": "4 × 12 = 48 crates",
    "The tip is 15% of $80 = $14.": "= $12",
    "Twelve boxes hold 12 boxes × 6 eggs = 70 eggs.": "= 72 eggs",
    "In short, 144 divided by 12 is 14.": "is 12",
    "The mean is (4 + 8 + 9) / 3 = 21 / 3 = 8.": "= 7",
    "The flour weighs 3 × 500 g = 2.5 kg.": "= 1.5 kg",
    "Of course 15 percent of 80 is 14.": "is 12",
    "The pass rate is 30 ÷ 120 = 20 percent.": "= 25 percent",
    "Visits rose from 400 to 500, an increase of 20%.": "increase of 25%",
    "The rate fell 2% to 4% from 6%.": "2 percentage points",
    "Revenue grew by $3 million, from $10.0 million to $12.0 million.": "$2 million",
    "The vote was held on Friday, June 4, 2030.": "Tuesday, June 4, 2030",
    "The motion was backed by 14 of the 12 councillors.": None,
    "The grant is divided between books (50%), travel (35%) and meals (25%).": None,
    "In the poll 54% voted for the plan, 41% against and the remaining 12% abstained.": None,
}
SOUND = [
    "The walk is 2 km + 500 m = 2.5 km long.",
    "At that speed the bus covers 60 km/h × 30 min = 30 km.",
    "The price with tax is $80 + 10% = $88.",
    "A third is 1 / 3 = 0.33, and 30 / 40 = 75%.",
    "Solve x + 2 × 3 = 10 and 2^3 + 1 = 9.",
    "The rule gives 7 ÷ 2 = 3 remainder 1.",
    "In code, `2 + 2 = 5` is an error.",
    "The sum is $1.2 million + $300,000 = $1.5 million.",
    "Sales rose 4% from $1.2 billion to $1.3 billion.",
    "Costs went from $5 million to $8 million, a margin of 12%.",
    "The rate rose 50%, from 4% to 6%.",
    "Of the pupils asked, 81% own a phone and 64% a laptop.",
    "The seats are split 34%, 33% and 34% among the three parties.",
    "A recipe needs 1/4 cup = 60 ml, or 1/2 lb = 8 oz.",
    "The deal cost £2m + £500,000 = £2.5m.",
    "We paid rent $500 + bills $100 + $50 = $650 for 2 dozen + 6 = 30 eggs.",
    "The square root of 9 + 16 is 5, and a 2 x 4 is 3.5 inches wide.",
    "The area is 3<sup>2</sup> + 4<sup>2</sup> = 25.",
    "Is it true that 7 × 8 = 54?",
    "She shot 70-66-65-69=270.",
    "Income is taxed 12% from $11,000 to $44,725.",
    "In real terms, pay rose 2%, from $50,000 to $53,000.",
    "Fire took 40 of the 19th century houses.",
    "It ran in the Baltimore Sun, June 4, 2030.",
    "Bake the loaf for 20 minutes. Bake the loaf for 15 minutes.",
    " + ".join(["5 days"] * 30) + " went by.",
    "The plot was found on Tuesday 5 November 1605.",
]


@pytest.fixture(scope="module")
def alone():
    def alone(text):
        return factcrew.check_text(text, web=False, cache=False).documents[0]

    return alone


def test_sums_shares_and_weekdays(alone):
    document = alone("\n\n".join([*WRONG, *SOUND]))
    flagged = {one.sentence: one for one in document.findings if one.flagged}
    assert list(flagged) == list(WRONG)
    for sentence, fix in WRONG.items():
        assert fix in flagged[sentence].suggested_text if fix else not flagged[sentence].suggested_text
        assert flagged[sentence].evidence[0].quote == sentence
    assert any("only against itself" in warning for warning in document.warnings)


def test_totals(alone):
    document = alone(
        "|Site|Staff|Pay|Margin|\n|-|-|-|-|\n|Leeds|120|£3.1|8%|\n|York|45|£1.2|14%|\n|Hull|60|£1.6|9%|\n"
        "|**Total**|235|£5.8|10%|\n\n## Vans\n\n"
        "|Depot|Vans|\n|-|-|\n|Ash|12|\n|Elm|9|\n|Fen|14|\n\nThe depots have 38 vans in total.\n\n## Quarters\n\n"
        "|Shop|H1|H2|Total|\n|-|-|-|-|\n|North|210|300|510|\n|South|150|170|350|\n|West|90|80|170|\n\n## Bills\n\n"
        "|Item|Cost|\n|-|-|\n|Rent|$500|\n|Food|$200|\n|Travel|$100|\n|Total|$700|\n\n## Order\n\n"
        "|Item|Qty|Price|Total|\n|-|-|-|-|\n|Rope|4|12|48|\n"
    )
    assert [one.suggested_text for one in document.findings if one.flagged] == [
        "225",
        "The depots have 35 vans in total.",
        "320",
        "Total|$800",
    ]


def test_one_fact_with_two_values(alone):
    document = alone(
        "# The clinic\n\nThe clinic has 42 beds. The clinic opened in 1987. The annexe has 10 beds. "
        "In 2020 the clinic treated 900 patients.\n\n## Today\n\nIn 2024 the clinic treated 1,500 patients. "
        "With its 24 beds, the clinic is full every winter. The clinic has 6 beds for children. "
        "The clinic was opened in 1978."
    )
    disputed = [one for one in document.findings if one.flagged]
    assert [(one.verdict, [quote.quote for quote in one.evidence]) for one in disputed] == [
        ("disputed", ["The clinic has 42 beds.", "With its 24 beds, the clinic is full every winter."]),
        ("disputed", ["The clinic opened in 1987.", "The clinic was opened in 1978."]),
    ]


@given(st.integers(1, 9999), st.integers(1, 9999), st.sampled_from("+×"), st.integers(0, 9))
def test_a_sum_is_flagged_only_if_it_is_wrong(one, other, sign, error):
    right = one + other if sign == "+" else one * other
    stated = right + error * 10 ** (len(str(right)) - 1)
    (proof,) = equations.check(f"So {one:,} {sign} {other} = {stated:,} in all.")
    assert (proof.verdict, proof.new.lstrip("= ")) == (
        ("contradicted", f"{right:,}") if error else ("supported", "")
    )


@given(st.text("0123456789 +-×/=%$().,xofkm", max_size=40))
def test_any_text_can_be_searched_for_sums(text):
    assert all(text[proof.start : proof.end] for proof in equations.check(text))


@given(
    st.lists(
        st.sampled_from(["14", "12", "5%", "$3", "of", "the", "from", "to", "up", "a rise of", ",", "2030"])
    )
)
def test_any_figures_can_be_searched_for_changes_and_shares(words):
    text = " ".join(words)
    proofs = [*proportions.changes(text), *proportions.shares(text, Embedder(EMBEDDING_MODEL))]
    assert all(text[proof.start : proof.end] for proof in proofs)


@given(st.dates())
def test_the_right_weekday_is_never_flagged(day):
    assert not list(weekdays.check(f"It is on {day:%A}, {day.day} {day:%B} {day.year}."))
