import io
import json

import pytest
from httpx_sse import connect_sse
from reportlab.pdfgen.canvas import Canvas

from desk.harness import findings, submit, upload
from factcrew.desk.checking import Check, prepare
from factcrew.desk.shapes import Progress
from factcrew.desk.store import roster
from factcrew.pipeline.options import Options
from factcrew.reports import FORMATS
from factcrew.schema import Finding, Report
from servers.base import Reply
from support import depots


def events(client, run, **headers):
    with connect_sse(client, "GET", f"{run}/events", headers=headers) as source:
        return list(source.iter_sse())


def test_a_run_gives_the_report_of_check_under_the_uploads_names(database_url, client, checked, check):
    draft, facts = depots(3, wrong=[1])
    run = client.get(checked(draft, [("../notes/facts.md", facts)], name="/tmp/piece.md")).json()
    (document,) = Report(**run["report"]).documents
    expected = check(draft, facts)
    for finding in expected.findings:
        finding.evidence[0].source = "facts.md"
    assert (run["status"], document.path, document.findings) == ("done", "piece.md", expected.findings)
    assert run["report"]["usage"]["model_calls"] > 0
    assert list(run["progress"]["steps"].values()) == [{"state": "finished", "claims": 3}] * 3
    assert "scripted" in run["progress"]["disclosure"]
    assert client.get("/api/runs").json()[0]["counts"] == {"supported": 2, "contradicted": 1}


def test_uploads_join_the_collection_for_one_run_only(client, checked, write, tmp_path):
    draft, facts = depots(2)
    kept, sent = facts.split("\n\n")
    write("library/kept.md", kept)
    write("library/empty.md", "")
    library = (str(tmp_path / "library"),)

    def cited(*sources, **form):
        run = checked(draft, *sources, server_sources=library, **form)
        assert str(tmp_path) not in client.get(run).text
        return [quote["source"] for found in findings(client, run) for quote in found["evidence"]]

    assert cited(sent) == ["library/kept.md", "facts.md"]
    assert cited() == ["library/kept.md"]
    assert cited(sent, collection=False) == ["facts.md"]


def test_an_unfinished_run_shows_its_findings_and_does_not_pass(client, take):
    run = submit(client, "A draft.", "A source.")
    assert client.get(run).json()["status"] == "queued"
    take(run).record(Progress(), Finding(id="c1", claim="A claim.", verdict="supported", reasoning="So."))
    shown = client.get(run).json()
    (document,) = shown["report"]["documents"]
    assert (shown["status"], len(document["findings"]), document["outcome"]) == ("running", 1, "review")


def test_events_resume_after_the_last_one_seen(database_url, client, checked):
    run = checked(*depots(4))
    first = events(client, run)
    assert [event.event for event in first] == ["finding"] * 4 + ["end"]
    rest = events(client, run, **{"Last-Event-ID": first[1].id})
    assert [event.data for event in rest] == [event.data for event in first[2:]]


def test_a_cancelled_run_is_not_started_and_can_be_resumed(database_url, client, take):
    run = submit(client, "A draft.", "A source.")
    assert client.post(f"{run}/resume").status_code == 409
    cancelled = client.post(f"{run}/cancel").json()
    assert cancelled["status"] == "failed" and cancelled["cancelled_by"] and take(run) is None
    assert client.post(f"{run}/cancel").status_code == 409
    assert client.post(f"{run}/resume").json()["status"] == "queued"
    assert take(run).is_current()


def test_resuming_checks_what_an_outage_left(client, checked, take, model):
    model.fail(Reply(401, {"error": {"message": "No."}}))
    run = checked(*depots(2))
    assert [found["verdict"] for found in findings(client, run)] == ["unchecked"] * 2
    model.recover()
    client.post(f"{run}/resume").raise_for_status()
    Check(take(run), Options(web=False)).run()
    assert [found["verdict"] for found in findings(client, run)] == ["supported"] * 2


def test_every_report_format_downloads(client, checked):
    run = checked(*depots(2, wrong=[0]))
    for format in FORMATS:
        response = client.get(f"{run}/report", params={"format": format})
        assert "9000" in response.text
        assert response.headers["Content-Disposition"].startswith('attachment; filename="draft.report.')
    assert client.get("/api/desk").json()["formats"] == list(FORMATS)
    assert "markdown" in client.get(f"{run}/report?format=common").json()["detail"]


