"""Wording that the formats share."""

import os
import re
from pathlib import Path
from textwrap import shorten

from factcrew.errors import printable
from factcrew.schema import (
    WORST_FIRST,
    Claim,
    Decision,
    DocumentReport,
    Evidence,
    Finding,
    Report,
    Signature,
    Span,
    Verdict,
)

MEANINGS: dict[Verdict, str] = {
    "contradicted": "The governing source says otherwise.",
    "outdated": "An older source agrees and a newer one replaces it.",
    "imprecise": "Right in direction, but overstated or vague where the source is exact.",
    "disputed": "Sources of equal standing differ.",
    "unchecked": "A failure or a limit stopped the check.",
    "unverifiable": "The sources were searched and do not settle it.",
    "supported": "A source about this very subject says so.",
}


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def place(path: str, claim: Claim) -> str:
    return _span_place(path, claim.span) or f"{path}:{claim.id}"


def _span_place(path: str, span: Span | None) -> str:
    if span and span.page:
        printed = f" (printed {span.page_label})" if span.page_label not in (None, str(span.page)) else ""
        return f"{path}:page {span.page}{printed}"
    return f"{path}:{span.line}:{span.column}" if span and span.line else ""


def citation(evidence: Evidence) -> str:
    at = f":page {evidence.page}" if evidence.page else f":{evidence.line}" if evidence.line else ""
    record = f" (record {evidence.record})" if evidence.record else ""
    return evidence.source + at + record + (f", {evidence.section}" if evidence.section else "")


def worst_first(findings: list[Finding]) -> list[Finding]:
    """Of the unverifiable ones, those with near evidence come first."""
    return sorted(findings, key=lambda one: (WORST_FIRST.index(one.verdict), _is_unsourced(one)))


def _is_unsourced(finding: Finding) -> bool:
    return finding.verdict == "unverifiable" and not finding.evidence


def pile(finding: Finding) -> str:
    """The verdict, and for an unverifiable claim whether any source comes near it."""
    near = ", with no evidence" if _is_unsourced(finding) else ", with near evidence"
    return finding.verdict + near * (finding.verdict == "unverifiable")


def covered(documents: list[DocumentReport]) -> str:
    """How much of the drafts was checked, or "" for lists of claims."""
    counted = [document.coverage for document in documents if document.coverage]
    words, checked = sum(one.words for one in counted), sum(one.checked_words for one in counted)
    return f"Checked {100 * checked // words}% of the text ({checked:,} of {words:,} words)." if words else ""


def skipped(document: DocumentReport) -> list[str]:
    """For each stretch that was skipped: its place, the reason and its opening words."""
    return [
        f"{_span_place(document.path, one.span) or document.path}: skipped ({one.reason}): "
        + shorten(one.span.text[:1000], 120, placeholder="…")
        for one in (document.coverage.skipped if document.coverage else ())
    ]


def caveat(finding: Finding) -> str:
    return f"For a person to decide, as {finding.fix_caveat}." if finding.fix_caveat else ""


def is_typed(decision: Decision) -> bool:
    """Whether it holds words of the editor's own."""
    return decision.choice == "edit" and bool(decision.text)


def decided(finding: Finding) -> str:
    """What an editor made of it, if anything."""
    if not (decision := finding.decision):
        return ""
    done = {"accept": "Accepted", "edit": "Rewritten", "reject": "Rejected"}[decision.choice]
    wording = f': "{decision.text}"' if is_typed(decision) else "."
    return f"{'Cut' if decision.text == '' else done} by {signature(decision)}{wording}"


def signed_off(document: DocumentReport) -> str:
    return f"Signed off by {signature(document.sign_off)}." if document.sign_off else ""


def signature(signed: Signature) -> str:
    return f"{signed.who}, {signed.at:%Y-%m-%d %H:%M} UTC"


def summary(report: Report) -> str:
    counts = ", ".join(f"{count} {verdict}" for verdict, count in report.counts().items())
    accepted = sum(finding.accepted for finding in report.findings)
    counts += f"; {accepted} accepted in the baseline" if accepted else ""
    claims = f"{plural(len(report.findings), 'claim')}: {counts}" if counts else "No claim was found"
    decisions = sum(bool(finding.decision) for finding in report.findings)
    desk = [f"{decisions} decided by an editor." * bool(decisions), *map(signed_off, report.documents)]
    return " ".join([f"{claims}. Outcome: {report.outcome}.", *filter(None, desk)])


def problems(document: DocumentReport) -> list[Finding]:
    """What needs a person's attention or has had it, in the order of the text."""
    return [
        one for one in document.findings if one.decision or (one.verdict != "supported" and not one.accepted)
    ]


def message(finding: Finding) -> str:
    """A whole finding in one line."""
    span = finding.span
    parts = [f"(page {span.page})" if span and span.page else "", f'"{finding.claim}"', finding.reasoning]
    if finding.flagged:
        parts += [f'Quote: "{evidence.quote}" ({citation(evidence)}).' for evidence in finding.evidence[:2]]
        parts += [f'Fix: "{finding.suggested_text}"', caveat(finding)] if finding.suggested_text else []
    return one_line(" ".join([*parts, decided(finding)]))


def position(claim: Claim) -> tuple[int, int, int, int]:
    """First line and column, last line, and the column after the end. The file's start, where it has no lines."""
    span = claim.span
    if not span or not span.line or not span.column:
        return 1, 1, 1, 2
    lines = re.split(r"\r\n?|\n", span.text)
    return (
        span.line,
        span.column,
        span.line + len(lines) - 1,
        len(lines[-1]) + (span.column if len(lines) == 1 else 1),
    )


def in_repository(path: str) -> str:
    """The path from the top of the git repository, or else from the working folder, if it lies below that."""
    here, file = Path.cwd(), Path(os.path.abspath(path))  # noqa: PTH100
    top = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    return (file.relative_to(top) if file.is_relative_to(top) else file).as_posix()
