import io
import json
from datetime import datetime, timezone
from zipfile import ZipFile

from dateutil.parser import isoparse

from desk.harness import findings, submit
from documents.builders import make_docx, make_pdf
from factcrew.desk.shapes import Progress
from factcrew.desk.store import tokens
from factcrew.documents import read_bytes
from factcrew.schema import Finding, Span
from support import depots


def decide(client, run, finding, choice, text=None):
    return client.put(f"{run}/findings/{finding}/decision", json={"choice": choice, "text": text})


def rate(client, run, finding, target, **rating):
    return client.put(f"{run}/findings/{finding}/feedback/{target}", json=rating)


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
