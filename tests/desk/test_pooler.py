"""The desk behind a connection pooler."""

import pytest
import sqlalchemy as sa

from desk.harness import ended, find_pgbouncer, findings, pooled, submit
from factcrew.desk.store.database import open_database
from support import depots


def test_the_idle_limit_is_set_without_a_start_up_option(postgres, monkeypatch):
    monkeypatch.setenv("FACTCREW_DATABASE_URL", postgres.new_database())
    database = open_database()
    asked = "SELECT setting, source FROM pg_settings WHERE name = 'idle_in_transaction_session_timeout'"
    for _ in range(8):  # psycopg would prepare it at the sixth
        with database.begin() as connection:
            assert connection.execute(sa.text(asked)).one() == ("30000", "session")
            assert not connection.scalar(sa.text("SELECT count(*) FROM pg_prepared_statements"))
    database.dispose()


@pytest.mark.live
def test_runs_are_finished_through_pgbouncer(postgres, start, model):
    assert find_pgbouncer(), "run: apt-get install pgbouncer"
    with pooled(postgres.new_database()) as url:
        desk = start("serve", FACTCREW_DATABASE_URL=url)
        worker = start("worker", FACTCREW_DATABASE_URL=url)
        client = desk.client()
        worker.ready()
        runs = [submit(client, *depots(count, wrong=[3])) for count in range(8, 14)]
        for count, run in enumerate(runs, 8):
            assert ended(client, run)["status"] == "done"
            assert sum(found["verdict"] == "supported" for found in findings(client, run)) == count - 1
        assert "Error" not in desk.log + worker.log
