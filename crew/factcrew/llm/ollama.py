"""Ollama's context length. The route that CrewAI uses cannot set it, and drops what does not fit without a word."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

import requests

from factcrew.llm.choosing import Endpoint
from factcrew.llm.failures import Refused
from factcrew.runtime.services import Fatal

_ENOUGH = 16384  # tokens, for the default chat.evidence_characters, the prompt around it and the reply
_MOST_CHARACTERS_TO_A_TOKEN = 5


def is_cloud(model: str) -> bool:
    """Whether Ollama passes this model's requests on to its own servers."""
    return bool(re.search(r":(?:[^/:]*-)?cloud$", model, re.I))


class Window:
    def __init__(self, endpoint: Endpoint, warn: Callable[[str], None]) -> None:
        self._endpoint = endpoint
        self._model = re.sub("^(?:openai|ollama|ollama_chat)/", "", endpoint.llm.model)
        self._warn = warn
        self._tokens: int | None = None

    def before(self, characters: int) -> None:
        if remote := self._shown.get("remote_host"):
            raise Fatal(
                f"{self._endpoint.service} passes the text on to {remote}; to allow that, use the model's "
                "own name, which ends in cloud"
            )
        if self._tokens and characters > self._tokens * _MOST_CHARACTERS_TO_A_TOKEN:
            raise self._too_long()

    def after(self, characters: int, prompt_tokens: int, reply_tokens: int) -> None:
        """Only a model that is loaded has a known length, so the first request is checked once it is answered."""
        if not self._tokens:
            self._measure()
        if not (tokens := self._tokens):
            return
        self.before(characters)
        # Ollama cuts a prompt to the whole length or, in later versions, to just over half of it.
        is_halved = 0 <= prompt_tokens - tokens // 2 <= 8
        if prompt_tokens + reply_tokens >= tokens or (
            is_halved and characters > prompt_tokens * _MOST_CHARACTERS_TO_A_TOKEN
        ):
            raise self._too_long()

    def _measure(self) -> None:
        names = (self._model.lower(), f"{self._model.lower()}:latest")
        loaded = (one for one in self._ask("GET", "ps").get("models") or () if one["name"].lower() in names)
        stated = re.search(r"^num_ctx\s+(\d+)", self._shown.get("parameters") or "", re.M)
        tokens: int = next((one.get("context_length") for one in loaded), 0) or (
            int(stated[1]) if stated else 0
        )
        self._tokens = tokens or None
        if tokens < _ENOUGH:
            has = (
                f"has a context length of only {tokens} tokens"
                if tokens
                else "does not tell its context length"
            )
            self._warn(f"{self._endpoint.service} {has}, and drops what does not fit; {self._remedy}")

    def _too_long(self) -> Refused:
        return Refused(
            f"{self._endpoint.service} cannot fit the request into its context length of {self._tokens} tokens; "
            f"{self._remedy}"
        )

    @property
    def _remedy(self) -> str:
        facts = self._shown.get("model_info") or {}
        longest = next((value for name, value in facts.items() if name.endswith(".context_length")), _ENOUGH)
        if longest <= (self._tokens or 0):
            return (
                "the model takes no more, so use another or lower chat.evidence_characters in settings.yaml"
            )
        wanted = max(_ENOUGH, 2 * (self._tokens or 0))
        if "num_ctx" in (self._shown.get("parameters") or ""):
            return f"set num_ctx to {wanted} in the model's Modelfile, which overrides OLLAMA_CONTEXT_LENGTH"
        return f"start Ollama with OLLAMA_CONTEXT_LENGTH={wanted}"

    @cached_property
    def _shown(self) -> dict[str, Any]:
        return self._ask("POST", "show", {"model": self._model})

    def _ask(self, method: str, route: str, body: object = None) -> dict[str, Any]:
        """Nothing if it fails: the request for the answer will say why."""
        root = self._endpoint.url.rstrip("/").removesuffix("/v1")
        headers = {"Authorization": f"Bearer {self._endpoint.key}"}
        with suppress(requests.RequestException):
            reply = requests.request(method, f"{root}/api/{route}", json=body, headers=headers, timeout=10)
            if reply.ok and isinstance(told := reply.json(), dict):
                return told
        return {}
