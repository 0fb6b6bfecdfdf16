"""A run's changes as server-sent events. They are read from the database, so any process can serve any run."""

import asyncio
import time
from collections.abc import AsyncIterator

import sqlalchemy as sa
from sse_starlette import ServerSentEvent
from starlette.concurrency import run_in_threadpool

from factcrew.desk.errors import NotFound
from factcrew.desk.shapes import Card, RunState
from factcrew.desk.store.reviews import Reviews
from factcrew.desk.store.runs import Pulse, Runs

_POLL_SECONDS = 0.2


class Watch:
    """However many streams are open, one query per poll tells which of them have news."""

    def __init__(self, runs: Runs, reviews: Reviews) -> None:
        self._runs = runs
        self._reviews = reviews
        self._pulses: dict[str, Pulse] = {}
        self._stale_at = 0.0
        self._lock = asyncio.Lock()

    async def follow(self, run_id: str, after: int) -> AsyncIterator[ServerSentEvent]:
        try:
            while True:
                pulse = await self._pulse(run_id)
                state, cards = await run_in_threadpool(self._news, run_id, after)
                for card in cards:
                    yield ServerSentEvent(
                        card.model_dump_json(), event="finding", id=str(card.review.revision)
                    )
                after, has_ended = state.revision, state.status in ("done", "failed")
                state.ahead = pulse.ahead if pulse and state.status == "queued" else None
                name = "end" if has_ended else "state"
                yield ServerSentEvent(state.model_dump_json(), event=name, id=str(after), retry=1000)
                if has_ended:
                    return
                await asyncio.sleep(_POLL_SECONDS)
                while await self._pulse(run_id) == (after, state.ahead):
                    await asyncio.sleep(_POLL_SECONDS)
        except NotFound:
            yield ServerSentEvent("{}", event="deleted")
        except sa.exc.SQLAlchemyError:
            return  # The client reconnects with the last id that it saw.

    def _news(self, run_id: str, after: int) -> tuple[RunState, list[Card]]:
        state = self._runs.state(run_id)
        return state, self._reviews.changed(run_id, after, state.revision)

    async def _pulse(self, run_id: str) -> Pulse | None:
        async with self._lock:
            if time.monotonic() > self._stale_at:
                self._pulses = await run_in_threadpool(self._runs.pulses)
                self._stale_at = time.monotonic() + _POLL_SECONDS
        return self._pulses.get(run_id)
