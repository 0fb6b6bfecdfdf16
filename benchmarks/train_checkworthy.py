"""Fits the model that tells checkable sentences from the rest.

    uv run --group training benchmarks/train_checkworthy.py DATA/claimify/train.jsonl

Claimify's sentences were labelled by Metropolitansky and Larson (ACL 2025; CDLA-Permissive-2.0). Their
citation marks give the label away, so they are removed. The other sentences are model-labelled.
"""

import json
import re
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from factcrew.documents import read_text
from factcrew.extraction import checkworthy
from factcrew.inference import Embedder

HERE = Path(__file__).parent
RECALL = 0.935
EDITORIAL_WEIGHT = 3


def claimify(path: Path) -> Iterator[tuple[str, bool, str]]:
    for line in path.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        text = checkworthy.without_citations(re.sub(r"\[\^\d+\^\]", "", row["sentence"]))
        if re.search(r"\w", text):
            yield " ".join(block.text for block in read_text(text).blocks), row["checkworthy"], row["group"]


def editorial() -> Iterator[tuple[str, bool, str]]:
    for line in (HERE / "editorial_sentences.txt").read_text(encoding="utf-8").splitlines():
        if line[0] != "#":
            yield line[2:], line[0] == "+", line
    for path in sorted(HERE.glob("cases/development/*/expected.json")):
        for entry in json.loads(path.read_text(encoding="utf-8")):
            if len(entry["quote"].split()) > 3 and "|" not in entry["quote"]:
                sentence = entry["quote"][0].upper() + entry["quote"][1:].rstrip(".") + "."
                yield sentence, entry["verdict"] != "not_a_claim", path.parent.name


def main() -> None:
    public = list(claimify(Path(sys.argv[1])))
    texts, labels, groups = zip(*public, *editorial(), strict=True)
    embedder = Embedder(checkworthy.EMBEDDING_MODEL)
    with ThreadPoolExecutor(2) as pool:
        rows = sparse.vstack(
            list(pool.map(lambda text: sparse.csr_matrix(checkworthy.features(text, embedder)), texts))
        )
    truth, is_public = np.array(labels), np.arange(len(texts)) < len(public)
    weights = np.where(is_public, 1, EDITORIAL_WEIGHT)
    model = LogisticRegression(C=3, max_iter=2000)
    scores = cross_val_predict(
        model,
        rows,
        truth,
        groups=groups,
        cv=GroupKFold(5),
        method="decision_function",
        params={"sample_weight": weights},
    )
    for index, text in enumerate(texts):
        if (settled := checkworthy.settled_by_form(text)) is not None:
            scores[index] = 10 if settled else -10
    threshold = np.quantile(scores[truth & is_public], 1 - RECALL)
    for name, part in (("Claimify", is_public), ("editorial", ~is_public)):
        kept = scores[part] > threshold
        print(
            f"{name}, cross-validated: accuracy {np.mean(kept == truth[part]):.3f}, recall {np.mean(kept[truth[part]]):.3f}"
        )
    model.fit(rows, truth, sample_weight=weights)
    np.savez_compressed(
        checkworthy.WEIGHTS, weights=model.coef_[0].astype(np.float16), bias=model.intercept_[0] - threshold
    )


if __name__ == "__main__":
    main()
