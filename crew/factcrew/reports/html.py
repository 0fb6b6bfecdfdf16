"""One self-contained page: the draft with its claims marked, and the evidence beside each paragraph."""

import base64
import hashlib
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from html import escape
from importlib.resources import files
from itertools import groupby, pairwise

from factcrew.documents import Block, Document
from factcrew.reports.common import (
    MEANINGS,
    caveat,
    citation,
    covered,
    decided,
    one_line,
    pile,
    place,
    skipped,
    summary,
)
from factcrew.schema import REPORT_MARK, WORST_FIRST, DocumentReport, Evidence, Finding, Report, Verdict

# Each verdict has a sign and a line style of its own, so that the page reads without colour.
_SIGNS: dict[Verdict, str] = {
    "contradicted": "✕",
    "outdated": "↻",
    "imprecise": "≈",
    "disputed": "⇄",
    "unchecked": "!",
    "unverifiable": "?",
    "supported": "✓",
}


class _Mark:
    """A finding, with the anchor that joins its highlight to its card."""

    def __init__(self, finding: Finding, path: str, anchor: str, number: int) -> None:
        self.finding, self.path, self.anchor, self.number = finding, path, anchor, number


def write(report: Report, drafts: Mapping[str, Document] | None = None) -> str:
    """Without a draft's document, the page shows the sentences that hold its claims."""
    style = files(__package__).joinpath("report.css").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
    filters = "".join(
        f'<label class="{verdict}" title="{escape(MEANINGS[verdict])}"><input type="checkbox" id="show-{verdict}" checked>'
        f" {_SIGNS[verdict]} {verdict} <b>{count}</b></label>"
        for verdict, count in report.counts().items()
    )
    sections = "".join(
        "".join(_document(document, (drafts or {}).get(document.path), f"d{at}"))
        for at, document in enumerate(report.documents, 1)
    )
    return (
        f'<!doctype html>{REPORT_MARK}\n<html lang="en"><head><meta charset="utf-8">\n'
        f"""<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{digest}'">\n"""
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>Fact-check report</title><style>{style}</style></head><body>\n"
        f"<header><h1>Fact-check report</h1><p>{escape(summary(report))} {covered(report.documents)}</p></header>\n"
        f'<nav aria-label="Verdicts to show">{filters}</nav>\n<main>{sections}</main></body></html>\n'
    )


def _document(document: DocumentReport, draft: Document | None, prefix: str) -> Iterator[str]:
    yield f'<section><h2 class="file">{escape(one_line(document.path))} <span>{document.outcome}</span></h2>\n'
    yield from (
        f'<p class="warning">{escape(one_line(note))}</p>\n'
        for note in filter(None, (document.error, *document.warnings))
    )
    marks = [
        _Mark(finding, document.path, f"{prefix}-{at}", at) for at, finding in enumerate(document.findings, 1)
    ]
    placed = _placed(draft, marks) if draft else {}
    blocks = [(block, placed.get(at, [])) for at, block in enumerate(draft.blocks if draft else ())]
    for table, group in groupby(blocks, lambda pair: pair[0].table):
        members = list(group)
        if table is not None:
            yield _line(_table(members), [mark for _, own in members for *_, mark in own])
        else:
            yield from (_line(_block(block, own), [mark for *_, mark in own]) for block, own in members)
    shown = {id(mark) for own in placed.values() for *_, mark in own}
    for mark in (mark for mark in marks if id(mark) not in shown):
        text = mark.finding.sentence or mark.finding.claim
        yield _line(f"<p>{_highlighted(text, [(0, len(text), mark)], 0, len(text))}</p>", [mark])
    if items := "".join(f"<li>{escape(one_line(one))}</li>" for one in skipped(document)):
        yield f"<h3>Skipped</h3><ul>{items}</ul>"
    for task, note in document.notes.items():
        lines = "<br>".join(escape(one_line(line)) for line in note.splitlines())
        yield f"<h3>{escape(one_line(task))} (by a model, not checked)</h3><p>{lines}</p>"
    yield "</section>\n"


Stretches = list[tuple[int, int, _Mark]]


