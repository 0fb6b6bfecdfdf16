"""What the caller chooses for one run."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Union

from factcrew.config.specs import Limits
from factcrew.documents import Document
from factcrew.handoffs import DraftClaim, Passage
from factcrew.research.plugins import EvidenceSource
from factcrew.runtime import OnEvent
from factcrew.runtime.cache import Cache

if TYPE_CHECKING:
    from crewai import BaseLLM
    from crewai.knowledge.source.base_knowledge_source import BaseKnowledgeSource

PathLike = str | os.PathLike[str]
Source = Union[PathLike, EvidenceSource, "BaseKnowledgeSource"]


class Keywords(TypedDict, total=False):
    """The keyword arguments that every entry point takes."""

    sources: Source | Iterable[Source]
    config_dir: PathLike | None
    model: "str | BaseLLM | None"
    web: bool | None
    cache: bool
    as_of: date | None
    max_model_calls: int | None
    max_searches: int | None
    max_seconds: float | None
    on_event: OnEvent | None


@dataclass(frozen=True)
class Options:
    sources: tuple[str, ...] = ()
    evidence_sources: tuple[EvidenceSource, ...] = ()
    knowledge: tuple[Any, ...] = ()  # CrewAI's knowledge sources
    knowledge_folder: Path | None = None  # is read if it exists and the run has no other source
    tools: tuple[Any, ...] = ()  # CrewAI tools for the researcher, besides those in the YAML
    config_dir: Path | None = None
    model: "str | BaseLLM | None" = None
    web: bool | None = None
    cache: bool = True
    as_of: date | None = None
    limits: Limits = field(default_factory=Limits)
    store_outputs: bool = False  # for a replay
    watchers: tuple[str, ...] = ()  # services to which a host passes what the run gives it
    uploads: tuple[tuple[str, bytes], ...] = ()  # more trusted sources, as (name, content)
    store: Cache | None = None  # keeps results in place of this machine's cache; the run closes it
    on_evidence: Callable[[DraftClaim, list[Passage]], None] | None = None  # is told what the judge is given
    on_page: Callable[[Document], None] | None = None  # is told of each web page that is read

    @classmethod
    def of(cls, keywords: Keywords) -> "Options":
        if unknown := keywords.keys() - Keywords.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        folder, sources = keywords.get("config_dir"), listed_sources(keywords)
        return cls(
            sources=tuple(os.fspath(source) for source in sources if isinstance(source, str | os.PathLike)),
            evidence_sources=tuple(source for source in sources if isinstance(source, EvidenceSource)),
            knowledge=tuple(filter(_is_knowledge, sources)),
            knowledge_folder=KNOWLEDGE_FOLDER,
            config_dir=Path(folder) if folder else None,
            cache=keywords.get("cache", True),
            as_of=keywords.get("as_of"),
            model=keywords.get("model"),
            web=keywords.get("web"),
            limits=Limits(
                model_calls=keywords.get("max_model_calls"),
                searches=keywords.get("max_searches"),
                seconds=keywords.get("max_seconds"),
            ),
        )


KNOWLEDGE_FOLDER = Path("knowledge")


def listed_sources(keywords: Keywords) -> list[Source]:
    given: Any = keywords.get("sources") or ()
    sources = [given] if _is_source(given) else list(given)
    for source in sources:
        if not _is_source(source):
            raise TypeError(
                f"{source!r} is no source; give a path, a URL, a CrewAI knowledge source, "
                "or an object with a name and a search method"
            )
    return sources


def _is_source(source: object) -> bool:
    return isinstance(source, str | os.PathLike | EvidenceSource) or _is_knowledge(source)


def _is_knowledge(source: object) -> bool:
    """By name, so that asking does not import CrewAI."""
    return any(kind.__name__ == "BaseKnowledgeSource" for kind in type(source).__mro__)
