"""The server. It starts without the checker, which the first call loads and later ones find loaded."""

import asyncio
import os
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, get_args

import anyio
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.context import RequestContext
from mcp.types import CallToolResult, LoggingLevel, TextContent, Tool

from factcrew.errors import InputError
from factcrew.integrations.mcp import tools
from factcrew.runtime import cause
from factcrew.schema import Event

if TYPE_CHECKING:
    from factcrew.integrations.mcp.checking import Defaults

_LEVELS = get_args(LoggingLevel)


def create_server(read_defaults: "Callable[[], Defaults]", *, quiet: bool = False) -> Server[Any]:
    """The defaults are read for each call, so that a fault in them reaches the client and mending it needs no restart."""
    server: Server[Any] = Server("factcrew", version("factcrew"))
    least: LoggingLevel = "info"

    async def list_tools() -> list[Tool]:
        return tools.listed()

    async def set_level(level: LoggingLevel) -> None:
        nonlocal least
        least = level

    async def call_tool(name: str, arguments: dict[str, Any]) -> CallToolResult:
        notifier = _Notifier(server.request_context, least, quiet)
        try:
            if name not in tools.CALLS:
                raise InputError(f"there is no tool {name}; the tools are {' and '.join(tools.CALLS)}")
            call = tools.CALLS[name].model_validate(arguments)
            defaults = await asyncio.to_thread(read_defaults)
            checking = await asyncio.to_thread(import_module, "factcrew.integrations.mcp.checking")
            result: CallToolResult = await checking.answer(call, defaults, notifier)
            return result
        except Exception as error:
            text = TextContent(type="text", text=f"Nothing was checked: {cause(error)}")
            return CallToolResult(content=[text], isError=True)
        finally:
            notifier.is_awaited = False

    server.list_tools()(list_tools)  # type: ignore[no-untyped-call]
    server.set_logging_level()(set_level)  # type: ignore[no-untyped-call]
    server.call_tool()(call_tool)
    return server


class _Notifier:
    """Passes a run's events on to the client. The run waits, so the first line is sent before the text goes anywhere."""

    def __init__(self, context: RequestContext[Any, Any], least: LoggingLevel, quiet: bool) -> None:
        self._context, self._least, self._quiet = context, least, quiet
        self._loop = asyncio.get_running_loop()
        self._steps = 0
        self.is_awaited = True

    def __call__(self, event: Event) -> None:
        if self.is_awaited:
            asyncio.run_coroutine_threadsafe(self._send(event), self._loop).result()

    async def _send(self, event: Event) -> None:
        session, request, meta = self._context.session, self._context.request_id, self._context.meta
        level: LoggingLevel = "warning" if event.status == "warning" else "info"
        is_logged = event.step == "setup" or level == "warning"
        if is_logged and _LEVELS.index(level) >= _LEVELS.index(self._least):
            await session.send_log_message(level, event.message, "factcrew", request)
        if meta and meta.progressToken is not None and level == "info" and not self._quiet:
            # It must rise each time, and the number of claims is not known until the last section is read.
            self._steps += 1
            await session.send_progress_notification(
                meta.progressToken, self._steps, None, _message(event), request
            )


def _message(event: Event) -> str:
    if event.finding:
        return f"{event.done}/{event.total} {event.finding.verdict}: {event.finding.claim}"
    return event.message or f"{event.step} {event.status}"


def serve_on_stdio(server: Server[Any]) -> None:
    """Until the client closes the input. Whatever else prints, even in native code or a child, goes to standard error."""
    incoming = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
    outgoing = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    async def serve() -> None:
        async with stdio_server(anyio.wrap_file(incoming), anyio.wrap_file(outgoing)) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    # `asyncio.run` would go on to wait for a thread that is downloading a model.
    asyncio.new_event_loop().run_until_complete(serve())
