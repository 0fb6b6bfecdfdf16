"""What the routes share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated

import sqlalchemy as sa
from fastapi import Depends, Path, Query, Request

from factcrew.desk.api.events import Watch
from factcrew.desk.settings import DeskSettings
from factcrew.desk.shapes import LARGEST
from factcrew.desk.store.catching_up import catch_up
from factcrew.desk.store.reviews import Reviews
from factcrew.desk.store.runs import Runs
from factcrew.documents import Document
from factcrew.web.endpoints import Endpoint

ID_PATTERN = r"^[^\x00]*$"  # PostgreSQL cannot compare text that holds NUL.


@dataclass(frozen=True)
class Context:
    database: sa.Engine
    settings: DeskSettings
    runs: Runs
    reviews: Reviews
    watch: Watch
    draft_of: Callable[[str], Document]
    collection: Sequence[str]  # on this machine, for a run that kept no copies
    google: Endpoint | None


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def _user(request: Request) -> str:
    return str(request.state.user)


Shared = Annotated[Context, Depends(_context)]
User = Annotated[str, Depends(_user)]
Id = Annotated[str, Path(pattern=ID_PATTERN)]
Seen = Annotated[
    int | None,
    Query(ge=0, le=LARGEST, description="The revision last seen; 409 if a decision was made since."),
]


def _opened(desk: Shared, run_id: Id) -> str:
    catch_up(desk.database, run_id)
    return run_id


RunId = Annotated[str, Depends(_opened)]
