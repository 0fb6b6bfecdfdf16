"""The source of a quote, to be shown beside the draft."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Response

from factcrew.desk.api.context import Context, Id, RunId, Shared
from factcrew.desk.collection import Collection
from factcrew.desk.errors import NotFound
from factcrew.desk.shapes import LARGEST
from factcrew.desk.source_view import SourceView, view
from factcrew.desk.store import copies
from factcrew.documents.pdf.pictures import render
from factcrew.schema import Evidence

router = APIRouter(prefix="/runs/{run_id}/findings/{finding_id}/evidence/{number}", tags=["evidence"])
Number = Annotated[int, Path(ge=1, le=LARGEST)]


@router.get("")
def read_evidence(
    desk: Shared,
    run_id: RunId,
    finding_id: Id,
    number: Number,
    part: Annotated[int | None, Query(ge=1, le=LARGEST)] = None,
) -> SourceView:
    """The source of the finding's quote, counted from 1. Without `part`, the part that has the quote."""
    evidence, contents = _sources(desk, run_id, finding_id, number)
    views = [view(evidence.source, content, evidence, part) for content in contents]
    return max(views, key=lambda one: bool(one.marks))


@router.get("/pages/{page}", response_class=Response)
def read_page(desk: Shared, run_id: RunId, finding_id: Id, number: Number, page: Number) -> Response:
    """A page of a PDF source, as PNG."""
    evidence, contents = _sources(desk, run_id, finding_id, number)
    return Response(render(contents[0], evidence.source, page), media_type="image/png")


def _sources(desk: Context, run_id: str, finding_id: str, number: int) -> tuple[Evidence, list[bytes]]:
    """Several, if an upload has the draft's name."""
    quotes = desk.reviews.card(run_id, finding_id).finding.evidence
    if number > len(quotes):
        raise NotFound(f"this finding has no quote number {number}; count from 1")
    name = quotes[number - 1].source
    positions = [at for at, own in enumerate(desk.runs.names(run_id)) if own == name]
    if contents := [desk.runs.file(run_id, at).content for at in reversed(positions)]:
        return quotes[number - 1], contents
    if content := copies.read(desk.database, run_id, name) or Collection(desk.collection).read(name):
        return quotes[number - 1], [content]
    raise NotFound(f"the desk has no copy of {name}; open it where it is kept")
