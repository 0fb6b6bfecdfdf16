"""Which chat model each agent of a run has, and which local models the run has."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from factcrew.config.plugins import label
from factcrew.config.specs import STAGES, Config
from factcrew.errors import ConfigError
from factcrew.inference import Embedder, Entailment, Reranker
from factcrew.inference.pins import EMBEDDING_MODEL
from factcrew.llm.choosing import Endpoint, choose
from factcrew.llm.prompts import Prompter
from factcrew.runtime import Runtime
from factcrew.runtime.cache import Cache
from factcrew.runtime.services import Service
from factcrew.schema import Step

if TYPE_CHECKING:
    from crewai import BaseLLM

    from factcrew.llm.calling import ChatModel


class Models:
    """`steps` are the stages that need a model for these drafts. Any other's is neither connected nor named."""

    def __init__(self, config: Config, option: "str | BaseLLM | None", steps: list[Step]) -> None:
        self._config = config
        self._prompted = prompted_by_crewai(config)
        needed = [*(STAGES[step].agent for step in steps), *self._prompted]
        chosen = {name: choose(option, getattr(config.agents, name).llm) for name in needed}
        self._endpoints = {name: endpoint for name, endpoint in chosen.items() if endpoint}
        self.of_stages = {step: endpoint for step in steps if (endpoint := chosen[STAGES[step].agent])}
        self.are_local = not self.of_stages
        self.are_all_chat = len(self.of_stages) == len(steps)
        self._services: dict[Endpoint, Service] = {}
        self._connected: dict[str, ChatModel] = {}

    def check(self) -> None:
        for name in (name for name in self._prompted if name not in self._endpoints):
            raise ConfigError(
                f"{self._config.where('agents.yaml', name)}: the {getattr(self._config.agents, name).role} needs a "
                "chat model for the task or guardrail that you added, since the local models cannot write; give it an `llm:`"
            )

    def disclosure(self, watchers: tuple[str, ...]) -> str | None:
        """Every service that a model, an added agent's tool or the host sends the text to."""
        agents, tasks = self._config.agents.added, self._config.tasks.added
        tools = (
            tool
            for spec in (*agents.values(), *tasks.values())
            for tool in spec.crewai_keys.get("tools") or ()
        )
        names = [
            *(one.service for one in self._endpoints.values()),
            *(f"the tool {label(one)}" for one in tools),
            *watchers,
        ]
        return f"The text goes to {', '.join(dict.fromkeys(names))}." if names else None

    @cached_property
    def llms(self) -> "dict[str, BaseLLM]":
        """For the crew's agents."""
        from factcrew.llm.calling import connect

        agents, timeout = self._config.agents, self._config.settings.chat.timeout_seconds
        return {
            name: self._connected[name].llm
            if name in self._connected
            else connect(endpoint, getattr(agents, name), timeout)
            for name, endpoint in self._endpoints.items()
        }

    def prompter(self, step: Step, runtime: Runtime, cache: Cache) -> "tuple[Prompter, ChatModel]":
        from factcrew.llm.calling import ChatModel

        endpoint, settings, (name, task) = self.of_stages[step], self._config.settings, STAGES[step]
        agent, chat = getattr(self._config.agents, name), settings.chat
        sharing = (
            getattr(self._config.agents, STAGES[one].agent)
            for one, own in self.of_stages.items()
            if own == endpoint
        )
        paces = [chat.requests_per_minute, *(spec.max_rpm for spec in sharing)]
        service = self._services.setdefault(
            endpoint,
            Service(
                endpoint.service,
                runtime,
                tries=settings.tries,
                per_minute=min(filter(None, paces), default=None),
                at_once=min(chat.parallel, 2) if endpoint.provider == "ollama" else chat.parallel,
            ),
        )
        self._connected[name] = model = ChatModel(endpoint, agent, service, runtime, chat.timeout_seconds)
        return Prompter(model, agent.own(), getattr(self._config.tasks, task).own(), cache), model


def local_models(config: Config, notify: Callable[[str], None]) -> tuple[Embedder, Reranker, Entailment]:
    """None is loaded until it is used."""
    names = config.settings.local_models
    return (
        Embedder(os.environ.get(Embedder.variable) or EMBEDDING_MODEL, notify),
        Reranker(os.environ.get(Reranker.variable) or names.reranker, notify),
        Entailment(os.environ.get(Entailment.variable) or names.entailment, notify),
    )


def prompted_by_crewai(config: Config) -> list[str]:
    """The agents that CrewAI itself will prompt: for an added task, or for a guardrail that is a sentence."""
    names = [*config.agents.added, *(task.agent for task in config.tasks.added.values())]
    for _, task in config.tasks:
        if guardrails := task.crewai_keys.get("guardrail") or task.crewai_keys.get("guardrails"):
            from factcrew.agents.keys import is_judged_by_model

            names += [task.agent] * is_judged_by_model(guardrails)
    return list(dict.fromkeys(names))
