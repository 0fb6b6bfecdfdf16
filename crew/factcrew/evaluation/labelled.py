"""Labelled claims, checked against their own evidence or by retrieval; and sentences labelled as checkable."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from factcrew.documents import read_text
from factcrew.errors import InputError, encodable
from factcrew.evaluation.cases import judged
from factcrew.evaluation.drafts import score_drafts
from factcrew.evaluation.scores import NOT_A_CLAIM, UNSUPPORTED, Item, Scores, score
from factcrew.extraction.claim_lists import read_records, to_claim
from factcrew.handoffs import DraftClaim
from factcrew.pipeline.inputs import Input
from factcrew.pipeline.options import Options
from factcrew.pipeline.run import Run
from factcrew.runtime import OnEvent
from factcrew.schema import FLAGGED

_LABELS = ("supported", *FLAGGED, "unverifiable", UNSUPPORTED)
Records = list[tuple[int, Mapping[str, Any]]]


def score_labelled(path: Path, options: Options, on_event: OnEvent, limit: int | None = None) -> Scores:
    records = read_records(path)[:limit]
    if records and "sentences" in records[0][1]:
        return score_drafts(path, records, options, on_event)
    run = Run(replace(options, web=bool(options.web)), on_event)
    if records and "checkworthy" in records[0][1]:
        scores = _sentences(path, records, run)
    else:
        scores = _claims(path, records, run, retrieves=bool(options.sources or options.web))
    if run.interrupted:
        raise KeyboardInterrupt
    return scores


def _claims(path: Path, records: Records, run: Run, *, retrieves: bool) -> Scores:
    claims, items = [], []
    for number, (line, record) in enumerate(records, 1):
        claim, label = _in_context(to_claim(record, f"{path}:{line}", number), record), record.get("label")
        if label not in _LABELS:
            raise InputError(f'{path}:{line}: the "label" is {label!r}; make it one of {", ".join(_LABELS)}')
        if claim.given is None and not retrieves:
            raise InputError(
                f'{path}:{line}: the claim has no "evidence"; add it, or name sources with --sources'
            )
        # Given evidence would give the answer away when it is retrieval that is measured.
        claims.append(claim.model_copy(update={"given": None}) if retrieves else claim)
        items.append(Item(place=claim.id, text=claim.claim, expected=label, given=""))
    report = run.check([Input(str(path), claims=claims)])
    return score(
        str(path), list(map(judged, items, report.findings)), report.usage, coarse=True, claims=len(claims)
    )


def _in_context(claim: DraftClaim, record: Mapping[str, Any]) -> DraftClaim:
    """The local engine's claims are phrases, which mean little without their sentence and its headings."""
    sentence, headings = record.get("sentence"), record.get("headings")
    if isinstance(sentence, str) and claim.claim in sentence:
        claim.sentence = claim.statement = encodable(sentence)
        claim.offset = claim.sentence.index(claim.claim)
    if isinstance(headings, list):
        claim.headings = [encodable(str(name)) for name in headings]
    return claim


def _sentences(path: Path, records: Records, run: Run) -> Scores:
    """Each sentence is extracted as a draft of its own."""
    for line, record in records:
        if not str(record.get("sentence") or "").strip() or not isinstance(record.get("checkworthy"), bool):
            raise InputError(f'{path}:{line}: give a "sentence", and "checkworthy" as true or false')
    report = run.extract(
        [Input(f"{path}:{line}", read_text(str(record["sentence"]))) for line, record in records]
    )
    items = [
        Item(
            place=document.path,
            text=str(record["sentence"]),
            expected="claim" if record["checkworthy"] else NOT_A_CLAIM,
            given="claim" if document.findings else NOT_A_CLAIM,
        )
        for (_, record), document in zip(records, report.documents, strict=True)
    ]
    scores = score(str(path), items, report.usage, coarse=False)
    kept = scores.confusion.get("claim", {})
    recall = {"recall": round(kept.get("claim", 0) / sum(kept.values()), 4)} if kept else {}
    scores.figures = {"accuracy": scores.figures["exact"], **recall}
    return scores
