import io
import json
import re
from datetime import datetime, timezone
from zipfile import ZipFile

import pytest
from dateutil.parser import isoparse

from desk.harness import decide, findings, rate, submit
from documents.builders import make_docx, make_pdf
from factcrew.desk.shapes import Progress
from factcrew.desk.store import tokens
from factcrew.documents import read_bytes
from factcrew.reports import FORMATS
from factcrew.schema import Finding, Report, Span
from support import depots


def test_the_copy_has_the_taken_fixes_and_every_other_byte(database_url, client, checked):
    draft, facts = depots(4, wrong=range(4))
    data = f"\ufeff# 🚢  Depots\n\n{draft}\n".replace("\n", "\r\n").encode()
    run = checked(data, facts)
    assert client.get(f"{run}/corrected").content == data
    decide(client, run, "c1", "accept")
    decide(client, run, "c2", "edit", "The Bramford depot holds 🚢 no crates.")
    decide(client, run, "c3", "reject")
    decide(client, run, "c4", "accept")
    assert client.delete(f"{run}/findings/c4/decision").json()["review"]["decision"] is None
    expected = data.replace(b"9000", b"100").replace(b"9001", "🚢 no".encode())
    assert client.get(f"{run}/corrected").content == expected


def test_fixes_may_share_a_sentence_but_not_a_word(database_url, client, take):
    text = "It opened in 1931 and cost $5."
    run = submit(client, text, "A source.")
    attempt, span = take(run), Span(text=text, start=0, end=len(text))
    fixes = {"c1": text.replace("1931", "1936"), "c1b": text.replace("$5", "$7"), "c1c": None}
    for name, fix in fixes.items():
        ruling = {"verdict": "contradicted", "reasoning": "So.", "action": "REPLACE" if fix else "REMOVE"}
        attempt.record(Progress(), Finding(id=name, claim=name, span=span, suggested_text=fix, **ruling))
    assert [decide(client, run, name, "accept").status_code for name in fixes] == [200, 200, 409]
    assert client.get(f"{run}/corrected").text == "It opened in 1936 and cost $7."
    for name, choice in (("c1", "reject"), ("c1b", "reject"), ("c1c", "accept")):
        decide(client, run, name, choice).raise_for_status()
    assert client.get(f"{run}/corrected").text == ""


def two_claims(client, take, draft, name):
    """With a fix for the first, accepted."""
    attempt = take(run := submit(client, draft, "A source.", name=name))
    text = read_bytes(draft, name).text
    for finding, words, fix in (("c1", "It seats 420", "It seats 240"), ("c1b", "it has a bar.", None)):
        span = Span(text=words, start=text.index(words), end=text.index(words) + len(words))
        ruling = {"verdict": "outdated", "reasoning": "So.", "suggested_text": fix}
        attempt.record(Progress(), Finding(id=finding, claim=words, span=span, **ruling))
    return run, decide(client, run, "c1", "accept").json()["review"]["revision"]


def test_a_rewrite_of_the_sentence_covers_the_fixes_that_its_editor_saw(database_url, client, take):
    run, seen = two_claims(client, take, b"It seats 420, and it has a bar.", "a.md")

    def rewrite(text, seen):
        return decide(client, run, "c1b", "edit", text, scope="sentence", seen=seen)

    def choices():
        return [(found["decision"] or {}).get("choice") for found in findings(client, run)]

    assert "has accepted the fix" in rewrite("It is big.", seen - 1).text
    rewrite("It seats 240, and it has a café.", seen).raise_for_status()
    assert choices() == ["accept", "edit"]
    for text in ("It is big.", "It seats many."):
        rewrite(text, client.get(run).json()["revision"]).raise_for_status()
        assert (choices(), client.get(f"{run}/corrected").text) == (["edit", "edit"], text)
    client.delete(f"{run}/findings/c1/decision")
    assert choices() == [None, None]


def test_a_list_of_corrections_has_one_entry_for_a_sentence(client, take):
    run, _ = two_claims(client, take, make_pdf("It seats 420, and it has a bar."), "a.pdf")
    decide(client, run, "c1b", "edit", "")
    assert re.findall("Should read: +(.*)", client.get(f"{run}/corrected").text) == ["It seats 240."]


