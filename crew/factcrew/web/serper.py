"""Google's results through Serper."""

import re
from collections.abc import Callable

from factcrew.config.web import WebSettings
from factcrew.documents.dates import iso_date
from factcrew.runtime import Runtime
from factcrew.runtime.services import Fatal, Service, ServiceError, Transient
from factcrew.runtime.urls import covers, host_of
from factcrew.web import api
from factcrew.web.endpoints import Endpoint
from factcrew.web.model import Result

_PER_MINUTE = 300


class Serper:
    def __init__(self, endpoint: Endpoint, settings: WebSettings, runtime: Runtime, tries: int) -> None:
        self._endpoint = endpoint
        self._settings = settings
        is_hosted = covers(["serper.dev"], host_of(endpoint.url))
        per_minute = settings.serper_per_minute or (_PER_MINUTE if is_hosted else None)
        self._service = Service(endpoint.label, runtime, tries=tries, per_minute=per_minute)

    def search(self, query: str, on_send: Callable[[], None]) -> list[Result]:
        def request() -> list[Result]:
            on_send()
            return self._search(query)

        return self._service.call(request)

    def _search(self, query: str) -> list[Result]:
        status, body = api.send(
            self._endpoint,
            self._settings,
            "POST",
            "" if self._endpoint.url.endswith("/search") else "/search",
            headers={"X-API-KEY": self._endpoint.key},
            json={"q": query, "num": self._settings.results_per_search},
            allow_redirects=False,  # The key's header would go along.
        )
        if status != 200:
            raise self._refusal(status, body.get("message"))
        organic = body.get("organic", [])
        if not isinstance(organic, list) or not body.keys() & {"organic", "searchParameters"}:
            raise Transient(f"{self._endpoint.label} answered with something other than search results")
        return [
            Result(
                str(entry.get("link") or ""),
                str(entry.get("title") or ""),
                str(entry.get("snippet") or ""),
                iso_date(entry.get("date")),
            )
            for entry in organic
            if isinstance(entry, dict)
        ]

    def _refusal(self, status: int, said: object) -> ServiceError:
        # Serper answers 400, not 402, when the credits run out.
        if status == 402 or re.search(r"credit|balance|quota", str(said), re.IGNORECASE):
            return Fatal("Serper's credits are used up; add credits, or put another key in SERPER_API_KEY")
        if status in (401, 403):
            return Fatal("Serper refused the key; put a valid one from serper.dev in SERPER_API_KEY")
        if status in (404, 405) or status < 400:
            return Fatal(f"{self._endpoint.label} has no search API (HTTP {status}); check SERPER_BASE_URL")
        return ServiceError(f"Serper refused the search (HTTP {status}: {api.quoted(self._endpoint, said)})")
