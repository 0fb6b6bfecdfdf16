"""The way from a draft to its verdicts: `Run` kicks the crew off, and its three agents do the `Stages`."""

from collections.abc import Iterable, Sequence
from functools import partial

from factcrew.handoffs import ClaimList, Dossier, DraftClaim, Research
from factcrew.pipeline.drafts import OpenDraft
from factcrew.pipeline.inputs import Input
from factcrew.pipeline.options import Options
from factcrew.pipeline.resources import Resources
from factcrew.pipeline.sections import Outcome, kick_off, side_by_side
from factcrew.runtime import OnEvent, Runtime, cause
from factcrew.schema import ClaimsReport, Finding, Report


class Run:
    """After Ctrl-C a run still returns its report, with `interrupted` set and the rest unchecked."""

    def __init__(self, options: Options, on_event: OnEvent | None = None) -> None:
        self._options = options
        self._on_event = on_event
        self._runtime: Runtime | None = None
        self._stopped: str | None = None
        self.interrupted = False

    def check(self, inputs: Sequence[Input]) -> Report:
        outcomes, runtime = self._outcomes(inputs, extract_only=False)
        return Report(documents=[draft.report_of(own) for draft, own in outcomes], usage=runtime.usage())

    def extract(self, inputs: Sequence[Input]) -> ClaimsReport:
        outcomes, runtime = self._outcomes(inputs, extract_only=True)
        return ClaimsReport(
            documents=[draft.claims_of(own) for draft, own in outcomes], usage=runtime.usage()
        )

    def stop(self, reason: str) -> None:
        """From another thread: leaves the rest unchecked."""
        self._stopped = reason
        if self._runtime:
            self._runtime.stop(reason)

    def _outcomes(
        self, inputs: Sequence[Input], *, extract_only: bool
    ) -> tuple[list[tuple[OpenDraft, list[Outcome]]], Runtime]:
        """The crew is kicked off once for each section of each draft, so that verdicts come as the run goes."""
        with Resources(self._options, self._on_event, inputs, judges=not extract_only) as resources:
            self._runtime = runtime = resources.runtime
            if self._stopped:
                runtime.stop(self._stopped)
            drafts = [OpenDraft(given, resources) for given in inputs]
            resources.load()
            for draft in drafts:
                draft.recall()
            stages = [[Stages(resources, draft, section) for section in draft.sections()] for draft in drafts]
            outcomes, self.interrupted = side_by_side(
                partial(kick_off, extract_only=extract_only), stages, resources
            )
            return list(zip(drafts, outcomes, strict=True)), runtime


class Stages:
    """One section's three tasks. Each takes the output of the one before, and turns a failure into unchecked claims."""

    def __init__(self, resources: Resources, draft: OpenDraft, section: range) -> None:
        self.resources, self.draft, self.section = resources, draft, section
        self.warn = draft.warn
        self.claims: list[DraftClaim] | None = None
        self.findings: list[Finding] | None = None

    def extract(self) -> ClaimList:
        draft, extractor = self.draft, self.resources.extractor
        draft.progress("extract", "started")
        try:
            draft.check_language()
            claims = draft.given_claims(self.section)
            for chapter, sentences in draft.parts(self.section):
                claims += draft.numbered(chapter, extractor.claims(chapter, draft.brief(chapter), sentences))
            claims += draft.selected_claims(self.section)
        except Exception as error:
            claims = draft.unread(self.section, cause(error))
        draft.progress("extract", "finished", len(claims))
        self.claims = claims
        return ClaimList(**draft.header(self.section), claims=claims)

    def research(self, extracted: ClaimList) -> Research:
        draft, researcher, library = self.draft, self.resources.researcher, self.resources.library
        draft.resume(extracted)
        draft.progress("research", "started")
        try:
            for copy in library.copies_of(draft.fingerprint):
                draft.warn(f"{copy} is the draft itself or a copy of it, so it is not used as evidence")
            dossiers = []
            for brief, claims in extracted.by_chapter():
                if unsettled := [claim for claim in claims if not draft.settled(claim)]:
                    dossiers += researcher.research(unsettled, brief, draft.fingerprint)
            draft.exact_research.complete(dossiers)
            for dossier in dossiers:
                if dossier.claim.given is None:
                    dossier.failure = dossier.failure or library.shortfall(draft.fingerprint)
            researched = iter(dossiers)
            dossiers = [
                Dossier(claim=one) if draft.settled(one) else next(researched) for one in extracted.claims
            ]
        except Exception as error:
            dossiers = [Dossier(claim=claim, failure=cause(error)) for claim in extracted.claims]
        draft.progress("research", "finished", len(dossiers))
        return Research(**draft.header(self.section), dossiers=dossiers)

    def judge(self, research: Research) -> Report:
        draft, judge = self.draft, self.resources.judge
        draft.resume(research)
        draft.progress("judge", "started")
        findings, tell = [], partial(draft.progress, "judge", "finding", 1)
        for brief, dossiers in research.by_chapter():
            settled = [draft.settled(dossier.claim) for dossier in dossiers]
            for finding in filter(None, settled):
                tell(finding)
            unsettled = [dossier for dossier, known in zip(dossiers, settled, strict=True) if not known]
            judged = iter(judge.findings(unsettled, brief.topic, tell))
            findings += [known or next(judged) for known in settled]
        draft.progress("judge", "finished", judged=self.section)
        self.findings = findings
        return Report(documents=[draft.report(findings, self.section)], usage=self.resources.runtime.usage())

    def will_write(self, files: Iterable[str]) -> None:
        self.resources.will_write(files, self.draft.name)

    def close(self) -> None:
        """The resources are the run's, and other sections may still need them."""
