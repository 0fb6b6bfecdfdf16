"""Which services the environment names, and where they are."""

import os
from dataclasses import dataclass, field
from typing import get_args

from factcrew.config.web import Search, WebSettings
from factcrew.errors import ConfigError
from factcrew.runtime.urls import authority, host_of

# For each provider: its name, its address, and a cheap model that can search.
_PROVIDERS = {
    "openai": ("OpenAI", "https://api.openai.com/v1", "gpt-4.1-mini"),
    "anthropic": ("Anthropic", "https://api.anthropic.com", "claude-haiku-4-5"),
}


@dataclass(frozen=True)
class Endpoint:
    kind: str
    name: str
    url: str
    key: str = field(default="", repr=False)
    model: str = ""

    @property
    def label(self) -> str:
        return f"{self.name} ({authority(self.url)})"


def has_search_key(settings: WebSettings) -> bool:
    """Whether the user has set a search up, by a key that is for nothing else or by choosing one."""
    keys = ("SERPER_API_KEY", "FIRECRAWL_API_KEY", "FIRECRAWL_API_URL")
    return any(map(_variable, keys)) or _choice(settings) != "auto"


def search_endpoint(settings: WebSettings) -> Endpoint:
    """A model provider's search is used only when it is asked for."""
    if (choice := _choice(settings)) == "auto":
        return serper_endpoint() or firecrawl_endpoint() or wiki_endpoint()
    others = {"serper": serper_endpoint, "firecrawl": firecrawl_endpoint, "wiki": wiki_endpoint}
    if endpoint := others[choice]() if choice in others else _provider_endpoint(choice, settings):
        return endpoint
    raise ConfigError(
        f"searching with {choice} needs {choice.upper()}_API_KEY; set it in the environment or in .env, "
        "or choose another search in FACTCREW_SEARCH or in web.search of settings.yaml"
    )


def search_model(settings: WebSettings) -> str:
    """The model that searches, if a provider's search is chosen. It takes no key to know."""
    if (kind := _choice(settings)) not in _PROVIDERS:
        return ""
    model = _variable("FACTCREW_SEARCH_MODEL") or settings.search_model or _PROVIDERS[kind][2]
    return model.removeprefix(f"{kind}/")


def serper_endpoint() -> Endpoint | None:
    if not (key := _key("SERPER_API_KEY")):
        return None
    return Endpoint("serper", "Serper", _url("SERPER_BASE_URL", "https://google.serper.dev"), key)


def firecrawl_endpoint() -> Endpoint | None:
    if not (key := _key("FIRECRAWL_API_KEY")) and not _variable("FIRECRAWL_API_URL"):
        return None
    return Endpoint("firecrawl", "Firecrawl", _url("FIRECRAWL_API_URL", "https://api.firecrawl.dev"), key)


def wiki_endpoint() -> Endpoint:
    url = _url("FACTCREW_WIKI_URL", "https://en.wikipedia.org/w/api.php")
    return Endpoint("wiki", "Wikipedia" if host_of(url).endswith(".wikipedia.org") else "MediaWiki", url)


def google_endpoint() -> Endpoint:
    """For the desk's second opinion, which is never evidence."""
    if not (key := _key("GOOGLE_API_KEY") or _key("GEMINI_API_KEY")):
        raise ConfigError("--ask-google needs GEMINI_API_KEY; set it in the environment or in .env")
    url = _url("GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com")
    model = _variable("FACTCREW_GOOGLE_MODEL").removeprefix("gemini/") or "gemini-flash-latest"
    return Endpoint("gemini", "Gemini", url, key, model)


def _provider_endpoint(kind: str, settings: WebSettings) -> Endpoint | None:
    if not (key := _key(f"{kind.upper()}_API_KEY")):
        return None
    name, url, _ = _PROVIDERS[kind]
    variables = [f"{kind.upper()}_BASE_URL", f"{kind.upper()}_API_BASE"]
    url = _url(next(filter(_variable, variables), variables[0]), url)
    return Endpoint(kind, f"{name}'s web search", url, key, search_model(settings))


def _choice(settings: WebSettings) -> str:
    choice = _variable("FACTCREW_SEARCH").lower() or settings.search
    if choice not in get_args(Search):
        raise ConfigError(f'FACTCREW_SEARCH is "{choice}"; set it to one of {", ".join(get_args(Search))}')
    return choice


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _key(name: str) -> str:
    key = _variable(name)
    # requests would quote such a key in its own error.
    if not (key.isascii() and key.isprintable()):
        raise ConfigError(f"{name} holds a character that no key has; copy the key again")
    return key


def _url(name: str, default: str) -> str:
    url = _variable(name).rstrip("/") or default
    if not host_of(url):
        raise ConfigError(f"{name} is not an http(s) URL; set it to one such as {default}, or unset it")
    return url
