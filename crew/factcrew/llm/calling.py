"""A chat model through CrewAI's `LLM`, behind factcrew's own retries, limits and error messages."""

from dataclasses import is_dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

from crewai import LLM, BaseLLM
from pydantic import BaseModel

from factcrew.agents import workarounds
from factcrew.config.specs import AgentSpec
from factcrew.llm import host, ollama
from factcrew.llm.choosing import Endpoint
from factcrew.llm.failures import Refused, explain, not_found, refuses_all
from factcrew.llm.prompts import Message
from factcrew.runtime import Runtime
from factcrew.runtime.cache import digest
from factcrew.runtime.services import Fatal, Service

_ANTHROPIC_REPLY_TOKENS = 8192
_DENIALS = 12  # A refusal may be about the one text that was sent, but not this many before any answer.
_NO_BEARING_ON_ANSWERS = ("api_key", "stream", "timeout", "max_retries", "callbacks", "_token_usage")
# Why a provider ends a reply that it will not give: Gemini's, OpenAI's, Anthropic's and Bedrock's words.
_WITHHELD = (
    *("recitation", "safety", "prohibited_content", "blocklist", "spii"),
    *("content_filter", "refusal", "content_filtered", "guardrail_intervened"),
)


def connect(endpoint: Endpoint, agent: AgentSpec, timeout: float) -> BaseLLM:
    """One agent's model: a user's object as it is, or else a new one with the agent's settings."""
    if endpoint.is_given:
        return endpoint.llm
    llm = workarounds.changed(endpoint.llm, temperature=agent.temperature)
    llm._token_usage = dict.fromkeys(llm._token_usage, 0)
    if "timeout" in type(llm).model_fields:
        vars(llm)["timeout"] = timeout
    if llm.llm_type == "anthropic":
        llm.max_tokens = min(llm.max_tokens or _ANTHROPIC_REPLY_TOKENS, _ANTHROPIC_REPLY_TOKENS)
    if agent.max_tokens:
        vars(llm)[_cap_name(llm)] = agent.max_tokens
    return llm


def _cap_name(llm: BaseLLM) -> str:
    if llm.llm_type == "gemini":
        return "max_output_tokens"
    is_openais = llm.provider == "openai" and LLM._validate_model_in_constants(llm.model, "openai")
    return "max_completion_tokens" if is_openais and not llm.base_url else "max_tokens"


def _settings(value: object, depth: int = 8) -> object:
    """The plain values that an object holds. A class of the user's may keep its settings anywhere."""
    is_record = isinstance(value, BaseModel | SimpleNamespace) or is_dataclass(type(value))
    if is_record and depth:
        kind, held = type(value), getattr(value, "__dict__", None) or {"text": repr(value)}
        if not (isinstance(value, BaseLLM) and workarounds.is_crewais(value)):
            held = held | (getattr(value, "__pydantic_private__", None) or {})
        kept = {name: part for name, part in held.items() if name not in _NO_BEARING_ON_ANSWERS}
        return kind.__module__, kind.__qualname__, _settings(kept, depth - 1)
    if isinstance(value, dict) and depth:
        return {str(name): _settings(part, depth - 1) for name, part in list(value.items())}
    if isinstance(value, list | tuple) and depth:
        return [_settings(part, depth - 1) for part in value]
    if isinstance(value, str | int | float | None):
        return value
    return repr(value) if callable(value) else (type(value).__qualname__, str(getattr(value, "base_url", "")))


