"""What each command does. Each returns its exit status."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TypeVar

from factcrew.cli import desk
from factcrew.cli.evaluate import evaluate
from factcrew.cli.messages import say
from factcrew.cli.output import check_destination, deliver, render
from factcrew.cli.progress import ProgressDisplay
from factcrew.config.loading import copy_config
from factcrew.config.specs import Limits
from factcrew.documents.limits import MAX_FILE_BYTES
from factcrew.errors import InputError, encodable, printable
from factcrew.extraction.claim_lists import read_claims
from factcrew.pipeline.folders import expand
from factcrew.pipeline.inputs import Input, file_input, piped_input, reading_clock
from factcrew.pipeline.options import KNOWLEDGE_FOLDER, Options
from factcrew.pipeline.revising import FixPolicy, default_output, revise_file
from factcrew.pipeline.run import Run
from factcrew.reports.baseline import Baseline
from factcrew.reports.common import covered, one_line, summary
from factcrew.reports.text import write_revision
from factcrew.schema import FLAGGED, ClaimsReport, DocumentClaims, DocumentReport, Report

Entry = TypeVar("Entry", DocumentReport, DocumentClaims)


def check(arguments: Namespace) -> int:
    drafts = read_drafts(arguments.documents, arguments)
    return _estimate(drafts, arguments) if arguments.estimate else _report_on(drafts, arguments)


def _estimate(drafts: list[Input | tuple[str, InputError]], arguments: Namespace) -> int:
    from factcrew.cli.estimate import write
    from factcrew.pipeline.estimate import estimate

    read = [draft for draft in drafts if isinstance(draft, Input)]
    # On standard output whatever --output says, which is for the report of the run itself.
    deliver(write(estimate(options(arguments), read), as_json=arguments.format == "json"), None)
    return 0 if len(read) == len(drafts) else 2


def doctor(arguments: Namespace) -> int:
    from factcrew.cli import doctor

    return doctor.doctor(arguments, options)


def verify(arguments: Namespace) -> int:
    path = arguments.claims
    return _report_on([Input(encodable(str(path)), path=path, claims=read_claims(path))], arguments)


def revise(arguments: Namespace) -> int:
    given = file_input(arguments.document, clock=reading_clock(options(arguments)))
    output = arguments.output or default_output(Path(arguments.document))
    check_destination(output, [arguments.document, *arguments.sources])

    def check_once(draft: Input) -> Report:
        run = Run(options(arguments), progress)
        report = run.check([draft])
        if run.interrupted:
            raise KeyboardInterrupt
        return report

    with ProgressDisplay(quiet=arguments.quiet, warnings=True) as progress:
        revision = revise_file(
            given,
            output,
            check_once,
            rounds=arguments.rounds,
            policy=FixPolicy(arguments.min_confidence, arguments.unsafe_fixes),
        )
    deliver(write_revision(revision, str(output)), None)
    say(f"Wrote {output}")
    return status(revision.report, arguments.strict)


def extract(arguments: Namespace) -> int:
    check_destination(arguments.output, arguments.documents)
    drafts = read_drafts(arguments.documents, arguments)
    with _progress(arguments) as progress:
        report = Run(options(arguments), progress).extract(
            [draft for draft in drafts if isinstance(draft, Input)]
        )
    report.documents = _with_unread(report.documents, drafts, DocumentClaims)
    deliver(render(report, arguments.format, arguments.output), arguments.output)
    return status(report, arguments.strict)


def eval(arguments: Namespace) -> int:
    return evaluate(arguments, options(arguments))


def serve(arguments: Namespace) -> int:
    return desk.serve(arguments, options(arguments))


def worker(arguments: Namespace) -> int:
    return desk.worker(arguments, options(arguments))


def token(arguments: Namespace) -> int:
    return desk.token(arguments)


def init(arguments: Namespace) -> int:
    folder = arguments.folder / "config"
    for path, written in copy_config(folder).items():
        print(printable(f"Wrote {path}" if written else f"Kept {path}, which exists already"))
    print(printable(f"Use them with --config-dir {folder}, or set FACTCREW_CONFIG_DIR."))
    return 0


def options(arguments: Namespace) -> Options:
    return Options(
        sources=tuple(arguments.sources),
        knowledge_folder=KNOWLEDGE_FOLDER
        if arguments.command in ("check", "verify", "revise", "doctor")
        else None,
        config_dir=arguments.config_dir,
        cache=not arguments.no_cache,
        as_of=arguments.as_of,
        model=arguments.model,
        web=arguments.web,
        limits=Limits(
            model_calls=arguments.max_model_calls,
            searches=arguments.max_searches,
            seconds=arguments.max_seconds,
        ),
    )


def read_drafts(
    names: list[str], arguments: Namespace, piped: bytes = b""
) -> list[Input | tuple[str, InputError]]:
    """One unreadable draft among several is reported beside the others' findings."""
    drafts: list[Input | tuple[str, InputError]] = []
    pages, clock = arguments.pages, reading_clock(options(arguments))
    for name in expand(names):
        try:
            drafts.append(
                piped_input(piped or sys.stdin.buffer.read(MAX_FILE_BYTES + 1), clock)
                if name == "-"
                else file_input(name, pages, clock)
            )
        except InputError as error:
            drafts.append((encodable(name), InputError(encodable(str(error)))))
    if pages and not any(
        isinstance(one, Input) and one.document and one.document.format == "pdf" for one in drafts
    ):
        if all(isinstance(one, Input) for one in drafts):
            raise InputError(f"{names[0]}: only a PDF has pages; leave out --pages")
    errors = [draft[1] for draft in drafts if not isinstance(draft, Input)]
    fatal = errors.pop() if len(errors) == len(drafts) else None
    for problem in errors:
        say(f"factcrew: error: {problem}")
    if fatal:
        raise fatal
    return drafts


