"""Workflow commands, which GitHub Actions shows as annotations on a pull request."""

from factcrew.reports.common import in_repository, message, one_line, position, problems, signed_off
from factcrew.schema import Report


def write(report: Report) -> str:
    lines = []
    for document in report.documents:
        file = in_repository(document.path)
        lines += [_command("error", document.error, file=file)] if document.error else []
        lines += [_command("warning", warning, file=file) for warning in document.warnings]
        lines += [_command("notice", signed_off(document), file=file)] if document.sign_off else []
        for finding in problems(document):
            line, column, last_line, last_column = position(finding)
            # GitHub takes columns only for an annotation within one line.
            columns = {"col": column, "endColumn": last_column} if line == last_line else {}
            level = {"unverifiable": "warning", "supported": "notice"}.get(finding.verdict, "error")
            title = f"factcrew: {finding.verdict}"
            lines.append(
                _command(
                    level, message(finding), file=file, line=line, endLine=last_line, **columns, title=title
                )
            )
    return "".join(f"{line}\n" for line in lines)


def _command(level: str, text: str, **properties: object) -> str:
    pairs = (
        f"{name}={_data(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    return f"::{level} {','.join(pairs)}::{_data(text)}"


def _data(text: str) -> str:
    return one_line(text).replace("%", "%25")
