"""The runs here share no cache, so whatever is not asked again was kept from the version before."""

import json

import pytest

from desk.harness import decide, findings, judged, rate, submit
from documents.builders import make_docx, make_pdf
from factcrew.desk.checking import Check
from factcrew.pipeline.options import Options
from servers.base import Reply
from servers.chat import Mind
from support import depots

pytestmark = pytest.mark.slow


def standings(client, run):
    reviews = client.get(run).json()["reviews"]
    return [(review["standing"] or {}).get("kind") for review in reviews.values()]


def choices(client, run):
    return [(found["decision"] or {}).get("choice") for found in findings(client, run)]


def extracted(model):
    return [text for prompt in model.asked("claims") for _, text in prompt.numbered("sentences")]


def test_the_draft_with_its_fixes_pays_only_for_what_they_changed(
    database_url, client, checked, follow_up, model
):
    first = checked(*depots(20, wrong=range(5)))
    decide(client, first, "c1", "accept")
    decide(client, first, "c2", "edit", "")
    decide(client, first, "c3", "reject")
    rate(client, first, "c3", "verdict", thumb="down", right_verdict="supported")
    decide(client, first, "c4", "edit", "The Dunford depot holds 7 crates.")
    second = follow_up(first)
    changed = ["The Ashford depot holds 100 crates.", "The Dunford depot holds 7 crates."]
    assert extracted(model) == sorted(judged(model).elements()) == changed
    detail, text = client.get(second).json(), client.get(f"{second}/corrected").text
    assert (detail["sources"], [one["version"] for one in detail["versions"]]) == (["facts.md"], [1, 2])
    assert standings(client, second) == [None, "remains", "remains", "remains", *[None] * 15]
    assert choices(client, second) == [None, "reject", *[None] * 17]
    assert detail["reviews"]["c2"]["decision"] == client.get(first).json()["reviews"]["c3"]["decision"]
    assert [(one["outcome"], one["finding"]) for one in detail["former"]] == [
        ("supported", "c1"),
        ("gone", None),
    ]
    for span in (found["span"] for found in findings(client, second)):
        assert text.splitlines()[span["line"] - 1] == text[span["start"] : span["end"]] == span["text"]
    assert [json.loads(line)["label"] for line in client.get("/api/labels").text.splitlines()] == [
        "contradicted",
        "supported",
    ]


def test_an_upload_keeps_the_fixes_that_it_has_not_taken_in(client, checked, follow_up, model):
    draft, facts = depots(5, wrong=[0, 1])
    lines = draft.split("\n\n")
    first = checked("\n\n".join(lines[:4]), facts)
    decide(client, first, "c1", "accept")
    decide(client, first, "c2", "edit", "")
    decide(client, first, "c3", "edit", f"{lines[2]} Or so.")
    decide(client, first, "c4", "edit", f"{lines[3]} Or more.")
    new = lines[4].replace("104", "5")
    second = follow_up(
        first, make_docx(new, lines[1], lines[0], f"{lines[2]} Or so.", lines[3]), name="b.docx"
    )
    assert list(judged(model)) == [new]
    assert standings(client, second) == ["new", "remains", "remains", None, None]
    assert choices(client, second) == [None, "edit", "accept", None, "edit"]
    third = follow_up(second)
    assert [found["claim"] for found in findings(client, third)] == [
        new,
        *depots(4)[0].split("\n\n")[::2],
        lines[3],
    ]


def test_another_source_has_the_claims_judged_again_but_not_found_again(client, checked, follow_up, model):
    draft, facts = depots(3, wrong=[0])
    *known, last = facts.split("\n\n")
    first = checked(draft, [("facts.md", "\n\n".join(known)), ("other.md", "Nothing here.")])
    for name in ("c1", "c3"):
        decide(client, first, name, "reject")
    second = follow_up(first, sources=[("more.md", last)], leave_out="other.md")
    assert client.get(second).json()["sources"] == ["facts.md", "more.md"]
    assert (extracted(model), len(judged(model))) == ([], 3)
    assert [found["verdict"] for found in findings(client, second)] == [
        "contradicted",
        "supported",
        "supported",
    ]
    assert choices(client, second) == ["reject", None, None]


