"""Examples from labelled public data. docs/accuracy.md credits the people who labelled it."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from random import Random
from typing import Any

from factcrew.entailment.premises import Line
from factcrew.entailment.selection import witnesses
from factcrew.handoffs import Passage
from factcrew.inference import Embedder
from factcrew.language.words import coverage
from training.examples import (
    CONTRADICTED,
    SUPPORTED,
    UNSTATED,
    Example,
    Label,
    example,
    lines_in,
    passages_in,
    roughly_ranked,
    statement_of,
)
from training.planting import planted

FITTED_CLAIMS = 450  # of SciFact and of FoolMeTwice; the rest are only ever scored
FITTED_WEB_CLAIMS = 153  # of Factcheck-Bench, up to the end of a document
_SAYS = {"supported": SUPPORTED, "unverifiable": UNSTATED, "contradicted": CONTRADICTED}
_STANCES = {"completely-support": SUPPORTED, "irrelevant": UNSTATED, "refute": CONTRADICTED}
_LONGEST = 350
_STRAY = 4.0  # log-odds behind the best line; more than in a check, to let in stray lines

Row = dict[str, Any]


class Public:
    def __init__(self, folder: Path, embedder: Embedder) -> None:
        self._folder = folder
        self._embedder = embedder

    def kinds(self) -> list[Iterator[Example]]:
        return [
            self._planted(),
            self._vitaminc(650),
            self._fm2(),
            self._web(),
            self._whole("scifact", self._rows("scifact/claims")[:FITTED_CLAIMS]),
            self._whole(
                "ragtruth", self._sample("ragtruth/train", supported=450, unverifiable=300, contradicted=150)
            ),
            self._whole(
                "defacto", self._sample("defacto/train", supported=100, unverifiable=100, contradicted=60)
            ),
            self._whole(
                "infotabs", self._sample("infotabs/train", supported=80, unverifiable=80, contradicted=80)
            ),
        ]

    def _rows(self, name: str) -> list[Row]:
        with (self._folder / f"{name}.jsonl").open(encoding="utf-8") as file:
            return list(map(json.loads, file))

    def _sample(self, name: str, seed: int = 0, **counts: int) -> list[Row]:
        rows = [row for row in self._rows(name) if 25 < len(row["claim"]) < _LONGEST]
        Random(seed).shuffle(rows)
        return [
            row
            for label, count in counts.items()
            for row in [one for one in rows if one["label"] == label][:count]
        ]

    def _lines(self, claim: str, passages: list[Passage]) -> list[Line]:
        return next(iter(witnesses([roughly_ranked(claim, passages, self._embedder)], _STRAY)), [])

    def _whole(self, kind: str, rows: list[Row]) -> Iterator[Example]:
        """Claims with one label, against what a check would read of their evidence."""
        for row in rows:
            if lines := self._lines(row["claim"], _evidence(row)):
                label = Label((0, len(row["claim"])), _SAYS[row["label"]])
                yield example(kind, str(row["group"]), lines, statement_of(row["claim"]), [label])

    def _fm2(self) -> Iterator[Example]:
        """With their evidence, and every other one with the nearest sentences of its page that are not evidence."""
        pages = defaultdict(list)
        for record in self._rows("fm2/corpus"):
            pages[record["title"]].append(record["text"])
        for number, row in enumerate(self._rows("fm2/claims")[:FITTED_CLAIMS]):
            others = [text for text in pages[row["group"]] if text not in row["evidence"]]
            others = sorted(others, key=lambda text: -coverage(row["claim"], text))[1:3]
            cases = [
                (row["evidence"] + others[: number % 2], _SAYS[row["label"]]),
                (others * (number % 2 == 0), UNSTATED),
            ]
            for texts, says in (case for case in cases if case[0]):
                lines = lines_in(passages_in("\n\n".join(sorted(texts)), title=row["group"]))
                yield example(
                    "fm2",
                    row["group"],
                    lines,
                    statement_of(row["claim"]),
                    [Label((0, len(row["claim"])), says)],
                )

    def _web(self) -> Iterator[Example]:
        """Factcheck-Bench's claims against one scraped passage at a time. Most are beside the point, so two of those do."""
        for row in self._rows("factcheck_bench/claims")[:FITTED_WEB_CLAIMS]:
            for stance, says in _STANCES.items():
                texts = [
                    text for text, own in zip(row["evidence"], row["stances"], strict=True) if own == stance
                ]
                for text in texts[: 2 if says == UNSTATED else None]:
                    if lines := self._lines(row["claim"], passages_in(text)):
                        label = Label((0, len(row["claim"])), says)
                        yield example("web", row["group"], lines, statement_of(row["claim"]), [label])

    def _vitaminc(self, count: int) -> Iterator[Example]:
        """Two claims on one page as one sentence, with evidence for one or both. A claim's twin shows the wrong words."""
        pages, true = defaultdict(list), {}
        for row in self._rows("vitaminc/train"):
            if len(row["evidence"][0]) < _LONGEST and not re.search(
                r"(?:more|less|fewer) than|over \d|under \d", row["claim"]
            ):
                pages[row["group"]].append(row)
                true |= (
                    {(row["case"], row["evidence"][0]): row["claim"]} if row["label"] == "supported" else {}
                )
        random, made = Random(0), 0
        for title in list(pages) * 3:
            pair = random.choices(pages[title], k=2)
            if coverage(pair[0]["evidence"][0], pair[1]["evidence"][0]) > 0.4 or (made := made + 1) > count:
                continue
            shown, sentence, labels = random.choice([pair, pair, pair[:1], pair[1:]]), "", []
            for row in pair:
                words = row["claim"].rstrip(".") + "," if row is pair[0] else f"and {row['claim']}"
                start, says = len(sentence), _SAYS[row["label"]] if row in shown else UNSTATED
                twin = true.get((row["case"], row["evidence"][0])) if says == CONTRADICTED else None
                wrong, right = (
                    _difference(row["claim"], twin, start + 4 * (row is pair[1])) if twin else (None, "")
                )
                labels.append(Label((start, start + len(words)), says, wrong, right))
                sentence += f"{words} "
            lines = lines_in(passages_in("\n\n".join(row["evidence"][0] for row in shown), title=title))
            yield example("vitaminc", title, lines, statement_of(sentence.strip()), labels)

    def _planted(self) -> Iterator[Example]:
        """Errors in true paraphrases, in tables' claims, and in the sentences of articles and abstracts themselves."""
        paraphrases = [
            *self._sample("defacto/train", 1, supported=350),
            *self._sample("ragtruth/train", 1, supported=300),
            *self._sample("infotabs/train", 1, supported=300),
        ]
        for row in paraphrases:
            yield from _with_error(row["claim"], self._lines(row["claim"], _evidence(row)), str(row["group"]))
        for row in [*self._rows("scifact/claims")[:150], *self._sample("defacto/train", 2, supported=200)]:
            lines, random = lines_in(_evidence(row)), Random(row["claim"])
            if places := [at for at, line in enumerate(lines) if 90 < len(line.text) < _LONGEST]:
                at, group = random.choice(places), str(row["group"])
                sentence, near = lines[at].text, lines[max(0, at - 1) : at + 2]
                yield from _with_error(sentence, near, group)
                # The sentences around it are on its subject and do not state it.
                if (rest := [line for line in near if line is not lines[at]]) and random.random() < 0.4:
                    yield example(
                        "planted", group, rest, statement_of(sentence), [Label((0, len(sentence)), UNSTATED)]
                    )


