"""Gives a run from before the second schema what a migration cannot, since it takes reading the run's files.

That is done once, when the run is first opened: its layout gets the sentences, its table quotes their headers, and
its cuts their tidying. A reader that has changed may also have moved the text of a DOCX or PDF under the spans.
"""

import re
from contextlib import suppress
from functools import cache

import sqlalchemy as sa

from factcrew.desk.layout import lay_out
from factcrew.desk.store.cards import read_cards, settle_cuts
from factcrew.desk.store.changing import revise
from factcrew.desk.store.runs import read_files
from factcrew.desk.store.tables import files, findings, runs
from factcrew.documents import Document, read_bytes
from factcrew.documents.quoting import COLUMN_GAP, find_quote
from factcrew.errors import InputError
from factcrew.schema import Evidence, Span


def catch_up(database: sa.Engine, run_id: str) -> None:
    with database.connect() as connection:
        if connection.scalar(sa.select(runs.c.is_caught_up).filter_by(id=run_id)) is not False:
            return
        contents, cards = read_files(connection, run_id), read_cards(connection, run_id)

    @cache
    def read(position: int) -> Document | None:
        with suppress(InputError):
            return read_bytes(contents[position].content, contents[position].name)
        return None

    draft, shift = read(0), 0
    positions = {file.name: at for at, file in enumerate(contents)}
    for finding in (card.finding for card in cards):
        if draft and finding.span:
            shift = _move(finding.span, draft.text, shift)
        for evidence in finding.evidence:
            if " | " in evidence.quote and evidence.source in positions:
                _add_columns(evidence, read(positions[evidence.source]))
    with database.begin() as connection:
        if not revise(connection, run_id, ~runs.c.is_caught_up, is_caught_up=True):
            return
        for finding in (card.finding for card in cards):
            own = findings.update().filter_by(run_id=run_id, id=finding.id, verdict=finding.verdict)
            connection.execute(own.values(body=finding.model_dump()))
        if draft:
            layout = lay_out(draft).model_dump_json()
            connection.execute(files.update().filter_by(run_id=run_id, position=0).values(layout=layout))
            settle_cuts(connection, run_id, draft)


def _move(span: Span, text: str, shift: int) -> int:
    """To where its words are now, nearest to where the span before it would put them. Gives how far that is."""
    if not text.startswith(span.text, span.start + shift):
        shifts = (match.start() - span.start for match in re.finditer(re.escape(span.text), text))
        shift = min(shifts, key=lambda other: abs(other - shift), default=shift)
    span.start, span.end = span.start + shift, span.end + shift
    return shift


def _add_columns(evidence: Evidence, source: Document | None) -> None:
    if source and (place := find_quote(source, evidence)) and COLUMN_GAP not in evidence.quote:
        headers = [cell.header for cell in place.block.cells][: evidence.quote.count(" | ") + 1]
        evidence.columns, evidence.note = headers if any(headers) else [], place.block.note or None
