"""One GET to an address that was checked, within a time and a size.

This uses urllib3's connections because requests looks a name up again when it connects, and times only the
gaps between bytes. It also means that no cookie or .netrc login is used.
"""

import socket
import ssl
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPException
from urllib.parse import quote, urlsplit

from urllib3.connection import HTTPConnection, HTTPSConnection, ProxyConfig
from urllib3.exceptions import ConnectTimeoutError, DecodeError, HTTPError
from urllib3.util.ssl_match_hostname import CertificateError

from factcrew.runtime.services import Transient, retry_after
from factcrew.runtime.urls import authority, host_of, origin, port_of
from factcrew.web.addresses import Guard
from factcrew.web.model import Unreadable, status_error
from factcrew.web.network import UNTRUSTED, Proxy, certificates, proxy_for

_REDIRECTS = (301, 302, 303, 307, 308)
_ACCEPT = "text/html,application/xhtml+xml,application/pdf;q=0.9,*/*;q=0.5"


@dataclass(frozen=True)
class Response:
    url: str
    headers: Mapping[str, str]
    body: bytes
    location: str | None  # where a redirect points
    is_cut: bool  # there was more than the limit
    seconds: float


def get(url: str, guard: Guard, *, user_agent: str, seconds: float, limit: int) -> Response:
    """Gives a success or a redirect, and raises a `ServiceError` for anything else."""
    proxy = proxy_for(url)
    # Behind a proxy, a look-up may take long to fail, which is not the page's time.
    addresses = guard.resolve(url, by_proxy=bool(proxy))
    started = time.monotonic()
    end = started + seconds
    headers = {
        "Host": authority(url),
        "User-Agent": user_agent,
        "Accept": _ACCEPT,
        "Accept-Encoding": "gzip, deflate",
        "Connection": "close",
    }
    target = _target(url)
    if proxy and urlsplit(url).scheme == "http":
        target, headers = origin(url) + target, headers | proxy.headers
    try:
        connection = _connect_by(proxy, url, end) if proxy else _connect(url, addresses, end)
        with closing(connection), _deadline(connection, end):
            connection.request("GET", target, headers=headers, preload_content=False)
            with connection.getresponse() as reply:
                if proxy and reply.status == 407:
                    raise proxy.refusal(url, reply.status)
                location = reply.headers.get("Location") if reply.status in _REDIRECTS else None
                if not location and not 200 <= reply.status < 300:
                    raise status_error(url, reply.status, retry_after(reply.headers))
                body = bytearray()
                for part in () if location else reply.stream(1 << 16, decode_content=True):
                    body += part
                    if len(body) > limit:
                        break
    except (ssl.SSLCertVerificationError, CertificateError):
        raise Unreadable(f"{url}: the site's {UNTRUSTED}") from None
    except DecodeError:
        raise Unreadable(f"{url}: the page's compression is damaged") from None
    except (OSError, HTTPError, HTTPException) as error:
        if isinstance(error, TimeoutError) or time.monotonic() >= end:
            raise Transient(f"{url}: the page timed out; try later, or raise web.timeout_seconds") from None
        raise Transient(f"{url}: the connection failed ({type(error).__name__})") from None
    elapsed = time.monotonic() - started
    return Response(url, reply.headers, bytes(body[:limit]), location, len(body) > limit, elapsed)


def _target(url: str) -> str:
    parts = urlsplit(url)
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return quote(target, safe="%/?:@!$&'()*+,;=[]", errors="replace")


def _connect(url: str, addresses: list[str], end: float) -> HTTPConnection:
    address, *others = addresses
    # A dead first address, often the IPv6 one, must leave time for the next.
    timeout = max(end - time.monotonic(), 0.01) / (2 if others else 1)
    connection = HTTPConnection(address, port_of(url), timeout=timeout)
    if urlsplit(url).scheme == "https":
        connection = HTTPSConnection(
            address,
            port_of(url),
            timeout=timeout,
            server_hostname=host_of(url),
            ssl_context=certificates()[1],
        )
    try:
        connection.connect()
    except ConnectTimeoutError:  # urllib3's error for a refused connection too
        if not others:
            raise
        return _connect(url, others, end)
    connection.timeout = max(end - time.monotonic(), 0.01)
    return connection


def _connect_by(proxy: Proxy, url: str, end: float) -> HTTPConnection:
    """To the proxy for an http URL, and through it to the site for an https one."""
    host, port, timeout = host_of(proxy.url), port_of(proxy.url), max(end - time.monotonic(), 0.01)
    scheme, is_tunnel = urlsplit(proxy.url).scheme, urlsplit(url).scheme == "https"
    connection = HTTPConnection(host, port, timeout=timeout)
    if is_tunnel or scheme == "https":
        trust = certificates()[1]
        to_proxy = ProxyConfig(
            trust, use_forwarding_for_https=False, assert_hostname=None, assert_fingerprint=None
        )
        connection = HTTPSConnection(host, port, timeout=timeout, ssl_context=trust, proxy_config=to_proxy)
    if is_tunnel:
        connection.set_tunnel(host_of(url), port_of(url), proxy.headers, scheme)
    try:
        connection.connect()
    except (OSError, HTTPError, HTTPException) as error:
        connection.close()
        # A handshake fails with the site, once the proxy has done its part.
        raise (
            error if isinstance(error, ssl.SSLError | CertificateError) else proxy.failure(url, error)
        ) from None
    return connection


@contextmanager
def _deadline(connection: HTTPConnection, end: float) -> Iterator[None]:
    """Hangs up at `end`, which is the only way to stop a server that keeps sending a byte at a time."""
    # TLS within a proxy's TLS is a wrapper around the socket.
    line, expired = getattr(connection.sock, "socket", connection.sock), threading.Event()

    def hang_up() -> None:
        expired.set()
        with suppress(OSError):
            if line:
                socket.socket.shutdown(line, socket.SHUT_RDWR)

    timer = threading.Timer(end - time.monotonic(), hang_up)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
    # Without a Content-Length, hanging up looks like the end of the page.
    if expired.is_set():
        raise TimeoutError
