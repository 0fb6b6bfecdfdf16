"""Wording that the formats share."""

import re

from factcrew.schema import WORST_FIRST, Claim, Evidence, Finding, Report

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def one_line(text: str) -> str:
    """Text with no line breaks, and no characters that a terminal would obey."""
    return _CONTROL.sub("\ufffd", " ".join(text.split()))


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def place(path: str, claim: Claim) -> str:
    span = claim.span
    if span and span.page:
        printed = f" (printed {span.page_label})" if span.page_label not in (None, str(span.page)) else ""
        return f"{path}:page {span.page}{printed}"
    return f"{path}:{span.line}:{span.column}" if span and span.line else f"{path}:{claim.id}"


def citation(evidence: Evidence) -> str:
    at = f":page {evidence.page}" if evidence.page else f":{evidence.line}" if evidence.line else ""
    return evidence.source + at + (f" (record {evidence.record})" if evidence.record else "")


def worst_first(findings: list[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: WORST_FIRST.index(finding.verdict))


def summary(report: Report) -> str:
    counts = ", ".join(f"{count} {verdict}" for verdict, count in report.counts().items())
    outcomes = {document.outcome for document in report.documents}
    outcome = next((outcome for outcome in ("revise", "review") if outcome in outcomes), "pass")
    claims = f"{plural(len(report.findings), 'claim')}: {counts}" if counts else "No claim was found"
    return f"{claims}. Outcome: {outcome}."
