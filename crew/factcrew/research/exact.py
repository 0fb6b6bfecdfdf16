"""Adds to any researcher's dossiers what the exact checks need: a quotation's own words, and the cited sources."""

import os
from collections.abc import Callable, Sequence

from factcrew.checks.quotations import quoted_in
from factcrew.errors import FactcrewError
from factcrew.handoffs import Dossier, Reference, path_of
from factcrew.llm.exhibits import interleaved
from factcrew.research.citations import resolve
from factcrew.research.copies import Fingerprint
from factcrew.research.library import Library
from factcrew.research.online import Online
from factcrew.runtime import Runtime, cause
from factcrew.web import Unreadable

_BY_QUOTATION = 12  # passages
_OF_A_CITED_SOURCE = 2


class ExactResearch:
    """For one draft. `references` is all that it cites, and `warn` is for that draft alone."""

    def __init__(
        self,
        library: Library,
        online: Online | None,
        runtime: Runtime,
        draft: Fingerprint,
        references: Sequence[Reference],
        warn: Callable[[str], None],
    ) -> None:
        self._library, self._online, self._runtime, self._draft, self._warn = (
            library,
            online,
            runtime,
            draft,
            warn,
        )
        titles = library.catalogue(draft) if references else {}
        self._sources = {
            one: resolve(one, titles) or [url for url in one.targets if "://" in url] for one in references
        }
        self._trusted = set(titles)
        self._marks = {
            source: one.mark
            for one in sorted(references, key=lambda one: bool(one.mark))
            for source in self._sources[one]
        }

    def complete(self, dossiers: Sequence[Dossier]) -> None:
        self._runtime.map(
            self._complete, [one for one in dossiers if not one.facts and not one.claim.failure]
        )

    def _complete(self, dossier: Dossier) -> None:
        claim = dossier.claim
        try:
            for words in quoted_in(claim) if claim.given is None else ():
                dossier.exact += self._library.passages(words, self._draft)[:_BY_QUOTATION]
            is_read = [self._read(dossier, reference) for reference in claim.cites]
        except Exception as error:
            dossier.failure = dossier.failure or cause(error)
            return
        for passages in dossier.cited.values():
            if passages and not any(one.source == passages[0].source for one in dossier.passages):
                dossier.passages = interleaved([dossier.passages, passages[:_OF_A_CITED_SOURCE]])
        # What was not read may be the very source of the claim.
        if not all(is_read):
            dossier.cited = {}
        dossier.marks = self._marks if dossier.cited else {}

    def _read(self, dossier: Dossier, reference: Reference) -> bool:
        sources = self._sources.get(reference, [])
        for source in sources:
            if source in self._trusted:
                dossier.cited[source] = self._library.evidence_in(source, dossier.claim)
            elif self._online:
                try:
                    dossier.cited[source] = self._online.read(dossier.claim, self._draft, source)
                    if dossier.cited[source]:
                        dossier.pages[source] = None
                except FactcrewError as error:
                    self._warn(f"cited page not read: {error}")
                    if self._online.may_read(source):
                        dossier.pages[source] = str(error)
                    dossier.failure = dossier.failure or (
                        None if isinstance(error, Unreadable) else str(error)
                    )
        for target in () if sources else reference.targets:
            file, draft = path_of(target), self._draft.path
            if draft and not file.startswith("/") and not os.path.exists(draft.parent / file):  # noqa: PTH110 - never raises
                self._warn(
                    f"cited file not read: {target} is not among the sources, nor where the link points"
                )
        return bool(sources) and all(source in dossier.cited for source in sources)
