"""The trusted sources that a run has besides those named: a draft's own code, and CrewAI's knowledge."""

from collections.abc import Sequence
from dataclasses import replace

from factcrew.config.specs import Config
from factcrew.pipeline.folders import own_code
from factcrew.pipeline.inputs import Input
from factcrew.pipeline.options import Options


def with_own_code(options: Options, inputs: Sequence[Input]) -> Options:
    """Docstrings are checked against their own package, and not against the web unless that is asked for."""
    if not (packages := own_code(given.path for given in inputs if given.is_python and given.path)):
        return options
    return replace(options, sources=(*options.sources, *packages), web=bool(options.web))


def with_knowledge(options: Options, config: Config) -> Options:
    """The knowledge sources that the caller gave, and those of the three agents in the YAML."""
    if not options.knowledge and not config.has_crewai_keys:
        return options
    from factcrew.agents.knowledge import as_sources, named_in

    paths, texts = as_sources([*options.knowledge, *named_in(config)])
    return replace(options, sources=(*options.sources, *paths), uploads=(*options.uploads, *texts))


def with_knowledge_folder(options: Options) -> Options:
    folder = options.knowledge_folder
    return replace(options, sources=(str(folder),)) if folder and folder.is_dir() else options
