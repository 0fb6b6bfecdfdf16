"""`factcrew doctor`: what a run would use, whether each part works, and what to change if not."""

import json
import os
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Literal, NamedTuple

from factcrew.cli.output import deliver
from factcrew.config.environment import packaged
from factcrew.config.loading import load_config
from factcrew.config.project import apply_defaults
from factcrew.config.specs import STAGES, Config
from factcrew.extraction.chat import TopicBrief
from factcrew.llm.choosing import Endpoint, choose, named
from factcrew.llm.failures import Refused, refuses_all
from factcrew.llm.prompts import Prompter, UnusableReply
from factcrew.pipeline.models import local_models, prompted_by_crewai
from factcrew.pipeline.options import Options
from factcrew.pipeline.resources import unheeded_keys
from factcrew.pipeline.sources import Reach, reach, with_knowledge
from factcrew.reports.common import one_line, plural
from factcrew.research.sources import source_files
from factcrew.research.tools import make_source, make_tool
from factcrew.runtime import Runtime, cause, redact
from factcrew.runtime.cache import Cache, home, unusable
from factcrew.runtime.services import OutOfPatience, Service
from factcrew.runtime.urls import is_url
from factcrew.web import Web

_SAMPLE = "The Moon orbits the Earth."


class Item(NamedTuple):
    status: Literal["ok", "warning", "failed"]
    part: str
    message: str


def doctor(arguments: Namespace, options_of: Callable[[Namespace], Options]) -> int:
    items: list[Item] = []

    def tell(item: Item) -> None:
        items.append(item := item._replace(message=one_line(redact(item.message))))
        if arguments.format == "text":
            deliver(f"{item.status:9}{item.part:13}{item.message}\n", None)

    examination = Examination(tell)
    with examination.part("Defaults"):
        if path := apply_defaults(arguments):
            examination.ok(f"from {path}")
    examination.examine(options_of(arguments))
    failed = list(dict.fromkeys(item.part for item in items if item.status == "failed"))
    if arguments.format == "json":
        deliver(
            json.dumps({"ok": not failed, "items": [one._asdict() for one in items]}, indent=2) + "\n", None
        )
    else:
        deliver(
            f"\nA run would fail; mend: {', '.join(failed)}.\n" if failed else "\nA run should work.\n", None
        )
    return 2 if failed else 0


