"""What `crewai run`, `replay`, `test` and `train` do in this project. Each returns its exit status."""

import os
import select
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from factcrew.cli import commands
from factcrew.cli.arguments import parse
from factcrew.cli.messages import say
from factcrew.cli.output import check_destination, deliver, render
from factcrew.cli.progress import ProgressDisplay
from factcrew.config.environment import packaged, prepare_environment
from factcrew.config.loading import load_config
from factcrew.config.project import apply_defaults
from factcrew.errors import NO_TRAINING, ConfigError, InputError
from factcrew.integrations.crew import FactCheckCrew
from factcrew.schema import Report

_CASES = Path("benchmarks/cases/development")


def run_crew(_: Sequence[str]) -> int:
    """`check`, with its arguments from the environment, since `crewai run` passes none."""
    arguments = _arguments()
    documents = _paths("FACTCREW_INPUT")
    piped = b"" if documents else _piped()
    if not documents and not piped:
        example = packaged("examples") / "ferry"
        example = example.relative_to(Path.cwd()) if example.is_relative_to(Path.cwd()) else example
        say("FACTCREW_INPUT is not set and nothing is piped in, so this checks the bundled example.")
        documents, arguments.sources = [str(example / "draft.md")], [str(example / "sources")]
    drafts = commands.read_drafts(documents or ["-"], arguments, piped)
    check_destination(arguments.output, [*documents, *arguments.sources])
    stores = load_config(arguments.config_dir).settings.store_outputs
    options = replace(commands.options(arguments), store_outputs=stores)
    return _deliver(commands.checked(arguments, drafts, options), arguments)


def replay(argv: Sequence[str]) -> int:
    if len(argv) != 1:
        raise InputError(
            "name the task to start from: `crewai replay -t ID`; `crewai log-tasks-outputs` lists them"
        )
    arguments = _arguments()
    keywords = {name: getattr(arguments, name) for name in ("config_dir", "model", "web")}
    with ProgressDisplay(quiet=False, warnings=True) as progress:
        outputs = FactCheckCrew(**keywords, on_event=progress).crew().replay(argv[0]).tasks_output
    at = next(at for at, output in enumerate(outputs) if '"schema_version"' in output.raw)
    report = Report.model_validate_json(outputs[at].raw)
    for document in report.documents:
        document.notes = {str(output.name): output.raw for output in outputs[at + 1 :] if output.name}
        if document.coverage:
            document.coverage.skipped = []
    return _deliver(report, arguments)


def test(_: Sequence[str]) -> int:
    arguments = _arguments()
    cases = _paths("FACTCREW_CASES") or [str(_CASES)]
    if not Path(cases[0]).exists():
        raise InputError(
            f"{cases[0]}: no labelled cases here; name a folder or file of them in FACTCREW_CASES"
        )
    say(
        f"Scoring the crew once on {', '.join(cases)}. Labels grade it, so --model and --n-iterations are not used."
    )
    scoring = parse(["eval", *cases])
    scoring.config_dir, scoring.model = arguments.config_dir, arguments.model
    return commands.eval(scoring)


def train(_: Sequence[str]) -> int:
    raise ConfigError(NO_TRAINING)


def _arguments() -> Namespace:
    prepare_environment()
    arguments = parse(
        ["check", "-", "--output=report.md", *(f"--sources={one}" for one in _paths("FACTCREW_SOURCES"))]
    )
    apply_defaults(arguments)
    return arguments


def _paths(variable: str) -> list[str]:
    return [path for path in os.environ.get(variable, "").split(os.pathsep) if path]


def _piped() -> bytes:
    """Standard input, unless it is a terminal or a pipe that a caller left open and unused."""
    if (
        not sys.stdin
        or sys.stdin.isatty()
        or (os.name == "posix" and not select.select([sys.stdin], [], [], 5)[0])
    ):
        return b""
    return sys.stdin.buffer.read()


def _deliver(report: Report, arguments: Namespace) -> int:
    deliver(render(report, "text", None), None)
    sys.stdout.flush()
    deliver(render(report, arguments.format, arguments.output), arguments.output)
    # CrewAI reports any other status as a crash, and a flagged claim is none.
    return 2 if commands.status(report, strict=False) == 2 else 0