def test_a_docx_comes_back_with_tracked_changes(client, checked):
    draft, facts = depots(2, wrong=[1])
    run = checked(
        make_docx("# Depots", *(f"- {line}" for line in draft.split("\n\n")), [["A", "B"], ["x", "y"]]),
        facts,
        name="piece.docx",
    )
    kinds = [element["kind"] for element in client.get(f"{run}/layout").json()["elements"]]
    assert kinds == ["heading", "item", "item", "table"]
    decide(client, run, "c2", "accept")
    response = client.get(f"{run}/corrected")
    assert 'filename="piece.revised.docx"' in response.headers["Content-Disposition"]
    assert b">9001</w:delText>" in ZipFile(io.BytesIO(response.content)).read("word/document.xml")
    assert depots(2)[0] in read_bytes(response.content, "copy.docx").text


def test_a_pdf_gets_a_list_of_corrections(client, checked):
    draft, facts = depots(2, wrong=[1])
    run = checked(make_pdf(*draft.split("\n\n")), facts, name="piece.pdf")
    assert [element["page"] for element in client.get(f"{run}/layout").json()["elements"]] == [1, 2]
    decide(client, run, "c2", "accept")
    listed = client.get(f"{run}/corrected").text
    assert "piece.pdf:page 2" in listed and "Should read:  The Bramford depot holds 101 crates." in listed


def test_reviews_that_make_no_sense_are_refused(database_url, client, checked):
    run = checked(*depots(1))
    responses = [
        decide(client, run, "c1", "accept"),
        decide(client, run, "c1", "edit"),
        decide(client, run, "c1", "edit", "\x00"),
        decide(client, run, "c9", "reject"),
        decide(client, "/api/runs/%00", "c1", "reject"),
        rate(client, run, "c1", "rewrite", thumb="up"),
        rate(client, run, "c1", "verdict", thumb="up", right_verdict="disputed"),
        rate(client, run, "c1", "verdict", thumb="down", right_verdict="wrong"),
    ]
    assert [response.status_code for response in responses] == [409, 422, 422, 404, 422, 409, 422, 422]
    assert all("; " in response.json()["detail"] for response in responses)


def test_reviews_record_who_and_when_and_export_for_eval(
    database_url, database, client, checked, command, write
):
    run = checked(*depots(5, wrong=range(4)))
    began = datetime.now(timezone.utc)
    client.headers["Authorization"] = f"Bearer {tokens.add(database, 'night desk')}"
    decide(client, run, "c1", "accept")
    rate(client, run, "c1", "rewrite", thumb="down", note="Clumsy.")
    rate(client, run, "c2", "verdict", thumb="down", right_verdict="supported", note="The source is wrong.")
    decide(client, run, "c3", "reject")
    rate(client, run, "c4", "verdict", thumb="up")
    client.delete(f"{run}/findings/c4/feedback/verdict")
    rate(client, run, "c5", "verdict", thumb="up")

    exported = client.get("/api/labels").text
    records = [json.loads(line) for line in exported.splitlines()]
    assert [record["label"] for record in records] == ["contradicted", "supported", "supported"]
    assert records[0]["evidence"] == [findings(client, run)[0]["evidence"][0]["quote"]]
    for given in (records[0]["decision"], *records[0]["feedback"], *records[1]["feedback"]):
        assert given["who"] == "night desk" and began <= isoparse(given["at"]) <= datetime.now(timezone.utc)
    assert len(client.get("/api/labels?unlabelled=true").text.splitlines()) == 4

    scores = command("eval", write("labels.jsonl", exported), "--no-web", "--format", "json").json
    assert [item["expected"] == item["given"] for item in scores["items"]] == [True, False, True]


def as_editor(client, database, name):
    client.headers["Authorization"] = f"Bearer {tokens.add(database, name)}"


def test_a_decision_on_a_stale_card_is_refused_with_who_decided_what(database_url, database, client, checked):
    run = checked(*depots(1, wrong=[0]))
    seen = client.get(run).json()["revision"]
    as_editor(client, database, "day desk")
    rate(client, run, "c1", "verdict", thumb="up")
    for _ in range(2):  # as when the answer is lost
        assert decide(client, run, "c1", "edit", "It holds few.", seen=seen).status_code == 200
    as_editor(client, database, "night desk")
    for refused in (
        decide(client, run, "c1", "reject", seen=seen),
        client.delete(f"{run}/findings/c1/decision?seen={seen}"),
    ):
        assert refused.status_code == 409 and "day desk has rewritten it as “It holds few.”" in refused.text
    for stale in (f"corrected?seen={seen}", f"report?seen={seen}"):
        assert client.get(f"{run}/{stale}").status_code == 409
    assert client.put(f"{run}/sign-off?seen={seen}").status_code == 409
    assert client.post(f"{run}/versions", data={"seen": seen}).status_code == 409
    assert client.get(f"{run}/corrected?seen={client.get(run).json()['revision']}").text == "It holds few."

    decide(client, run, "c1", "edit", "It is full.")
    review = decide(client, run, "c1", "reject").json()["review"]
    assert [one["text"] for one in review["replaced"]] == ["It is full.", "It holds few."]
    client.delete(f"{run}/findings/c1/decision")
    assert "night desk has undone" in decide(client, run, "c1", "accept", seen=review["revision"]).text


