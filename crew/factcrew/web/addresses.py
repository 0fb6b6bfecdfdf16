"""Keeps a URL from a search result or a draft away from the user's own network."""

import os
import re
import socket
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

from factcrew.runtime.services import Transient
from factcrew.runtime.urls import authority, covers, host_of, port_of
from factcrew.web.model import Unreadable

_LOCAL_NAMES = ("localhost", "local", "localdomain", "internal", "intranet", "lan", "corp", "home.arpa")
_NAT64 = ip_network("64:ff9b::/96")
_SPELLED = re.compile(r"(?=(?<![^.-])(\d{1,3}(?:[.-]\d{1,3}){3})[.-])")


@dataclass(frozen=True)
class Guard:
    """`allowed` holds the private hosts that may be read, each with a port or with None for any."""

    allowed: tuple[tuple[str, int | None], ...] = ()

    @classmethod
    def from_environment(cls) -> "Guard":
        entries = os.environ.get("FACTCREW_ALLOW_HOSTS", "").replace(",", " ").split()
        urls = map(_as_url, entries)
        return cls(tuple((host_of(url), urlsplit(url).port) for url in urls if host_of(url)))

    def trusting(self, url: str) -> "Guard":
        """Also allows the URL's own server, and its move to https."""
        return Guard((*self.allowed, (host_of(url), port_of(url)), (host_of(url), 443)))

    def allows(self, url: str) -> bool:
        return any((host_of(url), port) in self.allowed for port in (None, port_of(url)))

    def check(self, url: str) -> None:
        """Refuses what can be told to be private without looking the name up."""
        if is_plainly_private(url) and not self.allows(url):
            raise _private(url)

    def resolve(self, url: str, *, by_proxy: bool = False) -> list[str]:
        """The addresses to connect to. A second look-up could give others, so the caller must use these.

        A proxy makes its own look-up, and may be the only one who can. Then the name is all that there is to judge.
        """
        self.check(url)
        try:
            found = socket.getaddrinfo(host_of(url), port_of(url), type=socket.SOCK_STREAM)
            addresses = list(dict.fromkeys(str(entry[4][0]) for entry in found))
        except OSError as error:
            if not by_proxy and error.errno == socket.EAI_NONAME:
                raise Unreadable(f"{url}: there is no such host") from None
            if not by_proxy:
                raise Transient(f"{url}: the host could not be looked up; check the network") from None
            # Public name servers answer 10-0-0-1.example with the address that it spells.
            addresses = [spelled.replace("-", ".") for spelled in _SPELLED.findall(host_of(url))]
        if not self.allows(url) and not all(map(is_public, filter(None, map(literal_address, addresses)))):
            raise _private(url)
        return addresses


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(inner)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


def is_plainly_private(url: str) -> bool:
    host = host_of(url)
    if address := literal_address(host):
        return not is_public(address)
    return "." not in host or covers(_LOCAL_NAMES, host)


def literal_address(host: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError):
        return IPv4Address(socket.inet_aton(host))  # Resolvers also take 127.1 and 0x7f000001.
    return None


def _as_url(entry: str) -> str:
    if "://" in entry:
        return entry
    return f"http://[{entry}]" if ":" in entry and literal_address(entry) else f"http://{entry}"


def _private(url: str) -> Unreadable:
    return Unreadable(
        f"{url}: this is a private address; to read it, add {authority(url)} to FACTCREW_ALLOW_HOSTS"
    )
