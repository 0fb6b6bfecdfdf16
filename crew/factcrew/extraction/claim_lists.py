"""Reads ready-made claims from a text, CSV or JSON Lines file."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from factcrew.documents import decode, read_rows
from factcrew.errors import InputError
from factcrew.handoffs import DraftClaim

MAX_BYTES = 100 * 2**20


def read_claims(path: Path) -> list[DraftClaim]:
    return [
        to_claim(record, f"{path}:{line}", number)
        for number, (line, record) in enumerate(read_records(path), 1)
    ]


def read_records(path: Path) -> list[tuple[int, Mapping[str, Any]]]:
    """Each claim's line and fields."""
    readers = {".txt": _lines, ".csv": _rows, ".tsv": _rows, ".jsonl": _json_lines}
    reader = readers.get(path.suffix.lower())
    if not reader:
        raise InputError(f"{path}: not a claim list; give a .txt (one claim a line), .csv or .jsonl file")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_BYTES >> 20} MB; split the list")
        text = decode(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(f"{path}: cannot read the claim list ({error.strerror}); check the path") from error
    records = list(reader(text, str(path))) if text.strip() else []
    if not records:
        raise InputError(f"{path}: the claim list is empty; add at least one claim")
    return records


def to_claim(record: Mapping[str, Any], place: str, number: int) -> DraftClaim:
    text, evidence = record.get("claim"), record.get("evidence")
    if not isinstance(text, str) or not text.strip():
        raise InputError(f'{place}: no claim here; give the statement as text under "claim"')
    if evidence is not None and not (
        isinstance(evidence, list) and all(isinstance(item, str) for item in evidence)
    ):
        raise InputError(
            f'{place}: "evidence" is not a list of texts; write it as ["first text", "second text"]'
        )
    given_id = record.get("id")
    return DraftClaim(
        id=f"c{number}" if given_id in (None, "") else str(given_id),
        claim=_valid(text).strip(),
        given=evidence and [_valid(item) for item in evidence],
    )


def _valid(text: str) -> str:
    """JSON can spell half a surrogate pair, which no encoder accepts."""
    return text.encode(errors="replace").decode()


def _lines(text: str, name: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
    return ((number, {"claim": line}) for number, line in enumerate(text.splitlines(), 1) if line.strip())


def _rows(text: str, name: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
    table = read_rows(text, name, column="claim")
    header = [cell.lower() for cell in table.header]
    if "claim" not in header:
        raise InputError(
            f'{name}: no column is headed "claim" (found {", ".join(table.header)}); add that header'
        )
    for row in table.rows:
        if any(row.cells[len(header) :]):
            raise InputError(
                f'{name}:{row.line}: more cells than headers; put "quotes" around text with a delimiter'
            )
        record: dict[str, Any] = dict(zip(header, row.cells, strict=False))
        if evidence := record.pop("evidence", ""):
            try:
                record["evidence"] = json.loads(evidence) if evidence.startswith("[") else [evidence]
            except ValueError:
                record["evidence"] = [evidence]
        yield row.line, record


def _json_lines(text: str, name: str) -> Iterator[tuple[int, Mapping[str, Any]]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{name}:{number}: not valid JSON ({error}); write one object a line"
                ) from error
            yield number, record if isinstance(record, dict) else {}
