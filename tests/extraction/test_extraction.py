import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factcrew.inference import Embedder
from factcrew.inference.pins import EMBEDDING_MODEL
from factcrew.inference.sentences import phrases


@pytest.fixture
def extract(command, write):
    return lambda text: command("extract", write("draft.md", text), "-f", "json").findings


@pytest.mark.parametrize(
    ("draft", "claims"),
    [
        (
            "Harl Bank opened in 1950, and it has 12 branches. The bank employs 300 people.",
            ["Harl Bank opened in 1950", "and it has 12 branches.", "The bank employs 300 people."],
        ),
        ("The Orla X2 weighs 3 kg and costs $90.", ["The Orla X2 weighs 3 kg", "and costs $90."]),
        (
            "On March 3, 2020, sales were $5 million, and profit was $1 million.",
            ["On March 3, 2020, sales were $5 million", "and profit was $1 million."],
        ),
        (
            "The Orla X2 is sold in 3 colours: red, green, and blue.",
            ["The Orla X2 is sold in 3 colours: red, green, and blue."],
        ),
        (
            "| Model | Weight (kg) | Price |\n|---|---|---|\n| Orla X2 | 3 | $90 |",
            ["Orla X2, Weight (kg): 3 kg", "Orla X2, Price: $90"],
        ),
        (
            "| Year | Shop | Sales |\n|---|---|---|\n| 2020 | York | $4 |\n| 2020 | Hull | $7 |",
            ["2020, York, Sales: $4", "2020, Hull, Sales: $7"],
        ),
        (
            "---\nyear: The mill had 9 wheels.\n---\n\n```\nThe mill had 9 wheels.\n```\n\nIs it 9 miles? Bring a book.",
            [],
        ),
    ],
)
def test_claims_are_the_authors_own_phrases(extract, draft, claims):
    findings = extract(draft)
    assert [finding["claim"] for finding in findings] == claims
    assert len({finding["id"] for finding in findings}) == len(claims)
    for finding in findings:
        assert draft[finding["span"]["start"] : finding["span"]["end"]] == finding["span"]["text"]
        assert "verdict" not in finding


def test_a_span_is_the_phrase_and_the_claim_is_described(extract):
    finding = extract("Harl Bank opened in 1950, and it charges a fee of $4.")[1]
    assert finding["span"]["text"] == "and it charges a fee of $4."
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


def test_a_sentence_without_a_name_is_searched_for_with_those_of_its_paragraph(extract):
    elsewhere = "Harl Bank opened in 1950. Harl Bank has 40 branches. Harl Bank charges a fee of $4."
    here = "Skerrow Mills opened in Tolvane in 1962. Looms were added in 1970. Wool exports doubled in 1980."
    finding = extract(f"# Two firms that lasted a century\n\n{elsewhere}\n\n{here}")[-1]
    assert finding["entity"] == "Skerrow Mills"
    assert {"Skerrow", "Tolvane", "exports"} <= set(finding["query"].split())
    assert "Harl" not in finding["query"]


WORDS = "the mill , and which — ( ) ` ; opened in May 3, 1950 rose by $4 million because 東京 it".split()  # noqa: SIM905


@settings(max_examples=40)
@given(st.lists(st.sampled_from(WORDS), max_size=90).map(" ".join) | st.text(st.characters(codec="utf-8")))
def test_every_word_of_a_sentence_is_in_one_phrase(text):
    cut = [text[start:end] for start, end in phrases(text, Embedder(EMBEDDING_MODEL))]
    assert [word for phrase in cut for word in re.findall(r"\w+", phrase)] == re.findall(r"\w+", text)
