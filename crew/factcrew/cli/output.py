"""Puts a report on standard output or in a file, and never over one of the run's inputs."""

import os
import shutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from factcrew.cli.messages import say
from factcrew.documents import Document
from factcrew.errors import InputError
from factcrew.pipeline.overwriting import refuse_overwriting
from factcrew.reports import html, text, writer
from factcrew.runtime.saving import save
from factcrew.schema import ClaimsReport, Report


def check_destination(output: Path | None, inputs: Iterable[str | Path]) -> None:
    """Refuses before the work is done rather than after."""
    if not output:
        return
    refuse_overwriting(output, list(inputs))
    if output.is_dir():
        raise InputError(f"{output}: this is a folder; name a file to write to")
    existing = next(path for path in (output.absolute(), *output.absolute().parents) if path.exists())
    if not os.access(existing, os.W_OK) or not (existing.is_dir() or output.exists()):
        raise InputError(f"{output}: cannot write there; name a file in a writable folder")


def render(
    report: Report | ClaimsReport,
    format: str,
    output: Path | None,
    drafts: Mapping[str, Document] | None = None,
) -> str:
    if isinstance(report, ClaimsReport):
        return str(writer(format).write_claims(report))
    if format == "text" and not output and sys.stdout.isatty():
        width = min(shutil.get_terminal_size().columns, 120)
        return text.write(report, width=max(width, 40), colour=not os.environ.get("NO_COLOR"))
    return html.write(report, drafts) if format == "html" else str(writer(format).write(report))


def deliver(content: str, output: Path | None) -> None:
    data = content.encode(errors="replace")
    if output:
        try:
            output.parent.mkdir(parents=True, exist_ok=True)
            save(output, data)
        except OSError as error:
            deliver(content, None)
            raise InputError(
                f"{output}: cannot write it ({error.strerror}), so it went to standard output"
            ) from error
        say(f"Wrote {output}")
        return
    try:
        sys.stdout.flush()
        sys.stdout.buffer.write(data)
        sys.stdout.flush()
    except OSError as error:
        raise InputError(
            f"cannot write to standard output ({error.strerror}); name a file with --output"
        ) from error
