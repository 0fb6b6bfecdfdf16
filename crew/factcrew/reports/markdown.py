"""The report to read and pass on: counts, a section per verdict, a conclusion."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from factcrew.reports.common import (
    caveat,
    citation,
    covered,
    decided,
    one_line,
    pile,
    place,
    plural,
    skipped,
    summary,
    worst_first,
)
from factcrew.schema import REPORT_MARK, ClaimsReport, Evidence, Finding, Report

_MARKUP = re.compile(r"[\\`*_\[\]<>|~]|&(?=#?\w+;)|#(?=\s*$)")


def _text(text: str) -> str:
    """Drafts and sources stay text, whatever markup they hold."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text))


def write(report: Report) -> str:
    lines = [REPORT_MARK, "# Fact-check report", "", "## Summary", "", _text(summary(report)), ""]
    if report.findings:
        lines += ["| Verdict | Claims |", "|---|---:|"]
        lines += [
            *(f"| {verdict.capitalize()} | {count} |" for verdict, count in report.counts().items()),
            "",
        ]
    for document in report.documents:
        lines.append(f"- **{_text(document.path)}**: {document.outcome}")
        lines += [f"  - {share}" for share in [covered([document])] if share]
        lines += [f"  - Error: {_text(document.error)}"] if document.error else []
        lines += [f"  - Warning: {_text(warning)}" for warning in document.warnings]
    paths = {id(finding): document.path for document in report.documents for finding in document.findings}
    for verdict, findings in groupby(worst_first(report.findings), lambda finding: finding.verdict):
        lines += ["", f"## {verdict.capitalize()}"]
        for name, own in groupby(findings, pile):
            lines += ["", f"**{name.capitalize()}**"] * (name != verdict)
            lines += (line for finding in own for line in _finding(paths[id(finding)], finding))
    if stretches := [f"- {_text(one)}" for document in report.documents for one in skipped(document)]:
        lines += ["", "## Skipped", "", *stretches]
    for task, text in (note for document in report.documents for note in document.notes.items()):
        lines += ["", f"## {_text(task)} (by a model, not checked)", ""]
        lines += (f"> {_text(line)}  " for line in text.splitlines())
    return "\n".join([*lines, "", "## Conclusion", "", _conclusion(report)]) + "\n"


def _finding(path: str, finding: Finding) -> Iterator[str]:
    yield from ("", f"### {_text(finding.claim)}", "", f"- Place: {_text(place(path, finding))}")
    if finding.span and finding.flagged:
        yield f"- As written: {_text(finding.span.text)}"
    if finding.suggested_text:
        yield f"- Correction: **{_text(finding.suggested_text)}** {_text(caveat(finding))}".rstrip()
    if finding.decision:
        yield f"- Decision: {_text(decided(finding))}"
    yield f"- Reasoning: {_text(finding.reasoning)}"
    if finding.action:
        yield f"- Action: {finding.action}, with confidence {finding.confidence:.0%}"
    for evidence in finding.evidence:
        yield f"- Source ({evidence.stance}): {_source(evidence)}: “{_text(evidence.quote)}”"


def _source(evidence: Evidence) -> str:
    is_link = re.fullmatch(r"https?://[^\s<>]+", evidence.source)
    return (f"<{evidence.source}>" if is_link else _text(citation(evidence))) + (
        f", {_text(evidence.date)}" if evidence.date else ""
    )


def _conclusion(report: Report) -> str:
    undecided = [finding for finding in report.findings if not finding.decision]
    counts = Counter(finding.verdict for finding in undecided)
    flagged, decisions = sum(finding.flagged for finding in undecided), len(report.findings) - len(undecided)
    sentences = [
        f"Editors have decided {plural(decisions, 'claim')}; the verdicts are on the text before their changes."
        * bool(decisions),
        f"Revise {plural(flagged, 'claim')} before publishing." * bool(flagged),
        f"Find a source for {plural(counts.get('unverifiable', 0), 'unverifiable claim')}, or soften the wording."
        * ("unverifiable" in counts),
        f"Run the check again for {plural(counts.get('unchecked', 0), 'unchecked claim')}."
        * ("unchecked" in counts),
        "Some text could not be read, so it was not checked."
        * any(document.error for document in report.documents),
        "No claim was found, so nothing was confirmed." * (not report.findings),
    ]
    return " ".join(filter(None, sentences)) or "The sources support every claim that was found."


def write_claims(report: ClaimsReport) -> str:
    lines = [REPORT_MARK, "# Claims"]
    for document in report.documents:
        lines += ["", f"## {_text(document.path)}", "", f"Topic: {_text(document.brief.topic)}", ""]
        lines += [f"- Note: {_text(note)}" for note in filter(None, (document.error, *document.warnings))]
        lines += [
            f"- **{claim.id}** ({claim.claim_type}): {_text(claim.claim)}" for claim in document.findings
        ]
    return "\n".join(lines) + "\n"