def test_a_sign_off_holds_the_decisions_and_every_report_shows_them(database_url, database, client, checked):
    assert client.put(f"{submit(client, 'A draft.', 'A source.')}/sign-off").status_code == 409
    run = checked(*depots(4, wrong=range(3)))
    as_editor(client, database, "night <desk>")
    for name, *decision in (
        ("c1", "accept"),
        ("c2", "reject"),
        ("c3", "edit", ""),
        ("c4", "edit", "It is full."),
    ):
        decide(client, run, name, *decision).raise_for_status()
    assert client.put(f"{run}/sign-off").json()["sign_off"]["who"] == "night <desk>"
    for refused in (
        decide(client, run, "c2", "accept"),
        client.post(f"{run}/resume"),
        client.post(f"{run}/selections", json={"start": 0, "end": 9}),
        client.put(f"{run}/sign-off"),
    ):
        assert refused.status_code == 409 and "night <desk> has signed" in refused.text
    for format in set(FORMATS) - {"json"}:
        report = client.get(f"{run}/report?format={format}").text
        for deed in (
            "Accepted by night",
            "Rejected by night",
            "Cut by night",
            "It is full.",
            "Signed off by night",
        ):
            assert deed in report, format
        assert format not in ("html", "markdown") or " <desk>" not in report
    (document,) = Report(**client.get(f"{run}/report?format=json").json()).documents
    assert [one.decision.choice for one in document.findings] == ["accept", "reject", "edit", "edit"]
    assert document.sign_off.at >= document.findings[-1].decision.at
    client.delete(f"{run}/sign-off")
    assert decide(client, run, "c2", "accept").status_code == 200


def test_a_thumb_down_without_a_verdict_leaves_a_colleagues_label(database, client, checked):
    run = checked(*depots(3, wrong=range(3)))
    as_editor(client, database, "day desk")
    rate(client, run, "c1", "verdict", thumb="down", right_verdict="outdated")
    decide(client, run, "c2", "accept")
    as_editor(client, database, "night desk")
    decide(client, run, "c3", "accept")
    for name in ("c1", "c2", "c3"):
        rate(client, run, name, "verdict", thumb="down")
    exported = client.get("/api/labels").text.splitlines()
    assert [json.loads(line)["label"] for line in exported] == ["outdated", "contradicted"]


@pytest.mark.parametrize(
    ("name", "draft", "typed", "escaped"),
    [
        ("a.md", "**{}**", "**It holds 5** [crates](https://a.example), <b>net</b>.", r"\[x](y) \<i>"),
        ("a.html", "<p><b>{}</b></p>", '<b>It holds 5</b> <a href="/a">crates</a>.', "[x](y) &lt;i&gt;"),
    ],
)
def test_an_editors_markup_is_kept_and_a_suggestions_stays_text(client, take, name, draft, typed, escaped):
    text = (draft := draft.format("It holds 9 crates.")).index("It")
    run = submit(client, draft, "A source.", name=name)
    span, fix = Span(text="It holds 9", start=text, end=text + 10), "It holds [x](y) <i> 5"
    finding = Finding(
        id="c1", claim="It.", span=span, suggested_text=fix, verdict="outdated", reasoning="So."
    )
    take(run).record(Progress(), finding)
    decide(client, run, "c1", "accept")
    assert f"It holds {escaped} 5 crates." in client.get(f"{run}/corrected").text
    decide(client, run, "c1", "edit", typed, scope="sentence")
    assert client.get(f"{run}/corrected").text.removeprefix("<p>").removesuffix("</p>") == typed


def test_cuts_beside_each_other_are_tidied_together_and_apart(database_url, client, checked):
    first, second = depots(2)[0].split("\n\n")
    run = checked(f"Depots:\n\n- **{first} {second}**\n- Others.\n", depots(2)[1])
    for name in ("c2", "c3"):
        decide(client, run, name, "edit", "").raise_for_status()
    assert client.get(f"{run}/corrected").text == "Depots:\n\n- Others.\n"
    before = client.get(run).json()["revision"]
    client.delete(f"{run}/findings/c2/decision")
    assert client.get(f"{run}/corrected").text == f"Depots:\n\n- **{first}**\n- Others.\n"
    assert client.get(run).json()["reviews"]["c3"]["revision"] > before
