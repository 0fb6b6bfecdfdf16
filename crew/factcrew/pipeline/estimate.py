"""What a check would cost, worked out from the drafts' sentences and the settings. No model is loaded or asked."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple, NoReturn

from pydantic import BaseModel

from factcrew.config.loading import load_config
from factcrew.config.specs import STAGES, Config
from factcrew.extraction.chat import BRIEF_CHARACTERS
from factcrew.extraction.draft import Draft, Sentence
from factcrew.llm.choosing import named
from factcrew.llm.exhibits import exhibits, shown
from factcrew.llm.prompts import fill
from factcrew.pipeline.inputs import Input
from factcrew.pipeline.options import Options
from factcrew.pipeline.sources import Reach, reach, with_knowledge, with_own_code
from factcrew.quantities.figures import find_figures
from factcrew.research import chat, grading, notebook
from factcrew.research.library import MOST_SHOWN_WHOLE, whole_characters
from factcrew.research.retrieval import PER_CLAIM, fits
from factcrew.research.source_index import SourceIndex
from factcrew.runtime import Runtime
from factcrew.runtime.urls import is_url
from factcrew.schema import Step
from factcrew.web.endpoints import search_model


class Case(NamedTuple):
    """How the model answers, which is what the cost turns on."""

    claims_per_word: float  # of prose; a sentence with a figure is a claim whatever the model says
    open_first: float  # the share of the claims that the trusted sources leave open at the first grading
    open_again: float  # the share of those that a second search leaves open too
    tool_steps: float  # the share of `max_iter` that one of these uses


_CASES = {"low": Case(0, 0, 0, 0), "expected": Case(1 / 12, 0.1, 0.3, 0.5), "high": Case(1 / 8, 1, 1, 1)}
# In characters. benchmarks/estimate.py compares the result with real counts.
_PER_TOKEN = 4
_ENVELOPE = 900  # a request's JSON, with its schema or its tools
_CLAIM = 110
_JUDGED_EVIDENCE = 2400  # for one claim, where neighbours share some
_REPLIES = {"brief": 250, "claims": 300, "plan": 120, "grade": 80, "investigate": 120, "verdict": 500}
_FULL = 0.85  # A paragraph's claims stay together, so the judge's calls are not full.


class Range(BaseModel):
    low: int
    expected: int
    high: int


class Estimate(BaseModel):
    drafts: int
    words: int
    models: dict[Step, str]
    claims: Range
    model_calls: Range
    prompt_tokens: Range
    completion_tokens: Range
    searches: Range
    notes: list[str]


def estimate(options: Options, inputs: Sequence[Input]) -> Estimate:
    config = load_config(options.config_dir)
    evidence = reach(with_knowledge(with_own_code(options, inputs), config), config)
    models = {
        step: named(options.model, getattr(config.agents, one.agent).llm) for step, one in STAGES.items()
    }
    chapters = [
        chapter
        for given in inputs
        if given.document and not given.is_python
        for chapter in Draft.chapters(given.document, heed_markers=given.heeds_markers)
        if chapter.sentences
    ]
    runtime = Runtime()
    chat_steps = {step for step, model in models.items() if model}
    costs = _Costs(config, evidence, chat_steps, _size_if_small(evidence.options, config, runtime))
    totals = {name: costs.of(chapters, case) for name, case in _CASES.items()}
    ranges = {
        what: Range(**{name: round(total[what]) for name, total in totals.items()})
        for what, field in Estimate.model_fields.items()
        if field.annotation is Range
    }
    return Estimate(
        drafts=len(inputs),
        words=sum(len(one.text.split()) for chapter in chapters for one in chapter.sentences),
        models={step: str(getattr(model, "model", model or "local")) for step, model in models.items()},
        notes=[*runtime.warnings, *_notes(config, evidence, ranges)],
        **ranges,
    )


def _notes(config: Config, evidence: Reach, ranges: dict[str, Range]) -> Iterator[str]:
    for what in ("model_calls", "searches"):
        limits = (getattr(one, what) for one in (evidence.options.limits, config.settings.limits))
        if (limit := next((one for one in limits if one is not None), math.inf)) < ranges[what].high:
            yield f"the run stops at its limit of {limit} {what.replace('_', ' ')}, and leaves the rest unchecked"
    if ranges["searches"].high and (model := search_model(config.settings.web)):
        yield f"each search also uses tokens of {model}, which are not counted here"
    if others := [*config.tasks.added, *evidence.added]:
        yield f"what you added is not counted: {', '.join(others)}"


def _size_if_small(options: Options, config: Config, runtime: Runtime) -> int | None:
    """The characters of the sources, if they would be sent whole. Addresses are not fetched, and count as long."""

    def unread(url: str) -> NoReturn:
        raise AssertionError(url)

    files = [source for source in options.sources if not is_url(source)]
    with closing(SourceIndex(files, unread, keep=options.cache, runtime=runtime)) as index:
        if options.uploads:
            index.attach(options.uploads, runtime.warn)
        every = index.every(MOST_SHOWN_WHOLE) if len(files) == len(options.sources) else None
        if every is None or not fits(index, every, whole_characters(config)):
            return None
        return len(shown(exhibits(index.passages(list(every)))))


class _Costs:
    """Follows a section through the stages, with the claims as a number."""

    def __init__(self, config: Config, evidence: Reach, chat_steps: set[Step], whole: int | None) -> None:
        self._config, self._evidence, self._chat_steps, self._whole = config, evidence, chat_steps, whole
        self._room = config.settings.chat.evidence_characters
        self._total: Counter[str] = Counter()

    def of(self, chapters: list[Draft], case: Case) -> Counter[str]:
        self._total = Counter()
        for chapter in chapters:
            opening = min(_characters(chapter.sentences), BRIEF_CHARACTERS * 2 // 3)
            self._ask("extract", "brief", 1, opening, 1)
            for section in chapter.sections:
                sentences = chapter.sentences[section.start : section.stop]
                claims, text = round(sum(_claims(one, case) for one in sentences)), _characters(sentences)
                self._add(claims=claims)
                self._ask("extract", "claims", 1, 1.3 * text, claims)
                self._research(claims, len(sentences), case)
                self._judge(claims, text, case)
        return self._total

    def _research(self, claims: int, sentences: int, case: Case) -> None:
        evidence, is_whole = self._evidence, self._whole is not None
        has_sources = bool(evidence.options.sources or evidence.options.uploads or evidence.added)
        unsettled = claims * (case.open_first if has_sources else 1)
        if "research" not in self._chat_steps:
            # The phrases of a sentence share a search. The local judge settles about half of them.
            share = min(1, 5 * case.open_first) if has_sources else 1
            self._add(searches=evidence.uses_web * min(claims, sentences) * share)
        elif evidence.uses_web or evidence.added or not is_whole:
            self._ask("research", "plan", math.ceil(claims / chat.CLAIMS_PER_PLAN), claims * _CLAIM, claims)
            self._grade(claims * has_sources, self._whole)
            self._grade(unsettled * (evidence.uses_web or not is_whole), None)
            last = unsettled * case.open_again
            steps = self._config.agents.evidence_search_researcher.max_iter * case.tool_steps
            # Each step of the round with tools carries what the steps before it found.
            calls, found = last * steps, notebook.SHOWN * (steps + 1) / 2
            self._ask("research", "investigate", calls, calls * (_CLAIM + found), calls)
            self._add(searches=evidence.uses_web * (unsettled + last + calls * case.tool_steps))

    def _grade(self, claims: float, most: int | None) -> None:
        calls = min(claims, math.ceil(claims / max(1, self._room // grading.PER_CLAIM)))
        passages = min(calls * (most or self._room), grading.PER_CLAIM * (claims + calls))
        self._ask("research", "grade", calls, claims * _CLAIM + passages, claims)

    def _judge(self, claims: int, text: int, case: Case) -> None:
        evidence = self._evidence
        if self._whole == 0 and not (evidence.uses_web or evidence.added):
            return
        calls = min(claims, math.ceil(claims / self._config.claims_per_call / _FULL))
        each = _JUDGED_EVIDENCE + case.open_first * (PER_CLAIM - _JUDGED_EVIDENCE)
        passages = claims * each
        if self._whole:
            passages = calls * self._whole + evidence.uses_web * case.open_first * passages
        self._ask(
            "judge", "verdict", calls, min(passages, calls * self._room) + text + 2 * claims * _CLAIM, claims
        )

    def _ask(self, step: Step, prompt: str, calls: float, filling: float, answers: float) -> None:
        """`filling` is the characters that all these calls put into the prompt's slots."""
        if step in self._chat_steps and calls:
            agent, task = (
                getattr(self._config.agents, STAGES[step].agent),
                getattr(self._config.tasks, STAGES[step].task),
            )
            wording = fill(task.prompts.system + getattr(task.prompts, prompt), dict(agent) | dict(task))
            self._add(
                model_calls=calls,
                prompt_tokens=(calls * (len(wording) + _ENVELOPE) + filling) / _PER_TOKEN,
                completion_tokens=answers * _REPLIES[prompt] / _PER_TOKEN,
            )

    def _add(self, **amounts: float) -> None:
        self._total.update(amounts)


def _claims(sentence: Sentence, case: Case) -> float:
    has_figure = any(map(str.isdigit, "".join(one.text for one in find_figures(sentence.text))))
    if cells := sentence.block.cells:
        return sum(bool(cell.text) for cell in cells[1:]) if case.claims_per_word else has_figure
    return max(has_figure, case.claims_per_word * len(sentence.text.split()))


def _characters(sentences: Sequence[Sentence]) -> int:
    return sum(len(one.text) + 1 for one in sentences)
