"""Editors' decisions and feedback as the labelled claims that `factcrew eval` scores."""

from typing import Any

from factcrew.desk.shapes import Card


def label(card: Card) -> str | None:
    """The latest word on the verdict, else agreement shown by accepting the fix.

    Rejecting or rewriting a fix does not say whether the verdict or only the wording was wrong.
    """
    verdict, decision = card.finding.verdict, card.review.decision
    if opinions := [given for given in card.review.feedback if given.target == "verdict"]:
        latest = max(opinions, key=lambda given: given.at)
        if latest.thumb == "down":
            return latest.right_verdict
    elif not decision or decision.choice != "accept":
        return None
    return None if verdict == "unchecked" else verdict


def labelled(run_id: str, document: str, card: Card) -> dict[str, Any]:
    finding = card.finding
    return {
        "id": f"{run_id}:{finding.id}",
        "claim": finding.claim,
        "label": label(card),
        "evidence": list(dict.fromkeys(evidence.quote for evidence in finding.evidence)),
        "document": document,
        "verdict": finding.verdict,
        "suggested_text": finding.suggested_text,
        **card.review.model_dump(mode="json", include={"decision", "feedback"}),
    }
