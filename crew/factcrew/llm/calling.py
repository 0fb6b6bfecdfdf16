"""A chat model through CrewAI's `LLM`, behind factcrew's own retries, limits and error messages."""

import re
import threading
from collections.abc import Iterator
from typing import Any

from crewai import LLM, BaseLLM

from factcrew.agents import workarounds
from factcrew.config.specs import AgentSpec
from factcrew.errors import ConfigError
from factcrew.llm.choosing import Endpoint
from factcrew.llm.prompts import Message
from factcrew.runtime import Runtime
from factcrew.runtime.services import Fatal, Service, ServiceError, Transient, retry_after

_SPENT = re.compile(r"insufficient.quota|credit|billing (?:hard|is|account)|payment required|balance", re.I)
_BAD_KEY = re.compile(r"api.key.(?:not valid|invalid|expired)|invalid.api.key|credentials", re.I)
_ANTHROPIC_REPLY_TOKENS = 8192


class _RefusedFormat(ServiceError):
    """The server takes no JSON schema."""


class ChatModel:
    """One agent's model. Token counts are right only with an object per agent."""

    def __init__(
        self, endpoint: Endpoint, agent: AgentSpec, service: Service, runtime: Runtime, timeout: float
    ) -> None:
        self.name = endpoint.service
        self.llm = _connect(endpoint, agent, timeout)
        self._endpoint = endpoint
        self._service = service
        self._runtime = runtime
        self._takes_schema = endpoint.provider in ("openai", "compatible", "ollama")
        self._counted = {"prompt_tokens": 0, "completion_tokens": 0}
        self._lock = threading.Lock()

    def complete(self, messages: list[Message], schema: dict[str, Any]) -> str:
        if self._takes_schema:
            # The copy shares the client and the token counter.
            bound = self.llm.model_copy(
                update={"response_format": {"type": "json_schema", "json_schema": schema}}
            )
            try:
                return str(self.call(messages, bound) or "")
            except _RefusedFormat:
                self._takes_schema = False
        return str(self.call(messages) or "")

    def call(self, messages: Any, llm: BaseLLM | None = None, **options: Any) -> Any:
        def attempt() -> Any:
            try:
                return (llm or self.llm).call(messages, **options)
            except Exception as error:
                return self._explain(error, had_schema=llm is not None)

        def send() -> Any:
            self._runtime.spend("model_calls")
            result = workarounds.call_once(attempt)
            self._count_tokens()
            if isinstance(result, ServiceError):
                raise result
            return result

        return self._service.call(send)

    def _count_tokens(self) -> None:
        with self._lock:
            usage = self.llm.get_token_usage_summary()
            for name, counted in self._counted.items():
                self._counted[name] = getattr(usage, name)
                self._runtime.count(name, self._counted[name] - counted)

    def _explain(self, error: Exception, *, had_schema: bool) -> ServiceError:
        chain = list(_chain(error))
        codes = (getattr(link, name, None) for link in chain for name in ("status_code", "code"))
        status = next((code for code in codes if isinstance(code, int)), None)
        text = " ".join(str(error).split())
        said = re.search(r"""['"]message['"]: (['"])(.*?)\1[,}]""", text)
        detail = (said[2] if said else text).replace(self._endpoint.key or "\0", "[key]")[:200].rstrip(".")
        if status == 402 or (status in (400, 403, 429) and _SPENT.search(text)):
            return Fatal(f"{self.name} says that the credit is spent; add credit and run again")
        if status in (401, 403) or _BAD_KEY.search(text):
            return Fatal(f"{self.name} refused the key; check {self._endpoint.key_variable}")
        if status == 404:
            return Fatal(f"{self.name} was not found; check the model's name and the server's address")
        if (
            had_schema
            and status in (400, 422, 500, 501)
            and re.search("response.format|schema|grammar", text, re.I)
        ):
            return _RefusedFormat(detail)
        if status in (408, 409, 429) or (status or 0) >= 500:
            headers: Any = next(
                filter(None, (getattr(getattr(link, "response", None), "headers", None) for link in chain)),
                {},
            )
            problem = "is limiting the rate of requests" if status == 429 else "failed"
            return Transient(f"{self.name} {problem} (HTTP {status})", retry_after(headers))
        names = " ".join(type(link).__name__ for link in chain)
        if "Timeout" in names:
            return Transient(
                f"{self.name} did not answer in time; chat.timeout_seconds in settings.yaml sets the wait"
            )
        if re.search("Connect|Network|Protocol|ReadError", names):
            return Transient(f"cannot reach {self.name}; check the address and that the server is running")
        return ServiceError(f"{self.name} could not answer ({detail})")


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(10):
        if error is not None:
            yield error
            error = error.__context__ if error.__cause__ in (None, error) else error.__cause__


def _connect(endpoint: Endpoint, agent: AgentSpec, timeout: float) -> BaseLLM:
    options: dict[str, Any] = {"timeout": timeout, "max_retries": 0}
    if endpoint.provider == "gemini":
        http = {"timeout": int(timeout * 1000), "retry_options": {"attempts": 1}}
        options = {"use_vertexai": endpoint.vertex, "client_params": {"http_options": http}}
    elif endpoint.url:
        options["base_url"] = endpoint.url
    if endpoint.provider == "compatible":
        options["custom_openai"] = True
    elif endpoint.provider:
        options["provider"] = (
            endpoint.provider
        )  # Named, so that a model newer than CrewAI's list is accepted.
    if endpoint.provider == "anthropic":
        options["max_tokens"] = _ANTHROPIC_REPLY_TOKENS
    given = {"api_key": endpoint.key, "temperature": agent.temperature, "max_tokens": agent.max_tokens}
    options |= {name: value for name, value in given.items() if value is not None}
    try:
        llm: BaseLLM = LLM(model=endpoint.model, **options)
    except Exception as error:
        extra = endpoint.provider if endpoint.provider in ("gemini", "anthropic") else None
        if extra and "install" in str(error).lower():
            raise ConfigError(
                f"the model {endpoint.name} needs the {extra} extra; in the project's folder run "
                f'`uv sync --extra {extra}`, or `pip install ".[{extra}]"`'
            ) from None
        reason = ServiceError(str(error).partition("\n")[0][:200])
        raise ConfigError(
            f"cannot use the model {endpoint.name} ({reason}); name it like openai/gpt-4.1-mini, anthropic/..., "
            "gemini/... or ollama/..., or set FACTCREW_BASE_URL for a compatible server"
        ) from None
    workarounds.silence_logging(llm)
    return llm