def _with_error(sentence: str, lines: list[Line], group: str) -> Iterator[Example]:
    random = Random(sentence)
    if edit := planted(sentence, " ".join(line.text for line in lines), random):
        start, end, new = edit
        wrong = sentence[:start] + new + sentence[end:]
        right = sentence[start:end] * (
            " not" not in new + sentence[start:end]
        )  # No quoted word mends a negation.
        label = Label((0, len(wrong)), CONTRADICTED, (start, start + len(new)), right)
        yield example("planted", group, lines, statement_of(wrong), [label])
        if random.random() < 0.35:
            yield example(
                "planted", group, lines, statement_of(sentence), [Label((0, len(sentence)), SUPPORTED)]
            )


def _evidence(row: Row) -> list[Passage]:
    title, _, rest = row["evidence"][0].partition("\n")
    if title == row["group"]:  # an infobox
        cells = (line.replace("|", "/").partition(": ") for line in rest.splitlines())
        return passages_in(
            f"# {title}\n\n| | |\n|-|-|\n" + "\n".join(f"| {key} | {value} |" for key, _, value in cells),
            "markdown",
        )
    return passages_in("\n\n".join(row["evidence"]))


def _difference(wrong: str, true: str, offset: int) -> tuple[tuple[int, int] | None, str]:
    """Where two wordings differ, if that is a few words, and what the true one has there."""
    one, other = (text.rstrip(".").split(" ") for text in (wrong, true))
    head = _shared(one, other)
    tail = _shared(one[head:][::-1], other[head:][::-1])
    old, new = (" ".join(words[head : len(words) - tail]) for words in (one, other))
    start = offset + len(" ".join([*one[:head], ""]))
    return (
        ((start, start + len(old)), new)
        if 0 < len(old.split()) <= 4 and len(new.split()) <= 4
        else (None, "")
    )


def _shared(one: list[str], other: list[str]) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one, other))))