def test_a_changed_collection_is_noticed(client, checked, follow_up, take, model, write):
    draft, facts = depots(2)
    library = (str(write("facts.md", facts)),)
    second = follow_up(checked(draft, server_sources=library), server_sources=library)
    assert not judged(model)
    write("facts.md", facts.replace("101", "7"))
    client.post(f"{second}/resume")  # which keeps the verdicts that it has
    Check(take(second), Options(sources=library, web=False)).run()
    assert standings(client, follow_up(second, server_sources=library)) == [None, "new"]


def test_a_sentence_is_checked_again_when_what_it_leans_on_has_changed(client, checked, follow_up, model):
    def draft(heading, depot, total):
        table = (
            f"| Store | Crates |\n|---|---|\n| East | {total} |\n| West | 4 |\n| North | 3 |\n| Total | 10 |"
        )
        return f"The {depot} depot is red. It holds 100 crates.\n\n## {heading}\n\nSales rose 5%.\n\n## Stock\n\n{table}"

    first = checked(draft("North", "Ashford", 9), "A source.")
    assert findings(client, first)[-1]["verdict"] == "contradicted"
    second = follow_up(first, draft("South", "Bramford", 3))
    assert sorted(judged(model)) == ["East | 3", "It holds 100 crates.", "Sales rose 5%.", "Total | 10"]
    assert findings(client, second)[-1]["verdict"] != "contradicted"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("- Ashford\n  - Holds 100 crates.\n- Bramford", "- Ashford\n- Bramford\n  - Holds 100 crates."),
        (
            "Ashford is red.\n\nStorage holds 100 crates.",
            "Ashford is red.\n\nBramford differs.\n\nStorage holds 100 crates.",
        ),
        (
            "Bramford is old. Ashford is red. Storage holds 100.",
            "Ashford is old. Bramford is red. Storage holds 100.",
        ),
        (
            "Ashford is red.\n\nDoors open early. Storage holds 100.",
            "Bramford is red.\n\nDoors open early. Storage holds 100.",
        ),
        ("Ashford in winter.\n\n|a|b|\n|-|-|\n|tea|100|", "Ashford in summer.\n\n|a|b|\n|-|-|\n|tea|100|"),
    ],
)
def test_a_claim_worded_from_its_context_is_read_again_when_that_changes(
    client, checked, follow_up, model, old, new
):
    def wording(claim):
        return lambda prompt: (
            (own := Mind().claims(prompt)) | {"claims": [one | {"claim": claim} for one in own["claims"]]}
        )

    model.mind.claims = wording("The Ashford depot holds 100 crates.")
    first = checked(old, depots(2)[1])
    model.mind.claims = wording("The Bramford depot holds 100 crates.")
    second = client.get(follow_up(first, new)).json()
    assert [one["verdict"] for one in second["report"]["documents"][0]["findings"]] == ["contradicted"]


def test_a_fix_or_a_cut_nearby_that_leaves_the_subject_costs_a_claim_nothing(checked, follow_up, model):
    claim = {
        "sentence": 1,
        "quote": "Storage holds 100 crates.",
        "claim": "The Ashford depot holds 100 crates.",
    }
    model.mind.claims = lambda prompt: {"claims": [claim] * ("Storage" in str(prompt.numbered("sentences")))}
    draft = "Ashford was built by {}. Sales {}. Doors open early. Storage holds 100 crates."
    first = checked(draft.format("Ann Lee", "fell, and Bramford lost out"), depots(2)[1])
    follow_up(first, draft.format("Tom Hale", "rose"))
    assert len(extracted(model)) == 2 and claim["claim"] not in judged(model)


@pytest.mark.parametrize(("subject", "choice"), [("The depot", "reject"), ("The Bramford depot", None)])
def test_a_decision_outlives_a_new_wording_but_not_a_new_subject(
    client, checked, follow_up, model, subject, choice
):
    def word(subject):
        claim = {"sentence": 1, "quote": "It holds 5 crates.", "claim": f"{subject} holds 5 crates."}
        model.mind.claims = lambda _: {"claims": [claim]}

    word("The Ashford depot")
    first = checked("# Old\n\nIt holds 5 crates.", "A source.")
    decide(client, first, "c1", "reject")
    word(subject)
    assert choices(client, follow_up(first, "# New\n\nIt holds 5 crates.")) == [choice]


def test_each_copy_of_a_repeated_sentence_keeps_its_own_decision(client, checked, follow_up):
    draft, facts = depots(1, wrong=[0])
    first = checked("\n\n".join([draft] * 3), facts)
    decide(client, first, "c1", "accept")
    decide(client, first, "c2", "reject")
    second = follow_up(first)
    assert choices(client, second) == [None, "reject", None]
    for name in ("c2", "c3"):
        client.delete(f"{second}/findings/{name}/decision")
        decide(client, second, name, "edit", "")
        third = follow_up(second)
        assert choices(client, third) == [None, None]
        client.delete(third)
        client.delete(f"{second}/findings/{name}/decision")


