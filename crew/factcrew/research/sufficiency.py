"""Grades evidence without a chat model: whether the passages speak to a claim, or the search must go on."""

from datetime import date

from factcrew.checks.standing import in_force
from factcrew.code.readings import without_guesswork
from factcrew.entailment.examiner import Examiner
from factcrew.handoffs import Dossier


def suffices(examiner: Examiner, as_of: date, dossier: Dossier) -> bool:
    """They speak to every phrase, or against one."""
    current = [
        one for one in in_force(dossier.claim.wording, dossier.passages, as_of) if not one.out_of_scope
    ]
    if not current:
        return False
    (phrases,) = examiner.examine([dossier.claim], current)
    said = [
        {without_guesswork(phrase.sentence, reading).says for reading in readings} - {"context"}
        for phrase, readings in phrases
    ]
    return all(said) or {"contradicts"} in said
