"""Reading, following and ending runs."""

from datetime import datetime, timezone
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request, Response
from pydantic import AwareDatetime
from sse_starlette import EventSourceResponse

from factcrew.desk.api.context import ID_PATTERN, Id, RunId, Seen, Shared, User
from factcrew.desk.layout import Layout
from factcrew.desk.shapes import LARGEST, RunDetail, RunState, RunSummary
from factcrew.desk.store.catching_up import catch_up

router = APIRouter(prefix="/runs", tags=["runs"])
_FIRST, _LAST = (datetime(year, 1, 1, tzinfo=timezone.utc) for year in (1970, 9999))


@router.get("")
def list_runs(
    desk: Shared,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    offset: Annotated[int, Query(ge=0, le=LARGEST)] = 0,
    before: Annotated[
        AwareDatetime | None,
        Query(ge=_FIRST, le=_LAST, description="The `created_at` of the last run listed."),
    ] = None,
    after_id: Annotated[str, Query(pattern=ID_PATTERN, description="And its `id`.")] = "",
) -> list[RunSummary]:
    """Newest first. Unlike `offset`, `before` skips none when runs are deleted meanwhile."""
    return desk.runs.recent(limit, offset, before and before.astimezone(timezone.utc), after_id)


@router.get("/{run_id}")
def read_run(desk: Shared, run_id: Id) -> RunDetail:
    """The report holds the findings finished so far."""
    run = desk.runs.detail(run_id)
    if run.is_caught_up:  # This route is polled, so it asks no more than it must.
        return run
    catch_up(desk.database, run_id)
    return desk.runs.detail(run_id)


@router.get("/{run_id}/events", response_class=EventSourceResponse, status_code=200)
def follow_run(
    desk: Shared,
    request: Request,
    run_id: RunId,
    after: Annotated[int, Query(ge=0, le=LARGEST)] = 0,
    last_event_id: Annotated[int, Header(ge=0, le=LARGEST)] = 0,
    stay: Annotated[bool, Query(description="Go on after the check has ended, with no `end`.")] = False,
) -> EventSourceResponse:
    """`finding` (a Card) and `state` (a RunState) events after the given revision, until `end` or `deleted`."""
    desk.runs.state(run_id)
    return EventSourceResponse(
        desk.watch.follow(run_id, max(after, last_event_id), request.state.token, stay=stay)
    )


@router.get("/{run_id}/layout", response_model=Layout)
def read_layout(desk: Shared, run_id: RunId) -> Response:
    """The draft's headings, paragraphs, lists and tables, with the offsets that spans refer to."""
    return Response(desk.runs.layout(run_id), media_type="application/json")


@router.post("/{run_id}/cancel")
def cancel_run(desk: Shared, user: User, run_id: Id) -> RunState:
    """Stops the work and keeps the findings so far."""
    desk.runs.cancel(run_id, user)
    return desk.runs.state(run_id)


@router.post("/{run_id}/resume", status_code=202)
def resume_run(desk: Shared, run_id: Id) -> RunState:
    """Checks what a cancellation, a failure or a limit left unchecked."""
    desk.runs.resume(run_id)
    return desk.runs.state(run_id)


@router.put("/{run_id}/sign-off")
def sign_off(desk: Shared, user: User, run_id: RunId, seen: Seen = None) -> RunState:
    """Records who and when, and holds the decisions as they are."""
    desk.runs.sign_off(run_id, user, seen)
    return desk.runs.state(run_id)


@router.delete("/{run_id}/sign-off")
def reopen(desk: Shared, run_id: Id) -> RunState:
    desk.runs.reopen(run_id)
    return desk.runs.state(run_id)


@router.delete("/{run_id}", status_code=204)
def delete_run(desk: Shared, run_id: Id) -> None:
    """Stops the work, and removes the files, findings, decisions, feedback and cached replies."""
    desk.runs.delete(run_id)
