import os
import shutil
from contextlib import ExitStack

import pytest
from fastapi.testclient import TestClient

from desk.harness import Postgres, Process, find_initdb, findings, submit
from factcrew.desk.api.app import create_app
from factcrew.desk.checking import Check
from factcrew.desk.settings import DeskSettings
from factcrew.desk.store import tables
from factcrew.desk.store.attempts import Attempt
from factcrew.desk.store.database import open_database
from factcrew.desk.store.selections import SelectionAttempt
from factcrew.pipeline.options import Options


def _need(found, what):
    if not found:
        (pytest.fail if os.environ.get("FACTCREW_TEST_NO_SKIPS") else pytest.skip)(f"{what} is not installed")
    return found


@pytest.fixture(scope="session")
def postgres():
    _need(find_initdb(), "PostgreSQL")
    with Postgres(fsync=False) as server:
        yield server


@pytest.fixture(scope="session")
def chromium():
    return _need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, monkeypatch, tmp_path):
    if request.param == "sqlite":
        url = f"sqlite:///{tmp_path}/desk.sqlite"
    else:
        url = request.getfixturevalue("postgres").new_database()
    monkeypatch.setenv("FACTCREW_DATABASE_URL", url)
    return url


@pytest.fixture
def database(request):
    """SQLite, unless the test also asks for `database_url`."""
    if "database_url" in request.fixturenames:
        request.getfixturevalue("database_url")
    engine = open_database()
    yield engine
    engine.dispose()


@pytest.fixture
def open_desk(database):
    """The application in this process, with no worker."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            TestClient(create_app(database, DeskSettings(**settings)), base_url="http://localhost")
        )


@pytest.fixture
def client(open_desk):
    return open_desk()


@pytest.fixture
def take(database):
    """Takes a run as a worker would."""

    def take(run):
        with database.connect() as connection:
            row = connection.execute(tables.runs.select().filter_by(id=run.rpartition("/")[2])).one()
        return Attempt.begin(database, row.id, row.ticket)

    return take


@pytest.fixture
def checked(client, take, model):
    """Uploads a draft and puts it through the crew in this process."""

    def checked(*arguments, server_sources=(), **form):
        run = submit(client, *arguments, **form)
        Check(take(run), Options(sources=server_sources, web=False)).run()
        return run

    return checked


@pytest.fixture
def follow_up(client, take, model):
    """Puts the next version of a run through the crew: `draft`, or else the draft with its fixes."""

    def follow_up(run, draft=None, sources=(), name="draft.md", server_sources=(), **form):
        files = [("document", (name, draft))] * bool(draft) + [("sources", source) for source in sources]
        response = client.post(f"{run}/versions", files=files, data=form)
        assert response.status_code == 202, response.text
        model.prompts.clear()
        options = Options(sources=server_sources, web=False, cache=False)
        Check(take(response.headers["Location"]), options).run()
        return response.headers["Location"]

    return follow_up


@pytest.fixture
def check_words(client, database, model):
    """Selects words of a run's draft, has them checked as a worker would, and gives their findings."""

    def check_words(run, draft, words):
        start = draft.index(words)
        cards = client.post(f"{run}/selections", json={"start": start, "end": start + len(words)}).json()
        with database.connect() as connection:
            row = connection.execute(
                tables.findings.select().where(tables.findings.c.ticket.is_not(None))
            ).first()
        Check(SelectionAttempt.begin(database, row.run_id, row.ticket), Options(web=False)).run()
        return [
            one for one in findings(client, run) if one["id"] in [card["finding"]["id"] for card in cards]
        ]

    return check_words


@pytest.fixture
def start(tmp_path):
    """Starts `serve` or `worker` as a process. A test that fails shows their logs."""
    with ExitStack() as stack:

        def start(command, *arguments, **environment):
            port = ("--port", 0) if command == "serve" else ()
            process = Process(tmp_path, command, "--no-web", *port, *arguments, **environment)
            stack.callback(lambda: print(process.log))
            return stack.enter_context(process)

        yield start
