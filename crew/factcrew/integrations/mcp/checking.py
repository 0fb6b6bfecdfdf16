"""Answers one call: the check itself, and the result for a program and for a model."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from mcp.types import CallToolResult, TextContent

from factcrew.api import acheck, acheck_text
from factcrew.integrations.mcp import confinement
from factcrew.integrations.mcp.tools import CheckFile, CheckText, Result
from factcrew.pipeline.options import Keywords
from factcrew.reports.baseline import Baseline
from factcrew.reports.common import covered, one_line
from factcrew.reports.feedback import feedback
from factcrew.runtime import OnEvent
from factcrew.schema import FLAGGED, Event, Report

_SHOWN = 12  # findings in the text; the structured result has them all
_WARNINGS = 5


class Defaults(NamedTuple):
    """What the server's flags and the project say."""

    keywords: Keywords
    baseline: Path | None
    passes: Callable[[Report], bool]


async def answer(call: CheckText | CheckFile, defaults: Defaults, on_event: OnEvent) -> CallToolResult:
    first_lines: list[str] = []

    def noting(event: Event) -> None:
        if (event.step, event.status) == ("setup", "started"):
            first_lines.append(event.message)
        on_event(event)

    keywords: Keywords = {**defaults.keywords, "on_event": noting}
    if call.sources:
        keywords["sources"] = await asyncio.to_thread(list, map(confinement.source, call.sources))
    if isinstance(call, CheckText):
        report = await acheck_text(call.text, **keywords)
    else:
        baseline = defaults.baseline and Baseline(defaults.baseline)
        drafts = await asyncio.to_thread(confinement.drafts, call.path)
        report = await acheck(drafts, pages=call.pages or None, **keywords)
        if baseline:
            baseline.apply(report)
    result = Result(**dict(report), services=" ".join(first_lines), passed=defaults.passes(report))
    has_verdict = any(finding.verdict != "unchecked" for finding in report.findings)
    has_failure = bool(report.findings) or any(document.error for document in report.documents)
    return CallToolResult(
        content=[TextContent(type="text", text=_text(result, placed=isinstance(call, CheckFile)))],
        structuredContent=result.model_dump(mode="json"),
        isError=has_failure and not has_verdict,
    )


def _text(result: Result, *, placed: bool) -> str:
    warnings = list(dict.fromkeys(one for document in result.documents for one in document.warnings))
    lines = [
        result.services,
        feedback(result, (*FLAGGED, "unchecked", "unverifiable"), _SHOWN, placed=placed),
        covered(result.documents),
        *(f"Warning: {one_line(warning)}" for warning in warnings[:_WARNINGS]),
        f"{len(warnings) - _WARNINGS} more warnings are not shown." if len(warnings) > _WARNINGS else "",
    ]
    return "\n".join(filter(None, lines))
