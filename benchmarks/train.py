"""Fits all of the local engine's weights, and writes them into the package.

    uv run --group training benchmarks/train.py DATA CASES STATES

DATA holds the labelled public data that docs/accuracy.md credits, and CASES real drafts as `factcrew eval` reads
them. STATES is a folder for 16 GB of the frozen model's states. Filling it takes about an hour on two cores, and a
second run takes about 10.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path

import numpy as np
from training import drafts, written
from training.examples import from_written
from training.network import Item, fit_network, fit_pointer
from training.public import Public
from training.sentences import fit_sentences
from training.states import StoredEntailment

from factcrew.entailment import network
from factcrew.entailment.ranking import Ranker
from factcrew.entailment.reading import Reader, Reading
from factcrew.entailment.selection import Examination
from factcrew.inference import Embedder
from factcrew.inference.encoder import CORES
from factcrew.inference.pins import EMBEDDING_MODEL


def train_judge(data: Path, embedder: Embedder, model: StoredEntailment) -> None:
    kinds = [
        *(from_written(one, embedder) for one in written.documents("judge")),
        *Public(data, embedder).kinds(),
    ]
    with ThreadPoolExecutor(CORES) as pool:
        examples = [one for own in pool.map(list, kinds) for one in own if one.labels]
        items = [item for item in pool.map(lambda one: Item.of(one, model), examples) if len(item.says)]
    print(f"{len(items)} pairs, with {sum(len(item.says) for item in items)} labelled phrases")
    fitted = fit_network(items)
    save(fitted.arrays() | fit_pointer(examples, model, fitted))


def calibrate(cases: Path, embedder: Embedder, model: StoredEntailment) -> None:
    with ThreadPoolExecutor(CORES) as pool:
        folders = [path.parent for path in sorted(cases.glob("*/expected.json"))]
        phrases = [
            one
            for own in pool.map(lambda case: list(drafts.phrases_of(case, embedder)), folders)
            for one in own
        ]
        phrases, uncalibrated = (
            [one for one in phrases if one.passages],
            dict.fromkeys(drafts.STANCES, np.array([1, 0])),
        )
        save(network.weights() | drafts.fit_lines(phrases, embedder) | uncalibrated)

        def most_telling(phrase: drafts.Phrase) -> Reading:
            examination = Examination(
                Ranker(embedder, phrase.passages), Reader(model, lambda: None), phrase.sentence
            )
            return min(examination.readings(phrase.statement), key=lambda one: one.chances["context"])

        sentences = [list(own) for _, own in groupby(phrases, lambda one: one.statement.text)]
        readings = [
            one for own in pool.map(lambda own: list(map(most_telling, own)), sentences) for one in own
        ]
    drafts.print_thresholds(readings, phrases)
    save(network.weights() | drafts.fit_confidence(readings, phrases))


def save(arrays: dict[str, np.ndarray]) -> None:
    np.savez_compressed(network.WEIGHTS, **{name: array.astype(np.float16) for name, array in arrays.items()})
    network.weights.cache_clear()


def main(data: Path, cases: Path, states: Path) -> None:
    embedder, model = Embedder(EMBEDDING_MODEL, print), StoredEntailment(states)
    fit_sentences(data / "claimify" / "train.jsonl", embedder)
    train_judge(data, embedder, model)
    calibrate(cases, embedder, model)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
