"""Which model each agent uses. CrewAI is imported only once there is a chat model to build."""

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from factcrew.errors import ConfigError

if TYPE_CHECKING:
    from crewai import BaseLLM


@dataclass(frozen=True)
class Endpoint:
    """A chat model. Endpoints are equal when they share a name, an address and a key, and so a rate limit."""

    name: str
    provider: str
    url: str
    host: str
    key_variable: str = field(compare=False)
    key: str | None = field(repr=False)
    llm: "BaseLLM" = field(compare=False, repr=False)
    is_given: bool = field(compare=False)  # as an object, whose settings are then left alone

    @property
    def service(self) -> str:
        return f"{self.name} ({self.host})"


def crewai_default() -> str:
    """The model that CrewAI's own variables name."""
    return next(filter(None, map(setting, ("MODEL", "MODEL_NAME", "OPENAI_MODEL_NAME"))), "")


def setting(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def named(option: "str | BaseLLM | None", own: "str | BaseLLM | None") -> "str | BaseLLM | None":
    """An agent's chat model as the user gave it, or None for the local engine.

    `--model` beats the agent's `llm:`, which beats the environment; but `llm: local` is never overridden, since
    it may be what keeps the text on this machine.
    """
    model = option or own or _default() or "local"
    is_local = any(isinstance(name, str) and name.strip().lower() == "local" for name in (model, own))
    return None if is_local else model


def _default() -> str:
    return setting("FACTCREW_MODEL") or crewai_default()


def choose(option: "str | BaseLLM | None", own: "str | BaseLLM | None") -> Endpoint | None:
    """The `named` model, built."""
    if (model := named(option, own)) is None:
        return None

    from crewai import BaseLLM

    from factcrew.llm import routing

    if isinstance(model, str):
        return routing.describe(routing.build(model.strip(), _default()), is_given=False)
    if not isinstance(model, BaseLLM):
        raise ConfigError(f"the model is a {type(model).__name__}; give a model's name or a CrewAI LLM")
    return routing.describe(model, is_given=True)
