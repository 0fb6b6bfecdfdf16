"""JSON Lines: one `{"id", "title", "text"}` record a line."""

import json
from dataclasses import replace

from factcrew.documents.inline import plain
from factcrew.documents.model import Document
from factcrew.documents.outline import Outline
from factcrew.documents.positions import Origin, Stretch, lines_of
from factcrew.documents.text import write_text
from factcrew.errors import InputError

_SHAPE = 'write one {"id", "title", "text"} object a line'
_MOST_WARNINGS = 20


def read(text: str, name: str) -> Document:
    outline = Outline()
    faults = []
    for number, (first, line) in enumerate(lines_of(text), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            faults.append(f"{name}:{number}: the line is not valid JSON")
            continue
        if not isinstance(record, dict) or not isinstance(record.get("text"), str):
            faults.append(f'{name}:{number}: the record has no "text" string')
            continue
        title = plain(str(record.get("title") or ""))
        identifier = plain(str(record.get("id", record.get("_id", number))))
        done = len(outline.blocks)
        write_text(outline, record["text"], titled=False)
        outline.blocks[done:] = [
            replace(
                block,
                headings=(title,) if title else (),
                record=identifier,
                origin=Origin.of([Stretch(0, len(block.text), first, first + len(line))]),
            )
            for block in outline.blocks[done:]
        ]
    if faults and not outline.blocks:
        raise InputError(f"{faults[0]}, and no line holds a record; {_SHAPE}")
    outline.title = ""
    outline.warnings = [f"{fault}, so it was skipped; {_SHAPE}" for fault in faults[:_MOST_WARNINGS]]
    if len(faults) > _MOST_WARNINGS:
        outline.warnings.append(f"{name}: {len(faults) - _MOST_WARNINGS} more bad lines were skipped")
    return outline.document(name, "jsonl", text)
