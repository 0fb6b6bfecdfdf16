"""A file of whole drafts, each with its own sources and a label for each of its sentences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from factcrew.documents import read_text
from factcrew.errors import InputError
from factcrew.evaluation.cases import checked, judged, score_reports
from factcrew.evaluation.scores import NOT_A_CLAIM, Item, Scores
from factcrew.pipeline.inputs import Input
from factcrew.pipeline.options import Options
from factcrew.runtime import OnEvent
from factcrew.schema import WORST_FIRST, Finding, Verdict


class Sentence(BaseModel):
    start: int
    end: int
    label: Verdict | Literal["unsupported", "not_a_claim"]


class LabelledDraft(BaseModel):
    id: str | int = ""
    text: str
    sources: list[str]
    sentences: list[Sentence]


def score_drafts(
    path: Path, records: Sequence[tuple[int, Mapping[str, Any]]], options: Options, on_event: OnEvent
) -> Scores:
    drafts = [(f"{path}:{line}", _read(f"{path}:{line}", record)) for line, record in records]
    items, reports = [], []
    for place, draft in drafts:
        uploads = tuple(
            (f"source-{number}.txt", text.encode(errors="replace"))
            for number, text in enumerate(draft.sources, 1)
        )
        given = Input(place, read_text(draft.text, place))
        reports.append(checked(given, replace(options, uploads=uploads), on_event))
        items += [
            _item(str(draft.id or place), draft.text, sentence, reports[-1].findings)
            for sentence in draft.sentences
            if sentence.label != NOT_A_CLAIM
        ]
    return score_reports(str(path), items, reports, coarse=True)


def _read(place: str, record: Mapping[str, Any]) -> LabelledDraft:
    try:
        return LabelledDraft.model_validate(record)
    except ValidationError as error:
        detail = error.errors()[0]
        raise InputError(
            f'{place}: {detail["msg"]} at {list(detail["loc"])}; give the "text", its "sources" as texts, and '
            '"sentences" with a "start", an "end" and a "label" each'
        ) from None


def _item(place: str, text: str, sentence: Sentence, findings: list[Finding]) -> Item:
    """A sentence has the worst verdict of its claims."""
    item = Item(
        place=place, text=text[sentence.start : sentence.end], expected=sentence.label, given=NOT_A_CLAIM
    )
    own = [
        one
        for one in findings
        if one.span and one.span.start < sentence.end and sentence.start < one.span.end
    ]
    return judged(item, min(own, key=lambda finding: WORST_FIRST.index(finding.verdict))) if own else item
