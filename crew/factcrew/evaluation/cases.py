"""Case folders: a draft, its sources, and the verdict expected for quoted stretches of it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from factcrew.documents import decode, read_document
from factcrew.errors import InputError
from factcrew.evaluation.scores import NOT_A_CLAIM, Item, Scores, score
from factcrew.handoffs import DraftClaim, Passage
from factcrew.llm import exhibits
from factcrew.pipeline.inputs import Input
from factcrew.pipeline.options import Options
from factcrew.pipeline.run import Run
from factcrew.runtime import OnEvent
from factcrew.schema import Finding, Report, Usage, Verdict

_EXPECTED = "expected.json"


class Entry(BaseModel):
    quote: str
    verdict: Verdict | Literal["not_a_claim"]
    evidence: list[str] | None = None  # words of what decides it; the checker never sees them


def score_cases(
    folders: list[Path], options: Options, on_event: OnEvent, *, own_sources: bool = True
) -> Scores:
    """Without `own_sources`, a case's sources are left for the web to find."""
    cases = [path.parent for folder in folders for path in _find(folder)]
    loaded = [(case, *_load(case)) for case in cases]
    items: list[Item] = []
    reports: list[Report] = []
    shown: dict[str, list[Passage]] = {}

    def note(claim: DraftClaim, passages: list[Passage]) -> None:
        shown[claim.id] = passages

    for case, given, entries in loaded:
        shown.clear()
        sources = (str(case / "sources"), *options.sources) if own_sources else options.sources
        reports.append(checked(given, replace(options, sources=sources, on_evidence=note), on_event))
        items += [_item(case, entry, start, reports[-1].findings, shown) for entry, start in entries]
    return score_reports(", ".join(map(str, folders)), items, reports, coarse=False)


def checked(given: Input, options: Options, on_event: OnEvent) -> Report:
    run = Run(replace(options, web=bool(options.web)), on_event)
    report = run.check([given])
    if run.interrupted:
        raise KeyboardInterrupt
    return report


def score_reports(data: str, items: list[Item], reports: list[Report], *, coarse: bool) -> Scores:
    usage = Usage.total([report.usage for report in reports])
    return score(data, items, usage, coarse=coarse, claims=sum(len(report.findings) for report in reports))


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


def _item(
    case: Path, entry: Entry, start: int, findings: list[Finding], shown: dict[str, list[Passage]]
) -> Item:
    end = start + len(entry.quote)

    def overlap(finding: Finding) -> float:
        span = finding.span
        return (
            (min(end, span.end) - max(start, span.start)) / (max(end, span.end) - min(start, span.start))
            if span
            else 0
        )

    item = Item(place=case.name, text=entry.quote, expected=entry.verdict, given=NOT_A_CLAIM)
    best = max((finding for finding in findings if overlap(finding) > 0), key=overlap, default=None)
    if entry.evidence:
        item.evidence_shown = bool(best and holds(shown.get(best.id, []), entry.evidence[0]))
    return judged(item, best) if best else item


def holds(passages: list[Passage], words: str) -> bool:
    """Whether the words are in the passages as a judge is shown them, in order and with only punctuation between."""
    return _spelled(words) in _spelled(exhibits.shown(exhibits.exhibits(passages)))


def _spelled(text: str) -> str:
    return " ".join(["", *re.findall(r"[^\W_]+", text.lower()), ""])


def judged(item: Item, finding: Finding) -> Item:
    confidence = None if finding.verdict == "unchecked" else finding.confidence
    return item.model_copy(
        update={"given": finding.verdict, "confidence": confidence, "reasoning": finding.reasoning}
    )
