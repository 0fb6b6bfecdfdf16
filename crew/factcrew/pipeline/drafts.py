"""What a run keeps about one draft: its chapters and sections, its briefs, its warnings and its progress."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from factcrew.checks.describing import describe
from factcrew.code.claims.extractor import with_probes
from factcrew.errors import InputError
from factcrew.extraction.consistency import proofs_of_claim
from factcrew.extraction.coverage import coverage
from factcrew.extraction.draft import SECTION_SENTENCES, Draft
from factcrew.extraction.selected import selected_claim
from factcrew.handoffs import ChapterNotes, DraftClaim, Handoff
from factcrew.inference import Embedder
from factcrew.language.english import foreign_language
from factcrew.pipeline.earlier import Recall
from factcrew.pipeline.inputs import Input
from factcrew.pipeline.resources import Resources
from factcrew.pipeline.sections import Outcome
from factcrew.research.copies import Fingerprint
from factcrew.research.exact import ExactResearch
from factcrew.runtime.cache import digest
from factcrew.schema import Brief, Chapter, DocumentClaims, DocumentReport, Event, Finding, Status, Step

NO_CLAIMS = "no claim was found: the text has no statement that evidence could settle"


class OpenDraft:
    """Several sections may use it at once.

    A section is a range of the draft's sentences, counted through its chapters, or of the ready-made claims.
    """

    def __init__(self, given: Input, resources: Resources) -> None:
        self.name = given.name
        self._given, self._resources = given, resources
        document = given.document
        self.digest = digest(document.text if document else given.name)[:16]
        self.fingerprint = given.fingerprint or (
            Fingerprint.of(document, given.path) if document else Fingerprint()
        )
        self._chapters = Draft.chapters(document, heed_markers=given.heeds_markers) if document else []
        self._numbers = {chapter: number for number, chapter in enumerate(self._chapters)}
        size = sum(len(chapter.sentences) for chapter in self._chapters) or len(given.claims)
        self.whole = range(0 if given.is_selection_only else size)
        self._recall: Recall | None = None
        self._warnings: list[str] = []
        self._briefs: dict[Draft, Brief] = {}
        self._briefing = threading.Lock()
        self._done: Counter[Step] = Counter()
        self._share = 0.0
        self._lock = threading.RLock()
        for warning in document.warnings if document else ():
            self.warn(warning)
        if skipped := sum(len(chapter.switched_off) for chapter in self._chapters):
            self.warn(
                f"{self.name}: {skipped} of its sentences are marked `factcrew off` and are not checked"
            )
        for label in self._chapters[0].references.missing if self._chapters else ():
            self.warn(f"{self.name}: it cites [{label}], which its references do not list")
        self._refusal = self._language_problem()

    def _language_problem(self) -> str | None:
        """Why no claim can be checked, if the text is not English and a local model would have to read it."""
        sentences = [
            one.text for chapter in self._chapters for one in chapter.sentences if not one.block.cells
        ]
        texts = sentences or [claim.claim for claim in self._given.claims]
        if not (language := foreign_language(" ".join(texts[:: len(texts) // 200 + 1]))):
            return None
        problem = (
            f'the text is not English (it looks like "{language}"), and the local models read only English'
        )
        if self._resources.models.are_all_chat:
            self.warn(f"{self.name}: {problem}; they rank the passages, so some evidence may be missed")
            return None
        self.warn(f"{self.name}: {problem}; name a chat model with --model")
        return problem

    def check_language(self) -> None:
        if self._refusal:
            raise InputError(self._refusal)

    def recall(self) -> None:
        """Before any section starts."""
        if self._given.earlier:
            self._recall = Recall(self._given.earlier, self._chapters, self._resources.embedder)

    def settled(self, claim: DraftClaim) -> Finding | None:
        """By the check of an earlier version."""
        return self._recall.finding(claim) if self._recall else None

    # Sections

    def sections(self) -> list[range]:
        whole = self.whole
        if self._resources.takes_drafts_whole:
            return [whole]
        if not self._chapters:
            return [whole[start : start + SECTION_SENTENCES] for start in whole[::SECTION_SENTENCES]]
        found = (
            whole[one.first + at.start : one.first + at.stop] for one in self._chapters for at in one.sections
        )
        return [section for section in found if section] or [whole]

    def parts(self, section: range) -> Iterator[tuple[Draft, range]]:
        """The section's sentences by chapter, in each chapter's own numbering."""
        for chapter in self._chapters:
            part = range(
                max(0, section.start - chapter.first),
                min(len(chapter.sentences), section.stop - chapter.first),
            )
            if part:
                yield chapter, part
            elif not (chapter.sentences or self._given.is_selection_only) and (
                chapter.first in section or chapter.first == section.stop == len(self.whole)
            ):
                yield chapter, range(0)  # Code makes claims without any sentence.

    def brief(self, chapter: Draft) -> Brief:
        with self._briefing:
            if chapter not in self._briefs:
                self._briefs[chapter] = self._resources.extractor.brief(chapter)
            return self._briefs[chapter]

    def numbered(self, chapter: Draft, claims: list[DraftClaim]) -> list[DraftClaim]:
        return [claim.model_copy(update={"chapter": self._numbers[chapter]}) for claim in claims]

    def given_claims(self, section: range) -> list[DraftClaim]:
        """The ready-made claims, with what extraction would have noted of them."""
        given = self._given.claims[section.start : section.stop]
        claims = [describe(with_probes(self._resources.code, claim), Brief()) for claim in given]
        for claim in claims:
            claim.proofs = proofs_of_claim(claim.claim, self.name, self._resources.embedder)
        return claims

    def _selected(self, section: range, embedder: Embedder | None = None) -> list[tuple[Draft, DraftClaim]]:
        """They go with the last section."""
        spans = self._given.selected if section.stop == len(self.whole) else ()
        return [selected_claim(self._chapters, span, embedder) for span in spans]

    def selected_claims(self, section: range) -> list[DraftClaim]:
        return [
            describe(self.numbered(chapter, [claim])[0], self.brief(chapter))
            for chapter, claim in self._selected(section, self._resources.embedder)
        ]

    def unread(self, section: range, reason: str) -> list[DraftClaim]:
        """Each sentence as one claim that cannot be checked."""
        claims = self._given.claims[section.start : section.stop] + [
            chapter.place(sentence, 0, len(sentence.text), 0, sentence.text)
            for chapter, part in self.parts(section)
            for sentence in chapter.sentences[part.start : part.stop]
        ]
        claims += [claim for _, claim in self._selected(section)]
        return [claim.model_copy(update={"failure": reason}) for claim in claims]

    @cached_property
    def exact_research(self) -> ExactResearch:
        own, references = self._resources, self._chapters[0].references.all if self._chapters else []
        return ExactResearch(own.library, own.online, own.runtime, self.fingerprint, references, self.warn)

    # Handoffs

    def inputs(self, sources: Sequence[str] | None) -> dict[str, Any]:
        """For the kickoff. With `sources`, all that a replay needs."""
        given = self._given
        if sources is None:
            return {"document": self.name}
        draft = (
            {"text": given.document.text} if given.document and not given.path else {"document": self.name}
        )
        return {**draft, "sources": list(sources)}

    def header(self, section: range) -> dict[str, Any]:
        """The fields that every `Handoff` has."""
        chapters = {
            self._numbers[chapter]: ChapterNotes(
                brief=self._briefs[chapter],
                set_aside={index: chapter.set_aside[index] for index in part if index in chapter.set_aside},
            )
            for chapter, part in self.parts(section)
            if chapter in self._briefs
        }
        brief = next(iter(chapters.values())).brief if len(chapters) == 1 else self._outline()[0]
        warnings = self.warnings(has_claims=True)
        return {
            "path": self.name,
            "digest": self.digest,
            "brief": brief,
            "chapters": chapters,
            "warnings": warnings,
        }

    def resume(self, handoff: Handoff) -> None:
        """In a replay, the earlier stages ran in another process, and the handoff is all that is left of them."""
        if handoff.digest != self.digest:
            raise InputError(
                f"{self.name}: it has changed since its claims were listed; kick the crew off again"
            )
        for number, notes in handoff.chapters.items():
            self._briefs.setdefault(self._chapters[number], notes.brief)
            self._chapters[number].set_aside.update(notes.set_aside)
        for warning in handoff.warnings:
            if warning not in self._resources.runtime.warnings:
                self.warn(warning)

    # Reports and events

    def warnings(self, *, has_claims: bool) -> list[str]:
        is_empty = not has_claims and not self._given.is_python
        return [*self._resources.runtime.warnings, *self._warnings, *[NO_CLAIMS] * is_empty]

    def _outline(self) -> tuple[Brief, list[Chapter]]:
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
        brief, chapters = self._outline()
        unread = self._given.document.unread_pages if self._given.document else []
        has_prose = self._chapters and not self._given.is_python
        return DocumentReport(
            path=self.name,
            brief=brief,
            chapters=chapters,
            warnings=self.warnings(has_claims=bool(findings)),
            findings=findings,
            coverage=coverage(list(self.parts(section)), findings) if has_prose else None,
            error=f"{self.name}: {len(unread)} of its pages could not be read and are not checked"
            if unread
            else None,
        )

    def report_of(self, sections: list[Outcome]) -> DocumentReport:
        report = self.report([finding for one in sections for finding in one.findings], self.whole)
        report.notes = {task: text for one in sections for task, text in one.notes.items()}
        report.error = (
            "; ".join(dict.fromkeys(filter(None, (report.error, *(one.error for one in sections))))) or None
        )
        return report

    def claims_of(self, sections: list[Outcome]) -> DocumentClaims:
        claims = [claim for one in sections for claim in one.claims]
        brief, chapters = self._outline()
        failures = (*(one.error for one in sections), *(claim.failure for claim in claims))
        return DocumentClaims(
            path=self.name,
            brief=brief,
            chapters=chapters,
            warnings=self.warnings(has_claims=bool(claims)),
            findings=[claim.public() for claim in claims],
            error=next(filter(None, failures), None),
        )

    def warn(self, message: str) -> None:
        with self._lock:
            if message not in self._warnings:
                self._warnings.append(message)
                self._resources.runtime.emit(
                    Event(step="setup", status="warning", document=self.name, message=message)
                )

    def progress(
        self,
        step: Step,
        status: Status,
        claims: int = 0,
        finding: Finding | None = None,
        judged: range | None = None,
    ) -> None:
        """`claims` more have been through this step."""
        with self._lock:
            self._done[step] += claims
            if judged is not None:
                self._share += len(judged) / len(self.whole) if self.whole else 1
            self._resources.runtime.emit(
                Event(
                    step=step,
                    status=status,
                    document=self.name,
                    finding=finding,
                    done=self._done[step],
                    total=len(self._given.claims) or max(self._done.values()),
                    share=min(1.0, round(self._share, 4)),
                )
            )
