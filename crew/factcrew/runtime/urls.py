"""Takes URLs apart, in one way for every check and for the request itself."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)*|[0-9a-f.]*:[0-9a-f:.]+", re.ASCII)


def is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def host_of(url: str) -> str:
    """The host in lower-case ASCII, or "" when this is not a well-formed http(s) URL."""
    try:
        parts = urlsplit(url)
        host = (parts.hostname or "").encode("idna").decode().removesuffix(".")
        # Browsers end the host at a backslash and urlsplit does not, so they would disagree on it.
        is_sound = parts.scheme in ("http", "https") and parts.port != 0 and "\\" not in parts.netloc
    except ValueError:
        return ""
    return host if is_sound and _HOST.fullmatch(host) else ""


def port_of(url: str) -> int:
    parts = urlsplit(url)
    return parts.port or (443 if parts.scheme == "https" else 80)


def authority(url: str) -> str:
    """The host, with the port unless it is the scheme's own, and never with a password."""
    if not (host := host_of(url)):
        return ""
    host, port = f"[{host}]" if ":" in host else host, port_of(url)
    return host if port == (443 if urlsplit(url).scheme == "https" else 80) else f"{host}:{port}"


def origin(url: str) -> str:
    return f"{urlsplit(url).scheme}://{authority(url)}"


def covers(domains: Iterable[str], host: str) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in domains)
