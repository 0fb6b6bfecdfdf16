"""What a provider's exception means for the run, in words for the user."""

import re
from collections.abc import Iterator

from factcrew.llm.choosing import Endpoint
from factcrew.llm.prompts import UnusableReply
from factcrew.llm.throttling import headers_of, throttling
from factcrew.runtime.services import Fatal, ServiceError, Transient, retry_after

_SPENT = re.compile(r"insufficient.quota|credit|billing (?:hard|is|account)|payment required|balance", re.I)
_BAD_KEY = re.compile(
    r"api.key.(?:not valid|invalid|expired)|(?:invalid|incorrect).api.key|credentials|security token|authentication",
    re.I,
)
_NO_ACCESS = re.compile(r"api.key|permission.?(?:denied|error)|access.?denied", re.I)
_FIELD = r"""['"](?:{})['"]: ?(['"])(.*?)\1[,}}]"""


class Refused(ServiceError, UnusableReply):
    """The service will not answer this request, though it may answer others, such as its parts one by one."""

    def __init__(self, message: str, status: int | None = None, detail: str = "") -> None:
        super().__init__(message)
        self.status, self.detail = status, detail


def explain(error: Exception, endpoint: Endpoint, *, had_schema: bool, had_tools: bool) -> ServiceError:
    name, chain = endpoint.service, list(_chain(error))
    status = next(filter(None, map(_status, chain)), None)
    text = " ".join(" ".join(map(str, chain)).split()).replace(endpoint.key or "\0", "[key]")
    said = re.search(_FIELD.format("message"), text)
    own_words = " ".join(str(error).split()).replace(endpoint.key or "\0", "[key]")
    detail = (said[2] if said else own_words or type(error).__name__)[:200].rstrip(".")
    # The rest of the body may echo the draft, whose words say nothing about the key or the credit.
    reason = " ".join([detail, *(code for _, code in re.findall(_FIELD.format("code|type|status"), text))])
    if limited := throttling(name, status, chain):
        return limited
    if status == 403 and "flagged_input" in text:  # OpenRouter's moderation, whatever its message says
        return Refused(f"{name} could not answer ({detail})", status, detail)
    if status == 402 or (status in (400, 403, 429) and _SPENT.search(reason)):
        return Fatal(f"{name} says that the credit is spent; add credit and run again")
    if (
        status == 401
        or (status in (None, 400, 403) and _BAD_KEY.search(reason))
        or (status == 403 and _NO_ACCESS.search(reason))
    ):
        return Fatal(f"{name} refused the key; check {endpoint.key_variable}")
    # llama.cpp's server answers 500 to what it does not support.
    feature = "response.format|schema|grammar" if had_schema else "tool" if had_tools else None
    if feature and status in (500, 501) and re.search(feature, detail, re.I):
        return Refused(f"{name} could not answer ({detail})", 400, detail)
    names = " ".join(type(link).__name__ for link in chain)
    if status in (None, 408) and "Timeout" in names:
        return Transient(
            f"{name} did not answer in time; chat.timeout_seconds in settings.yaml sets the wait"
        )
    # LiteLLM gives a status of 500 to a connection that failed.
    if status in (None, 500) and re.search("Connect|Network|Protocol|ReadError", names):
        return Transient(f"cannot reach {name}; check the address and that the server is running")
    if status in (408, 409, 429) or (status or 0) >= 500:
        return Transient(
            f"{name} failed (HTTP {status}{f': {detail}' if said else ''})", retry_after(headers_of(chain))
        )
    return Refused(f"{name} could not answer ({detail})", status, detail)


def refuses_all(endpoint: Endpoint, refusal: Refused) -> Fatal:
    return Fatal(f"{refusal}; check the model's name, its address and {endpoint.key_variable}")


def not_found(endpoint: Endpoint, detail: str) -> Fatal:
    remedy = "check the model's name and the server's address"
    if endpoint.provider == "ollama":
        remedy = f"run `ollama pull {endpoint.llm.model}`, or {remedy}"
    elif getattr(endpoint.llm, "use_vertexai", False):
        remedy = "check the model's name, and that GOOGLE_CLOUD_LOCATION offers it (global has the newest)"
    return Fatal(f"{endpoint.service} was not found ({detail}); {remedy}")


def _status(error: BaseException) -> int | None:
    # A gateway that has begun its reply puts the provider's failure inside a 200, which CrewAI words like this.
    if inner := re.search(r"\(upstream code (\d+)\)$", str(error)):
        return int(inner[1])
    response = getattr(error, "response", None)
    codes = [getattr(error, "status_code", None), getattr(error, "code", None)]
    if isinstance(response, dict):  # Bedrock's
        codes.append(response.get("ResponseMetadata", {}).get("HTTPStatusCode"))
    codes.append(getattr(response, "status_code", None))
    return next((code for code in codes if isinstance(code, int)), None)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):
        if error is not None:
            yield error
            error = error.__context__ if error.__cause__ in (None, error) else error.__cause__
