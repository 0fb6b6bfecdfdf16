"""The pinned models in 8 bits against 32, on this processor: their speed, and how often they agree.

uv run benchmarks/precision.py CLAIMS.jsonl [COUNT]    # labelled claims with their evidence
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from factcrew.entailment import network
from factcrew.entailment.premises import Statement
from factcrew.inference import Embedder, Entailment, Reranker
from factcrew.inference.pins import EMBEDDING_MODEL, JUDGE_MODEL
from factcrew.inference.store import BITS

RIVALS = 4


def verdicts(pairs: list[tuple[str, str]]) -> Callable[[], list[int]]:
    (model := Entailment(JUDGE_MODEL)).load()
    statements = [(premise, Statement(claim, 0, 0, len(claim))) for premise, claim in pairs]
    return lambda: [
        int(network.opinion(network.read_pair(model, *one), *one).odds.argmax()) for one in statements
    ]


def reranked(pairs: list[tuple[str, str]]) -> Callable[[], list[int]]:
    (model := Reranker("cross-encoder/ms-marco-MiniLM-L6-v2")).load()
    return lambda: _best(pairs, model.relevance)


def nearest(pairs: list[tuple[str, str]]) -> Callable[[], list[int]]:
    (model := Embedder(EMBEDDING_MODEL)).load()
    return lambda: _best(pairs, lambda claim, premise: model.similarities(claim, [premise])[0])


def _best(pairs: list[tuple[str, str]], score: Callable[[str, str], float]) -> list[int]:
    """Each claim's best among other claims' evidence, since its own would win in any precision."""
    return [
        int(np.argmax([score(claim, pairs[at - by][0]) for by in range(1, RIVALS + 1)]))
        for at, (_, claim) in enumerate(pairs)
    ]


def main(path: Path, count: int) -> None:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines()[-count:])
    pairs = [(" ".join(row["evidence"]), row["claim"]) for row in rows]
    for job in (verdicts, reranked, nearest):
        answers, seconds = [], []
        for bits in ("32", "8"):
            os.environ[BITS] = bits
            run, start = job(pairs), time.process_time()
            answers.append(run())
            seconds.append(time.process_time() - start)
        same = np.equal(*answers).sum()
        print(
            f"{job.__name__}: {seconds[0] / seconds[1]:.1f} times as fast, the same for {same} of {len(pairs)}"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 60)
