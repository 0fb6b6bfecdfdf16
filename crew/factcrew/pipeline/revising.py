"""Applies the safe fixes to a copy of a draft, checks it again, and repeats."""

import difflib
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from factcrew.documents import read_bytes
from factcrew.documents.editing import EDITABLE_FORMATS, apply_edits, changes_only_visible_words
from factcrew.errors import InputError, printable
from factcrew.pipeline.inputs import Input
from factcrew.research.copies import Fingerprint
from factcrew.runtime.saving import save
from factcrew.schema import Finding, LeftFix, Report, Revision, Usage

ROUNDS = 3
MIN_CONFIDENCE = 0.8


class FixPolicy(NamedTuple):
    """With `unsafe`, the fixes that are offered for a person to decide are applied too."""

    min_confidence: float | None = None
    unsafe: bool = False


def revise_bytes(
    data: bytes, given: Input, check: Callable[[Input], Report], *, rounds: int, policy: FixPolicy
) -> tuple[bytes, Revision]:
    """The verdict cache answers for every claim that a round leaves as it was."""
    original = document = given.document
    if not original or not document or original.format not in EDITABLE_FORMATS:
        raise InputError(
            f"{given.name}: only Markdown, text, HTML and reStructuredText can be revised; use `factcrew check`"
        )
    # However the text changes, the draft as it was is still no evidence.
    given = replace(given, fingerprint=Fingerprint.of(original, given.path))
    reports = [check(given)]
    applied: list[Finding] = []
    seen = {data}
    for _ in range(rounds):
        fixes = [
            one
            for one in reports[-1].findings
            if one.flagged and not _obstacle(one, reports[-1], policy, original.format)
        ]
        edits = {
            _edit(fix): (fix.span, fix.suggested_text) for fix in fixes if fix.span and fix.suggested_text
        }
        revised = apply_edits(data, given.name, original.format, edits.values())
        if revised in seen:
            break
        seen.add(data := revised)
        applied += fixes
        document = read_bytes(data, given.name, format=original.format)
        reports.append(check(replace(given, document=document)))
    report = reports[-1].model_copy(update={"usage": Usage.total([one.usage for one in reports])})
    left = [
        LeftFix(
            finding=finding,
            reason=_obstacle(finding, report, policy, original.format) or "the rounds ran out",
        )
        for finding in report.findings
        if finding.flagged
    ]
    diff = _diff(original.text, document.text, given.name)
    return data, Revision(
        text=document.text, diff=diff, rounds=len(reports) - 1, applied=applied, left=left, report=report
    )


def _obstacle(finding: Finding, report: Report, policy: FixPolicy, format: str) -> str | None:
    span = finding.span
    if finding.verdict == "disputed":
        is_own = all(one.source == report.documents[0].path for one in finding.evidence)
        return "the draft gives two values" if is_own else "the sources differ"
    if not span or not finding.suggested_text:
        return "no source gives the right wording"
    if finding.fix_caveat and not policy.unsafe:
        return finding.fix_caveat
    if not policy.unsafe and not changes_only_visible_words(format, span.text, finding.suggested_text):
        return "it changes markup or a link's address"
    min_confidence = (
        MIN_CONFIDENCE * (not policy.unsafe) if policy.min_confidence is None else policy.min_confidence
    )
    if finding.confidence < min_confidence:
        return f"its confidence, {finding.confidence:.0%}, is below {min_confidence:.0%}"
    overlapping = (
        other
        for other in report.findings
        if other.suggested_text and other.span and other.span.start < span.end and span.start < other.span.end
    )
    if any(_edit(other) != _edit(finding) for other in overlapping):
        return "it overlaps another fix"
    return None


def _edit(finding: Finding) -> tuple[int, str, str]:
    """What a fix changes, without the words that it keeps. Claims whose values are swapped share one."""
    old, new = finding.span.text if finding.span else "", finding.suggested_text or ""
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    start = finding.span.start if finding.span else 0
    return start + head, old[head : len(old) - tail], new[head : len(new) - tail]


def _shared(one: str, other: str) -> int:
    return len(list(takewhile(bool, map(str.__eq__, one, other))))


def _diff(old: str, new: str, name: str) -> str:
    name = printable(name)
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), name, f"{name} (revised)", lineterm="")
    return "".join(f"{line}\n" for line in lines)


def revise_file(
    given: Input, output: Path | None, check: Callable[[Input], Report], *, rounds: int, policy: FixPolicy
) -> Revision:
    path = given.path or Path(given.name)
    output = output or default_output(path)
    if output.exists() and output.samefile(path):
        raise InputError(
            f"{output}: this is the draft, which is never changed; name another file for the copy"
        )
    data, revision = revise_bytes(path.read_bytes(), given, check, rounds=rounds, policy=policy)
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        save(output, data)
    except OSError as error:
        raise InputError(
            f"{output}: cannot write the copy ({error.strerror}); free some space or name a writable file"
        ) from error
    return revision


def default_output(path: Path) -> Path:
    return path.with_name(f"{path.stem}.revised{path.suffix}")
