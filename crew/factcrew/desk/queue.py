"""The queue of runs, on DBOS in the desk's own database. An entry holds a run's id and nothing of its draft."""

from collections.abc import Callable, Collection

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, EnqueueOptions

from factcrew.desk.store.database import UNPREPARED, reason, where
from factcrew.desk.store.runs import Enqueue
from factcrew.errors import ConfigError

_APPLICATION = "factcrew"
_QUEUE = "runs"
_WORKFLOW = "check"
# DBOS resumes only work of the same version, which by default changes with the source. The workflow is a
# single step that keeps its own state, so any release can carry on from any other.
_VERSION = "1"
_FOREVER = 1_000_000


def producer(database: sa.Engine) -> Enqueue:
    _migrate(database)
    client = DBOSClient(system_database_engine=database, application_name=_APPLICATION)

    def enqueue(connection: sa.Connection, run_id: str, ticket: str) -> None:
        options = EnqueueOptions(
            workflow_name=_WORKFLOW, queue_name=_QUEUE, workflow_id=ticket, app_version=_VERSION
        )
        client.enqueue_in_transaction(connection, options, run_id, ticket)

    return enqueue


def consume(database: sa.Engine, worker: str, at_once: int, check: Callable[[str, str], None]) -> None:
    """Calls `check` with each run's id and ticket, in threads, and again for as long as it raises."""
    _migrate(database)
    connecting = UNPREPARED if database.dialect.name == "postgresql" else {}
    DBOS(
        config={
            "name": _APPLICATION,
            "system_database_url": database.url.render_as_string(hide_password=False),
            "sys_db_pool_size": 5,
            "db_engine_kwargs": {"connect_args": dict(connecting)},
            "application_version": _VERSION,
            "executor_id": worker,
            "log_level": "ERROR",
            "enable_otlp": False,
        }
    )

    @DBOS.step(retries_allowed=True, interval_seconds=3, backoff_rate=1, max_attempts=_FOREVER)
    def attempt(run_id: str, ticket: str) -> None:
        check(run_id, ticket)

    # The worker counts crashes itself, since it has to tell the editor when it gives up.
    @DBOS.workflow(name=_WORKFLOW, max_recovery_attempts=_FOREVER)
    def workflow(run_id: str, ticket: str) -> None:
        attempt(run_id, ticket)

    DBOS.launch()
    DBOS.register_queue(
        _QUEUE, worker_concurrency=at_once, polling_interval_sec=0.2, on_conflict="always_update"
    )


class Orphans:
    """The runs of workers that have died. Left alone, DBOS would wait for those very workers."""

    def __init__(self, database: sa.Engine, alive: Callable[[], Collection[str]]) -> None:
        # `DBOS` itself would wait out an outage, and the worker that asks would show no sign of life meanwhile.
        self._client = DBOSClient(
            system_database_engine=database,
            application_name=_APPLICATION,
            retry_connection_errors=False,
            lazy=True,
        )
        self._alive = alive

    def requeue(self) -> int:
        """Gives the number of runs queued again."""
        pending = self._client.list_workflows(
            status="PENDING", name=_WORKFLOW, load_input=False, load_output=False
        )
        # Asked second: a worker joins the roster before it takes a run, so a newcomer is never taken for dead.
        dead = {run.executor_id for run in pending if run.executor_id}.difference(self._alive())
        return len(DBOS.recover_workflows(list(dead))) if dead else 0


def drain(seconds: int) -> None:
    """Takes no more runs, and waits up to this long for those under way."""
    DBOS.destroy(workflow_completion_timeout_sec=seconds)


def _migrate(database: sa.Engine) -> None:
    try:
        DBOS.migrate(database.url.render_as_string(hide_password=False))
    except sa.exc.DBAPIError as error:
        raise ConfigError(
            f"{where(database.url)}: cannot set up the queue ({reason(error)}); let this role own the database"
        ) from None
