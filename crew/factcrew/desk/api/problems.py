"""Every refusal is `{"detail": "cause; remedy"}` with a fitting status."""

import sqlalchemy as sa
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse

from factcrew.desk.errors import Conflict, NotFound, QueueFull
from factcrew.desk.log import log
from factcrew.desk.store.database import reason
from factcrew.errors import FactcrewError, TooLarge

HANDLED = (HTTPException, RequestValidationError, FactcrewError, sa.exc.SQLAlchemyError)
_STATUSES: dict[type[Exception], int] = {NotFound: 404, Conflict: 409, TooLarge: 413, QueueFull: 429}


def respond(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        return JSONResponse({"detail": _invalid(error)}, 422)
    if isinstance(error, sa.exc.SQLAlchemyError):
        log.warning("warning: the database failed (%s)", reason(error))
        return JSONResponse({"detail": "the desk cannot reach its database; try again shortly"}, 503)
    headers = {"Retry-After": "60"} if isinstance(error, QueueFull) else None
    return JSONResponse({"detail": str(error)}, _STATUSES.get(type(error), 422), headers)


def _invalid(error: RequestValidationError) -> str:
    first = error.errors()[0]
    place = str(first["loc"][min(1, len(first["loc"]) - 1)]).encode(errors="replace").decode()
    if place in ("document", "sources"):
        return f"{place}: send this as an uploaded file in a multipart form; paths and addresses are not read"
    if first["type"] == "string_pattern_mismatch":
        return f"{place}: it holds characters that are not allowed; remove them"
    return f"{place}: {first['msg'].removeprefix('Value error, ')}; /openapi.json describes the request"
