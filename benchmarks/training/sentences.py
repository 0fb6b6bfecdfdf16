"""Fits the linear models of factcrew.inference.sentences."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from factcrew.documents import read_text
from factcrew.inference import Embedder, sentences
from training import written

HERE = Path(__file__).parent
CLAIM_RECALL = 0.925  # of Claimify's checkable sentences
LEANING_RECALL = 0.7
JOINT_LEAN = 1.0  # in log-odds: a needless cut costs less than a true phrase that shares a flag
EDITORIAL_WEIGHT = 3
# The writers left such a sentence unmarked where its heading names the subject.
_PRONOUN = re.compile(r"(?:Its?|They|Their|He|His|She|Her) ")

Labelled = tuple[sentences.Signs, bool, str]  # with the group that it is left out in


def fit_sentences(claimify: Path, embedder: Embedder) -> None:
    own = [(document.name, one) for document in written.documents() for one in document.sentences]

    def signed(rows: Iterator[tuple[str, bool, str]]) -> list[Labelled]:
        return [(sentences.sentence_signs(text, embedder), label, group) for text, label, group in rows]

    public, editorial = signed(_claimify(claimify)), signed(_editorial())
    drafts = signed(
        (one.worded()[0], any(phrase.mark != "-" for phrase in one.phrases), name) for name, one in own
    )
    weights = (
        [1] * len(public)
        + [EDITORIAL_WEIGHT] * len(editorial)
        + [0.5 if label else 2 for _, label, _ in drafts]
    )
    leaning = [
        (signs, one.leans or bool(_PRONOUN.match(one.worded()[0])), name)
        for (signs, _, _), (name, one) in zip(drafts, own, strict=True)
    ]
    joints = []
    for name, one in own:
        text, starts = one.worded()
        words, signs = sentences.joint_signs(text, embedder)
        joints += [
            (between, word.start() in starts, name) for word, between in zip(words[1:], signs, strict=True)
        ]
    fitted = {
        "checkable": _fit("checkable", public + editorial + drafts, 3, CLAIM_RECALL, weights, len(public)),
        "leaning": _fit("leaning", leaning, 10, LEANING_RECALL),
        "joint": _fit("joint", joints, 20, shift=-JOINT_LEAN),
    }
    np.savez_compressed(sentences.WEIGHTS, **fitted, **fit_framing(embedder))


def fit_framing(embedder: Embedder) -> dict[str, NDArray[np.float16]]:
    """Whether a sentence denies the one before, doubts its own words or divides a whole; whether a heading asserts."""
    lines = (HERE / "framing_sentences.txt").read_text(encoding="utf-8").splitlines()
    marked = {mark: rest.split(" | ") for mark, _, rest in (line.partition(" ") for line in lines)}
    own = [one for document in written.documents() for one in document.sentences]
    marked["prose"] = [one.worded()[0] for one in own[::3]]
    marked["heading"] = sorted({one.heading for one in own if one.heading and len(one.heading.split()) < 4})
    signs = {text: sentences.sentence_signs(text, embedder) for texts in marked.values() for text in texts}
    rivals = {
        "denies": ("plain", "doubts", "prose"),
        "doubts": ("plain", "denies", "headline", "prose"),
        "headline": ("title", "heading"),
        "labels": ("tags",),
        "divides": ("overlaps",),
    }
    return {
        name: _fit(
            name,
            [(signs[text], mark == name, text) for mark in (name, *others) for text in marked[mark]],
            100,
        )
        for name, others in rivals.items()
    }


def _fit(
    name: str,
    rows: Sequence[Labelled],
    freedom: float,
    recall: float | None = None,
    weights: Sequence[float] | None = None,
    scored: int | None = None,
    shift: float = 0.0,
) -> NDArray[np.float16]:
    """With `recall`, the bias is moved to reach it on the first `scored` rows when they are left out."""
    signs, labels, groups = zip(*rows, strict=True)
    columns = np.concatenate([buckets for buckets, _ in signs])
    values = np.concatenate([[len(buckets) ** -0.5] * len(buckets) for buckets, _ in signs], dtype=np.float32)
    words = sparse.csr_matrix(
        (values, columns, np.cumsum([0, *(len(b) for b, _ in signs)])), (len(rows), sentences.BUCKETS)
    )
    table, truth = (
        sparse.hstack([words, sparse.csr_matrix(np.array([measures for _, measures in signs]))], "csr"),
        np.array(labels),
    )
    model = LogisticRegression(C=freedom, max_iter=300)
    if recall:
        options = {"groups": groups, "cv": GroupKFold(5), "params": {"sample_weight": weights}}
        scores = cross_val_predict(model, table, truth, method="decision_function", **options)[:scored]
        shift = np.quantile(scores[truth[:scored]], 1 - recall)
        print(
            f"{name}, cross-validated: accuracy {np.mean((scores > shift) == truth[:scored]):.3f} at recall {recall}"
        )
    model.fit(table, truth, sample_weight=weights)
    return np.array([*model.coef_[0], model.intercept_[0] - shift], np.float16)


def _claimify(path: Path) -> Iterator[tuple[str, bool, str]]:
    """Its citation marks give the label away, so they are removed."""
    for line in path.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        if re.search(r"\w", text := re.sub(r"\s*\[\^?\d+\^?\]", "", row["sentence"])):
            yield " ".join(block.text for block in read_text(text).blocks), row["checkworthy"], row["group"]


def _editorial() -> Iterator[tuple[str, bool, str]]:
    for line in (HERE / "editorial_sentences.txt").read_text(encoding="utf-8").splitlines():
        if line[0] != "#":
            yield line[2:], line[0] == "+", line
    for path in sorted(HERE.parent.glob("cases/development/*/expected.json")):
        for entry in json.loads(path.read_text(encoding="utf-8")):
            if len(entry["quote"].split()) > 3 and "|" not in entry["quote"]:
                sentence = entry["quote"][0].upper() + entry["quote"][1:].rstrip(".") + "."
                yield sentence, entry["verdict"] != "not_a_claim", path.parent.name
