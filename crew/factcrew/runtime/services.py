"""The one retry layer, rate limit and stop switch in front of every outside service."""

import threading
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TypeVar

import tenacity

from factcrew.errors import FactcrewError
from factcrew.runtime import Runtime, redact

Result = TypeVar("Result")

_LONGEST_WAIT = 120.0
_FAILURES_IN_A_ROW = 12


class ServiceError(FactcrewError):
    """A request failed, and sending it again would not help. The message never holds a key."""

    def __init__(self, message: str) -> None:
        super().__init__(redact(message))


class Transient(ServiceError):
    """A failure worth another try: a timeout, a 429, a 5xx."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Fatal(ServiceError):
    """A bad key or spent credit. The service is not asked again in this run."""


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    value = next((value for name, value in headers.items() if name.lower() == "retry-after"), "")
    try:
        return max(0.0, float(value))
    except ValueError:
        try:
            return max(0.0, (parsedate_to_datetime(value) - datetime.now(UTC)).total_seconds())
        except (ValueError, TypeError):
            return None


class Service:
    def __init__(
        self, name: str, runtime: Runtime, *, tries: int, per_minute: float | None = None, at_once: int = 8
    ) -> None:
        self.name = name
        self._runtime = runtime
        self._tries = tries
        self._interval = 60 / per_minute if per_minute else 0.0
        self._slots = threading.BoundedSemaphore(at_once)
        self._first = threading.Lock()
        self._answered = False
        self._next_start = 0.0
        self._failures = 0
        self._stopped: str | None = None
        self._lock = threading.Lock()

    def call(self, request: Callable[[], Result]) -> Result:
        """Runs `request`, which sends once with a timeout and raises a `ServiceError` if it fails."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_worth_retrying),
            stop=tenacity.stop_after_attempt(self._tries),
            wait=tenacity.wait_exponential_jitter(initial=0.5, max=20, jitter=0.25),
            sleep=self._runtime.sleep,
            reraise=True,
        )
        try:
            result: Result = retrying(self._attempt, request)
        except Transient as error:
            self._failures += 1
            if self._failures >= _FAILURES_IN_A_ROW or not _worth_retrying(error):
                self._stop(f"{error}; {self.name} is not asked again in this run, so run it again later")
            raise
        self._failures = 0
        return result

    def _attempt(self, request: Callable[[], Result]) -> Result:
        # One request goes ahead alone, so that a bad key costs one refusal rather than one per thread.
        with self._first:
            if not self._answered:
                try:
                    return self._send(request)
                finally:
                    self._answered = True
        with self._slots:
            return self._send(request)

    def _send(self, request: Callable[[], Result]) -> Result:
        self._await_turn()
        try:
            return self._runtime.interruptibly(request)
        except Fatal as error:
            self._stop(str(error))
            raise
        except Transient as error:
            if error.retry_after and _worth_retrying(error):
                with self._lock:
                    self._next_start = max(self._next_start, time.monotonic() + error.retry_after)
            raise

    def _await_turn(self) -> None:
        while True:
            self._runtime.proceed()
            with self._lock:
                if self._stopped:
                    raise Fatal(self._stopped)
                now = time.monotonic()
                if now >= self._next_start:
                    self._next_start = now + self._interval
                    return
                delay = self._next_start - now
            self._runtime.sleep(delay)

    def _stop(self, message: str) -> None:
        with self._lock:
            is_first, self._stopped = not self._stopped, self._stopped or message
        if is_first:
            self._runtime.warn(message)


def _worth_retrying(error: BaseException) -> bool:
    return isinstance(error, Transient) and (error.retry_after or 0) <= _LONGEST_WAIT
