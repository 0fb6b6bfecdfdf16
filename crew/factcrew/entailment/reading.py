"""What one source says of one phrase: a model's opinion, held to the figures that code can check."""

from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from factcrew.checks.cells import has_cell
from factcrew.checks.values import Values, not_borne_out
from factcrew.config.thresholds import BORNE_OUT, ON_THE_SUBJECT, QUOTED_SHARE, SURE_TO_FLAG, SURE_TO_PASS
from factcrew.entailment import network
from factcrew.entailment.network import Opinion
from factcrew.entailment.premises import Line, Premise, Statement
from factcrew.entailment.swaps import Swap, proposed, slipped
from factcrew.inference import Entailment
from factcrew.language.words import coverage
from factcrew.quantities.comparison import comparable, compare, is_same
from factcrew.quantities.figures import NAMING, Figure, find_figures
from factcrew.runtime.cache import Cache, code_version, digest
from factcrew.schema import Evidence, Stance


@dataclass(frozen=True)
class Reading:
    premise: Premise
    chances: dict[Stance, float]  # the model's own
    says: Stance
    confidence: float
    quoted: list[Line]  # the one that it rests on most comes first
    swap: Swap | None = None  # it has new words only if the source bears the phrase out with them

    @property
    def line(self) -> Line:
        return self.quoted[0]

    def evidence(self, stance: Stance | None = None) -> list[Evidence]:
        return [line.passage.cite(line.index, stance or self.says) for line in self.quoted]


class Reader:
    """For one sentence. Its phrases are all read off one pass of the model over each premise."""

    def __init__(self, model: Entailment, count: Callable[[], object], kept: Cache | None = None) -> None:
        def counted(read: Callable[..., Any]) -> Callable[..., Any]:
            return cache(lambda *texts: count() or read(*texts))

        self._is_learned = model.is_tapped
        self._model, self._kept = model, kept
        self._pair, self._infer = counted(partial(network.read_pair, model)), counted(model.infer)

    def read(self, statement: Statement, lines: list[Line]) -> Reading:
        premise = Premise.of(lines, statement.whole)
        opinion = self._opinion(premise, statement)
        likest, (supported, unstated, contradicted) = (
            _likest(statement, premise, opinion),
            map(float, np.exp(opinion.odds)),
        )
        missing, swap = _missing(statement, premise), None
        if contradicted >= SURE_TO_FLAG or (missing and unstated < ON_THE_SUBJECT):
            swap = slipped(statement, premise, missing, likest[0]) or proposed(
                statement, premise, opinion, likest[0]
            )
        holds = self._holds(lines, swap.made(statement)) if swap and swap.new else 0.0
        swap = swap if swap and (holds >= BORNE_OUT or not swap.new) else None
        for figure in (one for one in missing if swap and swap.wrong[1] == statement.start + one.end):
            # Another amount in a sentence that holds is a contradiction. Another date may be another event's.
            contradicted = max(contradicted, 1 - unstated, holds * (figure.kind not in NAMING))
        cells = [at for at, line in enumerate(lines) if has_cell(line.excerpt, statement.sentence)]
        if cells and contradicted < SURE_TO_FLAG:
            supported, likest = 1 - contradicted, cells
        supported *= not missing
        says: Stance = "context"
        if contradicted >= SURE_TO_FLAG:
            says, likest = "contradicts", premise.lines_at(*swap.right) + likest[:1] if swap else likest
        elif supported >= SURE_TO_PASS:
            says, likest = "supports", _with_figures(statement, premise, likest)
        chances: dict[Stance, float] = {
            "supports": supported,
            "context": unstated,
            "contradicts": contradicted,
        }
        quoted = [lines[at] for at in dict.fromkeys(likest)]
        return Reading(premise, chances, says, self.confidence(says, chances[says]), quoted, swap)

    def confidence(self, says: Stance, chance: float) -> float:
        """How often the learned judge is right to say so, at this chance, on real drafts. Another model's is its own."""
        slope, bias = network.weights()[says] if self._is_learned else (1, 0)
        return float(network.logistic(slope * network.log_odds(chance) + bias))

    def _holds(self, lines: list[Line], mended: Statement) -> float:
        return float(np.exp(self._opinion(Premise.of(lines, mended.whole), mended).odds[0]))

    def _opinion(self, premise: Premise, statement: Statement) -> Opinion:
        if not self._kept:
            return self._asked(premise, statement)
        key = digest("opinion", code_version(), self._model.identity, premise.text, astuple(statement))
        if stored := self._kept.get(key):
            return Opinion.from_json(stored)
        opinion = self._asked(premise, statement)
        self._kept.put(key, opinion.to_json())
        return opinion

    def _asked(self, premise: Premise, statement: Statement) -> Opinion:
        if self._is_learned:
            return network.opinion(self._pair(premise.text, statement.whole), premise.text, statement)
        labels = np.array(self._infer(premise.text, statement.text))
        if labels.argmax() and statement.phrase != statement.sentence:
            # The sentence as a whole says too little of this phrase, and the phrase alone may have lost its subject.
            alone = self._infer(premise.text, statement.phrase)
            against = min(labels[2], alone.contradicts)
            labels = np.array([alone.entails, alone.neutral + alone.contradicts - against, against])
        return Opinion(np.log(labels + 1e-6))


def _missing(statement: Statement, premise: Premise) -> list[Figure]:
    """The phrase's figures that the premise lacks. One in words is missing only beside others of its kind."""
    values = Values.quoted((line.passage, line.index) for line, _, _ in premise.lines)
    values.read(premise.text)
    missing = not_borne_out(statement.phrase, statement.phrase, values)
    for one in find_figures(statement.phrase):
        fits = {compare(one, found) for found in premise.figures if comparable(one, found)}
        is_stretched = one.kind in ("ratio", "share") and fits - {"differs"} == {"near"}
        is_other = one.scale > 1 and one.number.isalpha() and fits == {"differs"}
        missing += [one] * (is_stretched or is_other)
    return missing


def _likest(statement: Statement, premise: Premise, opinion: Opinion) -> list[int]:
    """The lines that have most of the phrase's words as the learned judge sees them, or else by their stems."""
    if opinion.likeness is None:
        return [int(np.argmax([coverage(statement.phrase, line.text) for line, _, _ in premise.lines]))]
    shares = np.array([opinion.likeness[start:end].sum() for _, start, end in premise.lines])
    best, *others = map(int, np.argsort(-shares, kind="stable"))
    return [best, *(at for at in others if shares[at] >= QUOTED_SHARE)]


def _with_figures(statement: Statement, premise: Premise, quoted: list[int]) -> list[int]:
    """With a line for each of the phrase's figures that those lines lack."""
    for figure in find_figures(statement.phrase):
        places = (premise.lines_at(one.start, one.end) for one in premise.figures if is_same(figure, one))
        quoted = quoted + min(filter(None, places), key=lambda at: not set(at) <= set(quoted), default=[])
    return quoted
