"""The pace against each way of counting, on a simulated clock; and the reading of stated waits."""

import heapq
import math
import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factcrew.runtime.pace import Pace, Turn
from factcrew.runtime.waits import retry_after
from servers.limits import FixedWindow, SlidingWindow, TokenBucket

LIMITS = {
    "sliding": SlidingWindow,
    "sliding, counting refusals": lambda per_minute: SlidingWindow(per_minute, counts_refused=True),
    "fixed": FixedWindow,
    "bucket": TokenBucket,
    "small bucket": lambda per_minute: TokenBucket(per_minute, size=2),
}
WAITS = {"stated": math.ceil, "absent": lambda wait: None}


def play(limit, calls, tell, pace=None, now=0.0):
    """Sixteen threads make `calls` requests of a second each. Gives the time of the last answer."""
    pace, on_the_way = pace or Pace(), []
    while calls:
        turn = pace.take(now) if len(on_the_way) < min(calls, 16) else math.inf
        if isinstance(turn, Turn):
            wait = limit.ask(now)
            heapq.heappush(
                on_the_way, (now + (0.05 if wait else 1), wait, len(limit.counted), id(turn), turn)
            )
        elif on_the_way and on_the_way[0][0] <= now + turn:
            now, wait, *_, turn = heapq.heappop(on_the_way)
            if wait:
                assert pace.refused(turn, now, tell(wait)) < 180, "the default patience would have run out"
            else:
                pace.taken(turn, now)
                calls -= 1
        else:
            now += turn + 1e-6
    return now


@pytest.mark.parametrize("wait", WAITS)
@pytest.mark.parametrize("kind", LIMITS)
@pytest.mark.parametrize(("per_minute", "calls"), [(10, 50), (10, 63), (30, 150), (30, 199)])
def test_a_run_takes_little_more_than_the_limit_demands(kind, wait, per_minute, calls):
    limit = LIMITS[kind](per_minute)
    assert limit.least(calls) <= play(limit, calls, WAITS[wait]) <= 1.3 * limit.least(calls)


@pytest.mark.parametrize("kind", LIMITS)
def test_a_wait_that_is_always_too_short_starves_nobody(kind):
    limit = LIMITS[kind](10)
    assert play(limit, 60, lambda wait: 1) <= 3 * limit.least(60)


@pytest.mark.parametrize("wait", WAITS)
def test_few_requests_are_wasted_where_refusals_count(wait):
    limit = LIMITS["sliding, counting refusals"](30)
    play(limit, 600, WAITS[wait])
    assert limit.refused < 60


@pytest.mark.parametrize("wait", WAITS)
def test_the_pace_recovers_when_the_limit_is_lifted(wait):
    pace = Pace()
    lifted = play(SlidingWindow(10), 35, WAITS[wait], pace)
    assert play(SlidingWindow(10_000), 800, WAITS[wait], pace, lifted) - lifted < 800 / 16 + 20


@pytest.mark.parametrize(
    ("headers", "text", "seconds"),
    [
        ({"Retry-After": "7"}, "", 7),
        ({"retry-after": "2", "retry-after-ms": "1250"}, "", 1.25),
        ({}, "Please try again in 1.2s.", 1.2),
        ({}, "Please try again in 20ms. Visit", 0.02),
        ({}, "Please try again in 1h9m38.5s. Need more?", 4178.5),
        ({}, "Please retry after 41s, resets at noon", 41),
        ({}, "Rate limit exceeded. Try again in 2 minutes 5 seconds", 125),
        ({}, "{'@type': 'RetryInfo', 'retryDelay': '41s'}", 42),
        ({}, "Please retry in 41.5s. {'retryDelay': '41s'}", 41.5),
        ({"x-ratelimit-reset-requests": "2m59s", "x-ratelimit-remaining-requests": "9"}, "", None),
        ({"x-ratelimit-reset-tokens": "7.5s", "x-ratelimit-remaining-tokens": "0"}, "", 7.5),
        ({"RateLimit-Reset": "12"}, "", 12),
        ({"Retry-After": "soon"}, "Try again in 3 more ways", None),
        ({"Retry-After": "nan"}, "", None),
        ({"Retry-After": "-5"}, "", 0),
    ],
)
def test_stated_waits(headers, text, seconds):
    assert retry_after(headers, text) == pytest.approx(seconds)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("Retry-After", lambda then: formatdate(then, usegmt=True)),
        ("X-RateLimit-Reset", lambda then: str(int(then))),
        ("X-RateLimit-Reset", lambda then: str(int(then * 1000))),
        ("anthropic-ratelimit-requests-reset", lambda then: time.strftime("%Y-%m-%dT%XZ", time.gmtime(then))),
    ],
)
def test_a_wait_stated_as_a_moment(name, write):
    assert 500 < retry_after({name: write(time.time() + 600)}) <= 600


PIECES = st.sampled_from(
    ["1", "99", "2031", ".", " ", "-", ":", "10:20:30", "e", "ms", "S", "ſ", "min", "h", "Z"]
)


@given(st.lists(PIECES).map("".join) | st.text())
def test_any_reply_gives_a_sound_wait_or_none(value):
    for wait in (retry_after({"Retry-After": value}), retry_after({}, f"try again in {value}")):
        assert wait is None or 0 <= wait < math.inf