class Examination:
    def __init__(self, tell: Callable[[Item], None]) -> None:
        self._tell = tell
        self._part = ""
        self._patience: float | None = None

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        """A failure ends this part and no other."""
        self._part = name
        try:
            yield
        except OutOfPatience as error:
            if self._patience is not None and error.wait >= self._patience:
                self._tell(Item("failed", name, str(error)))
            else:
                self.warn(f"{error.refusal}, so it could not be tried just now; a run would wait for it")
        except Exception as error:
            self._tell(Item("failed", name, cause(error)))

    def ok(self, message: str) -> None:
        self._tell(Item("ok", self._part, message))

    def warn(self, message: str) -> None:
        self._tell(Item("warning", self._part, message))

    def examine(self, options: Options) -> None:
        config = load_config(packaged("config"))  # for the other parts, if the user's cannot be read
        with self.part("Settings"):
            config = load_config(options.config_dir)
            for warning in unheeded_keys(config):
                self.warn(warning)
            self.ok(f"from {config.folder}")
        self._patience = config.settings.limits.patience_seconds
        with self.part("Sources"):
            options = with_knowledge(options, config)
        evidence = Reach(options, [], uses_web=False)
        with self.part("Search"):
            evidence = reach(options, config)
        self._sources(evidence, config)
        self._chat_models(options, config)
        self._local_models(options, config)
        self._web(evidence, config)
        with self.part("Caches"):
            self._caches(options)
        with self.part("Database"):
            from factcrew.desk.store.database import state

            self.ok(f"{state()}; only the review desk uses it")

    def _sources(self, evidence: Reach, config: Config) -> None:
        for source in evidence.options.sources:
            with self.part("Sources"):
                if is_url(source):
                    self.ok(f"{source} is fetched by each run")
                elif files := source_files([Path(source).expanduser()], self.warn):
                    self.ok(f"{source}: {plural(len(files), 'file')}")
        with self.part("Sources"):
            added = [
                *(make_source(one, config.folder).name for one in config.settings.evidence_sources),
                *(
                    make_tool(one, config.folder).name
                    for one in config.agents.evidence_search_researcher.tools
                ),
                *(name for name, _ in evidence.options.uploads),
            ]
            if added:
                self.ok(f"{', '.join(added)}: loaded, and not asked anything")
            elif not evidence.options.sources and not evidence.uses_web:
                self.warn("there are none and the web is off, so a text is checked only against itself")
            elif not evidence.options.sources:
                self.ok("none are named, so the evidence comes from the web")

    def _chat_models(self, options: Options, config: Config) -> None:
        users: dict[object, list[str]] = {}
        prompted: list[str] = []
        with self.part("Model"):
            prompted = prompted_by_crewai(config)
        for name in dict.fromkeys([*(stage.agent for stage in STAGES.values()), *prompted]):
            model = named(options.model, getattr(config.agents, name).llm)
            users.setdefault(model if isinstance(model, str | None) else id(model), []).append(name)
        for names in users.values():
            agents = [getattr(config.agents, name) for name in names]
            roles = ", ".join(agent.role for agent in agents)
            with self.part("Model"):
                if endpoint := choose(options.model, agents[0].llm):
                    self._ask(endpoint, names[0], config)
                    self.ok(f"{endpoint.service} answers, for: {roles}")
                elif writers := [name for name in names if name in prompted]:
                    problem = f"{', '.join(writers)} needs a chat model for what you added; give it an `llm:`"
                    self._tell(Item("failed", "Model", problem))
                else:
                    self.ok(f"the local models, on this machine, for: {roles}")

    def _ask(self, endpoint: Endpoint, name: str, config: Config) -> None:
        """The smallest of a run's own prompts, on a sentence of ours."""
        from factcrew.llm.calling import ChatModel

        agent, runtime = getattr(config.agents, name), _impatient()
        service = Service(endpoint.service, runtime, tries=1)
        model = ChatModel(endpoint, agent, service, runtime, config.settings.chat.timeout_seconds)
        with closing(Cache(keep=False, warn=self.warn)) as cache:
            prompter = Prompter(model, agent.own(), config.tasks.extract_claims.own(), cache)
            try:
                prompter.ask_once("brief", TopicBrief, {"text": _SAMPLE, "topic": ""})
            except Refused as error:
                raise refuses_all(endpoint, error) from None
            except UnusableReply as error:
                self.warn(f"{prompter.gave_up(str(error))}; raise max_tokens, or use a stronger model")
        for warning in runtime.warnings:
            self.warn(warning)

    def _local_models(self, options: Options, config: Config) -> None:
        needed = []
        with self.part("Local model"):
            embedder, reranker, entailment = local_models(config, lambda message: None)
            needed = [
                embedder,
                reranker if named(options.model, config.agents.fact_check_judge.llm) else entailment,
            ]
        for model in needed:
            with self.part("Local model"):
                if work := model.pending():
                    self.warn(f"{model.name} {work}")
                else:
                    model.load()
                    self.ok(f"{model.name} loads")

    def _web(self, evidence: Reach, config: Config) -> None:
        with self.part("Search"), closing(Cache(keep=False, warn=self.warn)) as cache:
            web = Web(config.settings.web, _impatient(), cache, tries=1)
            if not evidence.uses_web:
                return self.ok("the web is off; --web, or a key such as SERPER_API_KEY, switches it on")
            for at, (label, error) in enumerate(web.try_services().items()):
                with self.part("Reader" if at else "Search"):
                    if error:
                        raise error
                    self.ok(f"{label} answers")
            if len(web.services) == 1:
                self._tell(Item("ok", "Reader", f"pages are fetched by {web.reader or 'this machine'}"))

    def _caches(self, options: Options) -> None:
        folder = home() / "cache"
        if not options.cache:
            return self.ok("none are kept")
        try:
            with tempfile.TemporaryFile(
                dir=next(filter(os.path.exists, (folder, *folder.absolute().parents)))
            ):
                size = sum(file.stat().st_size for file in folder.glob("*"))
        except OSError as error:
            return self.warn(unusable(folder, error))
        self.ok(f"{folder} holds {size / 1e6:.0f} MB, and can be written")


def _impatient() -> Runtime:
    return Runtime(limits={"patience_seconds": 0})
