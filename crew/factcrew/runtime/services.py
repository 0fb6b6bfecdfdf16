"""The one retry layer, rate limit and stop switch in front of every outside service."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar
from weakref import WeakValueDictionary

import tenacity

from factcrew.errors import FactcrewError
from factcrew.runtime import Runtime, redact
from factcrew.runtime.pace import Pace, Turn
from factcrew.runtime.waits import retry_after as retry_after

Result = TypeVar("Result")

_LONGEST_WAIT = 120.0
_FAILURES_IN_A_ROW = 12
_REFUSALS_OF_ONE_REQUEST = 20
_POLL = 0.1

_paces: WeakValueDictionary[str, Pace] = WeakValueDictionary()
_paces_lock = threading.Lock()


class ServiceError(FactcrewError):
    """A request failed, and sending it again would not help. The message never holds a key."""

    def __init__(self, message: str) -> None:
        super().__init__(redact(message))


class Transient(ServiceError):
    """A failure worth another try, such as a timeout or a 5xx."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Throttled(Transient):
    """Refused for coming too fast. It is waited out, and costs no try."""


class Fatal(ServiceError):
    """A bad key, or spent credit or quota. The service is not asked again in this run."""


class OutOfPatience(Fatal):
    """The service goes on refusing requests as too fast, or asks for too long a wait."""

    def __init__(self, refusal: Throttled, patience: float) -> None:
        self.refusal, self.wait = refusal, refusal.retry_after or 0
        how = (
            f"asks for a wait of {self.wait:.0f} s"
            if self.wait > patience
            else f"took none for {patience:g} s"
        )
        super().__init__(
            f"{refusal} and {how}; run again later, or raise limits.patience_seconds in settings.yaml"
        )


class Service:
    """One run's use of a service. Runs side by side that give it the same name keep one pace."""

    def __init__(
        self, name: str, runtime: Runtime, *, tries: int, per_minute: float | None = None, at_once: int = 8
    ) -> None:
        self.name = name
        self._runtime = runtime
        self._tries = tries
        self._interval = 60 / per_minute if per_minute else 0.0
        with _paces_lock:
            self._pace = _paces.setdefault(name, Pace())
        self._slots = threading.BoundedSemaphore(at_once)
        self._first = threading.Lock()
        self._answered = False
        self._slowed_since: float | None = None
        self._failures = 0
        self._stopped: str | None = None
        self._lock = threading.Lock()

    def call(self, request: Callable[[], Result], spends: str | None = None) -> Result:
        """Runs `request`, which sends once with a timeout and raises a `ServiceError` if it fails.

        `spends` names the run's limit that each try counts against.
        """
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_worth_retrying),
            stop=tenacity.stop_after_attempt(self._tries),
            wait=tenacity.wait_exponential_jitter(initial=0.5, max=20, jitter=0.25),
            sleep=self._runtime.sleep,
            reraise=True,
        )
        try:
            result: Result = retrying(self._try, request, spends)
        except Transient as error:
            self._failures += 1
            if self._failures >= _FAILURES_IN_A_ROW or (error.retry_after or 0) > _LONGEST_WAIT:
                self._stop(f"{error}; {self.name} is not asked again in this run, so run it again later")
            raise
        self._failures = 0
        return result

    def _try(self, request: Callable[[], Result], spends: str | None) -> Result:
        """Sends until the answer is something other than "too fast"."""
        began, refusals = time.monotonic(), 0
        while True:
            with self._slot():
                self._proceed()
                if spends and not refusals:
                    self._runtime.spend(spends)
                try:
                    turn = self._await_turn()
                except FactcrewError:
                    if spends:
                        self._runtime.count(spends, -1)
                    raise
                try:
                    return self._send(request, turn)
                except Throttled:
                    refusals += 1
                    # A request that is refused while others pass must not hold the run up for ever.
                    is_hopeless = refusals >= _REFUSALS_OF_ONE_REQUEST
                    if is_hopeless and time.monotonic() - began > self._runtime.patience:
                        raise

    @contextmanager
    def _slot(self) -> Iterator[None]:
        # One request goes ahead alone, so that a bad key costs one refusal rather than one per thread.
        with self._first:
            if not self._answered:
                try:
                    yield
                finally:
                    self._answered = True
                return
        with self._slots:
            yield

    def _await_turn(self) -> Turn:
        while not isinstance(turn := self._pace.take(time.monotonic(), self._interval), Turn):
            self._runtime.sleep(min(turn, _POLL))
            self._proceed()
        return turn

    def _send(self, request: Callable[[], Result], turn: Turn) -> Result:
        try:
            return self._runtime.interruptibly(request)
        except Throttled as error:
            self._slow_down(error, turn)
            raise
        except Fatal as error:
            self._stop(str(error))
            raise
        except Transient as error:
            if error.retry_after and _worth_retrying(error):
                self._pace.close(time.monotonic() + error.retry_after)
            raise
        finally:
            if not turn.is_refused:
                self._pace.taken(turn, time.monotonic())

    def _slow_down(self, error: Throttled, turn: Turn) -> None:
        now, wait, patience = time.monotonic(), error.retry_after or 0, self._runtime.patience
        with self._lock:
            is_first, self._slowed_since = self._slowed_since is None, self._slowed_since or now
        # A wait that this run will not sit out must not hold up the next one.
        refusing = self._pace.refused(turn, now, error.retry_after if wait < patience else 0)
        if min(refusing, now - self._slowed_since) + wait >= patience:
            self._stop(str(last := OutOfPatience(error, patience)))
            raise last
        if is_first:
            self._runtime.notify(f"{error}, so the run slows down to its pace; nothing is skipped.")

    def _proceed(self) -> None:
        self._runtime.proceed()
        if self._stopped:
            raise Fatal(self._stopped)

    def _stop(self, message: str) -> None:
        with self._lock:
            is_first, self._stopped = not self._stopped, self._stopped or message
        if is_first:
            self._runtime.warn(message)


def _worth_retrying(error: BaseException) -> bool:
    if isinstance(error, Throttled) or not isinstance(error, Transient):
        return False
    return (error.retry_after or 0) <= _LONGEST_WAIT
