"""Starting, following and ending runs."""

from typing import Annotated

from fastapi import APIRouter, File, Form, Header, Query, Response, UploadFile
from sse_starlette import EventSourceResponse

from factcrew.desk.api.context import Id, Shared, User
from factcrew.desk.api.uploads import read_draft, read_sources
from factcrew.desk.layout import Layout
from factcrew.desk.shapes import NO_SOURCES, Created, RunDetail, RunState, RunSummary
from factcrew.desk.store import roster
from factcrew.errors import InputError

router = APIRouter(prefix="/runs", tags=["runs"])
_LARGEST = 2**31 - 1


@router.post("", status_code=202)
def start_run(
    desk: Shared,
    user: User,
    response: Response,
    document: UploadFile,
    sources: Annotated[list[UploadFile], File(default_factory=list)],
    collection: Annotated[bool, Form(description="Also check against the server's collection.")] = True,
) -> Created:
    """Queues a draft. 413: over a size limit. 422: unreadable. 429: the queue is full."""
    uploads = read_sources(sources)
    draft, content = read_draft(document)
    if not uploads:
        crews = roster.alive(desk.database, desk.settings.lost_seconds).values()
        if crews and not any(crew.without_sources or (collection and crew.collection) for crew in crews):
            raise InputError(NO_SOURCES)
    run_id = desk.runs.add(draft, content, uploads, who=user, collection=collection)
    response.headers["Location"] = f"/api/runs/{run_id}"
    return Created(id=run_id)


@router.get("")
def list_runs(
    desk: Shared,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    offset: Annotated[int, Query(ge=0, le=_LARGEST)] = 0,
) -> list[RunSummary]:
    """Newest first."""
    return desk.runs.recent(limit, offset)


@router.get("/{run_id}")
def read_run(desk: Shared, run_id: Id) -> RunDetail:
    """The report holds the findings finished so far."""
    return desk.runs.detail(run_id)


@router.get("/{run_id}/events", response_class=EventSourceResponse, status_code=200)
def follow_run(
    desk: Shared,
    run_id: Id,
    after: Annotated[int, Query(ge=0, le=_LARGEST)] = 0,
    last_event_id: Annotated[int, Header(ge=0, le=_LARGEST)] = 0,
) -> EventSourceResponse:
    """`finding` (a Card) and `state` (a RunState) events after the given revision, until `end` or `deleted`."""
    desk.runs.state(run_id)
    return EventSourceResponse(desk.watch.follow(run_id, max(after, last_event_id)))


@router.get("/{run_id}/layout", response_model=Layout)
def read_layout(desk: Shared, run_id: Id) -> Response:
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


@router.delete("/{run_id}", status_code=204)
def delete_run(desk: Shared, run_id: Id) -> None:
    """Stops the work, and removes the files, findings, decisions, feedback and cached replies."""
    desk.runs.delete(run_id)
