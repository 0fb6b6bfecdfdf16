"""SARIF 2.1.0, for code scanning: one result per flagged claim."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from factcrew.reports.common import (
    MEANINGS,
    decided,
    in_repository,
    message,
    one_line,
    place,
    position,
    problems,
    signed_off,
)
from factcrew.schema import FLAGGED, DocumentReport, Report

_HELP = {
    "contradicted": "Replace the statement with what the quoted source says, or remove it.",
    "outdated": "Update the statement from the newer source.",
    "imprecise": "Give the source's exact value.",
    "disputed": "Say that the sources differ, or attribute the statement.",
}


def write(report: Report) -> str:
    rules = [
        {
            "id": verdict,
            "shortDescription": {"text": f"{verdict.capitalize()} claim"},
            "fullDescription": {"text": MEANINGS[verdict]},
            "help": {"text": _HELP[verdict]},
        }
        for verdict in FLAGGED
    ]
    notes = [note for document in report.documents for note in _notifications(document)]
    run = {
        "tool": {"driver": {"name": "factcrew", "version": version("factcrew"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {
                "executionSuccessful": all(note["level"] != "error" for note in notes),
                "toolExecutionNotifications": notes,
            }
        ],
        "results": [result for document in report.documents for result in _results(document)],
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2, ensure_ascii=False) + "\n"


def _results(document: DocumentReport) -> Iterator[dict[str, Any]]:
    path = in_repository(document.path)
    artifact = {"uri": Path(path).as_uri() if Path(path).is_absolute() else quote(path)}
    seen: Counter[str] = Counter()
    for finding in (finding for finding in problems(document) if finding.flagged):
        region = dict(
            zip(("startLine", "startColumn", "endLine", "endColumn"), position(finding), strict=True)
        )
        # By its words rather than its line, so that an alert survives edits elsewhere in the file.
        words = hashlib.sha256(
            one_line(finding.span.text if finding.span else finding.claim).encode()
        ).hexdigest()[:32]
        seen[words] += 1
        # GitHub reads only its own key. Left to fill it in, it would give all claims of a paragraph the same.
        fingerprints = dict.fromkeys(("primaryLocationLineHash", "claim/v1"), f"{words}:{seen[words]}")
        result: dict[str, Any] = {
            "ruleId": finding.verdict,
            "level": "error" if finding.verdict in ("contradicted", "outdated") else "warning",
            "message": _text(message(finding)),
            "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": region}}],
            "partialFingerprints": fingerprints,
        }
        if finding.suggested_text and finding.span and finding.span.line:
            replacement = {"deletedRegion": region, "insertedContent": {"text": finding.suggested_text}}
            result["fixes"] = [
                {"artifactChanges": [{"artifactLocation": artifact, "replacements": [replacement]}]}
            ]
        yield result


def _notifications(document: DocumentReport) -> Iterator[dict[str, Any]]:
    yield from ({"level": "warning", "message": _text(warning)} for warning in document.warnings)
    if document.error:
        yield {"level": "error", "message": _text(document.error)}
    if document.sign_off:
        yield {"level": "note", "message": _text(signed_off(document))}
    for finding in document.findings:
        if finding.decision and not finding.flagged:
            yield {"level": "note", "message": _text(f"{place(document.path, finding)}: {decided(finding)}")}
        if finding.verdict == "unchecked":
            yield {
                "level": "error",
                "message": _text(f"{place(document.path, finding)}: {finding.reasoning}"),
            }


def _text(text: str) -> dict[str, str]:
    """In a SARIF message, brackets make links and braces make placeholders."""
    escapes: dict[str, str | int | None] = {"[": r"\[", "]": r"\]", "{": "{{", "}": "}}"}
    return {"text": one_line(text).translate(str.maketrans(escapes))}
