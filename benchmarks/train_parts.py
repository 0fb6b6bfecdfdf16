"""Fits the network that tells a sentence's parts, and writes it into the package.

    uv run --group training benchmarks/train_parts.py DATA

DATA is as for train.py, but only its text is used. It takes about an hour on two cores.
"""

import json
import re
import sys
from pathlib import Path
from random import Random

from training import written
from training.marked import Marked, agreement, marked_sentences
from training.splicing import spliced
from training.tagger import fit_tagger
from training.teacher import Teacher

from factcrew.documents.sentences import split_sentences
from factcrew.inference import parts

PUBLIC = {"defacto": 14000, "vitaminc": 7000, "ragtruth": 3500, "claimify": 3500}  # sentences from each
SPLICED = 10000
REPEATS = 3  # of a sentence that was marked by its writer


def unmarked_sentences(data: Path) -> list[str]:
    found = {one.worded()[0] for document in written.documents() for one in document.sentences}
    for name, count in PUBLIC.items():
        rows = map(json.loads, (data / name / "train.jsonl").read_text(encoding="utf-8").splitlines())
        texts = {text for row in rows for text in row.get("evidence") or [row.get("sentence", "")]}
        lines = {re.sub(r"\s*\[\^?\d+\^?\]|\*\*", "", line) for text in texts for line in text.splitlines()}
        own = {line[start:end] for line in lines for start, end in split_sentences(line)}
        fitting = sorted(
            one for one in own if 8 <= len(one.split()) <= 60 and re.fullmatch(r"[\"“A-Z][^{}|]*", one)
        )
        found.update(Random(0).sample(fitting, min(count, len(fitting))))
    return sorted(found, key=lambda one: (len(one), one))


def main(data: Path) -> None:
    marked = marked_sentences()
    held_out, seen = marked[::10], [one for at, one in enumerate(marked) if at % 10]
    teacher = Teacher(seen)
    print("The teacher has", agreement(held_out, list(teacher.mark([one.text for one in held_out]))))
    taught = list(teacher.mark(unmarked_sentences(data)))
    fit_tagger([*taught, *spliced(seen, taught, SPLICED), *seen * REPEATS]).save()
    found = [Marked(one.text, parts.likeliest(parts.scores_of(one.text))) for one in held_out]
    print("The network has", agreement(held_out, found))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
