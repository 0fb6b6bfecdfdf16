"""The terminal report: findings like a compiler's diagnostics, worst first."""

import textwrap
from collections.abc import Iterator

from factcrew.errors import printable
from factcrew.reports.common import (
    caveat,
    citation,
    covered,
    decided,
    one_line,
    place,
    plural,
    skipped,
    summary,
    worst_first,
)
from factcrew.schema import FLAGGED, ClaimsReport, Finding, Report, Revision, Verdict

_COLOURS: dict[Verdict, str] = dict.fromkeys(FLAGGED, "1;31") | {
    "unchecked": "1;35",
    "unverifiable": "1;33",
    "supported": "32",
}
_ADVICE = {
    "REMOVE": "remove it, or rewrite it from the quote",
    "REPLACE": "rewrite it from the newer source",
    "CLARIFY": "reword it to match the quote",
    "HEDGE": "say that the sources differ",
}
_INDENT = 9


def write(report: Report, *, width: int | None = None, colour: bool = False) -> str:
    lines: list[str] = []
    for document in report.documents:
        notes = [("error", document.error)] if document.error else []
        lines += [
            one_line(f"{kind}: {note}")
            for kind, note in notes + [("warning", text) for text in document.warnings]
        ]
        for finding in worst_first([one for one in document.findings if not one.accepted]):
            if lines and lines[-1] and finding.flagged:
                lines.append("")
            lines += _diagnostic(document.path, finding, width, colour)
        lines += map(one_line, skipped(document))
        for task, text in document.notes.items():
            lines += [""] * bool(lines and lines[-1])
            lines += [
                one_line(f"{task} (by a model, not checked):"),
                *(f"  {printable(one)}" for one in text.splitlines()),
            ]
        if lines and lines[-1]:
            lines.append("")
    return "\n".join([*lines, *filter(None, [covered(report.documents)]), summary(report)]) + "\n"


def _diagnostic(path: str, finding: Finding, width: int | None, colour: bool) -> Iterator[str]:
    def row(label: str, text: str) -> str:
        opening = f"  {label}".ljust(_INDENT)
        if not width:
            return opening + one_line(text)
        return textwrap.fill(
            one_line(text),
            width,
            initial_indent=opening,
            subsequent_indent=" " * _INDENT,
            break_on_hyphens=False,
        )

    verdict = f"\x1b[{_COLOURS[finding.verdict]}m{finding.verdict}\x1b[0m" if colour else finding.verdict
    yield f"{one_line(place(path, finding))}: {verdict}: {one_line(finding.claim)}"
    if finding.decision:
        yield row("editor", decided(finding))
    if finding.verdict == "unchecked":
        yield row("why", finding.reasoning)
    for near in finding.evidence[:1] if finding.verdict == "unverifiable" else ():
        yield row("near", f'"{near.quote}" ({citation(near)})')
        yield row("why", finding.reasoning)
    if not finding.flagged:
        return
    if finding.sentence and finding.sentence != finding.claim:
        yield row("draft", finding.sentence)
    for evidence in finding.evidence:
        yield row("quote", f'"{evidence.quote}" ({citation(evidence)})')
    yield row("why", f"{finding.reasoning} Confidence {finding.confidence:.0%}.")
    yield row("fix", finding.suggested_text or f"({_ADVICE.get(finding.action or '', _ADVICE['CLARIFY'])})")
    if finding.fix_caveat:
        yield row("", caveat(finding))
    yield ""


def write_revision(revision: Revision, name: str) -> str:
    """The diff, what is left for a person, and the outcome."""
    left = [
        f"{place(name, one.finding)}: {one.finding.verdict}: {one.finding.claim} (left, as {one.reason})"
        + (f' Offered: "{one.finding.suggested_text}"' if one.finding.suggested_text else "")
        for one in revision.left
    ]
    counts = f"Fixes applied: {len(revision.applied)}. Left for a person: {len(revision.left)}."
    parts = [
        "\n".join(map(printable, revision.diff.splitlines())),
        "\n".join(map(one_line, left)),
        "\n".join(filter(None, (counts, covered(revision.report.documents), summary(revision.report)))),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def write_claims(report: ClaimsReport) -> str:
    lines = []
    for document in report.documents:
        lines.append(
            f"{document.path}: error: {document.error}"
            if document.error
            else f"{document.path}: {document.brief.topic}"
        )
        lines += [f"warning: {warning}" for warning in document.warnings]
        lines += [
            f"{place(document.path, claim)}: {claim.claim_type}: {claim.claim}" for claim in document.findings
        ]
    total = sum(len(document.findings) for document in report.documents)
    return "\n".join([*map(one_line, lines), "", f"{plural(total, 'claim')}."]) + "\n"
