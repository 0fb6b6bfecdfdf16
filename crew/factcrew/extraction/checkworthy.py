"""Tells statements that evidence could settle from opinions, advice and questions.

A linear model over the sentence's embedding, words and shape; benchmarks/train_checkworthy.py fits it.
"""

import re
import zlib
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from factcrew.inference import Embedder
from factcrew.language.figures import find_figures
from factcrew.language.grammar import finite_verb, is_imperative, is_past_tense, main_clause_start
from factcrew.language.names import find_names
from factcrew.language.words import pieces

WEIGHTS = Path(__file__).with_name("checkworthy.npz")
EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_BUCKETS = 2**14
_OWN_OPINION = re.compile(
    r"(?:I|We) (?:\w+ly )?(?:think|reckon|feel|hope|love|like|suspect|wish|prefer)\b"
    r"|(?:In|To) (?:my|our) (?:view|opinion|mind|eye)\b"
)
_CITATION = re.compile(r"\s*\[\^?\d+\^?\]")


def without_citations(text: str) -> str:
    return _CITATION.sub("", text)


def features(text: str, embedder: Embedder) -> NDArray[np.float32]:
    words = [re.sub(r"\d+", "0", word) for word in pieces(text)]
    grams = np.zeros(_BUCKETS, dtype=np.float32)
    for gram in (*words, *map(" ".join, pairwise(["^", *words, "$"]))):
        grams[zlib.crc32(gram.encode()) % _BUCKETS] = 1
    shape = (
        _has_figure(text),
        bool(find_names(text)),
        len(find_names(text)) > 1,
        is_imperative(text),
        is_past_tense(text),
        finite_verb(text) is None,
        text.endswith(":"),
        text.endswith("!"),
        bool({"i", "my", "me"} & set(words)),
        bool({"we", "our", "us"} & set(words)),
        bool({"you", "your"} & set(words)),
        np.log1p(len(words)) / 2,
    )
    scaled = grams / max(1.0, float(np.linalg.norm(grams)))
    return np.concatenate([embedder.vector(text), scaled, np.array(shape, dtype=np.float32) / 2])


def _has_figure(text: str) -> bool:
    return any(
        (figure.kind not in ("share", "period") and re.search(r"\d", figure.text)) or figure.unit
        for figure in find_figures(text)
    )


def settled_by_form(text: str) -> bool | None:
    """A question, a bare order or an avowed opinion never states a fact, and a plain statement with a figure always does."""
    if (
        re.search(r"\?\W*$", text)
        or len(pieces(text)) < 2
        or re.search(r"\b(?:is|are|were|include|follows?):$", text)
    ):
        return False
    if _OWN_OPINION.match(text) and not _has_figure(text):
        return False
    order = text[main_clause_start(text) :]
    if is_imperative(text) and not finite_verb(
        re.split(r"(?<!ote )(?<!ember )\b(?:that|which|what|when|if|how) you\b", order)[0]
    ):
        return False
    if _has_figure(text) and finite_verb(text) and not is_imperative(text) and not text.endswith(":"):
        return True
    return None


@cache
def _model() -> tuple[NDArray[np.float32], float]:
    with np.load(WEIGHTS) as stored:
        return stored["weights"].astype(np.float32), float(stored["bias"])


def checkworthiness(text: str, embedder: Embedder) -> float:
    """Above 0 where the text holds a checkable claim; the further from 0, the surer."""
    text = without_citations(text)
    if (settled := settled_by_form(text)) is not None:
        return 10.0 if settled else -10.0
    weights, bias = _model()
    return float(features(text, embedder) @ weights) + bias
