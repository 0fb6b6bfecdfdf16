"""The commands and their options."""

import argparse
import re
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any, NoReturn

from factcrew.cli.desk import add_desk_options
from factcrew.errors import printable
from factcrew.reports import CLAIM_FORMATS, FORMATS, SUFFIXES

COMMANDS = {
    "check": "check the claims of one or more drafts",
    "extract": "list a draft's claims without checking them",
    "verify": "check a ready-made list of claims",
    "revise": "write a copy of a draft with the safe fixes applied",
    "eval": "score the crew on labelled claims or case folders",
    "doctor": "show what a run would use, and try each service with one tiny request",
    "init": "write editable copies of the YAML files",
    "mcp": "serve the checker to an agent over standard input and output (Model Context Protocol)",
    "serve": "start the review desk, with a worker",
    "worker": "check the review desk's queued drafts",
    "token": "add, list or revoke the review desk's access tokens",
}
_EXITS = "Exits 0 if no claim is flagged, 1 if one is, and 2 on bad input or if a claim is unchecked."


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *args: Any, **kwargs: Any) -> None:
        from importlib.metadata import version

        print(f"factcrew {version('factcrew')}")
        parser.exit()


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))

    def print_help(self, file: Any = None) -> None:
        print(self.format_help(), end="", file=file)  # argparse's own hides a failed write


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _parser()
    arguments = parser.parse_args(argv)
    if "format" in arguments and not arguments.format:
        output = vars(arguments).get("output")
        arguments.format = SUFFIXES.get(output.suffix.lower()) if output and output.suffix else "text"
        if arguments.format not in (CLAIM_FORMATS if arguments.command == "extract" else FORMATS):
            parser.error(f"{output}: no format of this command has that suffix; name one with --format")
    return arguments


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="factcrew", description="Checks a document's claims against trusted sources.", epilog=_EXITS
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    commands = {
        name: subparsers.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        for name, purpose in COMMANDS.items()
    }
    for name in ("check", "extract"):
        commands[name].add_argument(
            "documents", nargs="+", metavar="DOC", help="a draft, or - for standard input"
        )
    commands["verify"].add_argument("claims", type=Path, metavar="CLAIMS", help="a .txt, .csv or .jsonl file")
    commands["init"].add_argument(
        "folder", nargs="?", type=Path, default=Path(), metavar="DIR", help="they go into DIR/config"
    )
    for name in ("check", "extract", "verify"):
        _add_crew_options(commands[name])
        _add_report_options(commands[name], CLAIM_FORMATS if name == "extract" else FORMATS)
        commands[name].epilog = _EXITS
    for name in ("check", "extract"):
        commands[name].add_argument(
            "--pages", type=_pages, metavar="PAGES", help="only these PDF pages, as in 1-56,60"
        )
    for name in ("check", "verify"):
        commands[name].add_argument(
            "--baseline", type=Path, metavar="FILE", help="findings that are accepted and do not fail the run"
        )
        commands[name].add_argument(
            "--update-baseline", action="store_true", help="accept this run's findings into that file"
        )
    commands["check"].add_argument(
        "--show-skipped", action="store_true", help="list the text that was not checked, and why"
    )
    commands["check"].add_argument(
        "--estimate",
        action="store_true",
        help="print the expected calls, tokens and searches, and send nothing",
    )
    commands["doctor"].add_argument("-f", "--format", choices=("text", "json"), help="default: text")
    commands["doctor"].epilog = "Exits 2 if a run would fail, and otherwise 0."
    _add_revise_options(commands["revise"])
    add = commands["eval"].add_argument
    add(
        "data",
        nargs="+",
        type=Path,
        metavar="DATA",
        help="a file of labelled claims or drafts, or folders of cases",
    )
    add("--limit", type=_count, metavar="N", help="only the first N labelled claims or drafts")
    add("-f", "--format", choices=("text", "json"), help="default: by the suffix of --output, else text")
    add("-o", "--output", type=Path, metavar="FILE", help="write the scores to this file")
    _add_crew_options(commands["eval"])
    for name in ("doctor", "mcp", "serve", "worker"):
        _add_crew_options(commands[name])
    add = commands["mcp"].add_argument
    add("--baseline", type=Path, metavar="FILE", help="findings that are accepted")
    add("--strict", action=argparse.BooleanOptionalAction, help="an unverifiable claim does not pass")
    add_desk_options(commands)
    return parser


def _add_crew_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add(
        "-s",
        "--sources",
        action="append",
        default=[],
        metavar="PATH",
        help="a trusted file, folder or URL; repeatable",
    )
    add(
        "--as-of",
        type=_day,
        metavar="DATE",
        help="the day that the claims should be true on (default: today)",
    )
    add("--model", metavar="NAME", help="a chat model, such as openai/gpt-4.1-mini, or local")
    add(
        "--web",
        action=argparse.BooleanOptionalAction,
        help="default: on with a search key or without sources",
    )
    add("--max-model-calls", type=_count, metavar="N", help="leave the rest unchecked after N model calls")
    add("--max-searches", type=_count, metavar="N", help="leave the rest unchecked after N searches")
    add("--max-seconds", type=_count, metavar="N", help="leave the rest unchecked after N seconds")
    add("--config-dir", type=Path, metavar="DIR", help="the folder of the YAML files")
    add("--no-cache", action="store_true", help="reuse no index, page or verdict")
    add("-q", "--quiet", action="store_true", help="show no progress")


def _add_revise_options(command: argparse.ArgumentParser) -> None:
    add = command.add_argument
    add(
        "document",
        metavar="DOC",
        help="a Markdown, text, HTML or reStructuredText draft; it is never changed",
    )
    add("-o", "--output", type=Path, metavar="FILE", help="where the copy goes (default: NAME.revised.EXT)")
    add("--rounds", type=_count, default=3, metavar="N", help="how often to fix and check again (default: 3)")
    add(
        "--min-confidence",
        type=_share,
        metavar="P",
        help="leave less sure fixes for a person (default: 0.8, or 0 with --unsafe-fixes)",
    )
    add(
        "--unsafe-fixes",
        action="store_true",
        help="also apply the fixes that are offered for a person to decide",
    )
    add("--strict", action=argparse.BooleanOptionalAction, help="also exit 1 for an unverifiable claim")
    _add_crew_options(command)


def _add_report_options(command: argparse.ArgumentParser, formats: Sequence[str]) -> None:
    add = command.add_argument
    add("-f", "--format", choices=formats, help="default: by the suffix of --output, else text")
    add("-o", "--output", type=Path, metavar="FILE", help="write the report to this file")
    add(
        "--strict",
        action=argparse.BooleanOptionalAction,
        help="also exit 1 for an unverifiable claim, or a draft without claims",
    )


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text} is not a whole number of 0 or more")
    return int(text)


def _share(text: str) -> float:
    if not re.fullmatch(r"0?\.\d+|[01](\.0*)?", text):
        raise argparse.ArgumentTypeError(f"{text} is not a number from 0 to 1")
    return float(text)


def _pages(text: str) -> set[int]:
    pages: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"\s*([1-9]\d{0,4})(?:\s*[-–]\s*([1-9]\d{0,4}))?\s*", part)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise argparse.ArgumentTypeError(
                f"{text} is not a list of pages; count from 1 and write it like 1-56,60"
            )
        pages.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return pages


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text} is not a date; write it as YYYY-MM-DD") from None
