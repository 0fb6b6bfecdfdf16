"""`factcrew serve`: the page, the HTTP interface and, unless told otherwise, a worker."""

import signal
import socket
from dataclasses import replace

from factcrew.desk.log import log, start_logging
from factcrew.desk.settings import DeskSettings, is_loopback
from factcrew.desk.store import roster, tokens
from factcrew.desk.store.database import open_database
from factcrew.desk.worker_process import WorkerProcess
from factcrew.errors import ConfigError
from factcrew.pipeline.options import Options


def serve(options: Options, settings: DeskSettings) -> None:
    start_logging()
    if not is_loopback(settings.host):
        settings = replace(settings, require_tokens=True)
    database = open_database()
    if settings.require_tokens and not tokens.names(database):
        raise ConfigError(
            f"serving on {settings.host} needs access tokens, and there is none; "
            "run `factcrew token add NAME` for each editor"
        )
    listener = _bind(settings.host, settings.port)
    address, port = listener.getsockname()[:2]
    worker = None if settings.no_worker else WorkerProcess(options, settings)
    terminated = []
    try:
        # Imported while the worker loads its models.
        import uvicorn

        from factcrew.desk.api.app import create_app

        app = create_app(database, settings, options.sources)
        if google := app.state.context.google:
            log.info("A claim goes to %s when an editor presses Ask Google.", google.label)
        if worker:
            worker.await_ready()
        else:
            crews = roster.alive(database, settings.lost_seconds).values()
            for disclosure in {crew.with_sources for crew in crews} or {"No worker is running yet."}:
                log.info(disclosure)
        # Uvicorn handles the signal, and raises it again when it has stopped.
        signal.signal(signal.SIGTERM, lambda *_: terminated.append(True))
        listener.listen()
        log.info("The review desk is at http://%s:%d", f"[{address}]" if ":" in address else address, port)
        config = uvicorn.Config(
            app, log_level="warning", server_header=False, timeout_graceful_shutdown=10, timeout_keep_alive=75
        )
        uvicorn.Server(config).run([listener])
    except KeyboardInterrupt:
        pass
    finally:
        if worker:
            worker.stop(drain=bool(terminated))


def _bind(host: str, port: int) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, kind, protocol, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        listener = socket.socket(family, kind, protocol)
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", error)
        raise ConfigError(
            f"cannot listen on {host}:{port} ({cause}); choose another --host or --port"
        ) from None
    return listener