def _placed(draft: Document, marks: list[_Mark]) -> dict[int, Stretches]:
    """The marks by the index of their block, each with its stretch of the block's text."""
    spanned = sorted(
        (mark for mark in marks if mark.finding.span),
        key=lambda mark: mark.finding.span.start if mark.finding.span else 0,
    )
    starts = [mark.finding.span.start for mark in spanned if mark.finding.span]
    placed: dict[int, Stretches] = {}
    for at, block in enumerate(draft.blocks):
        first, last = block.origin.locate(0, len(block.text))
        for mark in spanned[bisect_left(starts, first) : bisect_left(starts, last)]:
            if span := mark.finding.span:
                start, end = (_offset(block, place) for place in (span.start, span.end))
                placed.setdefault(at, []).append((start, max(end, start + 1), mark))
    return placed


def _offset(block: Block, place: int) -> int:
    return bisect_left(range(len(block.text)), place, key=lambda at: block.origin.locate(at, at)[0])


def _line(text: str, marks: list[_Mark]) -> str:
    return f'<div class="line"><div class="draft">{text}</div><aside>{"".join(map(_card, marks))}</aside></div>\n'


def _block(block: Block, stretches: Stretches) -> str:
    text = _highlighted(block.text, stretches, 0, len(block.text))
    tag = {"heading": f"h{min(6, 3 + len(block.headings))}", "code": "pre"}.get(block.kind, "p")
    return f'<{tag} class="{block.kind}">{text}</{tag}>'


def _table(rows: list[tuple[Block, Stretches]]) -> str:
    first = rows[0][0]
    head = (
        "".join(f"<th>{escape(cell.header)}</th>" for cell in first.cells)
        if any(cell.header for cell in first.cells)
        else ""
    )
    body = ""
    for section, members in groupby(rows, lambda pair: pair[0].section):
        body += f'<tr><th colspan="{len(first.cells)}">{escape(section)}</th></tr>' * bool(section)
        for row, own in members:
            cells = (_highlighted(row.text, own, cell.start, cell.end) for cell in row.cells)
            body += f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"
    return f"<table><caption>{escape(first.caption)}</caption><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"


def _highlighted(text: str, stretches: Stretches, start: int, end: int) -> str:
    """`text[start:end]`. Where claims overlap, the worst verdict shows."""
    cuts = sorted(
        {start, end, *(at for first, last, _ in stretches for at in (first, last) if start < at < end)}
    )
    parts = []
    for left, right in pairwise(cuts):
        over = [(mark, last) for first, last, mark in stretches if first <= left < last]
        part = escape(text[left:right])
        if over:
            worst = min((mark.finding.verdict for mark, _ in over), key=WORST_FIRST.index)
            part = f'<mark class="{worst}">{part}</mark>' + "".join(
                f'<a class="sign {mark.finding.verdict}" href="#{mark.anchor}" aria-label="{mark.finding.verdict}, '
                f'finding {mark.number}">{_SIGNS[mark.finding.verdict]}{mark.number}</a>'
                for mark, last in over
                if min(last, len(text)) <= right
            )
        parts.append(part)
    return "".join(parts)


def _card(mark: _Mark) -> str:
    finding = mark.finding
    where = place("", finding).lstrip(":")
    facts = " · ".join(
        filter(None, (where, finding.action and f"{finding.confidence:.0%}", "accepted" * finding.accepted))
    )
    fix = f'<p class="fix"><b>Fix</b> {escape(finding.suggested_text)}</p>' if finding.suggested_text else ""
    fix += f"<p>{escape(caveat(finding))}</p>" * bool(finding.fix_caveat)
    decision = f'<span class="fix">{escape(decided(finding))}</span>' * bool(finding.decision)
    return (
        f'<details class="card {finding.verdict}" id="{mark.anchor}"{" open" * (finding.verdict not in WORST_FIRST[-2:])}>'
        f"<summary><b>{_SIGNS[finding.verdict]}{mark.number} {pile(finding)}</b> <small>{escape(facts)}</small>"
        f"<span>{escape(finding.claim)}</span>{decision}</summary>"
        f"<p>{escape(one_line(finding.reasoning))}</p>{''.join(map(_quote, finding.evidence))}{fix}</details>"
    )


def _quote(evidence: Evidence) -> str:
    source = escape(one_line(citation(evidence)))
    if re.match(r"https?://", evidence.source):
        source = f'<a href="{escape(evidence.source)}" rel="noreferrer">{source}</a>'
    facts = " · ".join(filter(None, (evidence.stance, source, evidence.date and escape(evidence.date))))
    columns = f"<cite>{escape(' | '.join(evidence.columns))}</cite>" * bool(evidence.columns)
    return f"<blockquote>{columns}{escape(evidence.quote)}<cite>{facts}</cite></blockquote>"
