"""`factcrew eval`."""

from argparse import Namespace
from pathlib import Path

from factcrew.cli.output import check_destination, deliver
from factcrew.cli.progress import ProgressDisplay
from factcrew.errors import InputError
from factcrew.evaluation import text
from factcrew.evaluation.cases import score_cases
from factcrew.evaluation.labelled import score_labelled
from factcrew.pipeline.options import Options
from factcrew.reports import json


def evaluate(arguments: Namespace, options: Options) -> int:
    data: list[Path] = [
        next((path / name for name in ("claims.jsonl", "drafts.jsonl") if (path / name).is_file()), path)
        for path in arguments.data
    ]
    check_destination(arguments.output, [*data, *arguments.sources])
    for path in data:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder; check the path")
    if len(data) > 1 and not all(path.is_dir() for path in data):
        raise InputError("give one file of labelled claims or drafts, or any number of case folders")
    with ProgressDisplay(quiet=arguments.quiet, warnings=True) as progress:
        if data[0].is_dir():
            scores = score_cases(data, options, progress)
        else:
            scores = score_labelled(data[0], options, progress, arguments.limit or None)
    deliver(json.write(scores) if arguments.format == "json" else text.write(scores), arguments.output)
    return 2 if any(item.given == "unchecked" for item in scores.items) else 0
