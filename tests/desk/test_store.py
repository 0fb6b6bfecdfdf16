"""Where both databases are tried, each starts as the first release wrote it."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from desk.harness import findings, free_port, submit, upload, write_first_version
from factcrew.desk.shapes import Progress
from factcrew.desk.store import tables, tokens
from factcrew.desk.store.attempts import Superseded
from factcrew.desk.store.results import SharedCache
from factcrew.schema import DocumentReport, Finding, Report
from support import depots


@pytest.fixture
def database_url(database_url):
    return write_first_version(database_url)


def finding(verdict, name="c1"):
    return Finding(id=name, claim="A claim.\x00", verdict=verdict, reasoning="A reason.")


def test_the_migrations_make_the_tables(database_url, database):
    with database.connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": "desk_version"})
        assert compare_metadata(context, tables.metadata) == []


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


def test_deleting_a_run_leaves_nothing_of_it(database_url, database, client, checked, write):
    draft, facts = depots(2, wrong=[1])
    client.delete(f"/api/runs/{client.get('/api/runs').json()[0]['id']}")
    tokens.revoke(database, "night desk")
    run = checked(draft, server_sources=(str(write("facts.md", facts)),))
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
        path for path in Path(os.environ["FACTCREW_HOME"]).rglob("*.*") if b"holds 9001" in path.read_bytes()
    ]
