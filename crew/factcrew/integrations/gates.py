"""factcrew inside someone else's crew: as a tool, and as a guardrail on a writer's task."""

import asyncio
from collections.abc import Callable
from typing import Any

from crewai.tools import BaseTool
from pydantic import BaseModel, Field, PrivateAttr
from typing_extensions import Unpack

from factcrew.agents.watchers import watchers
from factcrew.api import check_inputs, validate
from factcrew.errors import FactcrewError
from factcrew.pipeline.inputs import text_input
from factcrew.pipeline.options import Keywords
from factcrew.reports.feedback import feedback
from factcrew.schema import FLAGGED, Report, Verdict

_SHOWN_BY_TOOL = 8


def _report(text: str, keywords: Keywords) -> Report:
    given = text_input(text)
    given.heeds_markers = False  # A writer could otherwise switch its own check off.
    return check_inputs([given], keywords, watchers())


class _Text(BaseModel):
    text: str = Field(description="The complete text to check, as Markdown or plain text.")


class FactCheckTool(BaseTool):
    """A tool with which an agent checks its own text."""

    name: str = "fact_check"
    description: str = (
        "Checks the factual claims of a text against trusted sources. "
        "Returns the wrong statements, each with a quote from the source and a fix."
    )
    args_schema: type[BaseModel] = _Text
    _keywords: Keywords = PrivateAttr()

    def __init__(self, **keywords: Any) -> None:
        """Takes the keywords of `check`, and those of any CrewAI tool."""
        own: Any = {name: keywords.pop(name) for name in Keywords.__annotations__ if name in keywords}
        if unknown := keywords.keys() - type(self).model_fields.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        super().__init__(**keywords)
        self._keywords = validate(own)

    def _run(self, text: str) -> str:
        try:
            return feedback(
                _report(text, self._keywords), (*FLAGGED, "unchecked", "unverifiable"), _SHOWN_BY_TOOL
            )
        except FactcrewError as error:
            return f"The text was not checked: {error}"

    async def _arun(self, text: str) -> str:
        return await asyncio.to_thread(self._run, text)


def fact_check_guardrail(
    *, strict: bool = False, **keywords: Unpack[Keywords]
) -> Callable[[Any], tuple[bool, Any]]:
    """For `Task(guardrail=...)`. Flagged and unchecked claims send the task back; with `strict`, unverifiable ones too."""
    keywords = validate(keywords)
    blocking: tuple[Verdict, ...] = (
        (*FLAGGED, "unchecked", "unverifiable") if strict else (*FLAGGED, "unchecked")
    )

    def guardrail(output: Any) -> tuple[bool, Any]:
        text = str(getattr(output, "raw", output))
        try:
            report = _report(text, keywords)
        except FactcrewError as error:
            return False, f"The text could not be fact-checked, so it cannot pass: {error}"
        if report.counts().keys() & set(blocking) or any(document.error for document in report.documents):
            return (
                False,
                f"{feedback(report, blocking)}\nReturn the whole text with these put right, and change nothing else.",
            )
        return True, output

    return guardrail
