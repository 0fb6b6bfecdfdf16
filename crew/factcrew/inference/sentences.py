"""What a sentence's own words tell, each by a linear model over its embedding and its words.

benchmarks/train.py fits them.
"""

import re
import zlib
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factcrew.config.thresholds import LONGEST_DENIAL, LONGEST_PHRASE, SHORTEST_PHRASE
from factcrew.errors import ModelError
from factcrew.inference import Embedder
from factcrew.inference.pins import EMBEDDING_MODEL
from factcrew.language.words import AUXILIARIES, lemmas
from factcrew.quantities.figures import NAMING, find_figures

WEIGHTS = Path(__file__).with_name("sentences.npz")
BUCKETS = 2**14
_CITATION = re.compile(r"\[\^?\d+\^?\]|\[[1-9]\d?(?: ?[,;–-] ?\d\d?)+\]")
_TURN = re.compile(r"[,—]? ?\b(?:but|yet|whereas|when in)\b|;")
_WORD = re.compile(r"(?:`[^`]*`|[^\s—])+—?|—")

Signs = tuple[
    list[int], NDArray[np.floating[Any]]
]  # the buckets of the words that are there, and the measures


def without_citations(text: str) -> str:
    """Of the same length, so that places in it hold."""
    return _CITATION.sub(lambda mark: " " * len(mark[0]), text)


def is_checkable(text: str, embedder: Embedder) -> bool:
    """Whether evidence could settle it, as it could not an opinion, advice or a question."""
    return (
        " " in text
        and not re.search(r"\?\W*$", text)
        and _score("checkable", sentence_signs(text, embedder)) > 0
    )


def leans_back(text: str, embedder: Embedder) -> bool:
    """Whether it needs the sentence before to be understood."""
    return _score("leaning", sentence_signs(text, embedder)) > 0


def is_denial(text: str, embedder: Embedder) -> bool:
    """Whether all it says is that the sentence before is untrue."""
    return len(text.split()) <= LONGEST_DENIAL and _score("denies", sentence_signs(text, embedder)) > 0


def myth_label(text: str, embedder: Embedder) -> int:
    """The length of an opening such as "Myth 2: ", which marks the rest as untrue."""
    label = re.match(r"([A-Z][A-Za-z]+(?: [A-Za-z]+)?)(?: #?\d+)?(?::| [—–-]) (?=\S+ \S)", text)
    return (
        label.end()
        if label and _score("labels", sentence_signs(f"{label[1].capitalize()}:", embedder)) > 0
        else 0
    )


def doubted(text: str, embedder: Embedder) -> int:
    """How many of its first characters give a myth or a mistaken belief, which its author does not assert."""
    if myth_label(text, embedder):
        return len(text)
    turn = _TURN.search(text, 1)
    end = turn.start() if turn else len(text)
    return end * any(_score("doubts", sentence_signs(part, embedder)) > 0 for part in {text, text[:end]})


def divides_a_whole(text: str, embedder: Embedder) -> bool:
    """Whether its percentages are parts of one whole, and cannot overlap as the answers to a survey can."""
    return _score("divides", sentence_signs(text, embedder)) > 0


def is_headline(heading: str, embedder: Embedder) -> bool:
    """Whether a heading asserts something, and does not merely name a subject."""
    words = re.findall("[a-z]+", heading.lower())
    has_verb = any(
        word in AUXILIARIES or ("VERB" in lemmas(word) and not word.endswith("ing")) for word in words[1:]
    )
    could_assert = has_verb or any(one.kind not in NAMING for one in find_figures(heading))
    is_long_enough = len(heading.split()) >= SHORTEST_PHRASE and not heading.endswith("?")
    return could_assert and is_long_enough and _score("headline", sentence_signs(heading, embedder)) > 0


