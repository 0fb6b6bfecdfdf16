"""A process that takes runs off the queue, and takes over those of workers that have died."""

import os
import signal
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from uuid import uuid4

import sqlalchemy as sa

from factcrew.desk import queue
from factcrew.desk.checking import Check, prepare
from factcrew.desk.karpenter import PodMark
from factcrew.desk.log import log, start_logging
from factcrew.desk.settings import DeskSettings
from factcrew.desk.store import roster
from factcrew.desk.store.attempts import Attempt, Superseded
from factcrew.desk.store.database import open_database, reason, where
from factcrew.desk.store.results import forget_expired
from factcrew.desk.store.selections import PREFIX, SelectionAttempt
from factcrew.errors import ConfigError
from factcrew.pipeline.options import Options
from factcrew.runtime import cause

MOST_CRASHES = 3
_BEATS_AN_HOUR = 3600


class Worker:
    def __init__(self, options: Options, settings: DeskSettings) -> None:
        start_logging()
        self._draining = False
        # Before the slow loading, since a container's first process ignores a signal that it has no handler for.
        signal.signal(signal.SIGTERM, lambda *_: setattr(self, "_draining", True))
        self._options = options
        self._settings = settings
        self._id = f"{socket.gethostname()}-{os.getpid()}-{uuid4().hex[:6]}"
        self._database = open_database()
        self._mark = PodMark()
        self._crew = prepare(options)
        self._checks: set[Check] = set()
        self._leaving = threading.Event()

    def work(self, on_ready: Callable[[], object] = lambda: None) -> None:
        """Returns after SIGTERM once its runs are done, or at once after Ctrl-C. The process must then exit."""
        if self._draining:
            return
        try:
            self._touch_probe()
        except OSError as error:
            raise ConfigError(
                f"{error.filename}: {error.strerror}; give --probe-file a writable path"
            ) from None
        roster.beat(self._database, self._id, self._crew)
        pulse = threading.Thread(target=self._pulse, name="factcrew-pulse", daemon=True)
        try:
            queue.consume(self._database, self._id, self._settings.runs, self._check)
            pulse.start()
            log.info("Worker %s is taking runs from %s", self._id, where(self._database.url))
            on_ready()
            while not self._draining:
                time.sleep(0.1)
            log.info("Draining: %d under way, and no more will be taken", len(self._checks))
            queue.drain(self._settings.drain_seconds)
        except KeyboardInterrupt:
            pass
        finally:
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            self._leaving.set()
            if pulse.is_alive():
                pulse.join(5)
            self._leave()

    def _leave(self) -> None:
        with suppress(sa.exc.SQLAlchemyError):  # The others will notice the silence instead.
            for check in list(self._checks):
                check.attempt.hand_back()
                log.info("Run %s is handed back, for the next worker to finish", check.attempt.run_id)
            roster.leave(self._database, self._id)

    def _check(self, run_id: str, ticket: str) -> None:
        """Raises only when the database fails, and is then called again."""
        kind = SelectionAttempt if ticket.startswith(PREFIX) else Attempt
        if not (attempt := kind.begin(self._database, run_id, ticket)):
            return
        if attempt.crashes >= MOST_CRASHES:
            attempt.fail(
                f"{MOST_CRASHES} workers were lost while checking this draft; split it, or give them more memory"
            )
            return
        check = Check(attempt, self._options)
        self._checks.add(check)
        try:
            with self._mark.held():
                what = "" if kind is Attempt else " on selected words"
                self._say(run_id, f"started{what}")
                check.run()
                self._say(run_id, f"finished{what}")
        except Superseded:
            self._say(run_id, "was cancelled, deleted or taken over")
        except sa.exc.SQLAlchemyError:
            raise
        except Exception as error:
            attempt.fail(check.collection.without_paths(cause(error)))
            log.warning("Run %s failed: %s", run_id, cause(error))
        finally:
            self._checks.discard(check)

    def _say(self, run_id: str, what: str) -> None:
        if not self._settings.quiet:
            log.info("Run %s %s", run_id, what)

    def _pulse(self) -> None:
        lookout = roster.Lookout(self._database, self._settings.lost_seconds)
        failure, orphans = None, queue.Orphans(self._database, lookout.alive)
        for beat in count():
            try:
                self._touch_probe()
                roster.beat(self._database, self._id, self._crew)
                self._tend(beat, orphans)
                failure = None
            except Exception as error:
                if failure != reason(error):
                    failure = reason(error)
                    log.warning("warning: the worker cannot report in (%s); it keeps trying", failure)
            if self._leaving.wait(1):
                return

    def _tend(self, beat: int, orphans: queue.Orphans) -> None:
        for check in list(self._checks):
            if not check.attempt.is_current():
                check.stop()
        if self._draining:
            return
        if found := orphans.requeue():
            log.info("Queued again from a worker that is gone: %d", found)
        if beat % _BEATS_AN_HOUR == 0:
            forget_expired(self._database)

    def _touch_probe(self) -> None:
        if self._settings.probe_file:
            self._settings.probe_file.touch()
