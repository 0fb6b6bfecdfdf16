"""A run's changes as server-sent events. They are read from the database, so any process can serve any run."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator

import sqlalchemy as sa
from sse_starlette import ServerSentEvent
from starlette.concurrency import run_in_threadpool

from factcrew.desk.errors import NotFound
from factcrew.desk.shapes import Card, RunState
from factcrew.desk.store import tokens
from factcrew.desk.store.reviews import Reviews
from factcrew.desk.store.runs import Pulse, Runs

_POLL_SECONDS = 0.2


class _Revoked(Exception):
    """The token that opened a stream."""


class Watch:
    """However many streams are open, two queries per poll tell which of them have news and which must end."""

    def __init__(self, database: sa.Engine, runs: Runs, reviews: Reviews) -> None:
        self._database = database
        self._runs = runs
        self._reviews = reviews
        self._watched: Counter[str] = Counter()
        self._pulses: dict[str, Pulse] = {}
        self._digests: set[str] = set()
        self._stale_at = 0.0
        self._lock = asyncio.Lock()

    async def follow(
        self, run_id: str, after: int, token: str | None, *, stay: bool
    ) -> AsyncIterator[ServerSentEvent]:
        """With `stay`, it goes on when the check has ended."""
        self._watched[run_id] += 1
        try:
            while True:
                pulse = await self._pulse(run_id)
                state, cards = await run_in_threadpool(self._news, run_id, after, token)
                for card in cards:
                    yield ServerSentEvent(
                        card.model_dump_json(), event="finding", id=str(card.review.revision)
                    )
                after, has_ended = state.revision, state.status in ("done", "failed") and not stay
                state.ahead = pulse.ahead if pulse and state.status == "queued" else None
                name = "end" if has_ended else "state"
                yield ServerSentEvent(state.model_dump_json(), event=name, id=str(after), retry=1000)
                if has_ended:
                    return
                await asyncio.sleep(_POLL_SECONDS)
                while await self._pulse(run_id) == (after, state.ahead) and self._is_known(token):
                    await asyncio.sleep(_POLL_SECONDS)
        except NotFound:
            yield ServerSentEvent("{}", event="deleted")
        except (_Revoked, sa.exc.SQLAlchemyError):
            return  # The client reconnects with the last id that it saw, and is then told why it cannot.
        finally:
            self._watched -= Counter([run_id])

    def _news(self, run_id: str, after: int, token: str | None) -> tuple[RunState, list[Card]]:
        state = self._runs.state(run_id)
        cards = self._reviews.changed(run_id, after, state.revision)
        # Asked last, so that nothing from after a revocation is sent.
        if token and not tokens.owner(self._database, token):
            raise _Revoked
        return state, cards

    def _is_known(self, token: str | None) -> bool:
        return not token or tokens.digest(token) in self._digests

    async def _pulse(self, run_id: str) -> Pulse | None:
        async with self._lock:
            if time.monotonic() > self._stale_at:
                self._pulses = await run_in_threadpool(self._runs.pulses, list(self._watched))
                self._digests = await run_in_threadpool(tokens.digests, self._database)
                self._stale_at = time.monotonic() + _POLL_SECONDS
        return self._pulses.get(run_id)
