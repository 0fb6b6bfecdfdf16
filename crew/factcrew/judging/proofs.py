"""Holds any judge's ruling to what code can prove."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from factcrew.checks import citations, quotations, repeats, safety, slips, spelling, wording
from factcrew.checks.case import Case
from factcrew.checks.fixes import own_words, placed, widened
from factcrew.checks.names import find_names
from factcrew.checks.standing import usual_action
from factcrew.checks.values import numbers_in
from factcrew.config.thresholds import PROVEN
from factcrew.handoffs import DraftClaim, FullRuling, Proof
from factcrew.inference import Embedder
from factcrew.language.words import is_past_tense
from factcrew.schema import FLAGGED, Ruling


def proofread(case: Case, embedder: Embedder, *, by_words: bool) -> Ruling:
    """`by_words` is for a judge that is not trusted to know whether a quote is about the claim's subject."""
    if cited := citations.reheard(case):
        case = replace(case, ruling=FullRuling(**dict(cited)))
    claim, ruling = case.claim, case.ruling
    if proof := next(_proofs(case, embedder, by_words), None):
        ruling = _ruling(claim, proof)
    elif ruling.suggested_text:
        span = widened(claim, *ruling.stretch) if ruling.stretch else None
        old = span.text if span else own_words(claim)
        caveat = safety.caveat(case, old, ruling.suggested_text, by_words=by_words)
        ruling = ruling.model_copy(update={"fix_caveat": caveat})
    if ruling.suggested_text and not ruling.fix_caveat and safety.may_be_meant(claim):
        ruling = ruling.model_copy(update={"fix_caveat": "the draft may be showing a mistake on purpose"})
    return _denied(claim, ruling) if claim.denial else ruling


def _proofs(case: Case, embedder: Embedder, by_words: bool) -> Iterator[Proof]:
    """The first is the one that counts."""
    claim, ruling = case.claim, case.ruling
    is_mended = ruling.verdict in FLAGGED and bool(ruling.suggested_text)
    # A source that gives the right value says which of the draft's own figures is the wrong one.
    yield from (one for one in claim.proofs if one.verdict != "supported" and not (is_mended and one.caveat))
    if ruling.verdict == "unchecked" or (is_mended and not by_words):
        return
    checks: list[Callable[[Case], Proof | None]] = [
        quotations.check,
        *[spelling.check] * (not is_mended),
        slips.check,
    ]
    checks += [
        partial(wording.unasserted, embedder=embedder),
        wording.dropped_condition,
        citations.check,
        repeats.check,
    ]
    yield from filter(None, (check(case) for check in checks))
    if ruling.verdict == "unverifiable":
        yield from (one for one in claim.proofs if _is_worked_example(claim, one))


def _is_worked_example(claim: DraftClaim, proof: Proof) -> bool:
    """Whether the claim has no figure but those of a sum that is right, and reports nothing but its own example."""
    text = claim.sentence or claim.claim
    equation = text[proof.start : proof.end]
    operands, given = (
        numbers_in(re.split("[=≈]", equation)[0]),
        numbers_in((claim.paragraph or text).replace(equation, " ")),
    )
    is_general = not find_names(text) and not is_past_tense(text)
    return set(numbers_in(claim.own_text)) <= set(numbers_in(equation)) and (
        is_general or 2 * sum(one in given for one in operands) > len(operands)
    )


def _ruling(claim: DraftClaim, proof: Proof) -> FullRuling:
    stretch, fix = placed(claim, proof.old, proof.new) if proof.old else (None, None)
    return FullRuling(
        verdict=proof.verdict,
        confidence=PROVEN,
        action="CLARIFY" if proof.verdict == "contradicted" and not fix else usual_action(proof.verdict, fix),
        suggested_text=fix,
        fix_caveat=proof.caveat if fix else None,
        stretch=stretch,
        reasoning=proof.reasoning,
        evidence=proof.evidence,
    )


def _denied(claim: DraftClaim, ruling: Ruling) -> Ruling:
    """The draft marks the statement false, so the ruling on the statement is turned round."""
    if ruling.verdict in ("unverifiable", "unchecked", "disputed"):
        return ruling
    key = claim.denial.span.text if claim.denial and claim.denial.span else ""
    true = re.sub(r"(?i)\bfalse\b", lambda word: {"False": "True", "FALSE": "TRUE"}.get(word[0], "true"), key)
    verdict = "contradicted" if ruling.verdict == "supported" else "supported"
    head, _, tail = claim.marked.text.rpartition(key) if claim.marked and key else ("", "", "")
    fix = head + true + tail if verdict == "contradicted" and true != key else None
    swapped = {"supports": "contradicts", "contradicts": "supports"}
    return Ruling.model_validate(
        {
            "verdict": verdict,
            "confidence": ruling.confidence,
            "action": "CLARIFY" if verdict == "contradicted" and not fix else "REPLACE" if fix else "KEEP",
            "suggested_text": fix,
            "fix_caveat": fix and "the statement may be what should change",
            "reasoning": f"The draft marks it false, {'but' if verdict == 'contradicted' else 'and'} {ruling.reasoning}",
            "evidence": [
                dict(one) | {"stance": swapped.get(one.stance, one.stance)} for one in ruling.evidence
            ],
        }
    )
