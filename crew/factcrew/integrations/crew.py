"""The crew itself, for those who kick it off, change it, or add its tasks to a crew of their own."""

import weakref
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from typing_extensions import Unpack

from factcrew.api import validate
from factcrew.config.loading import load_config
from factcrew.config.specs import STAGES
from factcrew.errors import InputError
from factcrew.pipeline.drafts import OpenDraft
from factcrew.pipeline.inputs import Input, file_input, text_input
from factcrew.pipeline.models import Models
from factcrew.pipeline.options import Keywords, Options
from factcrew.pipeline.resources import Resources
from factcrew.pipeline.run import Stages

if TYPE_CHECKING:
    from crewai import BaseLLM, Crew, Task

    from factcrew.agents.stages import Kickoff


class FactCheckCrew:
    """With `store_outputs`, CrewAI keeps the last kickoff on disk, the draft included, for `replay`."""

    def __init__(self, *, store_outputs: bool | None = None, **keywords: Unpack[Keywords]) -> None:
        self._options = Options.of(validate(keywords))
        self._on_event = keywords.get("on_event")
        self._config = load_config(self._options.config_dir)
        self._stores = self._config.settings.store_outputs if store_outputs is None else store_outputs

    def crew(self) -> "Crew":
        """Kick it off with `inputs={"document": path}` or `{"text": ...}`; the judge's `pydantic` is the report."""
        from factcrew.agents.crew import build_crew

        return build_crew(self._config, self._llms(), self._begin, store_outputs=self._stores)

    def tasks(self, after: "Task") -> "list[Task]":
        """The tasks, to follow `after` in another sequential crew and check its output."""
        from factcrew.agents.crew import build_team

        return build_team(self._config, self._llms(), self._begin, after)[1]

    def _llms(self) -> "dict[str, BaseLLM]":
        return Models(self._config, self._options.model, list(STAGES)).llms

    def _begin(self, kickoff: "Kickoff") -> Stages:
        from factcrew.agents import keys
        from factcrew.agents.changes import changes
        from factcrew.agents.crew import FactCrew
        from factcrew.agents.watchers import watchers

        given, changed = _draft(kickoff), changes(self._config, kickoff)
        # To a host's crew, an input of this name may mean something else.
        more = Options.of(
            {"sources": kickoff.inputs.get("sources") or ()} if isinstance(kickoff.crew, FactCrew) else {}
        )
        options = replace(
            self._options,
            model=None,  # Each agent has its own by now.
            sources=tuple(dict.fromkeys((*self._options.sources, *more.sources))),
            knowledge=(*self._options.knowledge, *more.knowledge, *changed.knowledge),
            evidence_sources=(*self._options.evidence_sources, *more.evidence_sources),
            tools=tuple(changed.tools),
            watchers=watchers(kickoff.crew),
        )
        stages = _WholeDraft(Resources(options, self._on_event, [given], config=changed.config), given)
        for warning in (*keys.check(self._config), *changed.warnings):
            stages.resources.runtime.warn(warning)
        return stages


class _WholeDraft(Stages):
    """A kickoff that is a run of its own."""

    def __init__(self, resources: Resources, given: Input) -> None:
        # If a task of the user's raises, the judge never comes to close them.
        self._close = weakref.finalize(self, resources.close)
        draft = OpenDraft(given, resources)
        resources.load()
        super().__init__(resources, draft, draft.whole)

    def close(self) -> None:
        self._close()


def _draft(kickoff: "Kickoff") -> Input:
    from factcrew.agents.crew import TEXT

    first, inputs = kickoff.tasks.get("extract"), kickoff.inputs
    before: Any = (
        first.context[0].output if first and isinstance(first.context, list) and first.context else None
    )
    if before:
        return replace(
            text_input(before.raw), heeds_markers=False
        )  # A writer could switch its own check off.
    document = inputs.get("document", TEXT)
    if (document != TEXT) == ("text" in inputs):
        raise InputError('kickoff needs one draft: give inputs={"document": path} or inputs={"text": "..."}')
    return text_input(inputs["text"]) if document == TEXT else file_input(document)