@lru_cache(maxsize=1024)
def phrases(text: str, embedder: Embedder) -> list[tuple[int, int]]:
    """The stretches that each assert one thing. Every word is in one."""
    words, signs = joint_signs(text, embedder)
    scores, cuts = [_score("joint", one) for one in signs], [0, len(words)]
    figures = find_figures(text)
    joints = [
        at
        for at, word in enumerate(words)
        if at and not any(one.start < word.start() < one.end for one in figures)
    ]
    for at in sorted(joints, key=lambda at: -scores[at - 1]):
        before, after = max(cut for cut in cuts if cut < at), min(cut for cut in cuts if cut > at)
        if min(at - before, after - at) >= SHORTEST_PHRASE and (
            scores[at - 1] > 0 or after - before > LONGEST_PHRASE
        ):
            cuts.append(at)
    stretches = (
        (words[first].start(), words[last - 1].end()) for first, last in pairwise(sorted(cuts)) if words
    )
    return [(start, start + max(1, len(text[start:end].rstrip(",;— ")))) for start, end in stretches]


@lru_cache(maxsize=256)
def sentence_signs(text: str, embedder: Embedder) -> Signs:
    text = re.sub(r" (?=[.,;:](?: |$))", "", " ".join(without_citations(text).split()))
    words = ["^", *re.findall(r"\w+|[^\w\s]", _plain(text)), "$"]
    grams = [*words, *map(" ".join, pairwise(words)), *(f"opens {word}" for word in words[1:5])]
    figures = [one for one in find_figures(text) if one.unit or re.search(r"\d", one.text)]
    capitals = len(re.findall(r"(?<= )[A-Z`]\w", text))
    shape = bool(figures), capitals > 0, capitals > 2, np.log1p(len(words)) / 2
    return _buckets(grams), np.concatenate([embedder.vector(text), np.array(shape, np.float32) / 2])


def joint_signs(text: str, embedder: Embedder) -> tuple[list[re.Match[str]], list[Signs]]:
    """The words, and the signs for a cut between each and the next."""
    words, encoded = list(_WORD.finditer(text)), embedder.tokens(text)
    starts = [start for side, start, _ in encoded.places if side is not None]
    plain = ["^", *(_plain(word[0]) for word in words), "$", "$"]
    signs: list[Signs] = []
    for at, word in enumerate(words[1:], 1):
        token = int(np.searchsorted(starts, word.start()))
        end, rest = re.sub(r"\w+", "w", words[at - 1][0])[-2:], text[word.start() :]
        reach = [
            min(len(side.split()), 8)
            for side in (re.split("[,;:—]", text[: word.start() - 2])[-1], re.split("[,;:—]", rest)[0])
        ]
        near = [f"{by} {plain[at + by]}" for by in range(-1, 4)] + [f"{plain[at + 1]} {plain[at + 2]}"]
        marks = [
            *near[2:4],
            f"{reach[0]} before",
            f"{reach[1]} after",
            f"{min(at, 12)} in",
            f"{plain[1]} opens {',' in text[: word.start() - 2]}",
        ]
        depth = (
            f"depth {text[: word.start()].count('(') - text[: word.start()].count(')')} {rest[0].isupper()}"
        )
        grams = [*near, depth, end, *(f"{end} {mark}" for mark in marks), f"{plain[at + 1]} {reach}"]
        signs.append(
            (
                _buckets(grams),
                encoded.output[[token, min(token + 1, len(starts)), min(token + 2, len(starts))]].ravel()
                / 16,
            )
        )
    return words, signs


def _plain(text: str) -> str:
    return re.sub(r"\d+", "0", text.lower())


def _buckets(grams: Iterable[str]) -> list[int]:
    return sorted({zlib.crc32(gram.encode(errors="replace")) % BUCKETS for gram in grams})


def _score(model: str, signs: Signs) -> float:
    weights, (buckets, measures) = _weights()[model], signs
    if len(measures) != len(weights) - BUCKETS - 1:
        raise ModelError(f"{Embedder.variable} must name a copy of {EMBEDDING_MODEL}, or be unset")
    return float(weights[buckets].sum() / len(buckets) ** 0.5 + weights[BUCKETS:-1] @ measures + weights[-1])


@cache
def _weights() -> dict[str, NDArray[np.float32]]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}
