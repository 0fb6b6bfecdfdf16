"""Rate limits, counted in the ways that real services count them."""

import math
import threading
import time

from servers.base import Reply


def limited(handle, limit, refusal):
    """A server's `handle` behind a limit. `refusal` makes the reply from the seconds to wait."""

    def answer(request):
        with limit.lock:
            wait = limit.ask(time.monotonic())
        return refusal(wait) if wait else handle(request)

    return answer


def unexplained(wait):
    return Reply(429, {"error": {"message": "Too many requests"}})


def in_header(wait):
    return Reply(429, {"error": {"message": "Too many requests"}}, {"Retry-After": str(math.ceil(wait))})


def in_words(wait, per="min (RPM)"):
    """As OpenAI and Groq word it."""
    said = f"Rate limit reached on requests per {per}: Limit 10, Used 10. Please try again in {wait:.3f}s."
    return Reply(429, {"error": {"message": said, "type": "requests", "code": "rate_limit_exceeded"}})


def in_retry_info(wait, per="Minute"):
    """As Gemini does: in whole seconds, rounded down, and as short for a day's quota as for a minute's."""
    kind = "type.googleapis.com/google.rpc"
    quota = {"quotaId": f"GenerateRequestsPer{per}PerProjectPerModel-FreeTier"}
    details = [
        {"@type": f"{kind}.QuotaFailure", "violations": [quota]},
        {"@type": f"{kind}.RetryInfo", "retryDelay": f"{int(wait)}s"},
    ]
    said = "You exceeded your current quota, please check your plan and billing details."
    error = {"code": 429, "message": said, "status": "RESOURCE_EXHAUSTED", "details": details}
    return Reply(429, {"error": error})


class Limit:
    """A subclass says in `wait` how long it is until one more request would be taken."""

    def __init__(self, per_minute, *, counts_refused=False):
        self.per_minute = per_minute
        self.counts_refused = counts_refused
        self.counted = []
        self.refused = 0
        self.lock = threading.Lock()

    def ask(self, now):
        """Counts a request. Gives 0 if it is taken, and else the seconds until one would be."""
        is_taken = self.wait(now) <= 0
        self.refused += not is_taken
        if is_taken or self.counts_refused:
            self.counted.append(now)
        return 0 if is_taken else self.wait(now)


class SlidingWindow(Limit):
    def wait(self, now):
        return self.counted[-self.per_minute] + 60 - now if len(self.counted) >= self.per_minute else 0

    def least(self, calls):
        """The seconds from the first request to the last, for a client that knows the limit and wastes nothing."""
        return (calls - 1) // self.per_minute * 60


class FixedWindow(Limit):
    """The first window has run for `age` seconds when the first request comes."""

    def __init__(self, per_minute, *, age=20, **options):
        super().__init__(per_minute, **options)
        self.age = age

    def wait(self, now):
        into = (now - self.counted[0] + self.age) % 60 if self.counted else 0
        return 60 - into if sum(then >= now - into - 1e-9 for then in self.counted) >= self.per_minute else 0

    def least(self, calls):
        return max(0, (calls - 1) // self.per_minute * 60 - self.age)


class TokenBucket(Limit):
    """It starts full and fills evenly. A refused request finds nothing in it to take."""

    def __init__(self, per_minute, *, size=None):
        super().__init__(per_minute)
        self.size = size or per_minute

    def wait(self, now):
        step, full_at = 60 / self.per_minute, -math.inf
        for then in self.counted:
            full_at = max(full_at, then) + step
        return max(0, full_at - (self.size - 1) * step - now)

    def least(self, calls):
        return max(0, calls - self.size) * 60 / self.per_minute
