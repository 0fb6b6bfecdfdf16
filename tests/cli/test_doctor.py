"""`factcrew doctor`, with every service on loopback."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from factcrew.desk.store.database import open_database
from factcrew.runtime.cache import home
from servers.base import Reply
from servers.firecrawl import FirecrawlServer
from servers.limits import in_header, in_words
from servers.serper import NO_CREDITS, SerperServer


@pytest.fixture(autouse=True)
def no_local_models(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("FACTCREW_MODELS_DIR", str(tmp_path_factory.mktemp("models") / "absent"))
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)


def said(result, status):
    return {item["part"]: item["message"] for item in result.json["items"] if item["status"] == status}


def test_each_service_gets_one_request_and_nothing_is_created(command, model, serve, write, monkeypatch):
    serper, firecrawl = serve(SerperServer()), serve(FirecrawlServer())
    write("facts/a.md", "The mill has 12 looms.")
    write("factcrew.toml", 'sources = ["facts"]')
    result = command("doctor")
    assert (result.status, [len(one.requests) for one in (model, serper, firecrawl)]) == (0, [1, 1, 1])
    for words in ("factcrew.toml", "facts: 1 file", f"scripted (127.0.0.1:{model.port})", "should work"):
        assert words in result.out
    assert "the first run will" in result.out
    assert not any(b"looms" in one.body for server in (model, serper, firecrawl) for one in server.requests)
    assert not list(home().iterdir())


def test_every_failure_is_told_with_its_remedy_and_no_key(command, model, serve, write, monkeypatch):
    serve(SerperServer()).fail(NO_CREDITS)
    monkeypatch.setenv("FACTCREW_API_KEY", "a-wrong-key-0123")
    monkeypatch.setenv("FACTCREW_DATABASE_URL", "postgresql://desk:a-password@127.0.0.1:9/desk")
    monkeypatch.setenv("FACTCREW_RERANKER_MODEL", "./gone")
    write("factcrew.toml", "modle = 1")
    write("config/agents.yaml", "- [")
    result = command("doctor", "-s", "gone", "--config-dir", "config", "-f", "json")
    remedies = {
        "Defaults": 'did you mean "model"',
        "Settings": "agents.yaml",
        "Sources": "check the path",
        "Model": "FACTCREW_API_KEY",
        "Local model": "FACTCREW_RERANKER_MODEL",
        "Search": "add credits",
        "Database": "FACTCREW_DATABASE_URL",
    }
    failed = said(result, "failed")
    assert (result.status, result.json["ok"], failed.keys()) == (2, False, remedies.keys())
    assert all(remedies[part] in message for part, message in failed.items())
    assert "a-wrong-key" not in result.out + result.err and "a-password" not in result.out + result.err


@pytest.mark.parametrize(
    ("reply", "status", "words"),
    [
        (in_header(20), "warning", "a run would wait"),
        (in_header(2000), "failed", "2000 s"),
        (in_words(20, per="day (RPD)"), "failed", "daily quota"),
        (Reply(503), "failed", "HTTP 503"),
    ],
)
def test_a_busy_model_is_a_warning_and_a_spent_one_a_failure(command, model, reply, status, words):
    model.fail(reply)
    result = command("doctor", "--no-web", "-f", "json")
    assert (result.status, len(model.requests)) == (2 * (status == "failed"), 1)
    assert words in said(result, status)["Model"]


@pytest.mark.parametrize(
    "reply", [Reply(400, {"error": {"message": "Model Not Exist"}}), Reply(200, "<html>")]
)
def test_a_model_that_refuses_the_request_fails(command, model, reply):
    model.fail(reply)
    result = command("doctor", "--no-web", "-f", "json")
    assert (result.status, "check the model's name" in said(result, "failed")["Model"]) == (2, True)


def test_flags_keep_services_from_being_asked(command, model, serve):
    serper = serve(SerperServer())
    assert command("doctor", "--model", "local", "--no-web").status == 0
    assert not model.requests and not serper.requests


def test_a_model_that_cannot_be_downloaded_fails(command, monkeypatch):
    monkeypatch.setenv("FACTCREW_ENTAILMENT_MODEL", "nobody/nothing")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert "HF_HUB_OFFLINE" in said(command("doctor", "--no-web", "-f", "json"), "failed")["Local model"]


def test_the_database_is_read_and_never_migrated(command):
    def database(status="ok"):
        return said(command("doctor", "--no-web", "-f", "json"), status)["Database"]

    file = Path(home(), "desk.sqlite")
    file.touch()
    assert "will be set up" in database() and file.stat().st_size == 0
    open_database().dispose()
    assert "up to date" in database()
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.execute("UPDATE desk_version SET version_num = 'later'")
    assert "upgrade factcrew" in database("failed")
