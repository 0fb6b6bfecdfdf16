"""The two questions that the local judge can put to its models."""

import re
from collections.abc import Callable
from functools import cache

from factcrew.inference import Embedder, Entailment, Inference
from factcrew.language.names import bare
from factcrew.language.words import coverage, terms

# Like a name, "the firm" says whom a sentence is about, and nothing of what it says.
_STAND_IN = re.compile(
    r"\bthe (?:firm|company|bank|business|organi[sz]ation|town|city|country|product|device)(?:['’]s)?\b", re.I
)


class Probe:
    """Made for one claim. It never scores a pair twice."""

    def __init__(self, entailment: Entailment, embedder: Embedder, count: Callable[[], None]) -> None:
        @cache
        def infer(premise: str, hypothesis: str) -> Inference:
            count()
            return entailment.infer(premise, hypothesis)

        self.infer: Callable[[str, str], Inference] = infer
        self._embedder = embedder

    def affinity(self, claim: str, text: str) -> float:
        """How far the two speak of the same matter, names and figures aside, from about 0 to 1.

        An entailment model finds contradiction between any two statements that share a subject, so this
        is what keeps a passage about something else from contradicting a claim.
        """
        asserted, said = (_STAND_IN.sub("", bare(words)).strip() for words in (claim, text))
        if not terms(asserted) or not terms(said):
            return 0.5 * coverage(claim, text)
        return max(self._embedder.similarities(asserted, [said])[0], 0.7 * coverage(asserted, said))
