"""`factcrew mcp`. It is apart from the other commands so that a client's greeting waits for none of their imports."""

import signal
from argparse import Namespace
from functools import partial
from typing import TYPE_CHECKING

from factcrew.integrations.mcp.server import create_server, serve_on_stdio

if TYPE_CHECKING:
    from factcrew.integrations.mcp.checking import Defaults


def serve(arguments: Namespace) -> int:
    # The SDK's wait for a line of input cannot be interrupted, and there is no report to save.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    serve_on_stdio(create_server(partial(read_defaults, arguments), quiet=arguments.quiet))
    return 0


def read_defaults(flags: Namespace) -> "Defaults":
    from factcrew.cli.commands import status
    from factcrew.config.project import apply_defaults
    from factcrew.integrations.mcp.checking import Defaults

    given = Namespace(**vars(flags))
    apply_defaults(given)
    return Defaults(
        {
            "sources": given.sources,
            "config_dir": given.config_dir,
            "model": given.model,
            "web": given.web,
            "cache": not given.no_cache,
            "as_of": given.as_of,
            "max_model_calls": given.max_model_calls,
            "max_searches": given.max_searches,
            "max_seconds": given.max_seconds,
        },
        given.baseline,
        lambda report: status(report, given.strict) == 0,
    )
