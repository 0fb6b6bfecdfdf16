"""Which model each agent uses and where it is served, worked out before anything is imported or sent."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import urlsplit

from factcrew.errors import ConfigError


class Provider(NamedTuple):
    keys: tuple[str, ...]
    url_variables: tuple[str, ...]
    url: str


_PROVIDERS = {
    "openai": Provider(
        ("OPENAI_API_KEY",), ("OPENAI_BASE_URL", "OPENAI_API_BASE"), "https://api.openai.com/v1"
    ),
    "anthropic": Provider(("ANTHROPIC_API_KEY",), ("ANTHROPIC_BASE_URL",), "https://api.anthropic.com"),
    "gemini": Provider(
        ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        ("GOOGLE_GEMINI_BASE_URL",),
        "https://generativelanguage.googleapis.com",
    ),
    "ollama": Provider((), ("OLLAMA_HOST", "API_BASE"), "http://localhost:11434"),
}
_VERTEX = Provider(
    ("GOOGLE_CLOUD_PROJECT", "GOOGLE_API_KEY"),
    ("GOOGLE_VERTEX_BASE_URL",),
    "https://aiplatform.googleapis.com",
)
_ALIASES = {"claude": "anthropic", "google": "gemini", "vertex_ai": "gemini", "ollama_chat": "ollama"}


@dataclass(frozen=True)
class Endpoint:
    """`provider` is "compatible" for FACTCREW_BASE_URL, and empty where the routing is left to CrewAI."""

    name: str
    provider: str
    model: str
    url: str = ""
    key_variable: str = "the provider's API key"
    vertex: bool = False
    key: str | None = field(default=None, repr=False)

    @property
    def service(self) -> str:
        host = urlsplit(self.url).netloc.rpartition("@")[2]
        return f"{self.name} ({host})" if host else self.name


def choose(option: str | None, own: str | None) -> Endpoint | None:
    """An agent's chat model, or None for the local engine.

    `--model` beats the agent's `llm:`, which beats the environment; but `llm: local` is never overridden, since
    it may be what keeps the text on this machine.
    """
    default = os.environ.get("FACTCREW_MODEL") or os.environ.get("MODEL")
    name = (option or own or default or "local").strip()
    if "local" in (name.lower(), (own or "").lower()):
        return None
    prefix, slash, model = name.partition("/")
    provider = _ALIASES.get(prefix.lower(), prefix.lower()) if slash else ""
    url = os.environ.get("FACTCREW_BASE_URL", "").strip()
    if url and (name == default or provider in ("", "openai") or provider not in _PROVIDERS):
        if not url.startswith(("http://", "https://")):
            raise ConfigError("FACTCREW_BASE_URL is not an address; write it like http://localhost:8080/v1")
        # Without a key of its own, CrewAI would send this server the user's OpenAI key.
        key = os.environ.get("FACTCREW_API_KEY", "").strip() or "none"
        return Endpoint(name, "compatible", name, url, "FACTCREW_API_KEY", key=key)
    if not slash:
        provider, model = (
            next(
                (
                    known
                    for start, known in (("claude", "anthropic"), ("gemini", "gemini"))
                    if name.startswith(start)
                ),
                "openai",
            ),
            name,
        )
    return _hosted(name, provider, model) if provider in _PROVIDERS else Endpoint(name, "", name)


def _hosted(name: str, provider: str, model: str) -> Endpoint:
    details = _PROVIDERS[provider]
    vertex = provider == "gemini" and (
        name.startswith("vertex_ai/")
        or os.environ.get("GOOGLE_GENAI_USE_VERTEXAI", "").lower() in ("true", "1")
        or (not any(map(os.environ.get, details.keys)) and "GOOGLE_CLOUD_PROJECT" in os.environ)
    )
    details = _VERTEX if vertex else details
    variable = next(filter(os.environ.get, details.keys), None)
    if details.keys and not variable:
        raise ConfigError(
            f"the model {name} needs {' or '.join(details.keys)}; set it in the environment or in .env, or use --model local"
        )
    url = next(filter(None, map(os.environ.get, details.url_variables)), details.url)
    url = url if "://" in url else f"http://{url}"
    key = os.environ[variable].strip() if variable and variable.endswith("_KEY") else None
    return Endpoint(name, provider, model, url, variable or "the server's access settings", vertex, key)
