"""The calls that Python programs make."""

import asyncio
import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from pathlib import Path

from typing_extensions import Unpack

from factcrew.config.environment import prepare_environment
from factcrew.config.loading import load_config
from factcrew.pipeline.folders import expand
from factcrew.pipeline.inputs import Input, file_input, reading_clock, text_input
from factcrew.pipeline.options import Keywords, Options, PathLike, listed_sources
from factcrew.pipeline.resources import unheeded_keys
from factcrew.pipeline.revising import ROUNDS, FixPolicy, revise_bytes, revise_file
from factcrew.pipeline.run import Run
from factcrew.schema import Report, Revision


def validate(keywords: Keywords) -> Keywords:
    """For what checks later and more than once: raises now what is wrong with the keywords or the YAML."""
    keywords = {**keywords, "sources": listed_sources(keywords)}
    prepare_environment()
    unheeded_keys(load_config(Options.of(keywords).config_dir))
    return keywords


def _several(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _file_inputs(
    document: PathLike | Iterable[PathLike], pages: Collection[int] | None, keywords: Keywords
) -> list[Input]:
    clock = reading_clock(Options.of(keywords))
    return [file_input(path, pages, clock) for path in expand(os.fspath(one) for one in _several(document))]


def check_inputs(inputs: list[Input], keywords: Keywords, watchers: tuple[str, ...] = ()) -> Report:
    run = Run(replace(Options.of(keywords), watchers=watchers), keywords.get("on_event"))
    report = run.check(inputs)
    if run.interrupted:
        raise KeyboardInterrupt
    return report


def check(
    document: PathLike | Iterable[PathLike],
    *,
    pages: Collection[int] | None = None,
    **keywords: Unpack[Keywords],
) -> Report:
    """Checks a draft or a folder of drafts, or several. Raises `FactcrewError` for bad input or settings."""
    return check_inputs(_file_inputs(document, pages, keywords), keywords)


def check_text(text: str, **keywords: Unpack[Keywords]) -> Report:
    """Checks Markdown or plain text. Raises `FactcrewError` for bad input or settings."""
    return check_inputs([text_input(text)], keywords)


async def acheck(
    document: PathLike | Iterable[PathLike],
    *,
    pages: Collection[int] | None = None,
    **keywords: Unpack[Keywords],
) -> Report:
    """`check` without blocking the event loop. Cancelling it stops the run."""
    return await _acheck(lambda: _file_inputs(document, pages, keywords), keywords)


async def acheck_text(text: str, **keywords: Unpack[Keywords]) -> Report:
    """`check_text` without blocking the event loop. Cancelling it stops the run."""
    return await _acheck(lambda: [text_input(text)], keywords)


async def _acheck(read: Callable[[], list[Input]], keywords: Keywords) -> Report:
    run = Run(Options.of(keywords), keywords.get("on_event"))
    try:
        return await asyncio.to_thread(run.check, await asyncio.to_thread(read))
    except asyncio.CancelledError:
        run.stop("the check was cancelled")
        raise


def revise(
    document: PathLike,
    *,
    output: PathLike | None = None,
    rounds: int = ROUNDS,
    min_confidence: float | None = None,
    unsafe_fixes: bool = False,
    **keywords: Unpack[Keywords],
) -> Revision:
    """Writes a corrected copy to `output`, by default NAME.revised.EXT. The draft itself is never changed."""
    return revise_file(
        file_input(document, clock=reading_clock(Options.of(keywords))),
        Path(output) if output else None,
        lambda given: check_inputs([given], keywords),
        rounds=rounds,
        policy=FixPolicy(min_confidence, unsafe_fixes),
    )


def revise_text(
    text: str,
    *,
    rounds: int = ROUNDS,
    min_confidence: float | None = None,
    unsafe_fixes: bool = False,
    **keywords: Unpack[Keywords],
) -> Revision:
    """Corrects Markdown or plain text. The result's `text` is the corrected copy."""
    _, revision = revise_bytes(
        text.encode(),
        text_input(text),
        lambda given: check_inputs([given], keywords),
        rounds=rounds,
        policy=FixPolicy(min_confidence, unsafe_fixes),
    )
    return revision
