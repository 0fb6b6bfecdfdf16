"""Real processes, each with a FACTCREW_HOME of its own, so that only the database is shared.

Each test starts from a database that the first release wrote.
"""

import re
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pytest
from httpx_sse import connect_sse

from desk.harness import ended, findings, held_after, judged, submit, write_first_version
from factcrew.desk.store import roster
from support import depots, until

pytestmark = pytest.mark.slow

CLAIMS = 20
LOST_SECONDS = 4
QUICKLY = ("--lost-seconds", LOST_SECONDS)


@pytest.fixture
def database_url(database_url):
    return write_first_version(database_url)


def partly_done(client, run, count):
    def has_come_far_enough():
        state = client.get(run).json()
        assert state["status"] != "failed", state["error"]
        return len(state["report"]["documents"][0]["findings"]) >= count

    until(has_come_far_enough)
    found = findings(client, run)
    assert len(found) == count, {one["reasoning"] for one in found}
    return found


def assert_finished_once(client, run, model, before):
    assert ended(client, run)["status"] == "done"
    after = findings(client, run)
    assert [found["id"] for found in after] == [f"c{number}" for number in range(1, CLAIMS + 1)]
    assert Counter(found["verdict"] for found in after) == {"supported": CLAIMS - 1, "contradicted": 1}
    undecided = [found | {"decision": None} for found in after]
    assert all(found in undecided and judged(model)[found["claim"]] == 1 for found in before)
    assert len(model.asked("brief")) == 1


def holder_first(workers, run):
    started = f"{run.rpartition('/')[2]} started"
    return sorted(workers, key=lambda worker: started not in worker.log)


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_run_goes_to_another_worker_after_a_kill_but_not_after_a_stall(
    database_url, database, client, start, model
):
    workers = [worker.ready() for worker in [start("worker", *QUICKLY), start("worker", *QUICKLY)]]
    with held_after(model, 6):
        run = submit(client, *depots(CLAIMS, wrong=[3]))
        before = partly_done(client, run, 6)
        client.put(f"{run}/findings/{before[0]['id']}/decision", json={"choice": "reject"})
        with database.begin() as connection:
            connection.exec_driver_sql("LOCK TABLE desk_workers")
            time.sleep(LOST_SECONDS + 2)
        until(lambda: len(roster.alive(database, LOST_SECONDS)) == 2)
        assert not any("Queued again" in worker.log for worker in workers)
        victim, survivor = holder_first(workers, run)
        victim.signal(signal.SIGKILL)
        victim.status()
    assert_finished_once(client, run, model, before)
    assert client.get(run).json()["reviews"][before[0]["id"]]["decision"]["choice"] == "reject"
    survivor.says("Queued again from a worker that is gone: 1")


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_a_killed_serve_finishes_its_runs_after_a_restart(database_url, start, model):
    first = start("serve", "--runs", 1, *QUICKLY)
    client = first.client()
    assert f"The text goes to scripted (127.0.0.1:{model.port})." in first.log
    with held_after(model, 6):
        run = submit(client, *depots(CLAIMS, wrong=[3]))
        before = partly_done(client, run, 6)
        waiting = submit(client, *depots(CLAIMS, wrong=[3]))
        client.post(f"{waiting}/cancel")
        first.signal(signal.SIGKILL)
        until(lambda: not is_running(worker_pid(first)))
    second = start("serve", *QUICKLY)
    client = second.client()
    with connect_sse(client, "GET", f"{run}/events") as source:
        sent = [event.json()["finding"]["id"] for event in source.iter_sse() if event.event == "finding"]
    assert len(sent) == len(set(sent)) == CLAIMS
    assert_finished_once(client, run, model, before)
    assert findings(client, waiting) == []
    second.signal(signal.SIGINT)
    assert second.status() == 0 and "Traceback" not in second.log and not is_running(worker_pid(second))


def worker_pid(server):
    return int(re.findall(r"Worker \S+-(\d+)-\w+ is taking", server.log)[-1])


def is_running(pid):
    """An orphan that nobody has reaped has ended too."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_sigterm_drains_and_hands_back_what_takes_too_long(database_url, database, client, start, model):
    hasty = start("worker", "--drain-seconds", 1).ready()
    with held_after(model, 6):
        run = submit(client, *depots(CLAIMS, wrong=[3]))
        before = partly_done(client, run, 6)
        hasty.signal(signal.SIGTERM)
        patient = start("worker", "--lost-seconds", 3600, "--probe-file", "alive")
        assert hasty.status() == 0 and "handed back" in hasty.log
        patient.says("started")
        patient.signal(signal.SIGTERM)
        patient.says("Draining: 1 under way")
        late = submit(client, *depots(1))
    assert patient.status() == 0 and Path("alive").exists()
    assert_finished_once(client, run, model, before)
    assert client.get(late).json()["status"] == "queued" and not roster.alive(database, 3600)


def stop_during_a_search_for_orphans(postgres, database):
    """A worker makes one every second. The lock holds it there, in DBOS, whose habit is to wait out an outage."""
    with database.connect() as connection:
        connection.exec_driver_sql("LOCK TABLE dbos.workflow_status")
        time.sleep(2)
        postgres.stop()
        connection.invalidate()


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_one_worker_through_cancelling_a_bad_draft_and_an_outage(
    database_url, database, postgres, client, take, start, model
):
    deadly, sourceless = submit(client, *depots(1)), submit(client, "A draft.")
    for _ in range(3):
        take(deadly)
    worker = start("worker", "--probe-file", "alive").ready()
    assert "3 workers were lost" in ended(client, deadly)["error"]
    assert "add source files" in ended(client, sourceless)["error"]

    with held_after(model, 6):
        run = submit(client, *depots(CLAIMS, wrong=[3]))
        before = partly_done(client, run, 6)
        client.post(f"{run}/cancel").raise_for_status()
        worker.says("was cancelled")
    assert findings(client, run) == before

    with held_after(model, 6):
        asked = len(model.prompts)
        client.post(f"{run}/resume").raise_for_status()
        until(lambda: len(model.prompts) > asked)
        stop_during_a_search_for_orphans(postgres, database)
    try:
        assert client.get("/healthz").status_code == client.get(run).status_code == 503
        worker.says("cannot report in")
        Path("alive").unlink()
        until(Path("alive").exists)
    finally:
        postgres.start()
    assert_finished_once(client, run, model, before)

    (card,) = client.post(f"{run}/selections", json={"start": 0, "end": 35}).json()
    until(lambda: not client.get(run).json()["reviews"][card["finding"]["id"]]["is_waiting"])
    assert [found["verdict"] for found in findings(client, run)[:2]] == ["supported"] * 2


def test_bad_settings_stop_serve_before_it_listens(start):
    server = start("serve", "--sources", "missing")
    assert server.status() == 2
    assert (
        "missing: no such source" in server.log
        and "Traceback" not in server.log
        and "is at" not in server.log
    )


def test_a_worker_that_is_interrupted_as_serve_starts_it_leaves_no_traceback(start, write):
    press = "import os, sys\nif '--multiprocessing-fork' in sys.orig_argv: os.kill(os.getpid(), 2)"
    server = start("serve", PYTHONPATH=str(write("hook/sitecustomize.py", press).parent.resolve()))
    assert server.status() == 2
    assert "the worker died as it started" in server.log and "Traceback" not in server.log
