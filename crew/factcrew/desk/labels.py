"""Editors' decisions and feedback as the labelled claims that `factcrew eval` scores."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from factcrew.desk.layout import Layout
from factcrew.desk.shapes import Card
from factcrew.documents.quoting import COLUMN_GAP
from factcrew.schema import Evidence


def label(card: Card) -> str | None:
    """The latest thumb that names a verdict, else agreement shown by accepting the fix.

    Rejecting or rewriting a fix does not say whether the verdict or only the wording was wrong.
    """
    verdict, decision = card.finding.verdict, card.review.decision
    opinions = [given for given in card.review.feedback if given.target == "verdict"]
    if naming := [given for given in opinions if given.thumb == "up" or given.right_verdict]:
        if right := max(naming, key=lambda given: given.at).right_verdict:
            return right
    elif not decision or decision.choice != "accept" or any(given.who == decision.who for given in opinions):
        return None
    return None if verdict == "unchecked" else verdict


def labelled(reviewed: Iterable[tuple[str, str, Layout, Card]]) -> list[dict[str, Any]]:
    """From each run's id, its draft's name and layout, and a card. A carried-over review counts once."""
    records = {}
    for run_id, document, layout, card in reviewed:
        finding, review = card.finding, card.review
        if review.decision or review.feedback:
            times = [given.at for given in (review.decision, *review.feedback) if given]
            records[finding.claim, min(times)] = {
                "id": f"{run_id}:{finding.id}",
                "claim": finding.claim,
                "label": label(card),
                "evidence": list(dict.fromkeys(_texts(finding.evidence))),
                "sentence": finding.sentence,
                "headings": layout.headings_over(finding.span) if finding.span else [],
                "document": document,
                "verdict": finding.verdict,
                "suggested_text": finding.suggested_text,
                **review.model_dump(mode="json", include={"decision", "feedback"}),
            }
    return list(records.values())


def _texts(evidence: list[Evidence]) -> Iterator[str]:
    """A row means nothing without its table's title, note and headers."""
    tables: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for one in evidence:
        if one.columns:
            opening = filter(None, (one.section and f"# {one.section}\n", one.note and f"{one.note}\n"))
            head = (*opening, _row(" | ".join(one.columns)), "|---" * len(one.columns) + "|")
            tables[head].append(_row(one.quote.replace(COLUMN_GAP, " | ")))
        else:
            yield one.quote
    yield from ("\n".join([*head, *dict.fromkeys(rows)]) for head, rows in tables.items())


def _row(cells: str) -> str:
    return f"| {cells} |"
