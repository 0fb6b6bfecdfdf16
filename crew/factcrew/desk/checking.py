"""Puts one stored run through the crew, committing each finding as it is reached."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

from factcrew.desk.collection import Collection
from factcrew.desk.comparison import Comparison
from factcrew.desk.log import log
from factcrew.desk.shapes import NO_SOURCES, Crew, Progress
from factcrew.desk.store import copies
from factcrew.desk.store.attempts import Attempt, Ending, Heritage, StoredVersion
from factcrew.desk.store.catching_up import catch_up
from factcrew.desk.store.results import SharedCache
from factcrew.desk.store.runs import File
from factcrew.desk.store.selections import SelectionAttempt
from factcrew.documents import Document, read_bytes
from factcrew.errors import InputError
from factcrew.extraction.draft import Draft
from factcrew.pipeline.earlier import Earlier
from factcrew.pipeline.inputs import Input
from factcrew.pipeline.options import Options
from factcrew.pipeline.resources import Resources
from factcrew.pipeline.run import Run
from factcrew.runtime.cache import digest
from factcrew.schema import Event, Finding
from factcrew.web.client import packed


def prepare(options: Options) -> Crew:
    """Loads the models and indexes the collection, so that bad settings stop a worker before it takes a run."""

    def tell(event: Event) -> None:
        if event.status != "started":
            log.info("%s%s", "warning: " * (event.status == "warning"), event.message)

    some_source = (("source.txt", b"A source."),)
    crew = Crew(
        with_sources=_disclosure(replace(options, uploads=some_source)) or "",
        without_sources=_disclosure(replace(options, sources=())),
        collection=Collection(options.sources).names,
    )
    log.info(crew.with_sources)
    if crew.without_sources not in (None, crew.with_sources):
        log.info("For a draft without sources: %s", crew.without_sources)
    with Resources(replace(options, uploads=some_source), tell) as resources:
        resources.load()
    return crew


def _disclosure(options: Options) -> str | None:
    """None if there is no source, no web and no source named in the YAML."""
    events: list[Event] = []
    resources = Resources(replace(options, cache=False), events.append)
    resources.close()
    return (
        next(event.message for event in events if event.status == "started")
        if resources.has_evidence
        else None
    )


class Check:
    """The crew starts from the top after a crash, and finds every answer so far in the shared cache."""

    def __init__(self, attempt: Attempt, options: Options) -> None:
        self.attempt = attempt
        self.collection = Collection(options.sources if attempt.uses_collection else ())
        self._options = replace(options, sources=self.collection.sources, on_page=self._note_page)
        self._run: Run | None = None
        self._comparison: Comparison | None = None
        self._progress = Progress()
        self._sections: list[int] = []  # the sentences in each
        self._finished: Counter[str] = Counter()
        self._pages: dict[str, Document] = {}
        self._copied: set[str] = set()
        self._collection_digest = ""
        self._basis = ""  # It adds the services, which the run names at its start.

    def run(self) -> None:
        attempt, is_whole = self.attempt, not isinstance(self.attempt, SelectionAttempt)
        catch_up(attempt.database, attempt.run_id)
        draft, *uploads = attempt.files()
        options = replace(self._options, uploads=tuple(uploads))
        if not (options.sources or uploads or _disclosure(options)):
            raise InputError(NO_SOURCES)
        document = read_bytes(draft.content, draft.name)
        chapters = Draft.chapters(document, heed_markers=True)
        self._sections = [len(section) for chapter in chapters for section in chapter.sections if section]
        selected = [span for card in attempt.selections() if (span := card.finding.span)]
        given = Input(draft.name, document, selected=selected, is_selection_only=not is_whole)
        self._collection_digest = self.collection.digest()
        if earlier := attempt.earlier():
            given = self._following(earlier, given, uploads)
        store = SharedCache(attempt.database, attempt.run_id, reuse=options.cache)
        self._run = Run(replace(options, store=store), self._record)
        report = self._run.check([given])
        (checked,) = report.documents
        checked.warnings = [self.collection.without_paths(warning) for warning in checked.warnings]
        checked.notes = {task: self.collection.without_paths(text) for task, text in checked.notes.items()}
        checked.findings = [self._shown(finding) for finding in checked.findings]
        former = self._comparison.former(checked.findings) if self._comparison else []
        heritages = {finding.id: self._heritage(finding) for finding in checked.findings}
        attempt.finish(report, Ending(document, former, heritages))

    def stop(self) -> None:
        if self._run:
            self._run.stop("the run was cancelled")

    def _following(self, earlier: StoredVersion, given: Input, uploads: list[File]) -> Input:
        assert given.document
        old = read_bytes(earlier.files[0].content, earlier.files[0].name)
        self._comparison = Comparison(old, earlier.cards, given.document)
        selected = {(span.start, span.end): span for span in (*self._comparison.selected, *given.selected)}
        given = replace(given, selected=list(selected.values()))
        if earlier.run["status"] != "done":
            return given  # Of a sentence that was under way, only some claims may be there.
        found = [card.finding for card in earlier.cards if not card.review.selected_by]
        chosen = [card.finding for card in earlier.cards if card.review.selected_by]

        def has_same_evidence() -> bool:
            return (
                sorted(earlier.files[1:]) == sorted(uploads)
                and _basis(earlier, self.collection) == self._basis
            )

        return replace(given, earlier=Earlier(old, found, chosen, has_same_evidence))

    def _heritage(self, finding: Finding) -> Heritage:
        return self._comparison.heritage(finding) if self._comparison else Heritage()

    def _shown(self, finding: Finding) -> Finding:
        hide = self.collection.without_paths
        evidence = [cited.model_copy(update={"source": hide(cited.source)}) for cited in finding.evidence]
        return finding.model_copy(update={"evidence": evidence, "reasoning": hide(finding.reasoning)})

    def _note_page(self, page: Document) -> None:
        self._pages[page.name] = page

    def _copy(self, name: str) -> None:
        if name not in self._copied:
            with suppress(ValueError):  # Half a surrogate pair has no JSON form.
                if (
                    content := packed(self._pages[name])
                    if name in self._pages
                    else self.collection.read(name)
                ):
                    copies.keep(self.attempt.database, self.attempt.run_id, name, content)
            self._copied.add(name)

    def _record(self, event: Event) -> None:
        if event.step != "setup":
            step = self._progress.steps[event.step]
            self._finished[event.step] += event.status == "finished"
            step.state = "finished" if self._finished[event.step] >= len(self._sections) else "working"
            step.claims = event.done
            self._progress.unread = sum(self._sections[self._finished["extract"] :])
        elif event.status == "started":
            self._progress.disclosure = event.message
            self._basis = digest(self._collection_digest, event.message)
            self.attempt.note_basis(self._basis)
        finding = event.finding and self._shown(event.finding)
        for cited in finding.evidence if finding else ():
            self._copy(cited.source)
        self.attempt.record(self._progress, finding, self._heritage(finding) if finding else None)


def _basis(version: StoredVersion, collection: Collection) -> str:
    """The first schema noted the services, but not what the collection held."""
    run = version.run
    if run["basis"] or (run["uses_collection"] and collection.sources):
        return str(run["basis"])
    return digest(Collection(()).digest(), run["progress"]["disclosure"])
