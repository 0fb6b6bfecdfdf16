"""One request to a service's JSON API, with its failures put in the retry layer's terms."""

from typing import Any
from urllib.parse import urlsplit

import requests

from factcrew.config.web import WebSettings
from factcrew.runtime import redact
from factcrew.runtime.services import Throttled, Transient, retry_after
from factcrew.web.endpoints import Endpoint
from factcrew.web.model import is_passing


def send(
    endpoint: Endpoint, settings: WebSettings, method: str, path: str = "", **options: Any
) -> tuple[int, dict[str, Any]]:
    """The status and the JSON object, which is empty if the reply is anything else."""
    try:
        response = requests.request(
            method,
            endpoint.url + path,
            headers={"User-Agent": settings.user_agent, **options.pop("headers", {})},
            # With no `auth` at all, requests would send a login from .netrc.
            auth=None if urlsplit(endpoint.url).username else lambda request: request,
            timeout=settings.timeout_seconds,
            **options,
        )
    except requests.RequestException as error:
        raise unreachable(endpoint, error) from None
    if response.status_code == 429:
        raise throttled(endpoint, response)
    if is_passing(response.status_code):
        raise Transient(
            f"{endpoint.label} answered HTTP {response.status_code}", retry_after(response.headers)
        )
    return response.status_code, json_object(response)


def json_object(response: requests.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def throttled(endpoint: Endpoint, response: requests.Response) -> Throttled:
    wait = retry_after(response.headers, response.text)
    return Throttled(f"{endpoint.label} is limiting the rate of requests", wait)


def unreachable(endpoint: Endpoint, error: requests.RequestException) -> Transient:
    if isinstance(error, requests.Timeout):
        return Transient(f"{endpoint.label} timed out")
    return Transient(f"{endpoint.label} could not be reached ({type(error).__name__})")


def quoted(endpoint: Endpoint, said: object) -> str:
    """A service's own words, fit for a message. The key goes first, or the cut could leave half of it."""
    text = str(said or "no reason given")
    text = redact(text.replace(endpoint.key, "[key]") if endpoint.key else text)
    return " ".join(text.split())[:200]
