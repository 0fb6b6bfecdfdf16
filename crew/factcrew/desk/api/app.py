"""Puts the application together: the guard, the routes, signing in and the page."""

import mimetypes
from collections.abc import Sequence
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import sqlalchemy as sa
from fastapi import APIRouter, Body, Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from factcrew.desk import queue
from factcrew.desk.api import downloads, evidence, opinions, problems, reviews, runs, starting
from factcrew.desk.api.context import Context, Shared, User
from factcrew.desk.api.events import Watch
from factcrew.desk.api.guard import COOKIE, Guard
from factcrew.desk.settings import MAX_SOURCE_FILES, DeskSettings
from factcrew.desk.shapes import Desk, Problem
from factcrew.desk.store import roster, tables, tokens
from factcrew.desk.store.reviews import Reviews
from factcrew.desk.store.runs import Runs
from factcrew.documents import DRAFT_SUFFIXES, SOURCE_SUFFIXES, Document, read_bytes
from factcrew.reports import FORMATS
from factcrew.web.endpoints import google_endpoint

_PAGE = Path(__file__).parents[1] / "page"
_SESSION_SECONDS = 30 * 24 * 3600
_DRAFTS_KEPT = 8

public = APIRouter(tags=["desk"])
about = APIRouter(tags=["desk"])


def create_app(database: sa.Engine, settings: DeskSettings, collection: Sequence[str] = ()) -> FastAPI:
    refusal = {"model": Problem, "description": "The cause and the remedy."}
    app = FastAPI(
        title="factcrew review desk",
        version=version("factcrew"),
        # The interactive documentation would load its scripts from another host.
        docs_url=None,
        redoc_url=None,
        responses={"4XX": refusal, 503: refusal},
    )
    app.state.context = _context(database, settings, collection)
    app.add_middleware(Guard, database=database, settings=settings)
    for kind in problems.HANDLED:
        app.add_exception_handler(kind, problems.respond)
    # The guard does the checking; this puts the scheme into the OpenAPI description.
    bearer = Depends(HTTPBearer(auto_error=False))
    for router in (
        about,
        *(part.router for part in (starting, runs, reviews, evidence, opinions, downloads)),
    ):
        app.include_router(router, prefix="/api", dependencies=[bearer])
    app.include_router(public)
    mimetypes.add_type("text/javascript", ".js")  # Windows may have it as text/plain, which browsers refuse.
    app.mount("/static", StaticFiles(directory=_PAGE))
    return app


def _context(database: sa.Engine, settings: DeskSettings, collection: Sequence[str]) -> Context:
    google = google_endpoint() if settings.ask_google else None
    stored = Runs(database, queue.producer(database), settings.max_queue)

    @lru_cache(_DRAFTS_KEPT)
    def draft_of(run_id: str) -> Document:
        name, content = stored.file(run_id, 0)
        return read_bytes(content, name)

    reviewed = Reviews(database, draft_of)
    return Context(
        database, settings, stored, reviewed, Watch(database, stored, reviewed), draft_of, collection, google
    )


@about.get("/desk")
def describe_desk(desk: Shared, user: User) -> Desk:
    """Who is asking, which services will see a draft, and the limits."""
    settings = desk.settings
    crews = roster.alive(desk.database, settings.lost_seconds).values()
    return Desk(
        user=user,
        uses_tokens=settings.require_tokens,
        crews=list({crew.model_dump_json(): crew for crew in crews}.values()),
        formats=list(FORMATS),
        draft_suffixes=sorted(DRAFT_SUFFIXES),
        source_suffixes=sorted(SOURCE_SUFFIXES),
        max_upload_mb=settings.max_upload_mb,
        max_source_files=MAX_SOURCE_FILES,
        max_queue=settings.max_queue,
        google=desk.google.label if desk.google else None,
    )


@public.get("/healthz")
def check_health(desk: Shared) -> dict[str, str]:
    """200 when runs can be queued."""
    with desk.database.connect() as connection:
        connection.execute(sa.select(tables.runs.c.id).limit(1))
    return {"status": "ok"}


@public.post("/api/session", status_code=204)
def sign_in(
    desk: Shared, request: Request, response: Response, token: Annotated[str, Body(embed=True)]
) -> None:
    """Keeps a token in a cookie that scripts cannot read, which also serves event streams and downloads."""
    if not tokens.owner(desk.database, token.strip()):
        raise HTTPException(401, "this token is unknown or revoked; ask whoever runs the desk for a new one")
    is_secure = request.headers.get("origin", str(request.url)).startswith("https:")
    response.set_cookie(
        COOKIE, token.strip(), _SESSION_SECONDS, secure=is_secure, httponly=True, samesite="strict"
    )


@public.delete("/api/session", status_code=204)
def sign_out(response: Response) -> None:
    response.delete_cookie(COOKIE)


@public.get("/", include_in_schema=False)
@public.get("/runs/{run_id}", include_in_schema=False)
@public.get("/runs/{run_id}/next", include_in_schema=False)
def show_page() -> FileResponse:
    return FileResponse(_PAGE / "index.html")
