import pytest


@pytest.fixture
def extract(command, write):
    return lambda text: command("extract", write("draft.md", text), "-f", "json").findings


@pytest.mark.parametrize(
    ("draft", "claims"),
    [
        (
            "Harl Bank opened in 1950, and it has 12 branches. The bank employs 300 people.",
            ["Harl Bank opened in 1950.", "Harl Bank has 12 branches.", "Harl Bank employs 300 people."],
        ),
        ("The Orla X2 weighs 3 kg and costs $90.", ["The Orla X2 weighs 3 kg.", "The Orla X2 costs $90."]),
        (
            "In 2020, sales were $5 million, and profit was $1 million.",
            ["In 2020, sales were $5 million.", "In 2020, profit was $1 million."],
        ),
        (
            "Queen Ilse ruled for 30 years. She died in 1702.",
            ["Queen Ilse ruled for 30 years.", "Queen Ilse died in 1702."],
        ),
        (
            "The Orla X2 is sold in 3 colours: red, green, and blue.",
            ["The Orla X2 is sold in 3 colours: red, green, and blue."],
        ),
        (
            "| Model | Weight (kg) | Price |\n|---|---|---|\n| Orla X2 | 3 | $90 |",
            ["The weight of Orla X2 is 3 kg.", "The price of Orla X2 is $90."],
        ),
        (
            "---\nyear: The mill had 9 wheels.\n---\n\n```\nThe mill had 9 wheels.\n```\n\nIs it 9 miles? Pack 2 coats.",
            [],
        ),
    ],
)
def test_claims_are_atomic_and_stand_alone(extract, draft, claims):
    findings = extract(draft)
    assert [finding["claim"] for finding in findings] == claims
    assert len({finding["id"] for finding in findings}) == len(claims)
    for finding in findings:
        assert draft[finding["span"]["start"] : finding["span"]["end"]] == finding["span"]["text"]
        assert "verdict" not in finding


def test_a_span_is_the_clause_and_the_claim_is_described(extract):
    finding = extract("Harl Bank opened in 1950, and it charges a fee of $4.")[1]
    assert finding["span"]["text"] == "it charges a fee of $4."
    assert (finding["entity"], finding["claim_type"]) == ("Harl Bank", "fee_threshold")


@pytest.mark.parametrize(
    ("opening", "word", "other"),
    [
        ("# The planet Mercury\n\nMercury orbits the Sun in 88 days.", "planet", "bank"),
        ("# Mercury, the bank for startups\n\nMercury opened in 2017.", "bank", "planet"),
        ("Mercury is the smallest planet. No planet is closer to the Sun.", "planet", "bank"),
        ("Mercury is a bank for startups. The bank offers accounts online.", "bank", "planet"),
    ],
)
def test_the_brief_makes_a_query_unambiguous(extract, opening, word, other):
    query = extract(f"{opening}\n\nMercury has grown by 3% in all.")[-1]["query"]
    assert "Mercury" in query
    assert word in query
    assert other not in query
