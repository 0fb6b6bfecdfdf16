"""Search and page reading through Firecrawl, hosted or self-hosted."""

import re
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, TypeVar

import firecrawl
import requests
from firecrawl.v2 import FirecrawlClient

from factcrew.config.web import WebSettings
from factcrew.documents.dates import iso_date
from factcrew.runtime import Runtime
from factcrew.runtime.services import Fatal, Service, ServiceError, Transient, retry_after
from factcrew.runtime.urls import covers, host_of
from factcrew.web import api
from factcrew.web.endpoints import Endpoint
from factcrew.web.model import Page, Result, Unreadable, is_passing, status_error

Answer = TypeVar("Answer")

_FREE_PER_MINUTE, _FREE_AT_ONCE = 10, 2
# The codes of a failure that is one page's, whatever the status: mostly 500, but also 200, 403 and 404.
_OF_THE_PAGE = ("SCRAPE_", "THIRD_PARTY_DATA_", "UNSUPPORTED_", "CRAWL_DENIAL")
_DATE_NAMES = (
    *("published_time", "article:published_time", "datePublished", "citation_publication_date"),
    *("citation_date", "dcterms.issued", "dc_date", "pubdate", "date"),
)


class _Unfinished(ServiceError):
    """A page that took too long. It is no `Transient`, whose wait would hold up every other page."""

    def __init__(self, url: str, wait: float | None) -> None:
        later = f"in {wait:g} seconds" if wait else "later"
        super().__init__(
            f"{url}: Firecrawl timed out on this page; run again {later}, or raise web.timeout_seconds"
        )
        self.wait = wait


class Firecrawl:
    def __init__(self, endpoint: Endpoint, settings: WebSettings, runtime: Runtime, tries: int) -> None:
        self._endpoint = endpoint
        self._settings = settings
        self._runtime = runtime
        self.is_hosted = covers(["firecrawl.dev"], host_of(endpoint.url))
        is_free = self.is_hosted and not settings.firecrawl_per_minute
        self._service = Service(
            endpoint.label,
            runtime,
            tries=tries,
            per_minute=_FREE_PER_MINUTE if is_free else settings.firecrawl_per_minute,
            at_once=_FREE_AT_ONCE if is_free else 8,
        )
        # Firecrawl's own limit comes first, so that it stops working on a page that we gave up on.
        self._milliseconds = max(1000, int(900 * settings.timeout_seconds))
        self._client: Any = FirecrawlClient(api_key=endpoint.key, api_url=endpoint.url)
        # The SDK's own transport retries, ignores SSL_CERT_FILE, and sends a login from .netrc in place of the key.
        self._client.http_client = SimpleNamespace(post=self._post)

    def search(self, query: str, on_send: Callable[[], None]) -> list[Result]:
        def request() -> Any:
            on_send()
            return self._client.search(
                query, limit=self._settings.results_per_search, timeout=self._milliseconds
            )

        return [
            Result(entry.url, entry.title or "", entry.description or "")
            for entry in self._call(request).web or []
            if hasattr(entry, "url")
        ]

    def read(self, url: str, admit: Callable[[str], object]) -> Page:
        scrape = partial(
            self._client.scrape,
            url,
            formats=["markdown"],
            only_main_content=True,
            parsers=[{"type": "pdf", "max_pages": self._settings.max_pdf_pages}],
            max_age=0,
            store_in_cache=False,
            skip_tls_verification=False,
            timeout=self._milliseconds,
            auto_resume=False,
        )
        try:
            scraped = self._call(scrape, url)
        except _Unfinished as error:
            # Firecrawl goes on with a slow PDF, and says when to come back for it.
            if error.wait is None or error.wait > self._settings.timeout_seconds:
                raise
            self._runtime.sleep(error.wait)
            scraped = self._call(scrape, url)
        metadata = scraped.metadata.model_dump() if scraped.metadata else {}
        admit(metadata.get("url") or url)
        # The site's own status arrives as a success. It is no reason to pay again or to stop Firecrawl.
        if (status := metadata.get("status_code") or 200) >= 400:
            raise status_error(url, status)
        date = next(filter(None, (iso_date(metadata.get(name)) for name in _DATE_NAMES)), None)
        most, pages = self._settings.max_pdf_pages, metadata.get("total_pages")
        is_cut = pages > most if pages else metadata.get("num_pages") == most
        warning = f"{url}: only the first {most} pages were read; raise web.max_pdf_pages, at a credit a page"
        return Page(scraped.markdown or "", "markdown", metadata.get("title") or "", date, warning * is_cut)

    def _post(self, path: str, payload: dict[str, Any], **_: object) -> requests.Response:
        headers = {"Authorization": f"Bearer {self._endpoint.key}"} if self._endpoint.key else {}
        asked = payload | {"origin": "factcrew"}
        return api.request(self._endpoint, self._settings, "POST", path, headers=headers, json=asked)

    def _call(self, request: Callable[[], Answer], url: str | None = None) -> Answer:
        def translated() -> Answer:
            try:
                return request()
            except firecrawl.FirecrawlError as error:
                raise self._refusal(error.response, url) from None
            except (ValueError, TypeError, AttributeError):  # The SDK takes any 200 for well-formed.
                raise Transient(f"{self._endpoint.label} gave an answer that cannot be read") from None

        return self._service.call(translated)

    def _refusal(self, response: requests.Response | None, url: str | None) -> ServiceError:
        if response is None:
            return ServiceError(f"{self._endpoint.label} gave an answer that cannot be read")
        status, body = response.status_code, api.json_object(response)
        said = api.quoted(self._endpoint, body.get("error"))
        if status == 429:
            return api.passing(self._endpoint, response)
        code = str(body.get("code"))
        if url and (code == "SCRAPE_TIMEOUT" or (status == 408 and code != "CONCURRENCY_QUEUE_TIMEOUT")):
            return _Unfinished(url, retry_after(response.headers))
        if url and code.startswith(_OF_THE_PAGE):
            return Unreadable(f"{url}: Firecrawl cannot read this page ({said})")
        if status == 402:
            return Fatal(
                "Firecrawl's credits are used up; add credits, or put another key in FIRECRAWL_API_KEY"
            )
        if status == 401 or (status == 403 and (not url or re.search(r"\b(?:key|token)\b", said, re.I))):
            return Fatal("Firecrawl refused the key; put a valid one in FIRECRAWL_API_KEY")
        if status in (404, 405):
            return Fatal(f"{self._endpoint.label} has no v2 API (HTTP {status}); check FIRECRAWL_API_URL")
        if url and status == 403:
            return Unreadable(f"{url}: Firecrawl cannot read this page ({said})")
        message = f"{f'{url}: ' if url else ''}{self._endpoint.label} answered HTTP {status} ({said})"
        if not is_passing(status):
            return ServiceError(message)
        return Transient(message, retry_after(response.headers))
