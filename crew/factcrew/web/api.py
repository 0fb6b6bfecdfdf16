"""One request to a service's JSON API, with its failures put in the retry layer's terms."""

from typing import Any
from urllib.parse import urlsplit

import requests

from factcrew.config.web import WebSettings
from factcrew.runtime import redact
from factcrew.runtime.services import ServiceError, Throttled, Transient, retry_after
from factcrew.web.endpoints import Endpoint
from factcrew.web.model import is_passing
from factcrew.web.network import UNTRUSTED, Proxy, certificates, proxy_for


def send(
    endpoint: Endpoint, settings: WebSettings, method: str, path: str = "", **options: Any
) -> tuple[int, dict[str, Any]]:
    """The status and the JSON object, which is empty if the reply is anything else."""
    response = request(endpoint, settings, method, path, **options)
    if is_passing(response.status_code):
        raise passing(endpoint, response)
    return response.status_code, json_object(response)


def request(
    endpoint: Endpoint, settings: WebSettings, method: str, path: str = "", **options: Any
) -> requests.Response:
    """The service's answer, whatever its status."""
    proxy = proxy_for(endpoint.url)
    try:
        response = requests.request(
            method,
            endpoint.url + path,
            headers={"User-Agent": settings.user_agent, **options.pop("headers", {})},
            # With no `auth` at all, requests would send a login from .netrc.
            auth=None if urlsplit(endpoint.url).username else lambda request: request,
            timeout=settings.timeout_seconds,
            verify=certificates()[0] if "https" in _schemes(endpoint, proxy) else True,
            proxies={urlsplit(endpoint.url).scheme: proxy.url} if proxy else None,
            **options,
        )
    except requests.RequestException as error:
        raise _unreachable(endpoint, proxy, error) from None
    if proxy and response.status_code == 407:
        raise proxy.refusal(endpoint.label, 407)
    return response


def passing(endpoint: Endpoint, response: requests.Response) -> Transient:
    if response.status_code == 429:
        return throttled(endpoint, retry_after(response.headers, response.text))
    return Transient(f"{endpoint.label} answered HTTP {response.status_code}", retry_after(response.headers))


def throttled(endpoint: Endpoint, wait: float | None = None) -> Throttled:
    return Throttled(f"{endpoint.label} is limiting the rate of requests", wait)


def json_object(response: requests.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _schemes(endpoint: Endpoint, proxy: Proxy | None) -> set[str]:
    return {urlsplit(one.url).scheme for one in (endpoint, proxy) if one}


def _unreachable(endpoint: Endpoint, proxy: Proxy | None, error: requests.RequestException) -> ServiceError:
    if "CERTIFICATE_VERIFY_FAILED" in str(error):
        return ServiceError(f"{endpoint.label}: the {UNTRUSTED}")
    if proxy and isinstance(error, requests.exceptions.ProxyError):
        return proxy.failure(endpoint.label, error)
    if isinstance(error, requests.Timeout):
        return Transient(f"{endpoint.label} timed out")
    return Transient(
        f"{endpoint.label} could not be reached ({type(error).__name__}); check its address and your connection"
    )


def quoted(endpoint: Endpoint, said: object) -> str:
    """A service's own words, fit for a message. The key goes first, or the cut could leave half of it."""
    text = str(said or "no reason given")
    text = redact(text.replace(endpoint.key, "[key]") if endpoint.key else text)
    return " ".join(text.split())[:200]
