"""One document's way through the three tasks, a section at a time."""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from factcrew.checks.describing import describe
from factcrew.code.claims.extractor import with_probes
from factcrew.documents import Document
from factcrew.errors import InputError
from factcrew.extraction.consistency import proofs_of_claim
from factcrew.extraction.coverage import coverage
from factcrew.extraction.draft import SECTION_SENTENCES, Draft
from factcrew.handoffs import ClaimList, Dossier, DraftClaim, Research
from factcrew.language.english import foreign_language
from factcrew.pipeline.engine import Engine
from factcrew.pipeline.folders import own_code
from factcrew.pipeline.options import Options
from factcrew.research.copies import Fingerprint
from factcrew.research.exact import ExactResearch
from factcrew.runtime import cause
from factcrew.schema import Brief, Chapter, DocumentReport, Event, Finding, Report, Status, Step

NO_CLAIMS = "no claim was found: the text has no statement that evidence could settle"


@dataclass
class Input:
    """A draft, or ready-made claims."""

    name: str
    document: Document | None = None
    path: Path | None = None
    claims: list[DraftClaim] = field(default_factory=list)
    heeds_markers: bool = True
    fingerprint: Fingerprint | None = None  # of the text that is no evidence, if not this one
    seconds: float = 0.0  # spent reading it

    @property
    def is_python(self) -> bool:
        return bool(self.document and self.document.format == "python")


def with_own_code(options: Options, inputs: Sequence[Input]) -> Options:
    """Docstrings are checked against their own package, and not against the web unless that is asked for."""
    if not (packages := own_code(given.path for given in inputs if given.is_python and given.path)):
        return options
    return replace(options, sources=(*options.sources, *packages), web=bool(options.web))


