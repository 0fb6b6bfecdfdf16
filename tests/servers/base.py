"""A threaded HTTP server on loopback that records what it is asked and can be told to fail."""

import json
import ssl
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: Message  # Names match in any case; a missing one is None.
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """A dict or list is sent as JSON. An iterator of bytes is streamed, with `drip` seconds between parts."""

    status: int = 200
    body: bytes | str | dict | list | Iterator[bytes] = b""
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0.0
    drip: float = 0.0


@dataclass
class _Failure:
    reply: Reply
    after: int
    times: int | None


class Server:
    """Override `handle`, and use as a context manager."""

    def __init__(self):
        self.requests = []
        self.lock = threading.Lock()
        self._failures = []
        self._closing = threading.Event()

    def handle(self, request):
        return Reply(404)

    def fail(self, reply, *, after=0, times=None):
        """After the first `after` requests, gives `reply` instead: `times` times, or always."""
        self._failures.append(_Failure(reply, after, times))

    def recover(self):
        self._failures.clear()

    def secure(self, authority, name):
        """Speaks TLS from now on, with a certificate for `name` from a `trustme.CA`."""
        self._http.tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(name).configure_cert(self._http.tls)
        return self

    def __enter__(self):
        self._http = _Http(("127.0.0.1", 0), _Handler)
        self._http.owner = self
        self.port = self._http.server_port
        self.url = f"http://127.0.0.1:{self.port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def _answer(self, request):
        with self.lock:
            self.requests.append(request)
            for failure in self._failures:
                if len(self.requests) > failure.after and failure.times != 0:
                    if failure.times:
                        failure.times -= 1
                    return failure.reply
        return self.handle(request)


class _Http(ThreadingHTTPServer):
    request_queue_size = 128
    tls = None

    def get_request(self):
        line, address = super().get_request()
        return self.tls.wrap_socket(line, server_side=True) if self.tls else line, address


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        server, target = self.server.owner, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = server._answer(
            Request(self.command, target.path, dict(parse_qsl(target.query)), self.headers, body)
        )
        server._closing.wait(reply.delay)
        parts, headers = _encode(reply.body)
        with suppress(ConnectionError):  # Clients under test hang up on purpose.
            self.send_response(reply.status)
            for name, value in (headers | {k.title(): v for k, v in reply.headers.items()}).items():
                self.send_header(name, value)
            self.end_headers()
            for part in parts:
                self.wfile.write(part)
                if server._closing.wait(reply.drip):
                    break

    do_GET = do_POST = do_HEAD = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass


def _encode(body):
    if isinstance(body, Iterator):
        return body, {}
    if isinstance(body, dict | list):
        data, kind = json.dumps(body).encode(), "application/json"
    elif isinstance(body, str):
        data, kind = body.encode(), "text/html; charset=utf-8"
    else:
        data, kind = body, "application/octet-stream"
    return [data], {"Content-Type": kind, "Content-Length": str(len(data))}