def test_a_decision_does_not_outlive_the_fix_that_it_was_about(client, checked, follow_up):
    draft, facts = depots(2, wrong=[0, 1])
    first = checked(draft, facts)
    decide(client, first, "c1", "accept")
    decide(client, first, "c2", "edit", "It holds 101.")
    second = follow_up(first, draft, [("facts.md", facts.replace("10", "20"))])
    assert choices(client, second) == [None, None]
    assert client.get(second).json()["reviews"]["c2"]["replaced"][0]["text"] == "It holds 101."


def test_words_that_are_no_longer_taken_for_a_claim_are_not_resolved(client, checked, follow_up):
    first = checked(*depots(2, wrong=[0]))
    second = follow_up(first, depots(2)[0].replace("100", "many"))
    (former,) = client.get(second).json()["former"]
    assert (former["outcome"], former["span"]["text"]) == (
        "unclaimed",
        "The Ashford depot holds many crates.",
    )


def test_what_was_unchecked_is_checked(client, checked, follow_up, model):
    model.mind.verdict = lambda _: Reply(400, {"error": {"message": "No."}})
    first = checked(*depots(2))
    model.mind = Mind()
    assert [found["verdict"] for found in findings(client, follow_up(first))] == ["supported"] * 2


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_only_the_latest_ended_version_is_followed(database_url, client, checked, follow_up):
    assert client.post(f"{submit(client, 'A draft.', 'A source.')}/versions").status_code == 409
    first = checked(make_pdf(depots(1)[0]), depots(1)[1], name="a.pdf")
    for run in (first, checked("a,b\nc,1", "A source.", name="a.csv")):
        assert "upload the new version" in client.post(f"{run}/versions").text
    second = follow_up(first, depots(1)[0])
    again = client.post(f"{first}/versions", files={"document": ("a.md", "A draft.")})
    assert again.status_code == 409 and "has started version 2 already" in again.text
    assert client.post(f"{second}/versions", files={"sources": ("a.md", "")}).status_code == 422
    client.delete(second)
    third = follow_up(first, depots(1)[0])
    client.delete(first)
    assert [one["version"] for one in client.get(follow_up(third)).json()["versions"]] == [2, 3]


def test_selected_words_are_checked_alone_and_go_on_to_the_next_version(
    database_url, client, checked, follow_up, check_words, model
):
    draft, facts = depots(1)
    draft, words = (
        f"{draft}\n\nIts gates are painted every spring by the staff. So there.",
        "ts gates are painted",
    )
    run = checked(draft, facts)
    skipped = len(client.get(run).json()["report"]["documents"][0]["coverage"]["skipped"])
    model.prompts.clear()
    (found,) = check_words(run, draft, f"{words} every spring by the staff.")
    assert (found["verdict"], list(judged(model)), extracted(model)) == ("supported", [found["claim"]], [])
    detail = client.get(run).json()
    assert detail["status"] == "done" and not detail["reviews"][found["id"]]["is_waiting"]
    assert len(detail["report"]["documents"][0]["coverage"]["skipped"]) == skipped - 1
    assert client.post(f"{run}/selections", json={"start": 0, "end": 34}).json()[0]["finding"]["id"] == "c1"
    assert client.post(f"{run}/selections", json={"start": 35, "end": 37}).status_code == 422
    second = follow_up(run, f"Hello.\n\n{draft}")
    assert [one["claim"] for one in findings(client, second)][1:] == [found["claim"]]
    assert found["claim"] not in judged(model)


def test_selected_cells_code_headings_and_marked_text_are_checked_too(checked, check_words):
    draft = "# Big depots\n\n| Depot | Colour |\n|---|---|\n| North | red |\n\n```\nopen all day\n```\n"
    draft += "\nSo. <!-- factcrew off --> It is shut. <!-- factcrew on --> So."
    run = checked(draft, "A source.")
    found = check_words(run, draft, draft[2:-4])
    assert [one["claim"] for one in found] == [
        "Big depots",
        "North, Colour: red",
        "open all day",
        "So.",
        "It is shut.",
    ]
    assert {one["verdict"] for one in found} == {"unverifiable"}
