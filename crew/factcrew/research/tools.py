"""The evidence sources and CrewAI tools that the YAML names, as the researcher uses them."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from factcrew.config.plugins import label, make
from factcrew.config.specs import Named
from factcrew.errors import ConfigError
from factcrew.research.plugins import EvidenceSource


def make_source(entry: str | Named, folder: Path) -> EvidenceSource:
    source = make(entry, folder, "settings.yaml")
    if not isinstance(source, EvidenceSource):
        raise ConfigError(
            f'{folder / "settings.yaml"}: "{label(entry)}" is no evidence source; give it a name and a search method'
        )
    return source


def make_tool(entry: str | Named, folder: Path) -> "ToolSource":
    tool = make(entry, folder, "agents.yaml")
    if not (hasattr(tool, "run") and hasattr(tool, "args_schema")):
        raise ConfigError(
            f'{folder / "agents.yaml"}: "{label(entry)}" is no CrewAI tool; subclass BaseTool, or use @tool'
        )
    return ToolSource(tool)


class ToolSource:
    """A CrewAI tool as an evidence source. Code can search with it if it takes a query; else only a chat model can."""

    def __init__(self, tool: Any) -> None:
        self.tool = tool
        self.name = f"tool:{tool.name}"
        fields = tool.args_schema.model_fields
        needed = [name for name, field in fields.items() if field.is_required()]
        self._arguments = needed or [name for name in fields if "query" in name][:1]
        is_address = any(
            word in name
            for name in needed
            for word in ("url", "path", "file", "dir", "sql", "code", "command")
        )
        self.takes_query = (
            len(needed) <= 1 and not is_address and all(fields[name].annotation is str for name in needed)
        )

    def search(self, query: str) -> list[Mapping[str, str]]:
        return self.call(**dict.fromkeys(self._arguments, query))

    def call(self, **arguments: Any) -> list[Mapping[str, str]]:
        result = self.tool.run(**arguments)
        return [{"text": "\n\n".join(_texts(result))}]


def _texts(result: Any) -> Iterator[str]:
    """The text in whatever a tool returns."""
    if isinstance(result, str) and result.lstrip()[:1] in ("{", "["):
        try:
            result = json.loads(result)
        except ValueError:
            yield result
            return
    if isinstance(result, Mapping):
        for key, value in result.items():
            # A search tool echoes its query, which is the claim itself.
            if "query" not in str(key).lower() and key not in ("q", "searchParameters"):
                is_short = not isinstance(value, Mapping | list | tuple) and len(str(value).split()) < 5
                yield from [f"{key}: {value}"] if is_short else _texts(value)
    elif isinstance(result, list | tuple):
        yield from (text for item in result for text in _texts(item))
    elif result is not None:
        yield str(result)
