"""The worker that `serve` includes. It has a process of its own, so that a busy crew does not slow the page."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait

from factcrew.desk.log import log
from factcrew.desk.settings import DeskSettings
from factcrew.errors import ConfigError
from factcrew.pipeline.options import Options
from factcrew.runtime import cause

_RESTART_SECONDS = 2


class WorkerProcess:
    """Starts at once. It is started again if it dies, and it dies with this process."""

    def __init__(self, options: Options, settings: DeskSettings) -> None:
        self._arguments = options, settings
        self._stopping = threading.Event()
        self._lock = threading.Lock()
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._news, teller = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(*self._arguments, teller))
        _hold_ctrl_c(True)  # The process inherits this, or Python would print a traceback as it starts.
        try:
            self._process.start()
        finally:
            _hold_ctrl_c(False)
        teller.close()

    def await_ready(self) -> None:
        if problem := self._problem():
            raise ConfigError(problem)
        threading.Thread(target=self._supervise, name="factcrew-supervisor", daemon=True).start()

    def _problem(self) -> str:
        try:
            return str(self._news.recv())
        except EOFError:
            return "the worker died as it started; run `factcrew worker` to see why"

    def _supervise(self) -> None:
        while wait([self._process.sentinel]) and not self._stopping.wait(_RESTART_SECONDS):
            with self._lock:
                if self._stopping.is_set():
                    return
                log.warning(
                    "warning: the worker ended with status %s; starting another", self._process.exitcode
                )
                self._start()
            if problem := self._problem():
                log.warning("warning: %s", problem)

    def stop(self, *, drain: bool) -> None:
        with self._lock:
            self._stopping.set()
        if self._process.pid and self._process.is_alive():
            os.kill(self._process.pid, signal.SIGTERM if drain else signal.SIGINT)
        while self._process.is_alive():
            self._process.join(0.2)  # On Windows, Ctrl-C cannot break an untimed wait.


def _work(options: Options, settings: DeskSettings, teller: Connection) -> None:
    gc.set_threshold(200_000, 20, 100)  # As in the command line, for CrewAI's import.
    signal.signal(signal.SIGINT, _interrupt_once)
    threading.Thread(target=_follow_parent, daemon=True).start()
    # The parent answers a problem by interrupting this process, which may still be telling it.
    with suppress(KeyboardInterrupt, OSError):
        _hold_ctrl_c(False)
        try:
            from factcrew.desk.worker import Worker

            Worker(options, settings).work(on_ready=lambda: teller.send(""))
        except Exception as error:
            teller.send(cause(error))
    os._exit(0)


def _hold_ctrl_c(held: bool) -> None:
    """In this thread, until it is let through."""
    if sys.platform != "win32":
        if held:
            resource_tracker.ensure_running()  # Its start would end the hold.
        signal.pthread_sigmask(signal.SIG_BLOCK if held else signal.SIG_UNBLOCK, {signal.SIGINT})


def _interrupt_once(*_: object) -> None:
    """Ctrl-C arrives twice: from the terminal, and passed on by the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    raise KeyboardInterrupt


def _follow_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