class Job:
    """Each step is safe to call for several sections at once, and turns a failure into unchecked claims.

    A section is a range of the draft's sentences, counted through its chapters, or of the ready-made claims.
    """

    def __init__(self, engine: Engine, given: Input) -> None:
        self.engine = engine
        self.name = given.name
        self._claims, self._is_python = given.claims, given.is_python
        document = given.document
        self._chapters = Draft.chapters(document, heed_markers=given.heeds_markers) if document else []
        self._fingerprint = given.fingerprint or (
            Fingerprint.of(document, given.path) if document else Fingerprint()
        )
        self._warnings: list[str] = []
        self._briefs: dict[Draft, Brief] = {}
        self._briefing = threading.Lock()
        self._done: Counter[Step] = Counter()
        self._share = 0.0
        self._lock = threading.RLock()
        self.whole = range(sum(len(chapter.sentences) for chapter in self._chapters) or len(self._claims))
        unread = document.unread_pages if document else []
        self._error = (
            f"{self.name}: {len(unread)} of its pages could not be read and are not checked"
            if unread
            else None
        )
        for warning in document.warnings if document else ():
            self._warn(warning)
        if skipped := sum(len(chapter.switched_off) for chapter in self._chapters):
            self._warn(
                f"{self.name}: {skipped} of its sentences are marked `factcrew off` and are not checked"
            )
        for label in self._chapters[0].references.missing if self._chapters else ():
            self._warn(f"{self.name}: it cites [{label}], which its references do not list")
        self._refusal = self._check_language()

    def _check_language(self) -> str | None:
        """Why no claim can be checked, if the text is not English and a local model would have to read it."""
        sentences = [
            sentence.text
            for chapter in self._chapters
            for sentence in chapter.sentences
            if not sentence.block.cells
        ]
        texts = sentences or [claim.claim for claim in self._claims]
        if not (language := foreign_language(" ".join(texts[:: len(texts) // 200 + 1]))):
            return None
        problem = (
            f'the text is not English (it looks like "{language}"), and the local models read only English'
        )
        if self.engine.all_chat:
            self._warn(f"{self.name}: {problem}; they rank the passages, so some evidence may be missed")
            return None
        self._warn(f"{self.name}: {problem}; name a chat model with --model")
        return problem

    def sections(self) -> list[range]:
        if not self._chapters:
            return [
                self.whole[start : start + SECTION_SENTENCES] for start in self.whole[::SECTION_SENTENCES]
            ]
        found = [
            self.whole[one.first + part.start : one.first + part.stop]
            for one in self._chapters
            for part in one.sections
        ]
        return [section for section in found if section] or [self.whole]

    def _parts(self, section: range) -> Iterator[tuple[Draft, range]]:
        """The section's sentences by chapter, in each chapter's own numbering."""
        for chapter in self._chapters:
            part = range(
                max(0, section.start - chapter.first),
                min(len(chapter.sentences), section.stop - chapter.first),
            )
            if part:
                yield chapter, part
            elif not chapter.sentences and (
                chapter.first in section or chapter.first == section.stop == len(self.whole)
            ):
                yield chapter, range(0)  # Code makes claims without any sentence.

    def _brief(self, chapter: Draft) -> Brief:
        with self._briefing:
            if chapter not in self._briefs:
                self._briefs[chapter] = self.engine.extractor.brief(chapter)
            return self._briefs[chapter]

    def warm(self, should_stop: Callable[[], bool]) -> None:
        """Ranks passages ahead of the crew, which then finds them cached, and meets and reports any failure."""
        with suppress(Exception):
            for chapter, part in self._parts(self.whole if not self._refusal else range(0)):
                for index in takewhile(lambda _: not should_stop(), part):
                    for claim in self.engine.extractor.claims(
                        chapter, self._brief(chapter), range(index, index + 1)
                    ):
                        if not claim.code_only:
                            self.engine.library.evidence(claim, self._fingerprint)

    def extract(self, section: range) -> ClaimList:
        self._emit("extract", "started")
        brief = Brief()
        try:
            if self._refusal:
                raise InputError(self._refusal)
            given = self._claims[section.start : section.stop]
            claims = [describe(with_probes(self.engine.code, claim), brief) for claim in given]
            for claim in claims:
                claim.proofs = proofs_of_claim(claim.claim, self.name, self.engine.embedder)
            for chapter, part in self._parts(section):
                brief = self._brief(chapter)
                claims += self.engine.extractor.claims(chapter, brief, part)
        except Exception as error:
            claims = [claim.model_copy(update={"failure": cause(error)}) for claim in self._unread(section)]
        self._emit("extract", "finished", len(claims))
        return ClaimList(path=self.name, brief=brief, claims=claims)

    def abandon(self, section: range, reason: str) -> Report:
        """Accounts at once for a section that a stopped run will not start."""
        findings = [
            self.engine.bench.finding(Dossier(claim=claim, failure=reason)) for claim in self._unread(section)
        ]
        return Report(documents=[self.report(findings, section)])

    def _unread(self, section: range) -> list[DraftClaim]:
        return self._claims[section.start : section.stop] + [
            chapter.place(sentence, 0, len(sentence.text), 0, sentence.text)
            for chapter, part in self._parts(section)
            for sentence in chapter.sentences[part.start : part.stop]
        ]

    def research(self, extracted: ClaimList) -> Research:
        self._emit("research", "started")
        try:
            for copy in self.engine.library.copies_of(self._fingerprint):
                self._warn(f"{copy} is the draft itself or a copy of it, so it is not used as evidence")
            dossiers = self.engine.researcher.research(extracted.claims, extracted.brief, self._fingerprint)
            self._exact.complete(dossiers)
            for dossier in dossiers:
                if dossier.claim.given is None:
                    dossier.failure = dossier.failure or self.engine.library.shortfall(self._fingerprint)
        except Exception as error:
            dossiers = [Dossier(claim=claim, failure=cause(error)) for claim in extracted.claims]
        self._emit("research", "finished", len(dossiers))
        return Research(path=self.name, brief=extracted.brief, dossiers=dossiers)

    @cached_property
    def _exact(self) -> ExactResearch:
        engine, references = self.engine, self._chapters[0].references.all if self._chapters else []
        return ExactResearch(
            engine.library, engine.online, engine.runtime, self._fingerprint, references, self._warn
        )

    def judge(self, research: Research, section: range) -> Report:
        self._emit("judge", "started")
        findings = self.engine.bench.findings(
            research.dossiers,
            research.brief.topic,
            lambda finding: self._emit("judge", "finding", 1, finding=finding),
        )
        with self._lock:
            self._share += len(section) / len(self.whole) if self.whole else 1
        self._emit("judge", "finished")
        return Report(documents=[self.report(findings, section)], usage=self.engine.runtime.usage())

    def warnings(self, *, has_claims: bool) -> list[str]:
        return [
            *self.engine.runtime.warnings,
            *self._warnings,
            *([] if has_claims or self._is_python else [NO_CLAIMS]),
        ]

    def outline(self) -> tuple[Brief, list[Chapter]]:
        """The brief of the whole, and of each chapter if there are several."""
        briefs = [
            Chapter(title=one.title, brief=self._briefs[one]) for one in self._chapters if one in self._briefs
        ]
        if len(self._chapters) < 2:
            return briefs[0].brief if briefs else Brief(), []
        names = Counter(name for chapter in briefs for name in chapter.brief.entities)
        topic = self._chapters[0].document.title or self._chapters[0].title
        return Brief(topic=topic, entities=[name for name, _ in names.most_common(8)]), briefs

    def report(self, findings: list[Finding], section: range) -> DocumentReport:
        brief, chapters = self.outline()
        warnings = self.warnings(has_claims=bool(findings))
        return DocumentReport(
            path=self.name,
            brief=brief,
            chapters=chapters,
            warnings=warnings,
            findings=findings,
            coverage=coverage(list(self._parts(section)), findings)
            if self._chapters and not self._is_python
            else None,
            error=self._error,
        )

    def _warn(self, message: str) -> None:
        with self._lock:
            if message not in self._warnings:
                self._warnings.append(message)
                self.engine.runtime.emit(
                    Event(step="setup", status="warning", document=self.name, message=message)
                )

    def _emit(self, step: Step, status: Status, finished: int = 0, finding: Finding | None = None) -> None:
        with self._lock:
            self._done[step] += finished
            done, total = self._done[step], len(self._claims) or self._done["extract"]
            self.engine.runtime.emit(
                Event(
                    step=step,
                    status=status,
                    document=self.name,
                    finding=finding,
                    done=done,
                    total=total,
                    share=min(1.0, round(self._share, 4)),
                )
            )
