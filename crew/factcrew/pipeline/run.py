"""Checks whole documents: kicks the crew off once per section, a few at a time, and merges the results."""

import importlib
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from factcrew.pipeline.engine import Engine
from factcrew.pipeline.jobs import Input, Job, with_own_code
from factcrew.pipeline.options import Options
from factcrew.runtime import OnEvent
from factcrew.schema import ClaimsReport, DocumentClaims, Report

_SECTIONS_AT_ONCE = 3


class Run:
    """After Ctrl-C a run still returns its report, with `interrupted` set and the rest unchecked."""

    def __init__(self, options: Options, on_event: OnEvent | None = None) -> None:
        self.interrupted = False
        self._options = options
        self._on_event = on_event

    def check(self, inputs: Sequence[Input]) -> Report:
        documents = [
            job.report([finding for part in parts for finding in part], job.whole)
            for job, parts in self._outputs(inputs, extract_only=False)
        ]
        return Report(documents=documents, usage=self._engine.runtime.usage())

    def stop(self, reason: str) -> None:
        """From another thread: leaves the rest of a check that has begun unchecked."""
        if hasattr(self, "_engine"):
            self._engine.runtime.stop(reason)

    def extract(self, inputs: Sequence[Input]) -> ClaimsReport:
        documents = []
        for job, parts in self._outputs(inputs, extract_only=True):
            claims = [claim for part in parts for claim in part]
            brief, chapters = job.outline()
            documents.append(
                DocumentClaims(
                    path=job.name,
                    brief=brief,
                    chapters=chapters,
                    warnings=job.warnings(has_claims=bool(claims)),
                    findings=[claim.public() for claim in claims],
                    error=next((claim.failure for claim in claims if claim.failure), None),
                )
            )
        return ClaimsReport(documents=documents, usage=self._engine.runtime.usage())

    def _outputs(self, inputs: Sequence[Input], *, extract_only: bool) -> list[tuple[Job, list[Any]]]:
        """Each document's job, with the claims or findings of each of its sections."""
        self._engine = engine = Engine(
            with_own_code(self._options, inputs),
            self._on_event,
            extracts=any(given.document for given in inputs),
            judges=not extract_only,
            has_prose=not all(given.is_python for given in inputs),
            searches=any(
                given.document or any(claim.given is None for claim in given.claims) for given in inputs
            ),
        )
        engine.runtime.backdate(sum(given.seconds for given in inputs))
        pool = ThreadPoolExecutor(_SECTIONS_AT_ONCE, "factcrew-section")
        try:
            jobs = [Job(engine, given) for given in inputs]
            imported = threading.Event()
            loaded = pool.submit(_get_ready, engine, [] if extract_only else jobs[:1], imported)
            try:
                importlib.import_module("factcrew.agents.crew")
            finally:
                imported.set()
            loaded.result()
            engine.connect()
            first: list[Future[Any]] = []
            futures: list[list[Future[Any]]] = [[] for _ in jobs]
            for job, own in zip(jobs, futures, strict=True):
                for part in job.sections():
                    own.append(pool.submit(self._kick_off, job, part, extract_only, first))
                    # Local sections compete for the cores, which would hold back the first verdicts.
                    if engine.is_local and not first:
                        first = own[:1]
            self._await([future for own in futures for future in own])
            if engine.runtime.callback_error:
                raise engine.runtime.callback_error
            return [
                (job, [future.result() for future in own]) for job, own in zip(jobs, futures, strict=True)
            ]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
            engine.close()

    def _await(self, futures: list[Future[Any]]) -> None:
        try:
            wait(futures)
        except KeyboardInterrupt:
            self.interrupted = True
            self._engine.runtime.stop("the run was interrupted")
            wait(futures)

    def _kick_off(self, job: Job, section: range, extract_only: bool, after: list[Future[Any]]) -> Any:
        from factcrew.agents.crew import Assignment, build_crew, build_tasks, kick_off_quietly

        wait(after)
        if not extract_only and (reason := self._engine.runtime.stopped):
            return job.abandon(section, reason).findings
        tasks = build_tasks(self._engine.config, lambda inputs, text: Assignment(job, section))
        output = kick_off_quietly(build_crew(tasks[:1] if extract_only else tasks))
        return output.pydantic.claims if extract_only else output.pydantic.findings


def _get_ready(engine: Engine, jobs: list[Job], imported: threading.Event) -> None:
    """Importing CrewAI keeps one core busy for seconds. The other loads the models and warms the ranking cache."""
    engine.load()
    if engine.is_local:
        for job in jobs:
            job.warm(imported.is_set)
