"""An errata sheet: one row per claim, worst first, that Excel opens cleanly."""

import csv
import io
from collections.abc import Iterable, Iterator

from factcrew.reports.common import caveat, citation, decided, one_line, signed_off, worst_first
from factcrew.schema import Claim, ClaimsReport, Report

_PLACE = ("document", "page", "printed_page", "line", "id")
_LONGEST_CELL = 32_000


def write(report: Report) -> str:
    is_reviewed = any(one.sign_off for one in report.documents) or any(
        one.decision for one in report.findings
    )
    desk = ("decision", "sign_off") if is_reviewed else ()

    def rows() -> Iterator[Iterable[object]]:
        for document in report.documents:
            if document.error:
                yield document.path, None, None, None, None, "unchecked", None, None, None, document.error
            for finding in worst_first(document.findings):
                yield (
                    *_place(document.path, finding),
                    finding.verdict,
                    finding.claim,
                    finding.span.text if finding.span else finding.claim,
                    finding.suggested_text,
                    f"{finding.reasoning} {caveat(finding)}",
                    " ‖ ".join(evidence.quote for evidence in finding.evidence),
                    " ‖ ".join(map(citation, finding.evidence)),
                    finding.action,
                    f"{finding.confidence:.0%}" if finding.action else None,
                    *(decided(finding), signed_off(document))[: len(desk)],
                )
            for one in document.coverage.skipped if document.coverage else ():
                where = one.span.page, one.span.page_label, one.span.line
                yield document.path, *where, None, "skipped", None, one.span.text, None, one.reason

    header = (
        "verdict",
        "claim",
        "as_written",
        "suggested_text",
        "reasoning",
        "quote",
        "source",
        "action",
        "confidence",
    )
    return _sheet((*_PLACE, *header, *desk), rows())


def write_claims(report: ClaimsReport) -> str:
    rows = (
        (*_place(document.path, claim), claim.claim, claim.claim_type, claim.entity, claim.query)
        for document in report.documents
        for claim in document.findings
    )
    return _sheet((*_PLACE, "claim", "claim_type", "entity", "query"), rows)


def _place(path: str, claim: Claim) -> tuple[object, ...]:
    span = claim.span
    return path, span and span.page, span and span.page_label, span and span.line, claim.id


def _sheet(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    # Without the byte order mark, Excel reads UTF-8 in the machine's own code page.
    sheet = io.StringIO("\ufeff")
    sheet.seek(1)
    # With every cell quoted, a locale that splits at semicolons cannot start a cell in mid-text.
    writer = csv.writer(sheet, quoting=csv.QUOTE_ALL)
    writer.writerow(header)
    writer.writerows(map(_cell, row) for row in rows)
    return sheet.getvalue()


def _cell(value: object) -> str:
    text = one_line("" if value is None else str(value))[:_LONGEST_CELL]
    return f"'{text}" if text.startswith(tuple("=+-@＝＋－＠")) else text
