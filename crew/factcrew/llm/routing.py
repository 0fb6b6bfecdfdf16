"""From a model's name to CrewAI's client for it, and from that client to where it really sends."""

import os
import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from crewai import LLM, BaseLLM
from crewai.llm import PROVIDER_ALIASES
from crewai.llms.constants import OPENAI_MODELS

from factcrew.agents import workarounds
from factcrew.errors import ConfigError
from factcrew.llm import ollama
from factcrew.llm.choosing import Endpoint, crewai_default, setting
from factcrew.runtime import redact
from factcrew.runtime.urls import authority

_NAME = "_factcrew_name"
# With FACTCREW_BASE_URL set, an agent can still name one of these providers.
_NEVER_ON_OUR_SERVER = ("anthropic/", "claude/", "gemini/", "vertex_ai/", "ollama/", "ollama_chat/")
_OUR_EXTRAS = {"google-genai": "gemini", "azure-ai-inference": "azure"}


def build(name: str, default: str) -> BaseLLM:
    """`default` is the name that the environment gives."""
    try:
        with workarounds.unlogged():
            options = _options(name, default)
            workarounds.silence_logging(LLM._resolve_route(options["model"], options).native_class or LLM)
            llm: BaseLLM = LLM(**options)
            if llm.api_key is not None and not llm.api_key.strip() and not options.get("use_vertexai"):
                raise _needs(name, [f"{llm.provider.upper()}_API_KEY"])
            if llm.api_key and llm.api_key != llm.api_key.strip():
                options["api_key"] = llm.api_key.strip()
                llm = LLM(**options)
            if options.get("use_vertexai"):
                workarounds.prefer_project_to_key(llm)
    except ConfigError:
        raise
    except Exception as error:
        raise _unusable(name, error) from None
    if options.get("custom_openai"):
        llm.model = name  # CrewAI drops "openai/", which some servers have as part of the name.
    # Kept among the private values, which a copy of the object has too.
    private: Any = llm.__pydantic_private__
    private[_NAME] = name, llm.model
    return llm


def _options(name: str, default: str) -> dict[str, Any]:
    if (url := setting("FACTCREW_BASE_URL")) and (
        name == default or not name.lower().startswith(_NEVER_ON_OUR_SERVER)
    ):
        if not url.startswith(("http://", "https://")):
            raise ConfigError("FACTCREW_BASE_URL is not an address; write it like http://localhost:8080/v1")
        # Without a key of its own, CrewAI would send this server the user's OpenAI key.
        key = setting("FACTCREW_API_KEY") or "none"
        return {"model": name, "custom_openai": True, "base_url": url, "api_key": key}

    prefix, slash, rest = name.partition("/")
    provider = PROVIDER_ALIASES.get(prefix.lower(), prefix) if slash else LLM._infer_provider_from_model(name)
    model = rest if slash else name
    if provider == "vertex_ai" and LLM._infer_provider_from_model(model) == "gemini":
        return _google(name, model, vertex=True)
    options: dict[str, Any] = {"model": name}
    if url := _address(name, provider, model):
        options |= {"base_url": url, "api_base": url}
        if provider == "openai" and not setting("OPENAI_API_KEY"):
            options["api_key"] = "none"
    is_native = LLM._resolve_route(name, options).native_class is not None
    if not is_native and provider in PROVIDER_ALIASES:
        # Named, so that a model newer than CrewAI's list needs no LiteLLM.
        options, is_native = options | {"model": model, "provider": provider}, True
    if not is_native:
        os.environ.setdefault(
            "LITELLM_LOCAL_MODEL_COST_MAP", "true"
        )  # else importing it fetches a price list
    elif provider == "gemini":
        return _google(name, model, vertex=setting("GOOGLE_GENAI_USE_VERTEXAI").lower() in ("true", "1"))
    elif provider != "openai":
        options.pop("api_base", None)
    return options


def _address(name: str, provider: str, model: str) -> str:
    """CrewAI gives BASE_URL and its kin to the model that its own variables name. Here a name that can only
    be a server's gets them too, since without them it would go to OpenAI."""
    openai = ("OPENAI_API_BASE", "OPENAI_BASE_URL")
    if name == crewai_default():
        others_protocol = provider in ("anthropic", "gemini")
        variables = ("BASE_URL", *(() if others_protocol else openai), "API_BASE", "AZURE_API_BASE")
    elif provider == "openai" and model not in OPENAI_MODELS:
        variables = (*reversed(openai), "BASE_URL", "API_BASE")
    elif provider.startswith("ollama"):
        variables = ("OLLAMA_HOST", "API_BASE")
    else:
        return ""
    return next(filter(None, map(setting, variables)), "")


