"""Starting a check: of a draft, of its next version, or of words in it."""

from typing import Annotated

from fastapi import APIRouter, File, Form, Response, UploadFile

from factcrew.desk.api.context import Context, RunId, Shared, User
from factcrew.desk.api.uploads import as_draft, read_draft, read_sources, require_readable, with_earlier
from factcrew.desk.errors import Conflict
from factcrew.desk.fixes import corrected, takes_fixes
from factcrew.desk.settings import MAX_SELECTED_CHARACTERS
from factcrew.desk.shapes import LARGEST, NO_SOURCES, Card, Created, Crew, Select
from factcrew.desk.store import roster, selections
from factcrew.desk.store.runs import Predecessor
from factcrew.errors import InputError, TooLarge
from factcrew.extraction.selected import selected_spans

router = APIRouter(prefix="/runs", tags=["runs"])
Uploads = Annotated[list[UploadFile], File(default_factory=list)]


@router.post("", status_code=202)
def start_run(
    desk: Shared,
    user: User,
    response: Response,
    document: UploadFile,
    sources: Uploads,
    collection: Annotated[bool, Form(description="Also check against the server's collection.")] = True,
    strict: Annotated[
        bool, Form(description="Refuse an unreadable source beside readable ones too.")
    ] = False,
) -> Created:
    """Queues a draft. 413: over a size limit. 422: unreadable. 429: the queue is full."""
    draft, content = read_draft(document)
    if not (uploads := read_sources(sources)):
        _require_evidence(desk, collection)
    elif strict or not (collection and any(crew.collection for crew in _crews(desk))):
        require_readable(uploads, every=strict)
    return _created(response, desk.runs.add(draft, content, uploads, who=user, collection=collection))


@router.post("/{run_id}/versions", status_code=202)
def start_version(
    desk: Shared,
    user: User,
    response: Response,
    run_id: RunId,
    sources: Uploads,
    leave_out: Annotated[list[str], Form(default_factory=list, description="Names of earlier sources.")],
    document: UploadFile | None = None,
    collection: Annotated[bool | None, Form(description="By default as before.")] = None,
    seen: Annotated[int | None, Form(ge=0, le=LARGEST)] = None,
) -> Created:
    """Queues the next version: `document`, or else the draft with its fixes. 409: there is a next one already."""
    state = desk.runs.state(run_id)
    old, *kept = desk.runs.files(run_id)
    if document and (document.filename or document.size):
        draft, content = read_draft(document)
    elif not takes_fixes(state.format):
        raise Conflict(
            f"{state.name}: the desk cannot edit this format, so the fixes are not in it; upload the new version"
        )
    else:
        layout, cards = desk.runs.layout(run_id), desk.reviews.cards(run_id)
        draft, content = as_draft(old.name, corrected(old.name, state.format, old.content, layout, cards)[1])
    kept = [file for file in kept if file.name not in leave_out]
    collection = state.uses_collection if collection is None else collection
    require_readable(added := read_sources(sources), every=True)
    if not (uploads := with_earlier(kept, added, desk.settings.max_upload_mb)):
        _require_evidence(desk, collection)
    after = Predecessor(run_id, seen)
    return _created(
        response, desk.runs.add(draft, content, uploads, who=user, collection=collection, after=after)
    )


@router.post("/{run_id}/selections", status_code=202)
def check_words(desk: Shared, user: User, run_id: RunId, words: Select) -> list[Card]:
    """Has these words checked: a card for each sentence that they touch, which gets its verdict later."""
    draft = desk.draft_of(run_id)
    found = [
        (span, "".join(block.text[start:end] for block, start, end in draft.stretches(span.start, span.end)))
        for span in selected_spans(draft, words.start, words.end)
    ]
    if not found:
        raise InputError("there are no words of the draft in this selection; select some")
    if sum(len(text) for _, text in found) > MAX_SELECTED_CHARACTERS:
        raise TooLarge(
            f"the selection is over the limit of {MAX_SELECTED_CHARACTERS:,} characters; select less"
        )
    return selections.select(desk.database, desk.runs, run_id, found, user)


def _crews(desk: Context) -> list[Crew]:
    return list(roster.alive(desk.database, desk.settings.lost_seconds).values())


def _require_evidence(desk: Context, collection: bool) -> None:
    crews = _crews(desk)
    if crews and not any(crew.without_sources or (collection and crew.collection) for crew in crews):
        raise InputError(NO_SOURCES)


def _created(response: Response, run_id: str) -> Created:
    response.headers["Location"] = f"/api/runs/{run_id}"
    return Created(id=run_id)
