"""The calls that Python programs make."""

import os
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from factcrew.agents.config import load_config
from factcrew.agents.drafts import expand
from factcrew.agents.engine import Engine
from factcrew.agents.jobs import Input, Job, with_own_code
from factcrew.agents.run import Run
from factcrew.documents import read_document, read_text
from factcrew.environment import load_dotenv
from factcrew.errors import InputError
from factcrew.runtime import OnEvent
from factcrew.schema import Report
from factcrew.settings import Limits, Options

if TYPE_CHECKING:
    from crewai import Crew

    from factcrew.agents.crew import Assignment

PathLike = str | os.PathLike[str]


class Keywords(TypedDict, total=False):
    """The keyword arguments that every entry point takes."""

    sources: PathLike | Iterable[PathLike]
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
    folder = keywords.get("config_dir")
    return Options(
        sources=tuple(os.fspath(path) for path in _several(keywords.get("sources") or ())),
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


def _several(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def file_input(path: PathLike) -> Input:
    return Input(os.fspath(path), read_document(Path(path), name=os.fspath(path)), Path(path))


def text_input(text: str) -> Input:
    document = read_text(text)
    return Input(document.name, document)


def _check(inputs: list[Input], keywords: Keywords) -> Report:
    run = Run(_options(keywords), keywords.get("on_event"))
    report = run.check(inputs)
    if run.interrupted:
        raise KeyboardInterrupt
    return report


def check(document: PathLike | Iterable[PathLike], **keywords: Unpack[Keywords]) -> Report:
    """Checks a draft or a folder of drafts, or several. Raises `FactcrewError` for bad input or settings."""
    return _check(
        [file_input(path) for path in expand(os.fspath(one) for one in _several(document))], keywords
    )


def check_text(text: str, **keywords: Unpack[Keywords]) -> Report:
    """Checks Markdown or plain text. Raises `FactcrewError` for bad input or settings."""
    return _check([text_input(text)], keywords)


class FactCheckCrew:
    """Builds the crew itself, for those who want to kick it off or look inside."""

    def __init__(self, **keywords: Unpack[Keywords]) -> None:
        load_dotenv()
        self._options = _options(keywords)
        self._on_event = keywords.get("on_event")
        self._config = load_config(self._options.config_dir)

    def crew(self) -> "Crew":
        """Kick it off with `inputs={"document": path}` or `{"text": ...}`; the output's `pydantic` is the report."""
        from factcrew.agents.crew import build_crew, build_tasks

        return build_crew(build_tasks(self._config, self._assign))

    def _assign(self, inputs: dict[str, Any], text: str | None) -> "Assignment":
        from factcrew.agents.crew import Assignment

        if text is None and ("document" in inputs) == ("text" in inputs):
            raise InputError(
                'kickoff needs one draft: give inputs={"document": path} or inputs={"text": "..."}'
            )
        text = inputs.get("text") if text is None else text
        given = file_input(inputs["document"]) if text is None else text_input(text)
        engine = Engine(with_own_code(self._options, [given]), self._on_event)
        try:
            engine.load()
            engine.connect()
        except BaseException:
            engine.close()
            raise
        job = Job(engine, given)
        return Assignment(job, job.whole, engine.close)
