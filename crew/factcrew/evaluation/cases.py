"""Case folders: a draft, its sources, and the verdict expected for quoted stretches of it."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from factcrew.agents.jobs import Input
from factcrew.agents.run import Run
from factcrew.documents import decode, read_document
from factcrew.errors import InputError
from factcrew.evaluation.scores import NOT_A_CLAIM, Item, Scores, score
from factcrew.runtime import OnEvent
from factcrew.schema import Finding, Usage, Verdict
from factcrew.settings import Options

_EXPECTED = "expected.json"


class Entry(BaseModel):
    quote: str
    verdict: Verdict | Literal["not_a_claim"]


def score_cases(folders: list[Path], options: Options, on_event: OnEvent) -> Scores:
    cases = [path.parent for folder in folders for path in _find(folder)]
    loaded = [(case, *_load(case)) for case in cases]
    items: list[Item] = []
    usages: list[Usage] = []
    for case, given, entries in loaded:
        sources = (str(case / "sources"), *options.sources)
        run = Run(replace(options, sources=sources, web=bool(options.web)), on_event)
        report = run.check([given])
        if run.interrupted:
            raise KeyboardInterrupt
        usages.append(report.usage)
        items += [_item(case, entry, start, report.findings) for entry, start in entries]
    return score(", ".join(map(str, folders)), items, Usage.total(usages), coarse=False)


def _find(folder: Path) -> list[Path]:
    found = sorted(folder.rglob(_EXPECTED))
    if not found:
        raise InputError(
            f"{folder}: no case here; a case is a folder with document.md, sources/ and {_EXPECTED}"
        )
    return found


def _load(case: Path) -> tuple[Input, list[tuple[Entry, int]]]:
    """The draft, and each entry with its place in it."""
    expected, path = case / _EXPECTED, min(case.glob("document.*"), default=case / "document.md")
    document = read_document(path)
    try:
        entries = TypeAdapter(list[Entry]).validate_json(decode(expected.read_bytes(), str(expected)))
    except ValidationError as error:
        detail = error.errors()[0]
        raise InputError(
            f"{expected}: {detail['msg']} at {list(detail['loc'])}; write a list of objects with a quote and a verdict"
        ) from None
    for entry in entries:
        if (count := document.text.count(entry.quote)) != 1:
            raise InputError(
                f'{expected}: "{entry.quote}" occurs {count} times in {path.name}; quote what occurs once'
            )
    return Input(str(path), document, path), [(entry, document.text.index(entry.quote)) for entry in entries]


def _item(case: Path, entry: Entry, start: int, findings: list[Finding]) -> Item:
    end = start + len(entry.quote)

    def overlap(finding: Finding) -> float:
        span = finding.span
        return (
            (min(end, span.end) - max(start, span.start)) / (max(end, span.end) - min(start, span.start))
            if span
            else 0
        )

    item = Item(place=case.name, text=entry.quote, expected=entry.verdict, given=NOT_A_CLAIM)
    best = max(findings, key=overlap, default=None)
    return judged(item, best) if best and overlap(best) > 0 else item


def judged(item: Item, finding: Finding) -> Item:
    confidence = None if finding.verdict == "unchecked" else finding.confidence
    return item.model_copy(
        update={"given": finding.verdict, "confidence": confidence, "reasoning": finding.reasoning}
    )
