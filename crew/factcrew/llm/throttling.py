"""Tells, from a chat provider's refusal, whether to wait, to stop for the day or to send less."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from factcrew.runtime.services import Fatal, ServiceError, Throttled
from factcrew.runtime.waits import retry_after

# AWS tells throttling by the error's name, whatever the status.
_BEDROCK = re.compile(r"An error occurred \((?:Throttling|TooManyRequests)Exception\)")
_DAILY = re.compile(r"per[ _-]?day|\bdaily\b|\b[RT]PD\b", re.I)
_NO_MONEY = re.compile(
    r"insufficient.quota|credit|\bbalance\b|billing (?:hard|is|account)|payment required", re.I
)
_SIZE = re.compile(r"Limit:? (\d+), Requested:? (\d+)")
_ECHOED_HEADER = re.compile(r"""['"](x-ratelimit-[\w-]+)['"]: ?['"]?([\w.]+)""", re.I)


def throttling(name: str, status: int | None, chain: Sequence[BaseException]) -> ServiceError | None:
    """None unless a rate limit or a quota refused the request. `chain` is the SDK's error and its causes."""
    text = " ".join(map(str, chain))
    if status in (413, 429) and (size := _SIZE.search(text)) and int(size[2]) > int(size[1]):
        return ServiceError(
            f"one request needs {size[2]} tokens and {name} allows {size[1]} a minute; lower "
            "chat.evidence_characters in settings.yaml, or max_tokens in agents.yaml"
        )
    if status != 429 and not _BEDROCK.search(text):
        return None
    # Google names the quotas that were passed, and its message may mention others.
    if _DAILY.search(" ".join(re.findall(r"quota_?Id\W+([\w-]+)", text, re.I)) or text):
        return Fatal(
            f"{name} says that its daily quota is spent; run again when it is renewed, which pays only for "
            "what is left, or use another model"
        )
    # OpenRouter passes the headers on inside the body.
    wait = retry_after({**dict(_ECHOED_HEADER.findall(text)), **headers_of(chain)}, text)
    if _NO_MONEY.search(text) and not re.search("rate.?limit", text, re.I):
        return None
    return Throttled(f"{name} is limiting the rate of requests", wait)


def headers_of(chain: Sequence[BaseException]) -> Mapping[str, str]:
    for error in chain:
        response: Any = getattr(error, "response", None)
        if isinstance(response, dict):  # botocore
            found = response.get("ResponseMetadata", {}).get("HTTPHeaders")
        else:
            found = getattr(error, "litellm_response_headers", None) or getattr(response, "headers", None)
        if found:
            return dict(found)
    return {}
