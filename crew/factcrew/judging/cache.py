"""Rulings kept between runs."""

from factcrew.handoffs import Dossier, FullRuling, Passage
from factcrew.runtime.cache import Cache, code_version, digest
from factcrew.schema import Ruling

# A claim's place in the draft, and the text around it, may change without its ruling going stale.
_NOT_JUDGED = {"id", "span", "sentence_span", "paragraph", "query", "links", "given", "chapter"}
_NOT_JUDGED |= {"sentence_index", "denial", "marked", "proofs", "rival", "has_scale_note", "cites"}


class VerdictCache:
    """A ruling is stored by the claim's own evidence, as one new sentence changes which claims are heard together."""

    def __init__(self, cache: Cache, judge: object) -> None:
        self._cache = cache
        self._judge = judge

    def key(self, dossier: Dossier, topic: str) -> str:
        claim = dossier.claim
        spans = [span and span.text for span in (claim.span, claim.sentence_span)]
        evidence = topic, [passage.model_dump() for passage in dossier.passages]
        return digest(
            "ruling", code_version(), self._judge, claim.model_dump(exclude=_NOT_JUDGED), spans, evidence
        )

    def get(self, key: str, passages: list[Passage]) -> FullRuling | None:
        """Only while its quotes are among the passages: it may quote what was found for a neighbouring claim."""
        if not (stored := self._cache.get(key)):
            return None
        ruling = FullRuling.model_validate_json(stored)
        places = {(passage.source, one.line, one.quote) for passage in passages for one in passage.excerpts}
        places |= {
            (passage.source, None, name)
            for passage in passages
            for name in (passage.title, *passage.headings)
        }
        return ruling if all((one.source, one.line, one.quote) in places for one in ruling.evidence) else None

    def put(self, key: str, ruling: Ruling) -> None:
        self._cache.put(key, ruling.model_dump_json())
