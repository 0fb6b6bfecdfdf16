"""Sets a run up: the models, the sources and the web, and from them an extractor, a researcher and a judge."""

from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path

from typing_extensions import Self

from factcrew.code.claims.extractor import CodeExtractor
from factcrew.code.index import Codebase
from factcrew.code.research import CodeResearcher
from factcrew.config.environment import prepare_environment
from factcrew.config.loading import load_config
from factcrew.config.specs import Config
from factcrew.entailment.examiner import Examiner
from factcrew.extraction import Extractor
from factcrew.extraction.chat import ChatExtractor
from factcrew.extraction.exact import ExactExtractor
from factcrew.extraction.local import LocalExtractor
from factcrew.inference.encoder import CORES
from factcrew.judging import Judge
from factcrew.judging.chat import ChatJudge
from factcrew.judging.findings import CheckedJudge
from factcrew.judging.local import LocalJudge
from factcrew.pipeline.inputs import Input
from factcrew.pipeline.models import Models, local_models
from factcrew.pipeline.options import Options
from factcrew.pipeline.overwriting import refuse_overwriting
from factcrew.pipeline.sources import reach, with_knowledge, with_own_code
from factcrew.research import Researcher
from factcrew.research.chat import ChatResearcher
from factcrew.research.grading import Grader
from factcrew.research.library import Library, whole_characters
from factcrew.research.local import LocalResearcher
from factcrew.research.online import Online
from factcrew.research.plugins import Plugins
from factcrew.research.retrieval import Retriever
from factcrew.research.source_index import SourceIndex
from factcrew.research.sources import code_files
from factcrew.research.sufficiency import suffices
from factcrew.research.tools import ToolSource, make_source, make_tool
from factcrew.runtime import OnEvent, Runtime, result_of
from factcrew.runtime.cache import Cache
from factcrew.schema import Event, Step
from factcrew.web import Web


