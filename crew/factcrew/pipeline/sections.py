"""Kicks the crew off for a few sections at a time, and accounts for any that fails or is never started."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Any, NamedTuple

from factcrew.errors import FactcrewError
from factcrew.handoffs import DraftClaim
from factcrew.judging.findings import unchecked
from factcrew.runtime import redact
from factcrew.schema import Finding

if TYPE_CHECKING:
    from factcrew.pipeline.resources import Resources
    from factcrew.pipeline.run import Stages

_AT_ONCE = 3
_POLL = 0.2  # On Windows, Ctrl-C cannot interrupt a wait that has no end.


class Outcome(NamedTuple):
    claims: list[DraftClaim]
    findings: list[Finding]
    notes: dict[str, str] = {}  # what the tasks that the user added wrote
    error: str | None = None


def kick_off(stages: Stages, *, extract_only: bool) -> Outcome:
    from factcrew.agents import workarounds
    from factcrew.agents.crew import build_crew

    resources, draft = stages.resources, stages.draft
    config, runtime, stores = resources.config, resources.runtime, resources.options.store_outputs
    if runtime.stopped and not extract_only:
        return _abandoned(stages, runtime.stopped)
    crew = build_crew(
        config, resources.models.llms, lambda _: stages, store_outputs=stores, extract_only=extract_only
    )
    if config.tasks.added:
        crew.task_callback = lambda _: runtime.proceed()
    try:
        inputs = draft.inputs(resources.options.sources if stores else None)
        workarounds.kick_off_apart(crew, inputs, quietly=not config.is_verbose)
    except Exception as error:
        task = next((task for task in crew.tasks if task.start_time and not task.output), None)
        problem = (
            str(error) if isinstance(error, FactcrewError) else redact(" ".join(str(error).split())[:300])
        )
        reason = f"{f'the task {task.name}' if task else 'the crew'} did not finish: {problem.rstrip('.')}"
        outcome = _abandoned(stages, reason) if stages.findings is None else Outcome([], stages.findings)
        return outcome._replace(error=reason)
    notes = {
        str(one.name): one.output.raw for one in crew.tasks if one.name in config.tasks.added and one.output
    }
    # What a task hands on to a stage is no note for a person.
    notes = {name: text for name, text in notes.items() if f'"{draft.digest}"' not in text}
    return Outcome(stages.claims or [], stages.findings or [], notes)


def _abandoned(stages: Stages, reason: str) -> Outcome:
    claims = stages.draft.unread(stages.section, reason) if stages.claims is None else stages.claims
    return Outcome(claims, [unchecked(claim, reason) for claim in claims])


def side_by_side(
    work: Callable[[Stages], Outcome], drafts: Sequence[Sequence[Stages]], resources: Resources
) -> tuple[list[list[Outcome]], bool]:
    """The outcomes by draft and section, and whether Ctrl-C cut them short."""

    def after(first: list[Future[Any]], stages: Stages) -> Outcome:
        wait(first)
        return work(stages)

    # Whole drafts take turns, as their tasks may log, ask a person or write to one file.
    pool = ThreadPoolExecutor(1 if resources.takes_drafts_whole else _AT_ONCE, "factcrew-section")
    futures: list[Future[Outcome]] = []
    interrupted = False
    try:
        for stages in (one for own in drafts for one in own):
            # Local sections compete for the cores, which would hold back the first verdicts.
            futures.append(pool.submit(after, futures[:1] if resources.models.are_local else [], stages))
        try:
            _await(futures)
        except KeyboardInterrupt:
            interrupted = True
            resources.runtime.stop("the run was interrupted")
            _await(futures)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    if resources.runtime.callback_error:
        raise resources.runtime.callback_error
    results = (future.result() for future in futures)
    return [[next(results) for _ in own] for own in drafts], interrupted


def _await(futures: list[Future[Outcome]]) -> None:
    for future in futures:
        while not wait([future], _POLL).done:
            pass
