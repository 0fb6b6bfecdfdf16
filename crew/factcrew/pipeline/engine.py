"""Assembles the three stages of one run from its options and the YAML."""

import os
from datetime import date
from functools import cached_property, partial
from typing import TYPE_CHECKING

from factcrew.code.claims.extractor import CodeExtractor
from factcrew.code.index import Codebase
from factcrew.code.research import CodeResearcher
from factcrew.config.environment import prepare_environment
from factcrew.config.loading import load_config
from factcrew.config.plugins import label
from factcrew.config.specs import AgentSpec, TaskSpec
from factcrew.extraction import Extractor
from factcrew.extraction.chat import ChatExtractor
from factcrew.extraction.exact import ExactExtractor
from factcrew.extraction.local import LocalExtractor
from factcrew.handoffs import Dossier
from factcrew.inference import Embedder, Entailment, Reranker
from factcrew.inference.encoder import CORES
from factcrew.inference.pins import EMBEDDING_MODEL
from factcrew.judging import Judge
from factcrew.judging.chat import ChatJudge
from factcrew.judging.findings import Bench
from factcrew.judging.local import LocalJudge
from factcrew.llm.choosing import Endpoint, choose
from factcrew.llm.prompts import Prompter
from factcrew.pipeline.options import Options
from factcrew.research import Researcher
from factcrew.research.chat import ChatResearcher
from factcrew.research.grading import Grader
from factcrew.research.library import Library
from factcrew.research.local import LocalResearcher
from factcrew.research.online import Online
from factcrew.research.plugins import Plugins
from factcrew.research.retrieval import PER_CLAIM, Retriever
from factcrew.research.source_index import SourceIndex
from factcrew.research.sources import code_files
from factcrew.research.tools import make_source, make_tool
from factcrew.runtime import OnEvent, Runtime
from factcrew.runtime.cache import Cache
from factcrew.runtime.services import Service
from factcrew.schema import Event, Step
from factcrew.web import Web, has_search_key

if TYPE_CHECKING:
    from factcrew.llm.calling import ChatModel


