"""Decides who may ask, before a request's body is read, and puts the browser's rules on every response."""

import getpass
import re

import sqlalchemy as sa
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from factcrew.desk.api.problems import respond
from factcrew.desk.settings import DeskSettings, is_loopback
from factcrew.desk.store import tokens

COOKIE = "factcrew_token"
_SMALL_BODY = 100_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, database: sa.Engine, settings: DeskSettings) -> None:
        self._app = app
        self._database = database
        self._settings = settings
        self._local_user = _local_user()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_rules(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        request = Request(scope)
        try:
            self._check_site(request)
            if scope["path"].startswith("/api/") and scope["path"] != "/api/session":
                request.state.user, request.state.token = await self._user(request)
            receive = self._limited(request, receive)
        except (HTTPException, sa.exc.SQLAlchemyError) as error:
            return await respond(request, error)(scope, receive, send_with_rules)
        await self._app(scope, receive, send_with_rules)

    def _check_site(self, request: Request) -> None:
        """Without tokens, a foreign Host means DNS rebinding. A foreign Origin is always another site's page."""
        host, origin = request.headers.get("host", "").lower(), request.headers.get("origin")
        name = re.sub(r":\d+$", "", host).strip("[]")
        if not self._settings.require_tokens and not is_loopback(name):
            raise HTTPException(
                403, "this desk answers only to localhost; behind a proxy, start it with --require-tokens"
            )
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "requests from other sites are refused; open the desk's own page")

    async def _user(self, request: Request) -> tuple[str, str | None]:
        """With the token that they go by, if any."""
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        token = bearer.strip() if scheme.lower() == "bearer" else request.cookies.get(COOKIE)
        if token and (name := await run_in_threadpool(tokens.owner, self._database, token)):
            return name, token
        if not self._settings.require_tokens:
            return self._local_user, None
        raise HTTPException(
            401,
            "this desk needs a valid access token; sign in, or send it as `Authorization: Bearer TOKEN`",
            {"WWW-Authenticate": "Bearer"},
        )

    def _limited(self, request: Request, receive: Receive) -> Receive:
        megabytes = self._settings.max_upload_mb
        if re.fullmatch("/api/runs(/[^/]+/versions)?", request.scope["path"]):
            limit, advice = megabytes * 1_000_000, f"{megabytes} MB; send fewer or smaller files"
        else:
            limit, advice = _SMALL_BODY, f"{_SMALL_BODY // 1000} kB; shorten it"
        refusal = HTTPException(413, f"the request is over the limit of {advice}")
        if int(request.headers.get("content-length", 0)) > limit:
            raise refusal

        async def counted() -> Message:
            nonlocal limit
            message = await receive()
            limit -= len(message.get("body", b""))
            if limit < 0:
                raise refusal
            return message

        return counted


def _local_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return "editor"
