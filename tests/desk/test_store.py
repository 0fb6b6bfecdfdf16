import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from fastapi.testclient import TestClient

from desk.harness import findings, free_port, submit, upload
from factcrew.desk.api.app import create_app
from factcrew.desk.settings import DeskSettings
from factcrew.desk.shapes import Progress
from factcrew.desk.store import tables
from factcrew.desk.store.attempts import Superseded
from factcrew.desk.store.database import open_database
from factcrew.desk.store.results import SharedCache
from factcrew.schema import DocumentReport, Finding, Report
from support import depots


def finding(verdict, name="c1"):
    return Finding(id=name, claim="A claim.\x00", verdict=verdict, reasoning="A reason.")


def test_the_migrations_make_the_tables(database_url, database):
    with database.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "desk_version"})
        assert compare_metadata(context, tables.metadata) == []


def test_a_database_of_the_first_version_opens(database_url):
    """The dumps are of the released format: never regenerate them."""
    old = sa.create_engine(database_url.replace("postgresql:", "postgresql+psycopg:"))
    dump = Path(__file__).with_name(f"version_1.{old.dialect.name}.sql").read_text()
    with old.begin() as connection:
        driver = connection.connection.driver_connection
        driver.executescript(dump) if old.dialect.name == "sqlite" else driver.execute(dump)
    old.dispose()
    database = open_database()
    app = create_app(database, DeskSettings(require_tokens=True))
    client = TestClient(app, headers={"Authorization": "Bearer fc_first-version"})
    (listed,) = client.get("/api/runs").json()
    run = f"/api/runs/{listed['id']}"
    assert [found["verdict"] for found in findings(client, run)] == ["supported", "contradicted"]
    assert client.get(run).json()["reviews"]["c2"]["feedback"][0]["note"] == "Clear."
    assert client.get(f"{run}/corrected").text == depots(2)[0]
    assert len(client.get(f"{run}/layout").json()["elements"]) == 2
    database.dispose()


@pytest.mark.slow
def test_processes_may_start_at_once_on_an_empty_database(database_url, start):
    servers = [start("serve", "--no-worker") for _ in range(2)]
    assert [server.client().get("/healthz").status_code for server in servers] == [200, 200]


def test_a_newer_database_is_refused(database_url, database, command):
    with database.begin() as connection:
        connection.exec_driver_sql("UPDATE desk_version SET version_num = '999'")
    result = command("token", "list")
    assert result.status == 2 and "upgrade factcrew" in result.err


@pytest.mark.parametrize(
    ("url", "remedy"),
    [
        ("mysql://desk:hunter2@127.0.0.1/desk", "write it as postgresql://"),
        ("hunter2", "write it as postgresql://"),
        ("postgresql://desk:hunter2@127.0.0.1:{port}/desk", "that the server is up"),
    ],
)
def test_a_bad_database_is_explained_without_its_password(command, monkeypatch, url, remedy):
    monkeypatch.setenv("FACTCREW_DATABASE_URL", url.format(port=free_port()))
    result = command("token", "list")
    assert result.status == 2 and remedy in result.err and "hunter2" not in result.err


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_the_default_database_is_private(database):
    assert Path(os.environ["FACTCREW_HOME"], "desk.sqlite").stat().st_mode & 0o077 == 0


def test_only_the_latest_attempt_writes_and_a_verdict_stands(database_url, client, take):
    run = submit(client, "A draft.", "A source.")
    first = take(run)
    first.record(Progress(), finding("supported"))
    first.record(Progress(), finding("unchecked", "c2"))
    first.record(Progress(), finding("unchecked", "c3"))
    second = take(run)
    assert (first.is_current(), second.is_current(), second.crashes) == (False, True, 1)
    with pytest.raises(Superseded):
        first.record(Progress(), finding("supported", "c4"))
    first.fail("too late")
    second.finish(
        Report(
            documents=[
                DocumentReport(path="draft.md", findings=[finding("disputed"), finding("outdated", "c2")])
            ]
        )
    )
    assert [(found["id"], found["verdict"]) for found in findings(client, run)] == [
        ("c1", "supported"),
        ("c2", "outdated"),
    ]
    assert client.get(run).json()["status"] == "done"
    assert take(run) is None


def test_handing_back_is_no_crash(client, take):
    run = submit(client, "A draft.", "A source.")
    take(run).hand_back()
    assert client.get(run).json()["status"] == "queued"
    assert take(run).crashes == 0


def test_the_queue_limit_holds_against_editors_at_once(database_url, open_desk):
    client = open_desk(max_queue=3)
    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(lambda _: upload(client, "A draft.", "A source."), range(8)))
    assert sorted(response.status_code for response in responses) == [202] * 3 + [429] * 5
    refusal = max(responses, key=lambda response: response.status_code)
    assert "limit of 3" in refusal.json()["detail"] and refusal.headers["Retry-After"]


def test_results_are_shared_unless_told_otherwise_or_expired(database_url, database, client):
    one, other = (upload(client, "A draft.", "A source.").json()["id"] for _ in range(2))
    SharedCache(database, one, reuse=True).put("key", "value\x00")
    SharedCache(database, one, reuse=True).put("old", "value", hours=-1)
    assert SharedCache(database, other, reuse=True).get("key") == "value\x00"
    assert SharedCache(database, other, reuse=True).get("old") is None
    assert SharedCache(database, other, reuse=False).get("key") is None
    assert SharedCache(database, one, reuse=False).get("key") == "value\x00"


def test_deleting_a_run_leaves_nothing_of_it(database_url, database, client, checked):
    run = checked(*depots(2, wrong=[1]))
    client.put(f"{run}/findings/c2/decision", json={"choice": "accept"}).raise_for_status()
    client.put(f"{run}/findings/c2/feedback/verdict", json={"thumb": "up"}).raise_for_status()
    assert client.delete(run).status_code == 204
    assert client.get(run).status_code == client.delete(run).status_code == 404
    with database.connect() as connection:
        assert [
            table.name
            for table in tables.metadata.sorted_tables
            if connection.execute(table.select()).first()
        ] == []
    assert not [
        path for path in Path(os.environ["FACTCREW_HOME"]).rglob("*.*") if b"Bramford" in path.read_bytes()
    ]