class Resources:
    """Cheap to make, and making it gives the run's first line. `load` does the slow part."""

    def __init__(
        self,
        options: Options,
        on_event: OnEvent | None = None,
        inputs: Sequence[Input] | None = None,
        *,
        judges: bool = True,
        config: Config | None = None,
    ) -> None:
        """What the inputs do not call for is neither loaded nor named. None stands for any draft."""
        prepare_environment()
        config = config or load_config(options.config_dir)
        self.config = config = config if judges else config.for_extraction()
        warnings = unheeded_keys(config)
        options, settings = with_knowledge(with_own_code(options, inputs or ()), config), config.settings
        steps = _steps(inputs, judges)
        self._judges, self._has_prose = judges, "judge" in steps or "extract" in steps
        self.models = Models(config, options.model, steps)
        self.models.check()
        searches = "research" in steps
        self.options, self._added, self._uses_web = (
            reach(options, config) if searches else (options, [], False)
        )
        self.has_evidence = not searches or bool(
            self._uses_web or self._added or self.options.sources or options.uploads
        )
        self.takes_drafts_whole = judges and (config.needs_whole_drafts or options.store_outputs)
        parallel = CORES + 1 if self.models.are_local and not self._uses_web else settings.chat.parallel
        limits = dict(settings.limits) | {name: value for name, value in options.limits if value is not None}
        self.runtime = Runtime(on_event, parallel=parallel, limits=limits)
        self.runtime.backdate(sum(given.seconds for given in inputs or ()))
        self.cache = options.store or Cache(keep=options.cache, warn=warnings.append)
        self._web = Web(settings.web, self.runtime, self.cache, tries=settings.tries, on_read=options.on_page)
        self.runtime.emit(Event(step="setup", status="started", message=self._disclosure()))
        if self.options.sources != options.sources:
            self.runtime.notify(f"No sources are named, so those in {options.knowledge_folder}/ are trusted.")
        if not self.has_evidence:
            warnings.append(
                "there are no sources and the web is off, so the text is checked only against itself"
            )
        self._read: list[str | Path] = [
            *(given.path for given in inputs or () if given.path),
            *self.options.sources,
        ]
        self._written: dict[Path, str] = {}
        for warning in warnings:
            self.runtime.warn(warning)
        self.embedder, self._reranker, self._entailment = local_models(config, self.runtime.notify)

    def _disclosure(self) -> str:
        recipients = self.models.disclosure(self.options.watchers)
        parts = [recipients or "The models run on this machine."]
        if self._uses_web:
            parts.append(
                f"Queries made from claims go to {', '.join(self._web.services)}; cited and found pages are fetched."
            )
        if self._added:
            parts.append(f"Queries made from claims go to {', '.join(self._added)}.")
        is_private = not recipients and len(parts) == 1
        return "The text stays on this machine: local models, no web." if is_private else " ".join(parts)

    def will_write(self, files: Iterable[str], draft: str) -> None:
        """Refuses a task's `output_file` that is a draft or a source, before any task has run."""
        for file in files:
            refuse_overwriting(path := Path(file).expanduser(), self._read)
            if self._written.setdefault(path.resolve(), draft) != draft:
                self.runtime.warn(
                    f"several drafts write {file}, which keeps the last; give each a file of its own"
                )

    def load(self) -> None:
        """Raises whatever would fail every claim. One core loads the models while another imports CrewAI."""
        pool = ThreadPoolExecutor(1, "factcrew-load")
        loaded = pool.submit(self._load_local)
        pool.shutdown(wait=False)
        import_module("factcrew.agents.crew")
        result_of(loaded)
        _ = self.extractor, self._judges and (self.researcher, self.judge)

    def _load_local(self) -> None:
        if not self._has_prose:
            return
        if self._judges:
            _ = self.library
            is_chat = "judge" in self.models.of_stages
            (self._reranker if is_chat else self._entailment).load()
            if not is_chat and not self._entailment.is_tapped:
                self.runtime.notify(
                    f"{self._entailment.name} judges by its own labels; the default entailment model is more accurate"
                )
        self.embedder.load()

    @cached_property
    def extractor(self) -> Extractor:
        prose: Extractor = (local := LocalExtractor(self.embedder))
        if "extract" in self.models.of_stages:
            prose = ChatExtractor(
                self.models.prompter("extract", self.runtime, self.cache)[0], local, self.runtime
            )
        return CodeExtractor(ExactExtractor(prose, self.embedder), self.code)

    @cached_property
    def researcher(self) -> Researcher:
        config, is_chat = self.config, "research" in self.models.of_stages
        spec = config.agents.evidence_search_researcher
        sources = [make_source(one, config.folder) for one in config.settings.evidence_sources]
        tools = [*(make_tool(one, config.folder) for one in spec.tools), *map(ToolSource, self.options.tools)]
        for tool in (tool for tool in tools if not is_chat and not tool.takes_query):
            self.runtime.warn(f"{tool.name} takes more than a query, so only a chat model can use it")
        searchable = [tool for tool in tools if tool.takes_query]
        plugins = Plugins(
            [*self.options.evidence_sources, *sources], searchable, self._retriever, self.runtime
        )
        grade = partial(suffices, self._examiner, self._as_of)
        prose: Researcher = (
            local := LocalResearcher(self.library, plugins, self.online, grade, self.runtime)
        )
        if is_chat:
            from factcrew.research.tool_round import tool_round

            prompter, model = self.models.prompter("research", self.runtime, self.cache)
            prose = ChatResearcher(
                prompter,
                local,
                Grader(prompter, config.settings.chat.evidence_characters, self.runtime),
                partial(tool_round, prompter, model, spec.max_iter, tools),
                self.cache,
                self.runtime,
                config.settings.web.cache_hours,
                has_outside=bool(self.online or tools),
            )
        return CodeResearcher(prose, self.code, self.library)

    @cached_property
    def judge(self) -> CheckedJudge:
        judge: Judge = (
            LocalJudge(self._examiner)
            if "judge" not in self.models.of_stages
            else ChatJudge(
                self.models.prompter("judge", self.runtime, self.cache)[0],
                self.options.as_of,
                self.config.settings.chat.evidence_characters,
                self.config.claims_per_call,
                numbered=self.config.tasks.judge_claims.prompts.takes_several,
            )
        )
        return CheckedJudge(
            judge, self.embedder, self.cache, self.runtime, self._as_of, self.options.on_evidence
        )

    @cached_property
    def code(self) -> Codebase:
        return Codebase(code_files(self.options.sources))

    @cached_property
    def library(self) -> Library:
        read_page = partial(self._web.read, trusted=True)
        sources = self.options.sources if self._has_prose else ()
        index = SourceIndex(sources, read_page, keep=self.options.cache, runtime=self.runtime)
        if self.options.uploads:
            index.attach(self.options.uploads, self.runtime.warn)
        return Library(index, self._retriever, whole_characters(self.config))

    @cached_property
    def online(self) -> Online | None:
        pages = self.config.settings.web.pages_per_claim
        return Online(self._web, self._retriever, self.runtime, pages) if self._uses_web else None

    @cached_property
    def _retriever(self) -> Retriever:
        reranker = self._reranker if "judge" in self.models.of_stages else None
        return Retriever(self.embedder, reranker, self.cache, self.runtime.proceed)

    @cached_property
    def _examiner(self) -> Examiner:
        has_tools = self.options.tools or self.config.agents.evidence_search_researcher.tools
        is_shared = "research" not in self.models.of_stages and (self._uses_web or has_tools)
        return Examiner(self._entailment, self.embedder, self.runtime, self.cache if is_shared else None)

    @property
    def _as_of(self) -> date:
        return self.options.as_of or date.today()

    def close(self) -> None:
        self.runtime.close()
        self.cache.close()
        if "library" in vars(self):
            self.library.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _steps(inputs: Sequence[Input] | None, judges: bool) -> list[Step]:
    """The stages that need a model. Code alone checks a Python file."""
    drafts = inputs is None or any(given.document for given in inputs)
    searches = drafts or any(claim.given is None for given in inputs or () for claim in given.claims)
    needed: dict[Step, bool] = {"extract": drafts, "research": judges and searches, "judge": judges}
    has_prose = inputs is None or not all(given.is_python for given in inputs)
    return [step for step, is_needed in needed.items() if is_needed and has_prose]


def unheeded_keys(config: Config) -> list[str]:
    if not config.has_crewai_keys:
        return []
    from factcrew.agents import keys

    return keys.check(config)
