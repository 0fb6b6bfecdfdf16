"""The calls that Python programs make."""

import asyncio
import os
from collections.abc import Callable, Collection, Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from factcrew.config.environment import prepare_environment
from factcrew.config.loading import load_config
from factcrew.config.specs import Limits
from factcrew.errors import InputError
from factcrew.pipeline.engine import Engine
from factcrew.pipeline.folders import expand
from factcrew.pipeline.inputs import file_input, reading_clock, text_input
from factcrew.pipeline.jobs import Input, Job, with_own_code
from factcrew.pipeline.options import Options
from factcrew.pipeline.revising import ROUNDS, FixPolicy, revise_bytes, revise_file
from factcrew.pipeline.run import Run
from factcrew.research.plugins import EvidenceSource
from factcrew.runtime import OnEvent
from factcrew.schema import Report, Revision

if TYPE_CHECKING:
    from crewai import Crew, Task

    from factcrew.agents.crew import Assignment

PathLike = str | os.PathLike[str]


class Keywords(TypedDict, total=False):
    """The keyword arguments that every entry point takes."""

    sources: PathLike | EvidenceSource | Iterable[PathLike | EvidenceSource]
    config_dir: PathLike | None
    model: str | None
    web: bool | None
    cache: bool
    as_of: date | None
    max_model_calls: int | None
    max_searches: int | None
    max_seconds: float | None
    on_event: OnEvent | None


def _options(keywords: Keywords) -> Options:
    if unknown := keywords.keys() - Keywords.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    folder, sources = keywords.get("config_dir"), _sources(keywords)
    return Options(
        sources=tuple(os.fspath(source) for source in sources if isinstance(source, str | os.PathLike)),
        evidence_sources=tuple(source for source in sources if isinstance(source, EvidenceSource)),
        config_dir=Path(folder) if folder else None,
        cache=keywords.get("cache", True),
        as_of=keywords.get("as_of"),
        model=keywords.get("model"),
        web=keywords.get("web"),
        limits=Limits(
            model_calls=keywords.get("max_model_calls"),
            searches=keywords.get("max_searches"),
            seconds=keywords.get("max_seconds"),
        ),
    )


def _sources(keywords: Keywords) -> list[PathLike | EvidenceSource]:
    given = keywords.get("sources") or ()
    sources = [given] if isinstance(given, str | os.PathLike | EvidenceSource) else list(given)
    for source in sources:
        if not isinstance(source, str | os.PathLike | EvidenceSource):
            raise TypeError(
                f"{source!r} is no source; give a path, a URL, or an object with a name and a search method"
            )
    return sources


def validate(keywords: Keywords) -> Keywords:
    """For what checks later and more than once: raises now what is wrong with the keywords or the YAML."""
    keywords = {**keywords, "sources": _sources(keywords)}
    prepare_environment()
    load_config(_options(keywords).config_dir)
    return keywords


def _several(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _file_inputs(
    document: PathLike | Iterable[PathLike], pages: Collection[int] | None, keywords: Keywords
) -> list[Input]:
    clock = reading_clock(_options(keywords))
    return [file_input(path, pages, clock) for path in expand(os.fspath(one) for one in _several(document))]


def check_inputs(inputs: list[Input], keywords: Keywords) -> Report:
    run = Run(_options(keywords), keywords.get("on_event"))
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
    run = Run(_options(keywords), keywords.get("on_event"))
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
        file_input(document, clock=reading_clock(_options(keywords))),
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


class FactCheckCrew:
    """Builds the crew itself, for those who want to kick it off or look inside."""

    def __init__(self, **keywords: Unpack[Keywords]) -> None:
        self._options = _options(validate(keywords))
        self._on_event = keywords.get("on_event")
        self._config = load_config(self._options.config_dir)

    def crew(self) -> "Crew":
        """Kick it off with `inputs={"document": path}` or `{"text": ...}`; the output's `pydantic` is the report."""
        from factcrew.agents.crew import build_crew, build_tasks

        return build_crew(build_tasks(self._config, self._assign))

    def tasks(self, after: "Task") -> "list[Task]":
        """The three tasks, to follow `after` in another sequential crew and check its output."""
        from factcrew.agents.crew import build_tasks

        return build_tasks(self._config, self._assign, after)

    def _assign(self, inputs: dict[str, Any], text: str | None) -> "Assignment":
        from factcrew.agents.crew import Assignment

        if text is None and ("document" in inputs) == ("text" in inputs):
            raise InputError(
                'kickoff needs one draft: give inputs={"document": path} or inputs={"text": "..."}'
            )
        is_written_by_agent, text = text is not None, inputs.get("text") if text is None else text
        given = file_input(inputs["document"]) if text is None else text_input(text)
        given.heeds_markers = not is_written_by_agent
        engine = Engine(with_own_code(self._options, [given]), self._on_event)
        try:
            engine.load()
            engine.connect()
        except BaseException:
            engine.close()
            raise
        job = Job(engine, given)
        return Assignment(job, job.whole, engine.close)
