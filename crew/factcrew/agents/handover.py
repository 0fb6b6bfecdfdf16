"""Finds a stage's input among the outputs of the tasks before it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import dropwhile, takewhile
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ValidationError

from factcrew.errors import ConfigError
from factcrew.handoffs import ClaimList, Research
from factcrew.handoffs.accounting import with_changed_claims, with_changed_evidence

if TYPE_CHECKING:
    from crewai import Task

    from factcrew.agents.stages import StageTask

Output = TypeVar("Output", ClaimList, Research)

_CHANGES: dict[type, Callable[[Any, Any, str], Any]] = {
    ClaimList: with_changed_claims,
    Research: with_changed_evidence,
}


def handed_over(
    kind: type[Output],
    stage: StageTask | None,
    task: Task,
    every: Sequence[Task],
    warn: Callable[[str], None],
) -> Output:
    """The output of `stage`, with what its guardrails and the tasks between it and `task` have changed."""
    if not stage or not stage.output:
        raise ConfigError(
            f"{task.name} needs the stage before it; keep factcrew's three tasks, in their order"
        )
    output, written = stage.output, stage._written or stage.output.raw
    is_watched = stage.guardrail or stage.guardrails or stage.callback
    if isinstance(output.pydantic, kind) and output.raw == written and not is_watched:
        handed = output.pydantic
    else:
        handed = kind.model_validate_json(written)
        edited = (
            output.pydantic if isinstance(output.pydantic, kind) and output.raw == written else output.raw
        )
        handed = _changed(handed, edited, f"the guardrail of {stage.name}", warn)
    between = list(takewhile(lambda one: one is not task, dropwhile(lambda one: one is not stage, every)))[1:]
    for other in between or (task.context if isinstance(task.context, list) else ()):
        # Prose is a note for people, and changes nothing.
        if other is not stage and other.output and "{" in other.output.raw:
            handed = _changed(handed, other.output.raw, f"the task {other.name or 'before'}", warn)
    return handed


def _changed(own: Output, edited: Output | str, by: str, warn: Callable[[str], None]) -> Output:
    kind = type(own)
    if isinstance(edited, str):
        try:
            edited = kind.model_validate_json(edited[edited.find("{") : edited.rfind("}") + 1])
        except ValidationError as error:
            detail = error.errors()[0]
            why = f"{'.'.join(map(str, detail['loc']))} {detail['msg'].lower()}".strip()
            warn(
                f"{by} did not hand on JSON of the shape that it was given ({why}), so its output changes nothing"
            )
            return own
    changed: Output = _CHANGES[kind](own, edited, by)
    return changed
