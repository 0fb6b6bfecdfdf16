"""Assembles the three stages of one run from its options and the YAML."""

import os
from datetime import date
from functools import cached_property
from pathlib import Path

from factcrew.agents.config import load_config
from factcrew.cache import Cache
from factcrew.environment import load_dotenv
from factcrew.errors import ConfigError
from factcrew.extraction import Extractor
from factcrew.extraction.checkworthy import EMBEDDING_MODEL
from factcrew.extraction.local import LocalExtractor
from factcrew.inference import Embedder, Entailment, Reranker
from factcrew.inference.encoder import CORES
from factcrew.judging.bench import Bench
from factcrew.judging.local import LocalJudge
from factcrew.research import Researcher
from factcrew.research.index import SourceIndex
from factcrew.research.library import Library
from factcrew.research.local import LocalResearcher
from factcrew.research.ranking import Ranker
from factcrew.runtime import OnEvent, Runtime
from factcrew.settings import Options


class Engine:
    """Cheap to make. `prepare` does the slow part, and raises whatever would fail every claim."""

    def __init__(self, options: Options, on_event: OnEvent | None = None) -> None:
        load_dotenv()
        self.options = options
        self.config = load_config(options.config_dir)
        self.runtime = Runtime(on_event, parallel=CORES + 1)
        self.cache = Cache(keep=options.cache, warn=self.runtime.warn)
        models, notify = self.config.settings.local_models, self.runtime.notify
        self._embedder = Embedder(os.environ.get(Embedder.variable) or EMBEDDING_MODEL, notify)
        self._reranker = Reranker(os.environ.get(Reranker.variable) or models.reranker, notify)
        self._entailment = Entailment(os.environ.get(Entailment.variable) or models.entailment, notify)
        self.extractor: Extractor = LocalExtractor(self._embedder)
        judge = LocalJudge(self._entailment, self._embedder, self.runtime)
        self.bench = Bench(judge, self.cache, self.runtime, options.as_of or date.today())

    def require_sources(self) -> None:
        if not self.options.sources:
            raise ConfigError("no sources to check against; name a file or folder with --sources")

    def prepare(self, *, extract_only: bool = False) -> None:
        if not extract_only:
            _ = self.researcher
            self._reranker.load()
            self._entailment.load()
        self._embedder.load()

    @cached_property
    def _index(self) -> SourceIndex:
        paths = [Path(source).expanduser() for source in self.options.sources]
        return SourceIndex(paths, keep=self.options.cache, warn=self.runtime.warn)

    @cached_property
    def library(self) -> Library:
        return Library(self._index, Ranker(self._embedder, self._reranker, self.cache))

    @cached_property
    def researcher(self) -> Researcher:
        return LocalResearcher(self.library, self.runtime)

    def close(self) -> None:
        self.runtime.close()
        self.cache.close()
        if "_index" in vars(self):
            self._index.close()
