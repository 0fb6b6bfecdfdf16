"""A report in few words, for an agent to act on."""

from collections.abc import Collection

from factcrew.reports.common import one_line, place, summary, worst_first
from factcrew.schema import Report, Verdict

_LONGEST = 300


def feedback(
    report: Report, verdicts: Collection[Verdict], most: int | None = None, *, placed: bool = False
) -> str:
    """With `placed`, each finding opens with its file and line."""
    findings = [one for one in worst_first(report.findings) if one.verdict in verdicts and not one.accepted]
    places = {
        id(one): f"{place(own.path, one)}: " for own in report.documents for one in own.findings if placed
    }
    lines = [summary(report), *filter(None, (document.error for document in report.documents))]
    for finding in findings[:most]:
        words = _short(finding.span.text if finding.span else finding.claim)
        parts = [f'- {places.get(id(finding), "")}{finding.verdict}: "{words}"']
        if finding.flagged:
            quoted = next(
                (one for one in finding.evidence if one.stance == "contradicts"), finding.evidence[0]
            )
            parts.append(f'The source says: "{_short(quoted.quote)}"')
        if finding.suggested_text:
            parts.append(f'Write: "{_short(finding.suggested_text)}"')
        elif finding.verdict == "unchecked":
            parts.append(_short(finding.reasoning))
        else:
            advice = {
                "disputed": "Say that the sources differ.",
                "unverifiable": "No source confirms it; remove or hedge it.",
            }
            parts.append(advice.get(finding.verdict, "Rewrite it from the quote, or remove it."))
        lines.append(" ".join(parts))
    if most and len(findings) > most:
        lines.append(f"{len(findings) - most} more are not shown; fix these and check again.")
    return "\n".join(lines)


def _short(text: str) -> str:
    text = one_line(text)
    return text if len(text) <= _LONGEST else f"{text[:_LONGEST]}…"
