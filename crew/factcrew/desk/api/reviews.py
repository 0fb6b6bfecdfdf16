"""Deciding fixes and giving feedback. Each route answers with the finding's card as it now stands."""

from fastapi import APIRouter

from factcrew.desk.api.context import Id, RunId, Seen, Shared, User
from factcrew.desk.layout import Layout
from factcrew.desk.shapes import Card, Decide, Rate, Target

router = APIRouter(prefix="/runs/{run_id}/findings/{finding_id}", tags=["reviews"])


@router.put("/decision")
def decide(desk: Shared, user: User, run_id: RunId, finding_id: Id, decision: Decide) -> Card:
    """409: there is no fix to accept, it changes the same words as one already taken, or the card is stale."""
    span = desk.reviews.card(run_id, finding_id).finding.span if decision.scope == "sentence" else None
    sentence = span and Layout.model_validate_json(desk.runs.layout(run_id)).sentence_of(span)
    is_wider = span and sentence and sentence.text != span.text
    desk.reviews.decide(run_id, finding_id, decision, user, sentence if is_wider else None)
    return desk.reviews.card(run_id, finding_id)


@router.delete("/decision")
def undo_decision(desk: Shared, user: User, run_id: RunId, finding_id: Id, seen: Seen = None) -> Card:
    desk.reviews.undo(run_id, finding_id, user, seen)
    return desk.reviews.card(run_id, finding_id)


@router.put("/feedback/{target}")
def give_feedback(desk: Shared, user: User, run_id: Id, finding_id: Id, target: Target, rating: Rate) -> Card:
    desk.reviews.rate(run_id, finding_id, target, rating, user)
    return desk.reviews.card(run_id, finding_id)


@router.delete("/feedback/{target}")
def withdraw_feedback(desk: Shared, user: User, run_id: Id, finding_id: Id, target: Target) -> Card:
    desk.reviews.rate(run_id, finding_id, target, None, user)
    return desk.reviews.card(run_id, finding_id)
