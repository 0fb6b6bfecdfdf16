"""When the next request to a rate-limited service may go, learned from what it took and what it refused.

Services count by sliding window, fixed window or token bucket, some count the requests that they refuse, and none
says which. So the pace keeps the last minute's requests, refused ones too, and the most that a minute has held.
A request within that allowance is safe however the service counts. One beyond it is a probe: probes go singly and
ever further apart while they are refused, and double while they are taken.
"""

import math
import threading
from dataclasses import dataclass

_MINUTE = 60.0
_ARRIVAL = 2.0  # A request has reached the service by its answer, or by this long after it left.
# The first gap between probes, its growth and its end. A stated wait is believed until it has often proved short.
_BLIND, _TOLD, _STEADY = (1.0, 2.0, 16.0), (0.05, 1.3, 16.0), (64.0, 2.0, 256.0)


@dataclass(eq=False)
class Turn:
    left: float
    arrived: float
    ahead: int  # requests that may have been in the service's minute before it
    is_probe: bool
    is_telling: bool  # It was beyond the allowance even if all before it arrived as they left.
    is_taken: bool = False
    is_refused: bool = False


class Pace:
    """It never sleeps and reads no clock, so one object serves every thread and every run."""

    def __init__(self) -> None:
        self._minute: list[Turn] = []
        self._allowance = math.inf
        self._closed_until = self._next_probe = self._last_refusal = -math.inf
        self._invited = math.inf  # when the service said to come back
        self._probes = 0
        self._gap = 0.0
        self._is_steady = False  # The allowance has proved right, so a probe may only use up a place in it.
        self._refusing_since: float | None = None
        self._lock = threading.Lock()

    def take(self, now: float, interval: float = 0.0) -> Turn | float:
        """A turn, or the seconds until there may be one. The next comes no sooner than `interval` after it."""
        with self._lock:
            if now < self._closed_until:
                return self._closed_until - now
            self._minute = minute = [turn for turn in self._minute if turn.arrived + _MINUTE > now]
            is_probe = len(minute) >= self._allowance
            is_telling = sum(turn.left + _MINUTE > now for turn in minute) >= self._allowance
            if is_probe and self._probes:
                self._probes -= 1
            elif is_probe:
                due = min(self._next_probe, self._invited if is_telling else math.inf)
                if now < due:
                    return min([due, *(turn.arrived + _MINUTE for turn in minute)]) - now
                self._next_probe = now + max(self._gap, _BLIND[-1])
            self._closed_until, self._invited = now + interval, math.inf
            minute.append(Turn(now, now + _ARRIVAL, len(minute), is_probe, is_telling))
            return minute[-1]

    def taken(self, turn: Turn, now: float) -> None:
        """The service did not refuse this request for its rate."""
        with self._lock:
            turn.arrived, turn.is_taken = min(turn.arrived, now), True
            self._allowance = max(self._allowance, self._taken(now))
            if turn.left < self._last_refusal:
                return
            self._refusing_since = None
            if turn.is_telling:
                self._allowance += 1
                self._probes, self._gap, self._is_steady = self._probes + 2, 0.0, False
            elif self._gap and not self._is_steady:
                # One probe now tells whether the refused requests were counted.
                self._next_probe, self._is_steady = now, True
            elif turn.is_probe:
                self._probes += 1

    def refused(self, turn: Turn, now: float, wait: float | None) -> float:
        """`wait` is what the service asked for. Gives the seconds for which it has now taken nothing."""
        with self._lock:
            turn.arrived, turn.is_refused = min(turn.arrived, now), True
            self._allowance = max(min(self._allowance, turn.ahead), self._taken(now))
            # Requests that were on their way together are one refusal.
            if turn.left >= self._last_refusal:
                was_misled = wait is not None and self._refusing_since is not None
                self._is_steady &= turn.is_probe and not was_misled
                first, growth, longest = _STEADY if self._is_steady else _BLIND if wait is None else _TOLD
                self._gap = min(max(first, growth * self._gap), longest)
                self._last_refusal, self._next_probe, self._probes = now, now + self._gap, 0
                if wait is not None and self._is_steady:
                    self._invited = now + wait
            if self._refusing_since is None:
                self._refusing_since = now
            self._closed_until = max(self._closed_until, now + (wait or 0))
            return now - self._refusing_since

    def close(self, until: float) -> None:
        with self._lock:
            self._closed_until = max(self._closed_until, until)

    def _taken(self, now: float) -> int:
        return sum(turn.is_taken and turn.left + _MINUTE > now for turn in self._minute)
