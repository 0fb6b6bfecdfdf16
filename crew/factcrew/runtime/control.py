"""What every part of one run shares: its usage, its limits, its warnings and its events."""

import contextvars
import logging
import math
import os
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

from factcrew.errors import FactcrewError, encodable
from factcrew.schema import Event, Usage

Item = TypeVar("Item")
Result = TypeVar("Result")
OnEvent = Callable[[Event], object]

_POLL = 0.2
_PATIENCE = 180.0


class Stopped(FactcrewError):
    """The run was interrupted or reached a limit."""


def redact(text: str) -> str:
    """Services echo keys in their errors, whole or with the middle starred out."""
    for name, value in os.environ.items():
        if name.endswith(("_API_KEY", "_TOKEN", "_SECRET")) and len(value.strip()) >= 6:
            text = text.replace(value.strip(), "[key]")
    return re.sub(r"[\w-]+\*{3,}[\w-]*|(?<=://)[^/@\s]+(?=@)", "[key]", text)


def cause(error: BaseException) -> str:
    """Why something failed, in words for the user."""
    if isinstance(error, FactcrewError):
        return encodable(str(error))
    if isinstance(error, MemoryError):
        return "out of memory; close other programs, or split the largest input"
    if isinstance(error, OSError) and error.strerror:
        place = f"{encodable(str(error.filename))}: " if error.filename else ""
        return f"{place}cannot read or write ({error.strerror}); check the path, its permissions and the free space"
    logging.getLogger("factcrew").debug("unexpected failure", exc_info=error)
    return redact(f"an unexpected {type(error).__name__} in factcrew ({error}); please report it")


def result_of(future: Future[Result]) -> Result:
    """On Windows, Ctrl-C cannot break an untimed wait."""
    while not future.done():
        wait([future], _POLL)
    return future.result()


class Runtime:
    def __init__(
        self,
        on_event: OnEvent | None = None,
        *,
        parallel: int = 4,
        limits: Mapping[str, float | None] | None = None,
    ) -> None:
        """`limits` caps fields of `Usage` by name, and `patience_seconds` the wait for a service that throttles."""
        self._limits = limits or {}
        patience = self._limits.get("patience_seconds", _PATIENCE)
        self.patience = math.inf if patience is None else patience
        self._halted = threading.Event()
        self.warnings: list[str] = []
        self.callback_error: Exception | None = None
        self._on_event = on_event
        self._started = time.monotonic()
        self._used: Counter[str] = Counter()
        self.stopped: str | None = None
        self._lock = threading.Lock()
        self._emitting = threading.RLock()
        self._pool = ThreadPoolExecutor(parallel, "factcrew-claim")

    def emit(self, event: Event) -> None:
        """Events reach the caller one at a time. A callback that raises stops the run."""
        with self._emitting:
            if self._on_event and not self.callback_error:
                try:
                    self._on_event(event)
                except Exception as error:
                    self.callback_error = error
                    self.stop("the on_event callback failed")

    def notify(self, message: str) -> None:
        self.emit(Event(step="setup", status="progress", message=message))

    def warn(self, message: str) -> None:
        """A warning for every document of the run, given once."""
        message = encodable(message)
        with self._emitting:
            if message not in self.warnings:
                self.warnings.append(message)
                self.emit(Event(step="setup", status="warning", message=message))

    def backdate(self, seconds: float) -> None:
        """Counts time that was spent for the run before it began."""
        self._started -= seconds

    def count(self, what: str, amount: int = 1) -> None:
        with self._lock:
            self._used[what] += amount

    def usage(self) -> Usage:
        with self._lock:
            return Usage(**self._used, seconds=round(time.monotonic() - self._started, 2))

    def spend(self, what: str) -> None:
        """Counts one model call or search, or raises if that would pass the run's limit."""
        limit = self._limits.get(what)
        with self._lock:
            if limit is None or self._used[what] < limit:
                self._used[what] += 1
                return
        message = f"the limit of {limit:g} {what.replace('_', ' ')} was reached; raise it and run again"
        self.warn(message)
        raise Stopped(message)

    def stop(self, reason: str) -> None:
        self.stopped = self.stopped or reason
        self._halted.set()

    def proceed(self) -> None:
        """Raises if no more work should start."""
        limit = self._limits.get("seconds")
        if limit is not None and not self.stopped and time.monotonic() - self._started > limit:
            self.stop(f"the limit of {limit:g} seconds was reached; raise it and run again")
            self.warn(str(self.stopped))
        if self.stopped:
            raise Stopped(self.stopped)

    def sleep(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self._halted.wait(min(left, _POLL))
            self.proceed()

    def interruptibly(self, request: Callable[[], Result]) -> Result:
        """Runs a blocking request, but gives up on it as soon as the run stops."""
        future: Future[Result] = Future()

        def send() -> None:
            try:
                future.set_result(request())
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=contextvars.copy_context().run, args=(send,), daemon=True).start()
        while not wait([future], _POLL).done:
            self.proceed()
        return future.result()

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Works on the items side by side, and gives the results in order."""
        context = contextvars.copy_context()
        futures = [self._pool.submit(context.copy().run, work, item) for item in items]
        try:
            return list(map(result_of, futures))
        finally:
            for future in futures:
                future.cancel()

    def close(self) -> None:
        self._pool.shutdown(wait=False)