def _with_unread(
    read: list[Entry], drafts: list[Input | tuple[str, InputError]], entry: type[Entry]
) -> list[Entry]:
    results = iter(read)
    return [
        next(results) if isinstance(draft, Input) else entry(path=draft[0], error=str(draft[1]))
        for draft in drafts
    ]


def _progress(arguments: Namespace) -> ProgressDisplay:
    shown_by_report = arguments.format == "text" and not arguments.output and sys.stdout.isatty()
    return ProgressDisplay(quiet=arguments.quiet, warnings=not shown_by_report)


def checked(arguments: Namespace, drafts: list[Input | tuple[str, InputError]], chosen: Options) -> Report:
    with _progress(arguments) as progress:
        report = Run(chosen, progress).check([draft for draft in drafts if isinstance(draft, Input)])
    report.documents = _with_unread(report.documents, drafts, DocumentReport)
    for document in report.documents:
        if document.coverage and arguments.format != "json" and not vars(arguments).get("show_skipped"):
            document.coverage.skipped = []
    return report


def _report_on(drafts: list[Input | tuple[str, InputError]], arguments: Namespace) -> int:
    read = [draft for draft in drafts if isinstance(draft, Input)]
    check_destination(arguments.output, [*(draft.path for draft in read if draft.path), *arguments.sources])
    path = arguments.baseline or (Path("factcrew-baseline.json") if arguments.update_baseline else None)
    baseline = path and Baseline(path, may_be_missing=arguments.update_baseline)
    report = checked(arguments, drafts, options(arguments))
    if baseline:
        if arguments.update_baseline:
            say(f"Wrote {path}: {baseline.update(report, strict=bool(arguments.strict))} accepted")
        for warning in baseline.apply(report):
            say(f"warning: {one_line(warning)}")
    documents = {draft.name: draft.document for draft in read if draft.document}
    deliver(render(report, arguments.format, arguments.output, documents), arguments.output)
    if arguments.output or arguments.format in ("concise", "github"):
        for line in filter(None, (covered(report.documents), summary(report))):
            say(line)
    return status(report, arguments.strict)


def status(report: Report | ClaimsReport, strict: bool | None) -> int:
    findings = report.findings if isinstance(report, Report) else []
    verdicts = {finding.verdict for finding in findings if not finding.accepted}
    if "unchecked" in verdicts or any(document.error for document in report.documents):
        return 2
    is_doubtful = "unverifiable" in verdicts or not all(document.findings for document in report.documents)
    return int(bool(verdicts.intersection(FLAGGED) or (strict and is_doubtful)))
