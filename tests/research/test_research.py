"""What the judge is shown, and how a chat researcher gets there."""

import re
import sqlite3
from contextlib import closing

import pytest

import factcrew
from factcrew.runtime.cache import home
from servers.chat import Mind, ToolCall
from support import depots, verdicts

LONG = depots(400)[1]  # too long to be sent whole


def shown(model):
    return "\n".join(re.findall(r"<passage .*?</passage>", model.asked("verdict")[0].text, re.S))


def test_small_sources_go_to_the_judge_whole_and_unsearched(check, model):
    source = depots(60)[1]
    assert verdicts(check("The moon has 7 lakes.", source)) == ["unverifiable"]
    assert all(line in shown(model) for line in source.split("\n\n"))
    assert [prompt.kind for prompt in model.prompts] == ["brief", "claims", "verdict"]


@pytest.mark.slow
def test_a_passage_has_its_headings_its_lead_in_and_marks_for_what_is_left_out(check, model):
    items = [
        f"{at}. Crates of grade {name} are stacked by the {name} wall."
        for at, name in enumerate(LONG.split()[1:6000:17], 1)
    ]
    items[70] = "71. Fireworks over 5 kg in weight."
    source = f"{LONG}\n\n# Bylaws\n\n## Cargo\n\nThese goods may not be carried:\n\n" + "\n".join(items)
    model.mind.verdict = lambda prompt: {
        "verdict": "contradicted",
        "citations": [{"passage": 1, "quote": "Fireworks over 5 kg", "stance": "contradicts"}],
    }
    (finding,) = check("Fireworks of 9 kg may be carried.", source).findings
    assert re.search(
        r'Cargo">\nThese goods may not be carried:\n(.*\n)*?\[…\]\n(.*\n)*\(71\) Fireworks', shown(model)
    )
    assert finding.evidence[0].section == "Cargo > (71)"


def test_a_row_reaches_the_judge_with_its_header_section_and_scale(check, model):
    rows = "\n".join(
        f"| Cost of {name} | {at},200 | {at},900 |" for at, name in enumerate(LONG.split()[1:3000:17], 1)
    )
    head = "# Accounts\n\n(in thousands)\n\n| | 2024 | 2025 |\n|---|---|---|\n| **Expenses** | | |"
    table = f"{head}\n{rows}\n| Tugboat hire | 311 | 450 |"
    check("Tugboat hire cost $450,000 in 2025.", {"accounts.md": table, "depots.md": LONG})
    assert re.search(
        r"\(in thousands\)\n \| 2024 \| 2025\n(.*\n)*## Expenses\n(.*\n)*Tugboat hire \| 311 \| 450",
        shown(model),
    )


def test_the_drafts_figure_makes_no_difference_to_what_is_retrieved(check, model):
    echoes = [f"The {name} hall has 420 seats." for name in LONG.split()[1:1000:17]]
    source = "\n\n## Notes\n\n".join([LONG, *echoes, "Seating in the Corn Exchange: room for 240."])
    evidence = []
    for seats in (420, 240):
        model.prompts.clear()
        check(f"The Corn Exchange has {seats} seats.", source)
        evidence.append(shown(model))
    assert evidence[0] == evidence[1]
    assert "room for 240" in evidence[0]


@pytest.mark.parametrize(
    ("draft", "sources"),
    [
        (
            "# Notes\n\n## New in 2.1\n\nThe default timeout is 30 seconds.\n\n"
            "## New in 2.3\n\nThe default timeout is 30 seconds.",
            "# Changes\n\n## 2.3.0\n\nThe default timeout is 60 seconds.\n\n## 2.1.0\n\nThe default timeout is 30 seconds.",
        ),
        (
            "# Calls\n\n## Brenwick\n\nSales were $40 million.\n\n## Caldera\n\nSales were $40 million.",
            {
                "brenwick.txt": "Thank you for joining. Our sales were $40 million.",
                "caldera.txt": "Good morning from all at Caldera. Our sales were $75 million.",
            },
        ),
    ],
)
def test_the_drafts_heading_limits_what_may_decide(check, draft, sources):
    assert verdicts(check(draft, sources)) == ["supported", "contradicted"]


