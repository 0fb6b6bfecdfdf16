"""The exact checks against sources: quotations, spellings, citations, and what is not asserted."""

import pytest

from servers.site import SiteServer
from support import verdicts

pytestmark = pytest.mark.slow

HEARING = """# Harbour hearing

Mara Quill, who skippers the Tern, spoke first. "The new quay is not safe in a north wind," she said.

"We tested it for two winters," said Ivo Brandt, "and we found no fault in the colour-coded moorings."

Tolvane Ferries sent its chair, Isla Penhallow. "Our boats will use the quay from spring," Isla Penhallow said.

Brandt added that the council could not afford a second breakwater.
"""


def found(document, words):
    (finding,) = [one for one in document.findings if words in one.span.text]
    return finding


def test_quotations(check):
    document = check(
        "“The new quay is not safe in a north wind,” said Mara Quill.\n\n"
        '"We tested it for 2 winters … and we found no fault in the color-coded moorings," said Ivo Brandt.\n\n'
        "‘[T]he new quay is not safe’, Ivo Brandt said.\n\n"
        '"We tested it for two long winters," Ivo Brandt said.\n\n'
        '"Our boats will use the quay from spring," Tolvane Ferries said.\n\n'
        'Brandt said the council was "too poor to build" a second breakwater.\n',
        HEARING,
    )
    assert found(document, "north wind").verdict == "supported"
    assert not found(document, "color-coded").flagged
    assert found(document, "[T]he").suggested_text == "‘[T]he new quay is not safe’, Mara Quill said."
    assert (
        found(document, "long winters").suggested_text == '"We tested it for two winters," Ivo Brandt said.'
    )
    assert "gives these words" not in found(document, "Our boats").reasoning
    assert found(document, "too poor").verdict != "supported"


def test_a_transcript_names_its_speakers(check):
    document = check(
        '"Orders doubled after the trade fair," said Ana Ruiz.\n\n"We will not cut the dividend," said Ana Ruiz.',
        "# Call\n\nBEN OKORO: Thank you. Orders doubled after the trade fair.\n\nANA RUIZ: We will not cut the dividend.",
    )
    assert verdicts(document) == ["contradicted", "supported"]
    assert document.findings[0].suggested_text.endswith("said Ben Okoro.")


def test_spellings(check):
    document = check(
        "Steven Marlowe designed the clock tower.\n\nThe drug treats hypotension in adults.\n\n"
        "The bell was cast in Loughborough.\n\nThe tower has a gray sulfur lamp.\n\n"
        "Run `tidecast initalise` to create the settings file.\n\nA Korean firm made the dial.",
        "The clock tower was designed by Stephen Marlowe. The drug treats hypertension in adults. The bell was cast in "
        "Loughborough. The tower has a grey sulphur lamp. Run `tidecast initialise` to create the settings file. "
        "A firm in Korea made the dial.",
    )
    assert [one.suggested_text for one in document.findings] == [
        "Stephen Marlowe designed the clock tower.",
        "The drug treats hypertension in adults.",
        None,
        None,
        "Run `tidecast initialise` to create the settings file.",
        None,
    ]
    assert sum(one.flagged for one in document.findings) == 3


def test_percent_for_points_and_a_lost_scale(check):
    document = check(
        "The jobless rate fell by 3 percent.\n\nWages cost £12,400 in 2030.",
        {
            "jobs.md": "The jobless rate fell from 9% to 6%.",
            "costs.md": "# Costs\n\n(in thousands of pounds)\n\n|Item|2030|\n|-|-|\n|Wages|12,400|\n|Rent|800|",
        },
    )
    assert [one.suggested_text for one in document.findings] == [
        "The jobless rate fell by 3 percentage points.",
        "Wages cost £12.4 million in 2030.",
    ]


STUDIES = {
    "bees.md": "# Bees on city roofs\n\nRoof hives gave 18 kg of honey a year.",
    "ames-2029.md": "# Moths and street lamps\n\nDimmed lamps drew 40% fewer moths.",
}


@pytest.mark.parametrize(
    ("wrong", "right", "references", "fix"),
    [
        (" [1]", " [1]", "1. Ames, T. (2029). A study.\n2. Bell, R. Bees on city roofs.", " [2]."),
        ("[^a]", "[^a]", "[^a]: [Ames](sources/ames-2029.md)\n\n[^b]: bees.md", None),
        (" ([study](sources/ames-2029.md))", " ([study](sources/ames-2029.md))", "", None),
    ],
)
def test_a_true_claim_cited_to_the_wrong_source(check, wrong, right, references, fix):
    document = check(
        f"Roof hives gave 18 kg of honey a year{wrong}.\n\nDimmed lamps drew 40% fewer moths{right}.\n\n"
        f"## Sources\n\n{references}",
        STUDIES,
    )
    assert verdicts(document)[:2] == ["imprecise", "supported"]
    assert "bees.md" in document.findings[0].reasoning
    if fix:
        assert len(document.findings) == 2
        assert document.findings[0].suggested_text.endswith(fix)
        assert document.findings[0].fix_caveat


def test_citations_that_lead_nowhere_are_reported(check, serve):
    site = serve(SiteServer({"/wall": "<title>Just a moment</title><p>Verifying you are human.</p>"}))
    document = check(
        f"Roof hives gave [18 kg]({site.url}/gone) of honey a year [3].\n\n"
        f"Dimmed lamps drew [40%]({site.url}/wall) fewer [moths](notes/moths.pdf).\n\n[1] Ames (2029)",
        STUDIES,
        web=True,
    )
    assert verdicts(document) == ["supported", "supported"]
    for words in (
        "/gone: the site answered HTTP 404",
        "/wall: the page only asks",
        "notes/moths.pdf",
        "cites [3]",
    ):
        assert any(words in warning for warning in document.warnings), words


