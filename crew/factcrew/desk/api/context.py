"""What the routes share."""

from dataclasses import dataclass
from typing import Annotated

import sqlalchemy as sa
from fastapi import Depends, Path, Request

from factcrew.desk.api.events import Watch
from factcrew.desk.settings import DeskSettings
from factcrew.desk.store.reviews import Reviews
from factcrew.desk.store.runs import Runs

ID_PATTERN = r"^[^\x00]*$"  # PostgreSQL cannot compare text that holds NUL.


@dataclass(frozen=True)
class Context:
    database: sa.Engine
    settings: DeskSettings
    runs: Runs
    reviews: Reviews
    watch: Watch


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def _user(request: Request) -> str:
    return str(request.state.user)


Shared = Annotated[Context, Depends(_context)]
User = Annotated[str, Depends(_user)]
Id = Annotated[str, Path(pattern=ID_PATTERN)]
