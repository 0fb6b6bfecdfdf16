"""CrewAI's knowledge sources as trusted sources. Nothing is sent to an embedding service."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from crewai.knowledge.source.base_knowledge_source import BaseKnowledgeSource

from factcrew.agents import workarounds
from factcrew.agents.crew import build_agent
from factcrew.config.specs import Config
from factcrew.documents.reading import format_of
from factcrew.errors import InputError
from factcrew.runtime import redact
from factcrew.runtime.urls import is_url


def named_in(config: Config) -> list[BaseKnowledgeSource]:
    """Those of the three agents in the YAML."""
    names = [name for name, spec in config.agents if spec.crewai_keys.get("knowledge_sources")]
    agents = [build_agent(config, name) for name in names if name not in config.agents.added]
    return [source for agent in agents for source in agent.knowledge_sources or ()]


def as_sources(knowledge: Iterable[BaseKnowledgeSource]) -> tuple[list[str], list[tuple[str, bytes]]]:
    """Files and pages for factcrew's own readers, which keep lines, pages and tables; and the rest as named texts."""
    paths: list[str] = []
    texts: dict[str, str] = {}
    for source in knowledge:
        files = getattr(source, "safe_file_paths", [])
        # A subclass of the user's may read its files in a way of its own.
        if files and type(source).__module__.startswith("crewai.") and all(map(_is_readable, files)):
            paths += map(str, files)
            continue
        for name, text in _texts(source).items():
            if text not in texts.values():
                is_taken = not name or name in texts
                texts[f"{name or 'knowledge'} {len(texts) + 1}" if is_taken else name] = text
    return paths, [(f"{name}.txt", text.encode(errors="replace")) for name, text in texts.items()]


def _is_readable(file: Path | str) -> bool:
    return is_url(str(file)) or bool(format_of(Path(file)))


def _texts(source: BaseKnowledgeSource) -> dict[str, str]:
    name = str(source.metadata.get("source") or source.collection_name or "")
    content: Any = getattr(source, "content", None)
    if content and isinstance(content, str):
        return {name: content}
    if content and isinstance(content, dict) and all(isinstance(text, str) for text in content.values()):
        return {str(file): text for file, text in content.items()}
    try:
        return {name: workarounds.text_of(source)}
    except Exception as error:
        raise InputError(
            f"the knowledge source {type(source).__name__} cannot be read ({redact(str(error))}); mend or remove it"
        ) from error
