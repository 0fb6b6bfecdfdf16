"""Recognises the draft itself, or a copy of it, among the sources."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from factcrew.documents import Document, split_sentences
from factcrew.language.words import pieces, terms

_RUN = 5


def _runs(texts: Iterable[str]) -> frozenset[int]:
    """Every run of a few words within a sentence, so that format and line wrapping make no difference."""
    runs: set[int] = set()
    for words in (pieces(text[start:end]) for text in texts for start, end in split_sentences(text)):
        runs.update(hash(tuple(words[at : at + _RUN])) for at in range(max(1, len(words) - _RUN + 1)))
    return frozenset(runs)


def body(document: Document) -> list[str]:
    return [block.text for block in document.blocks if block.kind not in ("heading", "code")]


@dataclass(frozen=True)
class Fingerprint:
    """What is needed to know a draft again. The default matches nothing."""

    path: Path | None = None
    title: tuple[str, ...] = ()
    runs: frozenset[int] = frozenset()
    words: int = 0

    @classmethod
    def of(cls, document: Document, path: Path | None = None) -> "Fingerprint":
        texts = body(document)
        return cls(
            path and path.resolve(),
            tuple(terms(document.title)),
            _runs(texts),
            sum(len(text.split()) for text in texts),
        )

    def is_copy(self, texts: Iterable[str], title: str, path: Path | None = None) -> bool:
        """A draft may follow its source closely, so a near copy counts only if it is named like the draft.

        Without `path` the text is a web page, where the same words amid others are the published draft.
        """
        if path and path == self.path:
            return True
        runs = _runs(texts)
        if not runs or not self.runs:
            return False
        of_draft, of_source = (len(runs & self.runs) / len(whole) for whole in (self.runs, runs))
        if of_draft == 1 and of_source >= 0.9:
            return True
        if not path:
            return of_draft >= 0.7 and (of_source >= 0.5 or self.words >= 40)
        same_name = bool(
            self.path and self.path.stem.lower() in path.stem.lower() and len(self.path.stem) > 2
        )
        ours, theirs = set(self.title), set(terms(title))
        same_title = 2 * len(ours & theirs) >= len(ours | theirs) > 0 and self.words >= 25
        return (same_name or same_title) and min(of_draft, of_source) >= (0.5 if self.words >= 25 else 0.75)
