"""Keeps what a run writes off the files that it reads."""

from collections.abc import Sequence
from pathlib import Path

from factcrew.documents.reading import format_of
from factcrew.errors import InputError
from factcrew.schema import REPORT_MARK


def refuse_overwriting(output: Path, inputs: Sequence[str | Path]) -> None:
    """`inputs` are files, folders and addresses. An earlier report in one of the folders may be replaced."""
    if output.exists() and any(Path(path).exists() and output.samefile(path) for path in inputs):
        raise InputError(
            f"{output}: this is an input of the run and would be overwritten; name another output file"
        )
    folders = [Path(path).resolve() for path in inputs if Path(path).is_dir()]
    if (
        output.is_file()
        and format_of(output)
        and any(output.resolve().is_relative_to(folder) for folder in folders)
    ):
        with output.open("rb") as existing_file:
            if REPORT_MARK.encode() not in existing_file.read(100):
                raise InputError(
                    f"{output}: this is one of the run's sources or drafts and would be overwritten; name another file"
                )
