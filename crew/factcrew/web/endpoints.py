"""Which services the environment names, and where they are."""

import os
from dataclasses import dataclass, field

from factcrew.errors import ConfigError
from factcrew.runtime.urls import authority, host_of


@dataclass(frozen=True)
class Endpoint:
    name: str
    url: str
    key: str = field(default="", repr=False)

    @property
    def label(self) -> str:
        return f"{self.name} ({authority(self.url)})"


def has_search_key() -> bool:
    return any(map(_variable, ("SERPER_API_KEY", "FIRECRAWL_API_KEY", "FIRECRAWL_API_URL")))


def serper_endpoint() -> Endpoint | None:
    if not (key := _key("SERPER_API_KEY")):
        return None
    return Endpoint("Serper", _url("SERPER_BASE_URL", "https://google.serper.dev"), key)


def firecrawl_endpoint() -> Endpoint | None:
    if not (key := _key("FIRECRAWL_API_KEY")) and not _variable("FIRECRAWL_API_URL"):
        return None
    return Endpoint("Firecrawl", _url("FIRECRAWL_API_URL", "https://api.firecrawl.dev"), key)


def wiki_endpoint() -> Endpoint:
    url = _url("FACTCREW_WIKI_URL", "https://en.wikipedia.org/w/api.php")
    return Endpoint("Wikipedia" if host_of(url).endswith(".wikipedia.org") else "MediaWiki", url)


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _key(name: str) -> str:
    key = _variable(name)
    # requests would quote such a key in its own error.
    if not (key.isascii() and key.isprintable()):
        raise ConfigError(f"{name} holds a character that no key has; copy the key again")
    return key


def _url(name: str, default: str) -> str:
    url = _variable(name).rstrip("/") or default
    if not host_of(url):
        raise ConfigError(f"{name} is not an http(s) URL; set it to one such as {default}, or unset it")
    return url