def _google(name: str, model: str, *, vertex: bool) -> dict[str, Any]:
    project, key = setting("GOOGLE_CLOUD_PROJECT"), setting("GOOGLE_API_KEY") or setting("GEMINI_API_KEY")
    if not project and not key:
        raise _needs(name, ["GOOGLE_CLOUD_PROJECT", "GOOGLE_API_KEY"] if vertex else ["GEMINI_API_KEY"])
    # CrewAI's default region lacks the newer models.
    location = setting("GOOGLE_CLOUD_LOCATION") or "global"
    return {"model": model, "provider": "gemini", "use_vertexai": vertex or not key, "location": location}


def _needs(name: str, variables: list[str]) -> ConfigError:
    return ConfigError(
        f"the model {name} needs {' or '.join(dict.fromkeys(variables))}; "
        "set it in the environment or in .env, or use --model local"
    )


def _unusable(name: str, error: Exception) -> ConfigError:
    if asked := re.search(r"crewai\[([\w-]+)\]", str(error)):
        extra = _OUR_EXTRAS.get(asked[1], asked[1])
        return ConfigError(
            f"the model {name} needs the {extra} extra; run `uv sync --extra {extra}` in factcrew's folder, "
            f'or in a project of your own `uv add "{asked[0]}"` or `pip install "{asked[0]}"`'
        )
    if variables := re.findall(r"\b[A-Z]+(?:_[A-Z]+)+\b", str(error)):
        return _needs(name, variables)
    reason = redact(str(error).partition("\n")[0][:200])
    return ConfigError(
        f"cannot use the model {name} ({reason}); name it as CrewAI does, like openai/gpt-4.1-mini or "
        "ollama/qwen3, or set FACTCREW_BASE_URL for a compatible server"
    )


def given_name(llm: BaseLLM) -> str | None:
    """The name that `build` made this object from, if it did and its model is still that one."""
    name, model = (llm.__pydantic_private__ or {}).get(_NAME, (None, None))
    return name if model == llm.model else None


def describe(llm: BaseLLM, *, is_given: bool) -> Endpoint:
    is_native = workarounds.is_crewais(llm) and not isinstance(llm, LLM)
    name = given_name(llm) or (f"{llm.provider}/{llm.model}" if is_native else llm.model)
    try:
        with workarounds.unlogged():
            url = workarounds.address(llm)
    except ConfigError:
        raise
    except Exception as error:
        raise _unusable(name, error) from None
    host = ""
    with suppress(ValueError):
        host = urlsplit(url if "//" in url else f"//{url}").netloc.rpartition("@")[2]
    if isinstance(llm, LLM):
        host = ", ".join([host or f"{llm.provider} through LiteLLM", *workarounds.litellm_loggers()])
    host = host or f"wherever its class {type(llm).__name__} sends"
    is_ollama = (workarounds.is_crewais(llm) and llm.provider.startswith("ollama")) or host.endswith(":11434")
    if is_ollama and ollama.is_cloud(llm.model):
        host += ", which passes it on to ollama.com"
    if proxy := _reading_proxy(url):
        host += f", through the proxy {proxy}"
    provider = "ollama" if is_ollama else llm.provider
    return Endpoint(name, provider, url, host, _key_variable(llm), llm.api_key, llm, is_given)


def _reading_proxy(url: str) -> str:
    """The providers' clients follow the proxy variables even to this machine, and without TLS a proxy sees the text."""
    proxies = getproxies()
    proxy = url.startswith("http://") and (proxies.get("http") or proxies.get("all"))
    if not proxy or proxy_bypass(authority(url)):
        return ""
    return authority(proxy if "//" in proxy else f"http://{proxy}")


def _key_variable(llm: BaseLLM) -> str:
    if given_name(llm) and llm.base_url and llm.base_url == setting("FACTCREW_BASE_URL"):
        return "FACTCREW_API_KEY"
    own = f"{llm.provider.upper()}_API_KEY"
    if not llm.api_key:
        variables = []
        if isinstance(llm, LLM):
            variables = [own] if setting(own) else workarounds.litellm_key_variables(llm)
        return " and ".join(variables) or "the provider's credentials"
    holders = (name for name in (own, *sorted(os.environ)) if setting(name) == llm.api_key)
    return next(holders, own if given_name(llm) else "the api_key of the LLM object")