class ChatModel:
    """One agent's model."""

    def __init__(
        self, endpoint: Endpoint, agent: AgentSpec, service: Service, runtime: Runtime, timeout: float
    ) -> None:
        self.name = endpoint.service
        self.llm = connect(endpoint, agent, timeout)
        self.identity = digest(endpoint.url, _settings(self.llm))
        self._is_crewais = workarounds.is_crewais(self.llm)
        self._sender = workarounds.sending_once(self.llm, timeout) if self._is_crewais else self.llm
        self._endpoint = endpoint
        self._service = service
        self._runtime = runtime
        is_local_ollama = endpoint.provider == "ollama" and not ollama.is_cloud(self.llm.model)
        is_local_ollama &= endpoint.host != "ollama.com"
        self._window = ollama.Window(endpoint, runtime.warn) if is_local_ollama else None
        self._takes_schema = True
        self._denials = 0
        self._has_answered = False
        self._adapted: dict[str, Any] = {}

    def complete(self, messages: list[Message], schema: dict[str, Any]) -> str:
        return str(self.call(messages, schema=schema) or "")

    def call(self, messages: Any, *, tools: Any = None, schema: dict[str, Any] | None = None) -> Any:
        def send(messages: Any) -> Any:
            return self._service.call(lambda: self._negotiate(messages, tools, schema), "model_calls")

        return host.hooked(self.llm, messages, send)

    def _negotiate(self, messages: Any, tools: Any, schema: dict[str, Any] | None) -> Any:
        """A request that the server calls malformed is sent again in a plainer form, which is kept if it works."""
        shaped = workarounds.asking_for(self._sender, schema) if schema and self._takes_schema else None
        asked_shaped, adapted = bool(shaped), self._adapted
        while True:
            settings, arguments = shaped or ({}, {})
            send = partial(
                self._send, messages, adapted | settings, arguments | {"tools": tools}, bool(shaped)
            )
            try:
                reply = host.announced(self.llm, messages, tools, send)
            except Refused as refusal:
                if refusal.status not in (400, 404, 422):
                    raise self._counted(refusal) from None
                if (further := adapted | self._adaptation(refusal)) != adapted:
                    adapted = further
                elif shaped:
                    shaped = None
                elif refusal.status == 404 and not tools and not self._has_answered:
                    raise not_found(self._endpoint, refusal.detail) from None
                else:
                    raise self._counted(refusal) from None
                self._runtime.spend("model_calls")
            else:
                self._has_answered, self._adapted = True, adapted
                if asked_shaped and not shaped:
                    self._takes_schema = False
                return reply

    def _counted(self, refusal: Refused) -> Refused | Fatal:
        self._denials += 1
        if self._denials < _DENIALS or self._has_answered:
            return refusal
        return refuses_all(self._endpoint, refusal)

    def _adaptation(self, refusal: Refused) -> dict[str, Any]:
        llm = self.llm
        if "max_completion_tokens" in refusal.detail and llm.max_tokens and self._is_crewais:
            return {"max_tokens": None, "max_completion_tokens": llm.max_tokens}
        # "openai/" is part of the name on some compatible servers, and only CrewAI's prefix on others.
        is_unknown = refusal.status == 404 or llm.model in refusal.detail
        if is_unknown and not self._has_answered and getattr(llm, "custom_openai", False):
            return {"model": llm.model.removeprefix("openai/")} if llm.model.startswith("openai/") else {}
        return {}

    def _send(
        self,
        messages: Any,
        settings: dict[str, Any],
        arguments: dict[str, Any],
        had_schema: bool,
        noted: workarounds.Noted,
    ) -> Any:
        # A copy for each request, since providers keep a request's tools on the object.
        llm = workarounds.changed(self._sender, **settings) if self._is_crewais else self._sender
        characters = sum(len(str(message.get("content") or "")) for message in messages)
        if self._window:
            self._window.before(characters)
        reply = workarounds.call_once(llm, noted, messages, **arguments, **host.origin())
        # A class of the user's that wraps another model may count the tokens itself, or leave it to that model.
        own = [tokens for counter, tokens in noted.tokens if counter is llm]
        counts = own or [tokens for _, tokens in noted.tokens]
        read, written = sum(one.prompt_tokens for one in counts), sum(one.completion_tokens for one in counts)
        self._runtime.count("prompt_tokens", read)
        self._runtime.count("completion_tokens", written)
        if isinstance(reply, Exception):
            raise explain(reply, self._endpoint, had_schema=had_schema, had_tools=bool(arguments["tools"]))
        if self._window:
            self._window.after(characters, read, written)
        ending = str(getattr(noted.completed, "finish_reason", "")).rpartition(".")[2].lower()
        if ending in _WITHHELD:
            raise Refused(f"{self.name} withheld its answer ({ending.replace('_', ' ')})")
        if isinstance(reply, workarounds.AnyReply):
            return str(reply)
        return reply.model_dump_json() if isinstance(reply, BaseModel) else reply
