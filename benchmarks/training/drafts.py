"""What is fitted on real drafts: the ranking of a source's lines, and the calibration of the judge's chances."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from factcrew.documents import read_document
from factcrew.entailment.network import log_odds
from factcrew.entailment.premises import Line, Statement
from factcrew.entailment.ranking import Ranker, Signs
from factcrew.entailment.reading import Reading
from factcrew.evaluation.cases import holds
from factcrew.extraction.draft import Draft
from factcrew.handoffs import Passage
from factcrew.inference import Embedder
from factcrew.pipeline.options import Options
from factcrew.pipeline.resources import Resources
from factcrew.research.copies import Fingerprint
from factcrew.schema import FLAGGED, Brief
from training.examples import CONTRADICTED, SUPPORTED, UNSTATED

STANCES = "supports", "context", "contradicts"
FALSE_ALARMS, FALSE_PASSES = 0.035, 0.06


@dataclass(frozen=True)
class Phrase:
    """A labelled statement of a case, as a check cuts and researches it."""

    case: str
    says: int
    evidence: list[str]
    statement: Statement
    sentence: list[Statement]
    passages: list[Passage]


def phrases_of(case: Path, embedder: Embedder) -> Iterator[Phrase]:
    resources = Resources(Options(sources=(str(case / "sources"),), web=False, model="local"))
    draft = Draft(document := read_document(case / "document.md"))
    claims = resources.extractor.claims(draft, Brief(), range(len(draft.sentences)))
    for entry in json.loads((case / "expected.json").read_text(encoding="utf-8")):
        start = document.text.index(entry["quote"])
        ends = np.array(
            [(start, start + len(entry["quote"]), one.span.start, one.span.end) for one in claims]
        )
        overlaps = (ends[:, 1::2].min(1) - ends[:, ::2].max(1)) / (ends.max(1) - ends.min(1))
        if (claim := claims[overlaps.argmax()]).statement and overlaps.max() > 0:
            says = (
                SUPPORTED
                if entry["verdict"] == "supported"
                else CONTRADICTED
                if entry["verdict"] in FLAGGED
                else UNSTATED
            )
            found = [one for one in resources.library.evidence(claim, Fingerprint()) if not one.out_of_scope]
            statement = Statement.of(claim, claim.offset, claim.offset + len(claim.claim))
            yield Phrase(
                case.name,
                says,
                entry.get("evidence") or [],
                statement,
                Statement.all_of(claim, embedder),
                found,
            )
    resources.close()


def fit_lines(phrases: Sequence[Phrase], embedder: Embedder) -> dict[str, NDArray[np.float16]]:
    """Both of the ranker's models, on the phrases that say which words decide them."""
    own = [(Ranker(embedder, one.passages), one) for one in phrases if one.evidence]
    by_words = _fit_ranking([(*ranker.signs(one.statement), one) for ranker, one in own])
    best = [(*ranker.best_signs(one.statement, by_words), one) for ranker, one in own]
    return {"by_words": by_words, "by_meaning": _fit_ranking(best)}


def _fit_ranking(cases: Sequence[tuple[list[Line], Signs, Phrase]]) -> NDArray[np.float16]:
    rankings = []
    for lines, signs, phrase in cases:
        alone = [
            line.passage.model_copy(update={"excerpts": [line.passage.excerpts[line.index]]})
            for line in lines
        ]
        if any(deciding := [any(holds([one], words) for words in phrase.evidence) for one in alone]):
            rankings.append((torch.from_numpy(signs), torch.tensor(deciding)))

    def loss(weights: torch.Tensor) -> torch.Tensor:
        misses = sum(
            (signs @ weights).logsumexp(0) - (signs @ weights)[right].logsumexp(0)
            for signs, right in rankings
        )
        return misses / len(rankings) + 0.0003 * weights.square().sum()

    return _minimum(loss, torch.zeros(rankings[0][0].shape[1]))


def fit_confidence(readings: Sequence[Reading], phrases: Sequence[Phrase]) -> dict[str, NDArray[np.float16]]:
    """For each thing that a reading may say, a line from the log-odds of its chance to those of its being right."""
    fitted = {}
    for label, says in enumerate(STANCES):
        own = [
            (float(log_odds(one.chances[says])), phrase.says == label)
            for one, phrase in zip(readings, phrases, strict=True)
            if one.says == says
        ]
        odds, right = torch.tensor(own, dtype=torch.double).T
        fitted[says] = _minimum(partial(_surprise, odds, right), torch.tensor([1.0, 0.0]))
    return fitted


def _surprise(odds: torch.Tensor, right: torch.Tensor, line: torch.Tensor) -> torch.Tensor:
    """The slope is held near to 1, since the drafts are few."""
    missed = torch.nn.functional.binary_cross_entropy_with_logits(odds * line[0] + line[1], right)
    return missed + 0.02 * (line[0] - 1) ** 2


def print_thresholds(readings: Sequence[Reading], phrases: Sequence[Phrase]) -> None:
    """The thresholds that keep mistakes to their allowance, each draft's set on the others, and what they give."""
    says, cases = np.array([one.says for one in phrases]), np.array([one.case for one in phrases])
    for name, label, allowance in (
        ("SURE_TO_FLAG", CONTRADICTED, FALSE_ALARMS),
        ("SURE_TO_PASS", SUPPORTED, FALSE_PASSES),
    ):
        chances = np.array([one.chances[STANCES[label]] for one in readings])
        own = np.array(
            [np.quantile(chances[(cases != case) & (says != label)], 1 - allowance) for case in cases]
        )
        right, mistaken = ((chances > own)[(says == label) == is_so].mean() for is_so in (True, False))
        print(
            f"{name}: {np.median(own):.2f} ({own.min():.2f} to {own.max():.2f}) finds {right:.2f}, errs {mistaken:.3f}"
        )


def _minimum(loss: Callable[[torch.Tensor], torch.Tensor], start: torch.Tensor) -> NDArray[np.float16]:
    weights = start.double().clone().requires_grad_()
    optimiser = torch.optim.LBFGS([weights], max_iter=40, line_search_fn="strong_wolfe")

    def step() -> torch.Tensor:
        optimiser.zero_grad()
        (value := loss(weights)).backward()
        return value

    optimiser.step(step)
    return weights.detach().numpy().astype(np.float16)
