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
# The first gap between probes, and its growth. A stated wait is believed until it has proved short many times.
_BLIND, _TOLD = (1.0, 2.0), (0.05, 1.3)
_LONGEST_GAP, _LONGEST_STEADY_GAP = 16.0, 256.0


@dataclass(eq=False)
class Turn:
    left: float
    arrived: float
    ahead: int  # requests in the minute before it
    is_probe: bool
    is_taken: bool = False
    is_refused: bool = False


class Pace:
    """It never sleeps and reads no clock, so one object serves every thread and every run."""

    def __init__(self) -> None:
        self._minute: list[Turn] = []
        self._allowance = math.inf
        self._closed_until = self._next_probe = self._last_refusal = -math.inf
        self._probes = 0
        self._gap = 0.0
        self._is_steady = False  # The allowance has proved right, so a probe would only use up a place in it.
        self._refusing_since: float | None = None
        self._lock = threading.Lock()

    def take(self, now: float, interval: float = 0.0) -> Turn | float:
        """A turn, or the seconds until there may be one. The next comes no sooner than `interval` after it."""
        with self._lock:
            if now < self._closed_until:
                return self._closed_until - now
            self._minute = [turn for turn in self._minute if turn.arrived + _MINUTE > now]
            is_probe = len(self._minute) >= self._allowance
            if is_probe and self._probes:
                self._probes -= 1
            elif is_probe and now < self._next_probe:
                return min([self._next_probe, *(turn.arrived + _MINUTE for turn in self._minute)]) - now
            elif is_probe:
                self._next_probe = now + _LONGEST_GAP
            self._closed_until = now + interval
            self._minute.append(Turn(now, now + _ARRIVAL, len(self._minute), is_probe))
            return self._minute[-1]

    def taken(self, turn: Turn, now: float) -> None:
        """The service did not refuse this request for its rate."""
        with self._lock:
            turn.arrived, turn.is_taken = min(turn.arrived, now), True
            self._allowance = max(self._allowance, self._taken())
            if turn.left >= self._last_refusal:
                self._refusing_since = None
                if turn.is_probe:
                    self._probes, self._gap, self._is_steady = self._probes + 2, 0.0, False
                elif self._gap and not self._is_steady:
                    # One probe now tells whether the refused requests were counted.
                    self._next_probe, self._is_steady = now, True

    def refused(self, turn: Turn, now: float, wait: float | None) -> float:
        """`wait` is what the service asked for. Gives the seconds for which it has now taken nothing."""
        with self._lock:
            turn.arrived, turn.is_refused = min(turn.arrived, now), True
            self._allowance = max(min(self._allowance, turn.ahead), self._taken())
            # Requests that were on their way together are one refusal.
            if turn.left >= self._last_refusal:
                self._last_refusal, self._probes = now, 0
                self._is_steady &= turn.is_probe
                longest = _LONGEST_STEADY_GAP if self._is_steady else _LONGEST_GAP
                first, growth = _BLIND if wait is None else _TOLD
                self._gap = min(max(first, growth * self._gap), longest)
                self._next_probe = now + self._gap
            if self._refusing_since is None:
                self._refusing_since = now
            self._closed_until = max(self._closed_until, now + (wait or 0))
            return now - self._refusing_since

    def close(self, until: float) -> None:
        with self._lock:
            self._closed_until = max(self._closed_until, until)

    def _taken(self) -> int:
        return sum(turn.is_taken for turn in self._minute)
