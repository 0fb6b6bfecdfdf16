"""The web as one run sees it: which service answers, what may be read, and what is already known."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, cast
from urllib.parse import urlsplit

from pydantic import ConfigDict, TypeAdapter

from factcrew.config.web import WebSettings
from factcrew.documents import Document
from factcrew.errors import FactcrewError
from factcrew.runtime import Runtime
from factcrew.runtime.cache import Cache, code_version, digest
from factcrew.runtime.urls import authority, host_of
from factcrew.web import publishers
from factcrew.web.addresses import Guard, is_plainly_private
from factcrew.web.endpoints import Endpoint, firecrawl_endpoint, search_endpoint, wiki_endpoint
from factcrew.web.model import Page, Result, Unreadable, too_large
from factcrew.web.once import Once

if TYPE_CHECKING:
    from factcrew.web.direct import DirectReader
    from factcrew.web.firecrawl import Firecrawl
    from factcrew.web.wiki import Wiki

Value = TypeVar("Value")


class Searcher(Protocol):
    def search(self, query: str, on_send: Callable[[], None]) -> list[Result]:
        """Calls `on_send` before each request leaves."""


class Web:
    def __init__(
        self,
        settings: WebSettings,
        runtime: Runtime,
        cache: Cache,
        *,
        tries: int,
        on_read: Callable[[Document], None] | None = None,
    ) -> None:
        self._on_read = on_read
        self.settings = settings
        self._runtime = runtime
        self._cache = cache
        self._tries = tries
        self._guard = Guard.from_environment()
        self._firecrawl_at, self._wiki_at = firecrawl_endpoint(), wiki_endpoint()
        self._once: Once[Any] = Once()
        self._keys = {self._firecrawl_at.key} if self._firecrawl_at else set()

    @cached_property
    def _search_at(self) -> Endpoint:
        """Not asked for, and so not missed, by a run that only reads its trusted pages."""
        endpoint = search_endpoint(self.settings)
        self._keys = self._keys | {endpoint.key}
        return endpoint

    @property
    def services(self) -> list[str]:
        """Who is sent queries or addresses: the search, and then any other service that reads the pages."""
        return list(dict.fromkeys(one.label for one in (self._search_at, self._firecrawl_at) if one))

    @property
    def reader(self) -> str | None:
        """The service that reads pages, unless they are fetched from here."""
        return self._firecrawl_at.label if self._firecrawl_at else None

    def try_services(self) -> dict[str, FactcrewError | None]:
        """Sends each of `services` one small request, with none of the user's text. None means that it works."""

        def problem(request: Callable[[], object]) -> FactcrewError | None:
            try:
                with suppress(Unreadable):  # The service answered, and the page is not its fault.
                    request()
            except FactcrewError as error:
                return error
            return None

        problems = {self._search_at.label: problem(lambda: self._search("Earth"))}
        if (reader := self._firecrawl_at) and reader != self._search_at:
            problems[reader.label] = problem(
                lambda: self._firecrawl(reader).read("https://example.com/", host_of)
            )
        return problems

    def search(self, query: str) -> list[Result]:
        """The permitted results, most authoritative first. A failure raises; it is never an empty list."""
        if not (query := " ".join(query.split())):
            return []
        where = self._search_at.label, urlsplit(self._search_at.url).path, self._search_at.model
        key = ("search", where, query, self.settings.results_per_search)
        results: dict[str, Result] = {}
        for rank, result in enumerate(self._remembered(key, list[Result], partial(self._search, query))):
            with suppress(Unreadable):
                self._admit(result.url)
                results.setdefault(result.url.partition("#")[0], replace(result, rank=rank))
        return sorted(results.values(), key=lambda result: -self.standing(result.url))

    def read(self, url: str, *, trusted: bool = False) -> Document:
        """Raises `Unreadable` if the page cannot be evidence, and another `ServiceError` if it may be later.

        `trusted` is for a URL that the user named as a source.
        """
        address = url.strip().partition("#")[0]
        self._admit(address, trusted=trusted)
        # A page read under looser rules, or by another reader, must not be served under these.
        rules = self.settings.model_dump_json(
            include={"allow_only", "block", "max_page_mb", "max_pdf_pages", "max_redirects"}
        )
        readers = self._firecrawl_at and self._firecrawl_at.label, self._wiki_at.label
        key = ("page", address, trusted, self._guard.allowed, rules, readers)
        page = replace(self._remembered(key, Document, partial(self._read, address, trusted)), name=url)
        if self._on_read:
            self._on_read(page)
        return page

    def standing(self, url: str) -> int:
        """3 for a preferred domain, 2 for a primary source, 0 for a blog, forum or social site, else 1."""
        return publishers.standing(url, self.settings.prefer)

    def _search(self, query: str) -> list[Result]:
        searcher = self._only(Searcher, partial(self._searcher, self._search_at))
        # Counted when it first leaves: not again on a retry, and not if the service has been stopped.
        return searcher.search(query, cache(lambda: self._runtime.spend("searches")))

    def _read(self, url: str, trusted: bool) -> Document:
        from factcrew.web.main_text import document_of
        from factcrew.web.walls import demand

        page = self._fetch(url, trusted)
        self._runtime.count("pages_read")
        if len(page.content) > self.settings.max_page_bytes:
            raise too_large(url, self.settings.max_page_bytes)
        document = document_of(url, page)
        if page.format in ("page", "markdown", "text") and (wanted := demand(document)):
            raise Unreadable(f"{url}: the page only asks for {wanted}")
        return document

    def _fetch(self, url: str, trusted: bool) -> Page:
        if trusted:
            return self._direct().read(url, self._guard.trusting(url), partial(self._admit, trusted=True))
        if authority(url) == authority(self._wiki_at.url) and (page := self._wiki().read(url)):
            return page
        self._guard.check(url)
        if self._firecrawl_at:
            firecrawl = self._firecrawl(self._firecrawl_at)
            # The hosted service cannot reach the user's own network.
            if not (firecrawl.is_hosted and (is_plainly_private(url) or self._guard.allows(url))):
                return firecrawl.read(url, self._admit_unseen)
        return self._direct().read(url, self._guard, self._admit)

    def _admit(self, url: str, *, trusted: bool = False) -> None:
        if not host_of(url):
            raise Unreadable(f"{url}: this is not an http(s) URL")
        if "@" in urlsplit(url).netloc:
            raise Unreadable(f"{url}: a URL with a login is not read; save the page and give it as a file")
        if not trusted and not self.settings.permits(url):
            raise Unreadable(f"{url}: web.block or web.allow_only in the settings rules this domain out")

    def _admit_unseen(self, url: str) -> None:
        """For where Firecrawl ended up, having followed the redirects itself."""
        self._admit(url)
        self._guard.check(url)

    def _remembered(self, key: tuple[object, ...], kind: type[Value], work: Callable[[], Value]) -> Value:
        def recall_or_work() -> Value:
            hours, adapter = self.settings.cache_hours, _adapter(cast(Any, kind))
            # With the hours in the key, a shorter expiry takes effect at once.
            name = digest("web", code_version(), hours, key)
            if stored := self._cache.get(name):
                with suppress(ValueError):
                    return cast(Value, adapter.validate_json(stored)[0])
            value = work()
            with suppress(ValueError):  # Half a surrogate pair has no JSON form.
                text = adapter.dump_json((value,)).decode()
                if hours and not any(secret in text for secret in self._keys if len(secret) >= 6):
                    self._cache.put(name, text, hours)
            return value

        return self._only(key, recall_or_work)

    def _only(self, key: object, work: Callable[[], Value]) -> Value:
        return cast(Value, self._once.get(key, work))

    def _searcher(self, endpoint: Endpoint) -> Searcher:
        from factcrew.web.providers import AnthropicSearch, OpenAISearch
        from factcrew.web.serper import Serper

        if endpoint.kind == "wiki":
            return self._wiki()
        if endpoint.kind == "firecrawl":
            return self._firecrawl(endpoint)
        kinds: dict[str, Callable[..., Searcher]] = {
            "serper": Serper,
            "openai": OpenAISearch,
            "anthropic": AnthropicSearch,
        }
        return kinds[endpoint.kind](endpoint, self.settings, self._runtime, self._tries)

    def _firecrawl(self, endpoint: Endpoint) -> "Firecrawl":
        from factcrew.web.firecrawl import Firecrawl

        return self._only(Firecrawl, lambda: Firecrawl(endpoint, self.settings, self._runtime, self._tries))

    def _wiki(self) -> "Wiki":
        from factcrew.web.wiki import Wiki

        return self._only(Wiki, lambda: Wiki(self._wiki_at, self.settings, self._runtime, self._tries))

    def _direct(self) -> "DirectReader":
        from factcrew.web.direct import DirectReader

        return self._only(
            DirectReader, lambda: DirectReader(self.settings, self._runtime, self._tries, self._guard)
        )


def packed(page: Document) -> bytes:
    return _adapter(Document).dump_json((page,))


def unpacked(data: bytes) -> Document:
    try:
        page: Document = _adapter(Document).validate_json(data)[0]
    except ValueError:
        raise Unreadable("the copy of this page is of another release; open the page itself") from None
    return page


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # In a tuple, because a dataclass on its own takes no config.
    return TypeAdapter(tuple[kind], config=ConfigDict(ser_json_bytes="base64", val_json_bytes="base64"))
