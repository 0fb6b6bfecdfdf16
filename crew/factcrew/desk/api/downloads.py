"""Reports, corrected copies, uploaded sources and labelled claims."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Annotated
from urllib.parse import quote

from fastapi import APIRouter, Path, Query, Response

from factcrew.desk.api.context import ID_PATTERN, Id, RunId, Seen, Shared
from factcrew.desk.fixes import corrected
from factcrew.desk.labels import labelled
from factcrew.desk.layout import Layout
from factcrew.desk.settings import MAX_SOURCE_FILES
from factcrew.desk.shapes import Card
from factcrew.desk.store.catching_up import catch_up
from factcrew.documents import decode, read_bytes
from factcrew.errors import InputError
from factcrew.reports import FORMATS, SUFFIXES, html, writer

router = APIRouter(tags=["downloads"], default_response_class=Response)


@router.get("/runs/{run_id}/report")
def download_report(
    desk: Shared,
    run_id: RunId,
    seen: Seen = None,
    format: Annotated[str, Query(json_schema_extra={"enum": [*FORMATS]})] = "markdown",
) -> Response:
    if format not in FORMATS:
        raise InputError(f"there is no such report format; use one of {', '.join(FORMATS)}")
    run = desk.runs.detail(run_id)
    desk.reviews.require_seen(run_id, seen)
    suffix = next((suffix for suffix, name in SUFFIXES.items() if name == format), f".{format}.txt")
    if format == "html":
        text = html.write(run.report, {run.name: read_bytes(desk.runs.file(run_id, 0).content, run.name)})
    else:
        text = writer(format).write(run.report)
    return _file(f"{PurePosixPath(run.name).stem}.report{suffix}", text.encode(errors="replace"))


@router.get("/runs/{run_id}/corrected")
def download_corrected(desk: Shared, run_id: RunId, seen: Seen = None) -> Response:
    """The draft with the accepted and edited fixes: tracked changes for DOCX, a list of corrections for PDF."""
    format, draft = desk.runs.state(run_id).format, desk.runs.file(run_id, 0)
    cards = desk.reviews.cards(run_id)
    desk.reviews.require_seen(run_id, seen)
    return _file(*corrected(draft.name, format, draft.content, desk.runs.layout(run_id), cards))


@router.get("/runs/{run_id}/sources/{number}")
def read_source(
    desk: Shared, run_id: Id, number: Annotated[int, Path(ge=1, le=MAX_SOURCE_FILES)]
) -> Response:
    """An uploaded source, counted from 1. Text of any kind, HTML included, is shown as plain text."""
    name, content = desk.runs.file(run_id, number)
    if b"%PDF-" not in content[:1024]:
        with suppress(InputError):
            return _file(name, decode(content, name).encode(), "inline", "text/plain; charset=utf-8")
    return _file(name, content)


@router.get("/labels")
def download_labels(
    desk: Shared,
    run: Annotated[str | None, Query(pattern=ID_PATTERN, description="Only this run.")] = None,
    unlabelled: Annotated[bool, Query(description="Also reviews that settle no verdict.")] = False,
) -> Response:
    """Decisions and feedback as JSON Lines for `factcrew eval`."""

    def reviewed() -> Iterator[tuple[str, str, Layout, Card]]:
        for run_id, name in desk.reviews.reviewed(run):
            catch_up(desk.database, run_id)
            layout = Layout.model_validate_json(desk.runs.layout(run_id))
            yield from ((run_id, name, layout, card) for card in desk.reviews.cards(run_id))

    records = labelled(reviewed())
    lines = (json.dumps(record) + "\n" for record in records if record["label"] or unlabelled)
    return _file("labels.jsonl", "".join(lines).encode())


def _file(
    name: str, content: bytes, disposition: str = "attachment", kind: str = "application/octet-stream"
) -> Response:
    plain = re.sub(r"[^A-Za-z0-9 ._()-]", "_", name)
    header = f"{disposition}; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=kind, headers={"Content-Disposition": header})
