"""One line per problem, as editors and CI logs expect: `path:line:col: verdict: message`."""

from factcrew.reports.common import message, one_line, position, problems, signed_off
from factcrew.schema import Report


def write(report: Report) -> str:
    lines = []
    for document in report.documents:
        lines += [f"{document.path}:1:1: error: {document.error}"] if document.error else []
        lines += [f"{document.path}:1:1: note: {signed_off(document)}"] if document.sign_off else []
        for finding in problems(document):
            line, column, _, _ = position(finding)
            lines.append(f"{document.path}:{line}:{column}: {finding.verdict}: {message(finding)}")
        for one in document.coverage.skipped if document.coverage else ():
            lines.append(
                f"{document.path}:{one.span.line or 1}:{one.span.column or 1}: skipped: {one.reason}"
            )
    return "".join(f"{one_line(line)}\n" for line in lines)
