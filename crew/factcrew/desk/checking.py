"""Puts one stored run through the crew, committing each finding as it is reached."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

from factcrew.desk.log import log
from factcrew.desk.shapes import NO_SOURCES, Crew, Progress
from factcrew.desk.store.attempts import Attempt
from factcrew.desk.store.results import SharedCache
from factcrew.documents import read_bytes
from factcrew.errors import InputError
from factcrew.extraction.draft import Draft
from factcrew.pipeline.inputs import Input
from factcrew.pipeline.options import Options
from factcrew.pipeline.resources import Resources
from factcrew.pipeline.run import Run
from factcrew.runtime.urls import is_url
from factcrew.schema import Event, Finding


def prepare(options: Options) -> Crew:
    """Loads the models and indexes the collection, so that bad settings stop a worker before it takes a run."""

    def tell(event: Event) -> None:
        if event.status != "started":
            log.info("%s%s", "warning: " * (event.status == "warning"), event.message)

    some_source = (("source.txt", b"A source."),)
    crew = Crew(
        with_sources=_disclosure(replace(options, uploads=some_source)) or "",
        without_sources=_without_sources(options),
        collection=[_public(source) for source in options.sources],
    )
    log.info(crew.with_sources)
    if crew.without_sources not in (None, crew.with_sources):
        log.info("For a draft without sources: %s", crew.without_sources)
    with Resources(replace(options, uploads=some_source), tell) as resources:
        resources.load()
    return crew


def _disclosure(options: Options) -> str | None:
    """None if there is no source, no web and no source named in the YAML."""
    events: list[Event] = []
    resources = Resources(replace(options, cache=False), events.append)
    resources.close()
    return (
        next(event.message for event in events if event.status == "started")
        if resources.has_evidence
        else None
    )


def _without_sources(options: Options) -> str | None:
    return _disclosure(replace(options, sources=()))


def _public(source: str) -> str:
    """A part of the collection by its own name, without the server's folders or a password."""
    if is_url(source):
        return re.sub(r"(?<=://)[^/]*@", "", source)
    return Path(source).expanduser().resolve().name


class Check:
    """The crew starts from the top after a crash, and finds every answer so far in the shared cache."""

    def __init__(self, attempt: Attempt, options: Options) -> None:
        self.attempt = attempt
        self._options = options
        self._run: Run | None = None
        self._progress = Progress()
        self._sections = 0
        self._finished: Counter[str] = Counter()

    def run(self) -> None:
        attempt, options = self.attempt, self._options
        draft, *uploads = attempt.files()
        sources = options.sources if attempt.uses_collection else ()
        if not (sources or uploads or _without_sources(options)):
            raise InputError(NO_SOURCES)
        document = read_bytes(draft.content, draft.name)
        chapters = Draft.chapters(document, heed_markers=True)
        self._sections = sum(bool(section) for chapter in chapters for section in chapter.sections)
        store = SharedCache(attempt.database, attempt.run_id, reuse=options.cache)
        self._run = Run(replace(options, sources=sources, uploads=tuple(uploads), store=store), self._record)
        report = self._run.check([Input(draft.name, document)])
        (checked,) = report.documents
        checked.warnings = [self.without_paths(warning) for warning in checked.warnings]
        checked.notes = {task: self.without_paths(text) for task, text in checked.notes.items()}
        checked.findings = [self._shown(finding) for finding in checked.findings]
        attempt.finish(report)

    def stop(self) -> None:
        if self._run:
            self._run.stop("the run was cancelled")

    def without_paths(self, text: str) -> str:
        for source in self._options.sources:
            path = Path(source).expanduser()
            if not is_url(source) and len(path.parts) > 1:
                text = re.sub(
                    rf"(?<![\w/.]){re.escape(str(path))}", _public(source).replace("\\", r"\\"), text
                )
        return text

    def _shown(self, finding: Finding) -> Finding:
        evidence = [
            cited.model_copy(update={"source": self.without_paths(cited.source)})
            for cited in finding.evidence
        ]
        return finding.model_copy(
            update={"evidence": evidence, "reasoning": self.without_paths(finding.reasoning)}
        )

    def _record(self, event: Event) -> None:
        if event.step != "setup":
            step = self._progress.steps[event.step]
            self._finished[event.step] += event.status == "finished"
            step.state = "finished" if self._finished[event.step] >= self._sections else "working"
            step.claims = event.done
        elif event.status == "started":
            self._progress.disclosure = event.message
        self.attempt.record(self._progress, event.finding and self._shown(event.finding))