class Engine:
    """Cheap to make. `load` and `connect` do the slow part, and raise whatever would fail every claim."""

    def __init__(
        self,
        options: Options,
        on_event: OnEvent | None = None,
        *,
        extracts: bool = True,
        judges: bool = True,
        searches: bool = True,
        has_prose: bool = True,
    ) -> None:
        """The flags say what the inputs call for; what they do not call for is neither loaded nor named."""
        prepare_environment()
        self.options = options
        self.config = config = load_config(options.config_dir)
        self._judges, self._has_prose = judges, has_prose
        self._roles: dict[Step, tuple[AgentSpec, TaskSpec]] = {
            "extract": (config.agents.claim_extraction_specialist, config.tasks.extract_claims),
            "research": (config.agents.evidence_search_researcher, config.tasks.research_evidence),
            "judge": (config.agents.fact_check_judge, config.tasks.judge_claims),
        }
        needed = {"extract": extracts, "research": judges and searches, "judge": judges}
        needed = {step: is_needed and has_prose for step, is_needed in needed.items()}
        chosen = {
            step: choose(options.model, agent.llm) for step, (agent, _) in self._roles.items() if needed[step]
        }
        self._endpoints = {step: endpoint for step, endpoint in chosen.items() if endpoint}
        self.is_local = not self._endpoints
        self.all_chat = len(self._endpoints) == sum(needed.values())
        named = [*config.settings.evidence_sources, *config.agents.evidence_search_researcher.tools]
        self._added = [*map(label, named), *(source.name for source in options.evidence_sources)] * needed[
            "research"
        ]
        has_sources = bool(options.sources or options.uploads or self._added)
        wants_web = has_search_key() or not has_sources if options.web is None else options.web
        self._uses_web = needed["research"] and wants_web
        self.has_evidence = wants_web or has_sources or not needed["research"]
        settings = config.settings
        parallel = settings.chat.parallel if self._endpoints or self._uses_web else CORES + 1
        limits = dict(settings.limits) | {name: value for name, value in options.limits if value is not None}
        self.runtime = Runtime(on_event, parallel=parallel, limits=limits)
        early_warnings: list[str] = []
        self.cache = options.store or Cache(keep=options.cache, warn=early_warnings.append)
        self._web = Web(settings.web, self.runtime, self.cache, tries=settings.tries)
        self.runtime.emit(Event(step="setup", status="started", message=self._disclosure()))
        if not self.has_evidence:
            early_warnings.append(
                "there are no sources and the web is off, so the text is checked only against itself"
            )
        for warning in early_warnings:
            self.runtime.warn(warning)
        self._services: dict[Endpoint, Service] = {}
        models, notify = settings.local_models, self.runtime.notify
        self.embedder = Embedder(os.environ.get(Embedder.variable) or EMBEDDING_MODEL, notify)
        self._reranker = Reranker(os.environ.get(Reranker.variable) or models.reranker, notify)
        self._entailment = Entailment(os.environ.get(Entailment.variable) or models.entailment, notify)

    def _disclosure(self) -> str:
        models = ", ".join(dict.fromkeys(endpoint.service for endpoint in self._endpoints.values()))
        parts = [f"The text goes to {models}." if models else "The models run on this machine."]
        if self._uses_web:
            parts.append(
                f"Queries made from claims go to {', '.join(self._web.services)}; cited and found pages are fetched."
            )
        if self._added:
            parts.append(f"Queries made from claims go to {', '.join(self._added)}.")
        return (
            " ".join(parts)
            if models or len(parts) > 1
            else "The text stays on this machine: local models, no web."
        )

    def load(self) -> None:
        """The index and the local models. It needs no CrewAI, so it can run while that is imported."""
        if not self._has_prose:
            return
        if self._judges:
            _ = self.library
            (self._reranker if "judge" in self._endpoints else self._entailment).load()
            if "judge" not in self._endpoints and not self._entailment.is_tapped:
                self.runtime.notify(
                    f"{self._entailment.name} judges by its own labels; the default entailment model is more accurate"
                )
        self.embedder.load()

    def connect(self) -> None:
        _ = self.extractor, self._judges and (self.bench, self.researcher)

    @cached_property
    def code(self) -> Codebase:
        return Codebase(code_files(self.options.sources))

    @cached_property
    def extractor(self) -> Extractor:
        return CodeExtractor(ExactExtractor(self._prose_extractor(), self.embedder), self.code)

    def _prose_extractor(self) -> Extractor:
        local = LocalExtractor(self.embedder)
        return (
            ChatExtractor(self._prompter("extract")[0], local, self.runtime)
            if "extract" in self._endpoints
            else local
        )

    @cached_property
    def researcher(self) -> Researcher:
        return CodeResearcher(self._prose_researcher(), self.code, self.library)

    @cached_property
    def online(self) -> Online | None:
        pages = self.config.settings.web.pages_per_claim
        return Online(self._web, self._retriever, self.runtime, pages) if self._uses_web else None

    def _prose_researcher(self) -> Researcher:
        web, online = self.config.settings.web, self.online
        config = self.config
        sources = [
            *self.options.evidence_sources,
            *(make_source(one, config.folder) for one in config.settings.evidence_sources),
        ]
        tools = [make_tool(one, config.folder) for one in config.agents.evidence_search_researcher.tools]
        for tool in tools if "research" not in self._endpoints else ():
            if not tool.takes_query:
                self.runtime.warn(f"{tool.name} takes more than a query, so only a chat model can use it")
        searchable = [tool for tool in tools if tool.takes_query]
        plugins = Plugins(sources, searchable, self._retriever, self.runtime)
        local = LocalResearcher(self.library, plugins, online, self._suffices, self.runtime)
        if "research" not in self._endpoints:
            return local
        from factcrew.research.tool_round import tool_round

        prompter, model = self._prompter("research")
        with_tools = partial(
            tool_round, prompter, model, self.config.agents.evidence_search_researcher.max_iter, tools
        )
        grader = Grader(prompter, config.settings.chat.evidence_characters, self.runtime)
        return ChatResearcher(
            prompter,
            local,
            grader,
            with_tools,
            self.cache,
            self.runtime,
            web.cache_hours,
            has_outside=bool(online or tools),
        )

    @cached_property
    def bench(self) -> Bench:
        if "judge" not in self._endpoints:
            return self._local_bench
        as_of, room = self.options.as_of, self.config.settings.chat.evidence_characters
        judge = ChatJudge(
            self._prompter("judge")[0], as_of, room, self._claims_per_call, numbered=self._takes_several
        )
        return self._bench(judge)

    @cached_property
    def _local_bench(self) -> Bench:
        return self._bench(LocalJudge(self._entailment, self.embedder, self.runtime))

    def _bench(self, judge: Judge) -> Bench:
        return Bench(
            judge,
            self.embedder,
            self.cache,
            self.runtime,
            self.options.as_of or date.today(),
            self.options.on_evidence,
        )

    @property
    def _takes_several(self) -> bool:
        return self.config.tasks.judge_claims.prompts.takes_several

    @property
    def _claims_per_call(self) -> int:
        return self.config.settings.chat.claims_per_call if self._takes_several else 1

    @cached_property
    def library(self) -> Library:
        read_page = partial(self._web.read, trusted=True)
        sources = self.options.sources if self._has_prose else ()
        index = SourceIndex(sources, read_page, keep=self.options.cache, runtime=self.runtime)
        if self.options.uploads:
            index.attach(self.options.uploads, self.runtime.warn)
        # Sources are sent whole only where several claims share the cost.
        whole = min(self.config.settings.chat.evidence_characters, self._claims_per_call * PER_CLAIM)
        return Library(index, self._retriever, whole)

    @cached_property
    def _retriever(self) -> Retriever:
        reranker = self._reranker if "judge" in self._endpoints else None
        return Retriever(self.embedder, reranker, self.cache, self.runtime.proceed)

    def _suffices(self, dossier: Dossier) -> bool:
        """A researcher without a chat model grades with the local judge, whose ruling is not paid for twice."""
        return self._local_bench.finding(dossier).verdict != "unverifiable"

    def _prompter(self, step: Step) -> "tuple[Prompter, ChatModel]":
        from factcrew.llm.calling import ChatModel

        endpoint, (agent, task), settings = self._endpoints[step], self._roles[step], self.config.settings
        chat = settings.chat
        service = self._services.setdefault(
            endpoint,
            Service(
                endpoint.service,
                self.runtime,
                tries=settings.tries,
                per_minute=chat.requests_per_minute,
                at_once=min(chat.parallel, 2) if endpoint.provider == "ollama" else chat.parallel,
            ),
        )
        model = ChatModel(endpoint, agent, service, self.runtime, chat.timeout_seconds)
        return Prompter(model, agent, task, self.cache), model

    def close(self) -> None:
        self.runtime.close()
        self.cache.close()
        if "library" in vars(self):
            self.library.close()
