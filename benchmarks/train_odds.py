"""Fits the weights that turn entailment scores and the fit of the evidence into chances.

    uv run --group training benchmarks/train_odds.py DATA

It uses the first 450 claims of SciFact (Wadden et al., 2020) and of FoolMeTwice (Eisenschlos et al., 2021), the
claims of Factcheck-Bench (Wang et al., 2023), and the development drafts.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from factcrew.agents.engine import Engine
from factcrew.agents.jobs import Input, Job
from factcrew.documents import read_document
from factcrew.extraction.claim_lists import read_records, to_claim
from factcrew.handoff import Dossier
from factcrew.judging import odds
from factcrew.judging.local import LocalJudge
from factcrew.schema import FLAGGED
from factcrew.settings import Options

FITTED = 450
RETRIEVED = {"scifact": True, "fm2": True, "factcheck_bench": False}
# FoolMeTwice has no unverifiable claims, so at full weight it would teach that silence means a verdict.
WEIGHTS = {"scifact": 1.0, "fm2": 0.6, "factcheck_bench": 1.0, "drafts": 2.0}

Example = tuple[str, odds.Signals, str]


def researched(given: Input, sources: list[Path]) -> tuple[LocalJudge, list[Dossier]]:
    engine = Engine(
        Options(sources=tuple(map(str, sources)), model="local", web=False), searches=bool(sources)
    )
    job = Job(engine, given)
    assert isinstance(engine.bench.judge, LocalJudge)
    return engine.bench.judge, job.research(job.extract(job.whole)).dossiers


def public(data: Path) -> Iterator[Example]:
    for name, retrieved in RETRIEVED.items():
        records = [record for _, record in read_records(data / name / "claims.jsonl")][:FITTED]
        claims = [
            to_claim({**record, "evidence": None} if retrieved else record, name, 0) for record in records
        ]
        judge, dossiers = researched(Input(name, claims=claims), [data / name / "corpus.jsonl"] * retrieved)
        for record, dossier in zip(records, dossiers, strict=True):
            if signals := judge.signals(dossier):
                yield name, signals, record["label"]


def drafts() -> Iterator[Example]:
    for expected in sorted(Path(__file__).parent.glob("cases/development/*/expected.json")):
        document = read_document(expected.with_name("document.md"))
        judge, dossiers = researched(Input(document.name, document), [expected.with_name("sources")])
        for entry in json.loads(expected.read_text(encoding="utf-8")):
            own = [one for one in dossiers if one.claim.span and entry["quote"] in one.claim.span.text]
            if len(own) == 1 and entry["verdict"] not in FLAGGED[1:] and (signals := judge.signals(own[0])):
                yield "drafts", signals, entry["verdict"].replace("not_a_claim", "unverifiable")


def main() -> None:
    names, signals, labels = zip(*public(Path(sys.argv[1])), *drafts(), strict=True)
    model = LogisticRegression(C=3, max_iter=2000)
    model.fit(
        [one.features() for one in signals],
        [odds.Odds._fields.index(label) for label in labels],
        [WEIGHTS[name] for name in names],
    )
    np.savez(odds.WEIGHTS, weights=np.column_stack([model.coef_, model.intercept_]))


if __name__ == "__main__":
    main()
