"""One document's way through the three tasks, a section at a time."""

import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from factcrew.agents.drafts import own_code
from factcrew.agents.engine import Engine
from factcrew.documents import Document
from factcrew.extraction.code.extractor import with_probes
from factcrew.extraction.describing import describe
from factcrew.extraction.draft import SECTION_SENTENCES, Draft
from factcrew.handoff import ClaimList, Dossier, DraftClaim, Research
from factcrew.research.copies import Fingerprint
from factcrew.runtime import cause
from factcrew.schema import Brief, DocumentReport, Event, Finding, Report, Status, Step
from factcrew.settings import Options

NO_CLAIMS = "no claim was found: the text has no statement that evidence could settle"


@dataclass
class Input:
    """A draft, or ready-made claims."""

    name: str
    document: Document | None = None
    path: Path | None = None
    claims: list[DraftClaim] = field(default_factory=list)

    @property
    def is_python(self) -> bool:
        return bool(self.document and self.document.format == "python")


def with_own_code(options: Options, inputs: Sequence[Input]) -> Options:
    """Docstrings are checked against their own package, and not against the web unless that is asked for."""
    if not (packages := own_code(given.path for given in inputs if given.is_python and given.path)):
        return options
    return replace(options, sources=(*options.sources, *packages), web=bool(options.web))


class Job:
    """Each step is safe to call for several sections at once, and turns a failure into unchecked claims."""

    def __init__(self, engine: Engine, given: Input) -> None:
        self.engine = engine
        self.name = given.name
        self._claims, self._is_python = given.claims, given.is_python
        self._draft = given.document and Draft(given.document)
        self._fingerprint = Fingerprint.of(given.document, given.path) if given.document else Fingerprint()
        self._warnings: list[str] = []
        self._brief: Brief | None = None
        self._briefing = threading.Lock()
        self._done: Counter[Step] = Counter()
        self._lock = threading.RLock()
        unread = given.document.unread_pages if given.document else []
        self._error = (
            f"{self.name}: {len(unread)} of its pages could not be read and are not checked"
            if unread
            else None
        )
        for warning in given.document.warnings if given.document else ():
            self._warn(warning)

    @property
    def whole(self) -> range:
        return range(len(self._draft.sentences if self._draft else self._claims))

    def sections(self) -> list[range]:
        if self._draft:
            return self._draft.sections
        return [self.whole[start : start + SECTION_SENTENCES] for start in self.whole[::SECTION_SENTENCES]]

    def brief(self) -> Brief:
        with self._briefing:
            if self._brief is None:
                self._brief = self.engine.extractor.brief(self._draft) if self._draft else Brief()
            return self._brief

    def extract(self, section: range) -> ClaimList:
        self._emit("extract", "started")
        brief = Brief()
        try:
            brief = self.brief()
            if self._draft:
                claims = self.engine.extractor.claims(self._draft, brief, section)
            else:
                given = self._claims[section.start : section.stop]
                claims = [describe(with_probes(self.engine.code, claim), brief) for claim in given]
        except Exception as error:
            claims = [claim.model_copy(update={"failure": cause(error)}) for claim in self._unread(section)]
        self._emit("extract", "finished", len(claims))
        return ClaimList(path=self.name, brief=brief, claims=claims)

    def abandon(self, section: range, reason: str) -> Report:
        """Accounts at once for a section that a stopped run will not start."""
        findings = [
            self.engine.bench.finding(Dossier(claim=claim, failure=reason)) for claim in self._unread(section)
        ]
        return Report(documents=[self.report(findings)])

    def _unread(self, section: range) -> list[DraftClaim]:
        if not self._draft:
            return self._claims[section.start : section.stop]
        sentences = self._draft.sentences[section.start : section.stop]
        return [
            self._draft.place(sentence, 0, len(sentence.text), 0, sentence.text) for sentence in sentences
        ]

    def research(self, extracted: ClaimList) -> Research:
        self._emit("research", "started")
        try:
            for copy in self.engine.library.copies_of(self._fingerprint):
                self._warn(f"{copy} is the draft itself or a copy of it, so it is not used as evidence")
            dossiers = self.engine.researcher.research(extracted.claims, extracted.brief, self._fingerprint)
        except Exception as error:
            dossiers = [Dossier(claim=claim, failure=cause(error)) for claim in extracted.claims]
        self._emit("research", "finished", len(dossiers))
        return Research(path=self.name, brief=extracted.brief, dossiers=dossiers)

    def judge(self, research: Research) -> Report:
        def rule(dossier: Dossier) -> Finding:
            finding = self.engine.bench.finding(dossier)
            self._emit("judge", "finding", 1, finding=finding)
            return finding

        self._emit("judge", "started")
        findings = self.engine.runtime.map(rule, research.dossiers)
        self._emit("judge", "finished")
        return Report(documents=[self.report(findings)], usage=self.engine.runtime.usage())

    def warnings(self, *, has_claims: bool) -> list[str]:
        return [
            *self.engine.runtime.warnings,
            *self._warnings,
            *([] if has_claims or self._is_python else [NO_CLAIMS]),
        ]

    def report(self, findings: list[Finding]) -> DocumentReport:
        warnings = self.warnings(has_claims=bool(findings))
        return DocumentReport(
            path=self.name,
            brief=self._brief or Brief(),
            warnings=warnings,
            findings=findings,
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
                Event(step=step, status=status, document=self.name, finding=finding, done=done, total=total)
            )
