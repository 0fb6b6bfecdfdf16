"""Deciding fixes and giving feedback. Each route answers with the finding's card as it now stands."""

from fastapi import APIRouter

from factcrew.desk.api.context import Id, Shared, User
from factcrew.desk.shapes import Card, Decide, Rate, Target

router = APIRouter(prefix="/runs/{run_id}/findings/{finding_id}", tags=["reviews"])


@router.put("/decision")
def decide(desk: Shared, user: User, run_id: Id, finding_id: Id, decision: Decide) -> Card:
    """409: there is no fix to accept, or it changes the same words as one already taken."""
    desk.reviews.decide(run_id, finding_id, decision, user)
    return desk.reviews.card(run_id, finding_id)


@router.delete("/decision")
def undo_decision(desk: Shared, run_id: Id, finding_id: Id) -> Card:
    desk.reviews.undo(run_id, finding_id)
    return desk.reviews.card(run_id, finding_id)


@router.put("/feedback/{target}")
def give_feedback(desk: Shared, user: User, run_id: Id, finding_id: Id, target: Target, rating: Rate) -> Card:
    desk.reviews.rate(run_id, finding_id, target, rating, user)
    return desk.reviews.card(run_id, finding_id)


@router.delete("/feedback/{target}")
def withdraw_feedback(desk: Shared, user: User, run_id: Id, finding_id: Id, target: Target) -> Card:
    desk.reviews.rate(run_id, finding_id, target, None, user)
    return desk.reviews.card(run_id, finding_id)
