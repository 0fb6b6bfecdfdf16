"""Where a run's evidence comes from besides the sources named: a draft's own code, CrewAI's knowledge, the web."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from factcrew.config.plugins import label
from factcrew.config.specs import Config
from factcrew.pipeline.folders import own_code
from factcrew.pipeline.inputs import Input
from factcrew.pipeline.options import Options
from factcrew.web import has_search_key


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


class Reach(NamedTuple):
    """Where a run's researcher looks."""

    options: Options  # with the knowledge folder, if that stands in for sources
    added: list[str]  # the names of the user's tools and evidence sources
    uses_web: bool


def reach(options: Options, config: Config) -> Reach:
    named = [*config.settings.evidence_sources, *config.agents.evidence_search_researcher.tools]
    added = [*map(label, named), *(one.name for one in (*options.evidence_sources, *options.tools))]
    has_sources = bool(options.sources or options.uploads or added)
    uses_web = has_search_key(config.settings.web) or not has_sources if options.web is None else options.web
    if not has_sources and (folder := options.knowledge_folder) and folder.is_dir():
        options = replace(options, sources=(str(folder),))
    return Reach(options, added, uses_web)