def test_myths_and_quiz_items_are_not_asserted(check):
    document = check(
        "It is a myth that the mill was built in 1700, but it does have 6 floors.\n\n"
        "The mill burned down in 1901. That is not true.\n\n"
        "## True or false?\n\n1. The mill has 9 floors. (False)\n2. The mill was built in 1812. (False)\n"
        "3. The mill has 40 windows.\n",
        "The mill was built in 1812. It has 6 floors and 52 windows. The mill has never burned down.",
    )
    assert [(one.span.text, one.verdict, one.suggested_text) for one in document.findings] == [
        ("but it does have 6 floors.", "supported", None),
        ("That is not true.", "supported", None),
        ("(False)", "supported", None),
        ("The mill was built in 1812. (False)", "contradicted", "The mill was built in 1812. (True)"),
    ]
    assert any(
        "not asserted" in one.reason and "40 windows" in one.span.text for one in document.coverage.skipped
    )


def test_a_link_to_a_source_denies_nothing(check):
    document = check(
        "The mill has 9 floors. ([Source](https://a.example))", "The mill was built in 1812. It has 6 floors."
    )
    assert [one.verdict for one in document.findings] == ["contradicted"]


@pytest.mark.parametrize(
    "item",
    [
        "Myth: {}.",
        "{}. True or false? **False.**",
        "{}: true or false? False.",
        "True or false? {}. Answer: false.",
    ],
)
def test_a_statement_that_is_marked_false_is_checked_the_other_way_round(check, item):
    items = (item.format(words) for words in ("The mill has 9 floors", "The mill was built in 1812"))
    document = check("\n\n".join(items), "The mill was built in 1812. It has 6 floors.")
    assert verdicts(document) == ["supported", "contradicted"]
    assert "9 floors" not in document.findings[0].span.text


def test_a_source_does_not_assert_its_myths(check):
    document = check(
        "Goldfish remember nothing for more than three seconds.\n\nToads cause warts.\n\nToads eat slugs.",
        "Myth: goldfish remember nothing for more than three seconds.\n\nToads cause warts. Not so. Toads eat slugs.",
    )
    assert verdicts(document) == ["contradicted", "contradicted", "supported"]


def test_a_dropped_condition_is_imprecise(check):
    document = check(
        "Members pay £4 for a swim.\n\nVisitors park free of charge.\n\nLockers cost £1.",
        "Members who book online pay £4 for a swim. All other members pay £7.\n\n"
        "Visitors with a blue badge park free of charge. Everyone else pays at the gate.\n\n"
        "Lockers in the foyer cost £1. Other facilities include a sauna.",
    )
    assert verdicts(document)[:2] == ["imprecise", "imprecise"]
    assert not document.findings[2].flagged


def test_a_rule_without_its_closing_condition_is_imprecise(check):
    document = check("Guests get a free breakfast.", "Guests get a free breakfast if they book two nights.")
    assert verdicts(document) == ["imprecise"]


def test_an_earlier_version_of_the_draft_is_no_evidence(check):
    text = (
        "# The Elm Street bakery\n\nThe bakery sells {} loaves a day. It was opened by Noor Haddad. Its oven burns "
        "oak from the estate. The shop has {} tables. Deliveries go out by bicycle before dawn."
    )
    document = check(
        text.format(300, 8), {"v1.md": text.format(200, 5), "other.md": "Elm Street is closed to cars."}
    )
    assert set(verdicts(document)) == {"unverifiable"}


def test_a_chat_judge_is_held_to_the_same_checks(model, check):
    document = check(
        'Stephen Marlow designed the 40 m tower.\n\n"The new quay is not safe in a north wind," said Ivo Brandt.\n\n'
        "The tower cost 3 × 400 = 1,300 pounds.",
        {"a.md": "Stephen Marlowe designed the 40 m tower.", "b.md": HEARING},
    )
    assert model.requests
    assert verdicts(document) == ["contradicted"] * 3


def test_words_that_are_only_mentioned_have_no_speaker(check):
    document = check(
        'Brandt rejected the claim that "the new quay is not safe".\n\nProtesters chanted "the new quay is not safe".',
        HEARING,
    )
    assert not any("gives these words" in one.reasoning for one in document.findings)


def test_a_numbered_list_is_not_taken_for_references(check):
    document = check(
        "The hall opened in 1932 [1].\n\n## Findings\n\n1. The hall has 900 seats.", "The hall has 300 seats."
    )
    assert verdicts(document)[-1] == "contradicted"


def test_options_and_tables_of_myths_are_not_asserted(check):
    document = check(
        "How long is the cave?\n\n- A. The cave is 9 km long.\n- B. The cave is 2 km long.\n\n"
        "|Myth|Fact|\n|-|-|\n|The cave has 40 bats|The cave has 600 bats|\n\n"
        "## Common myths\n\n- The cave was found in 1700.",
        "The cave is 2 km long and has 600 bats. It was found in 1921.",
    )
    assert [(one.span.text, one.verdict) for one in document.findings] == [
        ("The cave has 600 bats", "supported")
    ]


def test_a_quotation_of_several_sentences_is_mended_whole(check):
    document = check(
        '"Well, yes, the gate is open. You can bring her in now. Thanks a lot," the pilot said.',
        "PILOT: Yes. The gate is open. You can bring her in now. Thanks a lot.",
    )
    assert "gate is open. You can bring her in now. Thanks a lot" in document.findings[0].suggested_text
