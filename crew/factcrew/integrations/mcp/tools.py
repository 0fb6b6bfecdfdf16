"""What the tools take and give. Listing them loads nothing of the checker."""

from mcp.types import Tool, ToolAnnotations
from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from factcrew.schema import Report


class Call(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sources: list[str] = Field(
        default=[],
        description="Trusted files or folders below the working folder, in place of the project's own. Usually left out.",
    )


class CheckText(Call):
    """Checks the factual claims of a text against the project's trusted sources.

    Gives each claim a verdict, and for a wrong one a verbatim quote from the source and a fix.
    After an edit, send the whole text again: only what changed is judged anew.
    """

    text: str = Field(description="The complete text, as Markdown or plain text.")


class CheckFile(Call):
    """Checks the factual claims of a draft on disk against the project's trusted sources. It is never changed.

    Gives each claim a verdict and its line, and for a wrong one a verbatim quote from the source and a fix.
    After an edit, check the file again: only what changed is judged anew.
    """

    path: str = Field(
        min_length=1,
        description="A Markdown, text, HTML, reStructuredText, Word, PDF or Python file below the working folder, "
        "or a folder of them.",
    )
    pages: list[PositiveInt] = Field(default=[], description="Only these pages of a PDF, counted from 1.")


class Result(Report):
    """The report, as `factcrew check --format json` writes it, and two more fields."""

    services: str = Field(description="The run's first line, which names every service that saw the text.")
    passed: bool = Field(description="Whether `factcrew check` would exit 0.")


CALLS: dict[str, type[CheckText | CheckFile]] = {"check_text": CheckText, "check_file": CheckFile}


def listed() -> list[Tool]:
    return [
        Tool(
            name=name,
            description=(schema := call.model_json_schema()).pop("description"),
            inputSchema=schema,
            outputSchema=Result.model_json_schema(mode="serialization"),
            annotations=ToolAnnotations(readOnlyHint=True),
        )
        for name, call in CALLS.items()
    ]