@pytest.mark.parametrize(
    ("name", "content", "status", "cause"),
    [
        ("empty.md", b" ", 422, "empty.md: the document is empty"),
        ("broken.pdf", b"%PDF-1.7 nothing", 422, "broken.pdf: "),
        ("photo.png", b"\x89PNG\x00\x00\x01", 422, "binary data"),
        ("book.txt", b"Some words.\n\n" * 100_000, 413, "over the limit of 1,000,000; split it"),
        ("huge.txt", b"x" * 2_000_001, 413, "over the limit of 2 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_draft_is_refused_at_once(open_desk, name, content, status, cause):
    client = open_desk(max_upload_mb=2)
    response = upload(client, content, "A source.", name=name)
    assert response.status_code == status and cause in response.json()["detail"]
    assert client.get("/api/runs").json() == []


def test_sources_that_cannot_be_evidence_are_each_named(client):
    bad = {
        "empty.md": (b"", "the document is empty"),
        "locked.pdf": (make_locked_pdf(), "is encrypted"),
        "photo.png": (b"\x89PNG\x00", "is a picture"),
        "blank.html": (b"<img src=a.png>", "has no text"),
    }
    sources = [("facts.md", "A source."), *((name, content) for name, (content, _) in bad.items())]
    lines = upload(client, "A draft.", sources, strict=True).json()["detail"].splitlines()
    assert [line.partition(":")[0] for line in lines] == list(bad)
    assert all(cause in line and "; " in line for line, (_, cause) in zip(lines, bad.values(), strict=True))
    assert upload(client, "A draft.", sources[1:]).status_code == 422
    assert client.get("/api/runs").json() == []
    assert upload(client, "A draft.", sources).status_code == 202


def make_locked_pdf():
    canvas = Canvas(file := io.BytesIO(), encrypt="secret")
    canvas.drawString(72, 700, "A source.")
    canvas.save()
    return file.getvalue()


def test_paging_skips_no_run_when_others_are_deleted_or_added(database_url, client):
    runs = [submit(client, "A draft.", "A source.") for _ in range(5)]
    last = client.get("/api/runs", params={"limit": 2}).json()[-1]
    for run in runs[3:]:
        client.delete(run)
    submit(client, "A draft.", "A source.")
    rest = client.get("/api/runs", params={"before": last["created_at"], "after_id": last["id"]}).json()
    assert [f"/api/runs/{run['id']}" for run in rest] == runs[2::-1]


def test_a_cancelled_run_says_what_is_left(client, take):
    run, progress = submit(client, "A draft.", "A source."), Progress(unread=30)
    progress.steps["extract"].claims = 5
    take(run).record(progress, Finding(id="c1", claim="A claim.", verdict="supported", reasoning="So."))
    client.post(f"{run}/cancel")
    said = "4 of the 5 claims found are left, besides those in about 30 sentences not yet read"
    assert said in client.get(f"{run}/report").text


def test_sources_are_counted_and_those_of_one_name_kept_apart(client):
    assert upload(client, "A draft.", [("a.md", "A.")] * 101).status_code == 413
    run = submit(client, "A draft.", [("a.md", "One."), ("b\\a.md", "Two.")])
    assert client.get(run).json()["sources"] == ["a.md", "a (2).md"]
    assert client.get(f"{run}/sources/2").text == "Two."
    assert client.get(f"{run}/sources/3").status_code == 404


def test_the_desk_names_its_services_and_asks_for_sources(database, client, model):
    assert client.get("/api/desk").json()["crews"] == []
    roster.beat(database, "worker", prepare(Options(web=False)))
    (crew,) = client.get("/api/desk").json()["crews"]
    assert f"scripted (127.0.0.1:{model.port})" in crew["with_sources"] and model.key not in json.dumps(crew)
    assert "add source files" in upload(client, "A draft.").json()["detail"]


def test_the_interface_is_described(client):
    described = client.get("/openapi.json").json()
    assert {"/api/runs", "/api/runs/{run_id}", "/api/runs/{run_id}/events", "/healthz"} <= set(
        described["paths"]
    )
    assert described["components"]["securitySchemes"]["HTTPBearer"]["scheme"] == "bearer"
