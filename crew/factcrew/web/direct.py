"""Fetches a page from its own site, as a polite crawler would."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from urllib.parse import urljoin

from protego import Protego

from factcrew.config.web import WebSettings
from factcrew.runtime import Runtime
from factcrew.runtime.services import Fatal, Service, Transient
from factcrew.runtime.urls import authority, origin
from factcrew.web import transport
from factcrew.web.addresses import Guard, is_plainly_private
from factcrew.web.content import page_of
from factcrew.web.model import Page, Unreadable, too_large
from factcrew.web.once import Once

_PER_MINUTE = 120
_ROBOTS_BYTES = 512_000  # the least that RFC 9309 lets a crawler read

Admit = Callable[[str], None]


class DirectReader:
    def __init__(self, settings: WebSettings, runtime: Runtime, tries: int, own: Guard) -> None:
        """`own` allows the user's own hosts, which are not rate limited by default."""
        self._own = own
        self._settings = settings
        self._runtime = runtime
        self._tries = tries
        self._sites: Once[Service] = Once()
        self._robots: Once[Protego] = Once()

    def read(self, url: str, guard: Guard, admit: Admit) -> Page:
        """`admit` raises for a URL that may not be asked for. It sees every hop."""

        def admit_politely(hop: str) -> None:
            admit(hop)
            rules = self._robots.get((origin(hop), guard.allows(hop)), lambda: self._rules(hop, guard, admit))
            if not rules.can_fetch(hop, "factcrew"):
                raise Unreadable(f"{hop}: the site's robots.txt forbids reading this page")

        limit = self._settings.max_page_bytes
        response = self._follow(url, guard, admit_politely, limit, self._settings.max_redirects)
        if response.is_cut:
            raise too_large(url, limit)
        return page_of(response.url, response.headers.get("Content-Type", ""), response.body)

    def _rules(self, url: str, guard: Guard, admit: Admit) -> Protego:
        # By RFC 9309, a robots.txt that is not there allows everything; one that fails for now allows nothing.
        text = ""
        with suppress(Unreadable):
            response = self._follow(f"{origin(url)}/robots.txt", guard, admit, _ROBOTS_BYTES, redirects=5)
            text = response.body.decode("utf-8-sig", "replace")
        return Protego.parse(text)

    def _follow(self, url: str, guard: Guard, admit: Admit, limit: int, redirects: int) -> transport.Response:
        get = partial(transport.get, guard=guard, user_agent=self._settings.user_agent, limit=limit)
        hop, seconds = url, self._settings.timeout_seconds
        for _ in range(redirects + 1):
            admit(hop)
            service = self._sites.get(authority(hop), partial(self._service, hop))
            try:
                response = service.call(partial(get, hop, seconds=seconds))
            except Fatal as error:  # One site is given up on, which is not the end of reading.
                raise Transient(str(error)) from None
            if not response.location:
                return response
            hop, seconds = _redirected(hop, response.location), seconds - response.seconds
        raise Unreadable(f"{url}: there are more than {redirects} redirects")

    def _service(self, url: str) -> Service:
        is_own = is_plainly_private(url) or self._own.allows(url)
        per_minute = self._settings.site_per_minute or (None if is_own else _PER_MINUTE)
        at_once = 8 if is_own else 3
        return Service(
            authority(url), self._runtime, tries=self._tries, per_minute=per_minute, at_once=at_once
        )


def _redirected(url: str, location: str) -> str:
    # Headers are decoded as Latin-1, and servers put UTF-8 in this one.
    with suppress(UnicodeError):
        location = location.encode("latin-1").decode()
    try:
        return urljoin(url, location.strip())
    except ValueError:
        raise Unreadable(f"{url}: it redirects to something that is not a URL") from None
