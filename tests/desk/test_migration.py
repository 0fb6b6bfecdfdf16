import json

import pytest
import sqlalchemy as sa
from fastapi.testclient import TestClient

from desk.harness import decide, findings, judged, write_first_version
from documents.builders import make_docx
from factcrew.desk.api.app import create_app
from factcrew.desk.settings import DeskSettings
from factcrew.desk.store import tables
from factcrew.desk.store.database import open_database
from factcrew.documents import read_bytes
from support import depots


def rows(database, metadata):
    with database.connect() as connection:
        return {table.name: connection.execute(table.select()).all() for table in metadata.sorted_tables}


def test_a_database_of_the_first_version_opens_whole(database_url):
    old = sa.create_engine(write_first_version(database_url).replace("postgresql:", "postgresql+psycopg:"))
    (first := sa.MetaData()).reflect(old, only=lambda name, _: name != "desk_version")
    before = rows(old, first)
    database = open_database()
    assert rows(old, first) == before
    app = create_app(database, DeskSettings(require_tokens=True))
    client = TestClient(app, headers={"Authorization": "Bearer fc_first-version"})
    (listed,) = client.get("/api/runs").json()
    run = f"/api/runs/{listed['id']}"
    assert [found["verdict"] for found in findings(client, run)] == ["supported", "contradicted"]
    assert client.get(run).json()["reviews"]["c2"]["feedback"][0]["note"] == "Clear."
    assert client.get(f"{run}/corrected").text == depots(2)[0]
    layout = client.get(f"{run}/layout").json()
    assert len(layout["elements"]) == len(layout["sentences"]) == 2
    assert client.get(f"{run}/findings/c2/evidence/1").json()["marks"]
    old.dispose()
    database.dispose()


def test_a_run_of_the_first_version_gets_a_second_and_a_sign_off(database_url, request, model):
    write_first_version(database_url)
    client, follow_up = map(request.getfixturevalue, ("client", "follow_up"))
    run = follow_up(f"/api/runs/{client.get('/api/runs').json()[0]['id']}")
    assert [found["verdict"] for found in findings(client, run)] == ["supported"] * 2
    assert [one["outcome"] for one in client.get(run).json()["former"]] == ["supported"]
    assert judged(model) and client.put(f"{run}/sign-off").json()["version"] == 2


def test_an_older_run_gets_its_headers_and_its_spans_follow_the_reader(
    database_url, database, client, checked
):
    """The first release kept no headers, and read some words of a DOCX that are now left out."""
    draft = make_docx("# Depots", [["Depot", "Crates"], ["North", "7"]], depots(1)[0])
    run = checked(draft, [("a.csv", "Depot,Crates\nNorth,9\n")], name="a.docx")
    decide(client, run, "c1", "accept")
    decide(client, run, "c2", "edit", "")
    with database.begin() as connection:
        connection.execute(tables.runs.update().values(is_caught_up=False))
        connection.execute(tables.decisions.update().values(changes=None))
        for row in connection.execute(tables.findings.select()).all():
            span = row.body["span"] | {end: row.body["span"][end] + 4 for end in ("start", "end")}
            evidence = [
                {name: one[name] for name in ("source", "stance", "quote")} for one in row.body["evidence"]
            ]
            body = row.body | {"span": span, "evidence": evidence}
            connection.execute(tables.findings.update().filter_by(id=row.id).values(body=body))
    assert "| Depot | Crates |" in json.loads(client.get("/api/labels").text)["evidence"][0]
    assert read_bytes(client.get(f"{run}/corrected").content, "a.docx").text == "Depots\n\nNorth | 9"


@pytest.mark.slow
def test_processes_may_start_at_once_on_an_empty_database(database_url, start):
    servers = [start("serve", "--no-worker") for _ in range(2)]
    assert [server.client().get("/healthz").status_code for server in servers] == [200, 200]