@pytest.mark.parametrize(
    ("draft", "sources"),
    [
        (
            "# Brenwick\n\nThe default timeout is 30 seconds.",
            {
                "README.md": "# Brenwick\n\nYou can sort mail with Brenwick.",
                "faq.md": "The default timeout is 60 seconds.",
            },
        ),
        (
            "# Otter counts\n\nThe survey found 30 dens.",
            {
                "rvsa_otter_survey.md": "The survey found 60 dens.",
                "rvsa_otter_notes.md": "Notes on the Otter are kept here.",
            },
        ),
        (
            "# Guide\n\n## 2.1 Limits\n\nThe default timeout is 30 seconds.",
            "# Manual\n\n## 2.1 Colours\n\nIt is blue.\n\n## 4.2 Limits\n\nThe default timeout is 60 seconds.",
        ),
    ],
)
def test_a_files_name_or_a_sections_number_is_no_rival_scope(check, draft, sources):
    assert verdicts(check(draft, sources)) == ["contradicted"]


def test_only_passages_near_a_claim_are_embedded_and_they_are_kept(check):
    book = "\n\n".join(f"## Yard {at}\n\nYard {at} stores barrels by the road." for at in range(2000))

    def embedded():
        (index,) = (home() / "cache").glob("index-*.sqlite")
        with closing(sqlite3.connect(index)) as database:
            return set(database.execute("SELECT rowid, gist FROM vectors"))

    assert verdicts(
        check(
            "The yard by the river stores 5,200 kegs.", book + "\n\nThe yard by the river stores 3,400 kegs."
        )
    ) == ["contradicted"]
    first = embedded()
    assert 0 < len(first) < 200
    factcrew.check_text("The yard by the river stores 6,300 kegs.", sources="sources")
    assert embedded() == first


def test_a_limit_on_time_holds_while_indexing_and_the_next_run_finishes(check):
    assert verdicts(check(depots(1)[0], LONG, max_seconds=0)) == ["unchecked"]
    assert verdicts(check(depots(1)[0], LONG)) == ["supported"]


def test_a_very_wide_row_is_quoted_by_its_label_and_the_columns_near_the_value(check):
    header = ",".join(["vessel", *(f"sensor {at}" for at in range(200)), "passengers"])
    source = f"{header}\nTern,{'7,' * 200}240\nGull,{'8,' * 200}95\n"
    (finding,) = check("The Tern carries 420 passengers.", {"fleet.csv": source}).findings
    assert finding.verdict == "contradicted"
    assert re.fullmatch(r"Tern \| … \| (7 \| ){1,24}240", finding.evidence[0].quote)


HIDDEN = f"{LONG}\n\n# Appendix\n\n## Emoluments\n\nRemuneration: 90 florins. It is reviewed each autumn."


@pytest.mark.slow
def test_the_model_grades_a_section_and_only_what_falls_short_is_searched_again(check, model):
    def grade(prompt):
        reply = Mind().grade(prompt)
        for one in reply["grades"]:
            one["queries"] = [] if one["settled"] or "florins" in prompt.text else ["remuneration emoluments"]
        return reply

    model.mind.grade = grade
    check(f"{depots(3)[0]}\n\nThe staff of the Dunford depot get 12 crates.", HIDDEN)
    assert [len(prompt.numbered("claims")) for prompt in model.asked("grade")] == [4, 1]
    assert "Remuneration: 90 florins." in shown(model)
    assert not model.asked("investigate")


def test_search_sources_ranks_by_the_query_and_returns_whole_passages(check, model):
    model.mind.investigate = lambda prompt: (
        "Done." if prompt.tool_results else ToolCall("search_sources", {"query": "remuneration"})
    )
    check("The staff of the Dunford depot get 12 crates.", HIDDEN)
    last = model.asked("investigate")[-1]
    assert 'Emoluments">\nRemuneration: 90 florins. It is reviewed each autumn.' in last.tool_results[0]
    assert "Remuneration: 90 florins." in shown(model)
    assert last.tools == ["search_sources"]
    assert not re.search("read_page|search_web|its page", last.text)
