"""The user's way to the internet: a proxy, and whose certificates to trust. Pages and services share both."""

import os
import re
import ssl
from base64 import b64encode
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

import certifi
from requests.utils import get_environ_proxies, select_proxy

from factcrew.errors import ConfigError
from factcrew.runtime.services import ServiceError, Transient
from factcrew.runtime.urls import authority, host_of, origin

_BUNDLES = ("REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "CURL_CA_BUNDLE", "SSL_CERT_DIR")
UNTRUSTED = "TLS certificate is not valid; if a proxy signs it, name the proxy's certificate in SSL_CERT_FILE"


@dataclass(frozen=True)
class Proxy:
    url: str = field(repr=False)  # with its login
    variable: str

    @property
    def headers(self) -> dict[str, str]:
        parts = urlsplit(self.url)
        login = unquote_to_bytes(f"{parts.username}:{parts.password or ''}")
        return {"Proxy-Authorization": f"Basic {b64encode(login).decode()}"} if parts.username else {}

    def refusal(self, subject: str, status: int) -> ServiceError:
        said = f"{subject}: the proxy ({authority(self.url)}) answered HTTP {status}"
        if status == 407:
            return ServiceError(
                f"{said}; put its login in {self.variable}, as name:password@ before the host"
            )
        return Transient(said) if status >= 500 else ServiceError(said)

    def failure(self, subject: str, error: Exception) -> ServiceError:
        """For a connection that was not made. Python gives a refused tunnel's status only in its message."""
        if refused := re.search(r"Tunnel connection failed: (\d+)", str(error)):
            return self.refusal(subject, int(refused[1]))
        return Transient(
            f"{subject}: the proxy ({authority(self.url)}) did not connect; check {self.variable}"
        )


def proxy_for(url: str) -> Proxy | None:
    """By the rules of requests: HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY, and else the system's settings."""
    proxies = get_environ_proxies(origin(url))
    if not (address := select_proxy(origin(url), proxies)):
        return None
    scheme = urlsplit(url).scheme
    variable = f"{scheme.upper()}_PROXY" if scheme in proxies else "ALL_PROXY"
    address = address.strip() if "://" in address else f"http://{address.strip()}"
    if not host_of(address):
        raise ConfigError(
            f"{variable} is not an http(s) proxy; write it like http://proxy.example:3128, "
            "with any special character of a password percent-encoded"
        )
    return Proxy(address, variable)


def certificates() -> tuple[str, ssl.SSLContext]:
    """The file or folder of trusted certificates, and a context that has loaded it."""
    variable = next(filter(os.environ.get, _BUNDLES), "")
    path = os.environ.get(variable) or certifi.where()
    try:
        return path, _context(path)
    except OSError:
        raise ConfigError(
            f"{path}: no certificates here; check {variable or 'the package certifi'}"
        ) from None


@cache
def _context(path: str) -> ssl.SSLContext:
    if Path(path).is_dir():
        return ssl.create_default_context(capath=path)
    return ssl.create_default_context(cafile=path)
