"""Judging without a chat model: each phrase is read against each source that speaks of it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from factcrew.checks.fixes import suggested_text
from factcrew.checks.standing import supersedes, usual_action
from factcrew.code.readings import without_guesswork
from factcrew.config.thresholds import ANCHORS, LEAST_DOUBT, ON_THE_SUBJECT, RIVAL_BEHIND
from factcrew.entailment.examiner import Examiner
from factcrew.entailment.premises import Statement
from factcrew.entailment.reading import Reading
from factcrew.handoffs import Dossier, DraftClaim, FullRuling
from factcrew.judging import NOTHING_FOUND, Hearing
from factcrew.language.words import terms
from factcrew.llm.exhibits import short_name
from factcrew.schema import WORST_FIRST, Ruling, Verdict


class LocalJudge:
    knows_subjects = False

    def __init__(self, examiner: Examiner) -> None:
        self.identity = "local", examiner.identity
        self._examiner = examiner

    def nothing_found(self) -> Ruling:
        return NOTHING_FOUND.model_copy(
            update={"confidence": round(self._examiner.reader().confidence("context", 1), 2)}
        )

    def hearings(self, dossiers: Sequence[Dossier], topic: str) -> list[Hearing]:
        """The phrases of a sentence are heard together."""
        groups = groupby(
            dossiers,
            lambda one: (
                (one.claim.statement and one.claim.sentence_span) or id(one),
                one.claim.wording,
                one.passages,
            ),
        )
        return [
            Hearing([one.claim for one in group], [one for one in passages if not one.out_of_scope])
            for (*_, passages), group in groups
        ]

    def rule(self, hearing: Hearing) -> Iterator[tuple[DraftClaim, Ruling]]:
        """A claim of several phrases has the worst of their verdicts."""
        examined = self._examiner.examine(hearing.claims, hearing.passages)
        for claim, phrases in zip(hearing.claims, examined, strict=True):
            rulings = [self._ruling(claim, phrase, readings) for phrase, readings in phrases]
            worst = min(
                rulings,
                key=lambda one: (
                    WORST_FIRST.index(one.verdict),
                    one.confidence if one.verdict == "supported" else -one.confidence,
                ),
            )
            for other in rulings if worst.verdict == "supported" else ():
                worst.evidence += [one for one in other.evidence if one not in worst.evidence]
            yield claim, worst

    def _ruling(self, claim: DraftClaim, statement: Statement, readings: list[Reading]) -> Ruling:
        if not readings:
            return self.nothing_found()
        readings = [without_guesswork(statement.sentence, reading) for reading in readings]
        decided = [reading for reading in readings if reading.says != "context"]
        if not decided:
            nearest = min(readings, key=lambda reading: reading.confidence)
            own = set(terms(statement.phrase))
            shares_words = len(own.intersection(terms(nearest.line.text))) >= min(ANCHORS, len(own) / 2)
            is_near = shares_words and nearest.chances["context"] < ON_THE_SUBJECT
            ruling = _ruling(
                "unverifiable",
                [nearest],
                "The sources touch on this but do not settle it." if is_near else "No source settles this.",
            )
            ruling.evidence = ruling.evidence[:is_near]
            return ruling
        highest = max(reading.line.passage.standing for reading in decided)
        ruling = _among_equals(
            claim, statement, [one for one in decided if one.line.passage.standing == highest]
        )
        for lesser in (one for one in decided if one.line.passage.standing < highest):
            agrees = (lesser.says == "supports") == (ruling.verdict == "supported")
            ruling.evidence += lesser.evidence(None if agrees else "context")
            ruling.reasoning += "" if agrees else f" A source of lower standing, {_name(lesser)}, differs."
        return ruling


def _among_equals(claim: DraftClaim, statement: Statement, readings: list[Reading]) -> Ruling:
    surest = max(readings, key=lambda one: one.chances[one.says])
    readings = [
        one
        for one in readings
        if one.chances[one.says] >= surest.chances[surest.says] - RIVAL_BEHIND
        or supersedes(claim.wording, one.line.date, surest.line.date)
    ]
    agreeing, differing = (
        sorted(
            (one for one in readings if one.says == says),
            key=lambda one: (one.line.date or "", one.confidence),
            reverse=True,
        )
        for says in ("supports", "contradicts")
    )
    if not differing:
        agreeing.sort(key=lambda one: -one.confidence)
        return _ruling(
            "supported", agreeing, f"{_name(agreeing[0])} says so{_worked(agreeing[0], statement)}."
        )
    pro, con = next(iter(agreeing), None), differing[0]
    if pro and supersedes(claim.wording, pro.line.date, con.line.date):
        ruling = _ruling("supported", [pro], f"{_name(pro)} says so; the older {_name(con)} differs.")
        ruling.evidence += con.evidence("context")
        return ruling
    swap = con.swap if con.swap and con.swap.new else None
    old = statement.text[slice(*swap.wrong)] if swap else ""
    said = (
        f"{_name(con)} "
        + (f"gives {swap.new}, not {old}" if swap else "says otherwise")
        + f"{_worked(con, statement)}."
    )
    if pro and not supersedes(claim.wording, con.line.date, pro.line.date):
        return _ruling("disputed", [con, pro], f"The sources differ: {_name(pro)} agrees, but {said}")
    opening = statement.start if claim.statement else statement.opening
    fix = suggested_text(claim, statement.text[opening : swap.wrong[0]], old, swap.new) if swap else None
    if pro:
        return _ruling("outdated", [con, pro], f"This was so in {_name(pro)}, but the newer {said}", fix)
    return _ruling("imprecise" if con.swap and con.swap.is_stretched else "contradicted", [con], said, fix)


def _ruling(verdict: Verdict, readings: list[Reading], reasoning: str, fix: str | None = None) -> Ruling:
    return FullRuling(
        verdict=verdict,
        confidence=min(1 - LEAST_DOUBT, round(readings[0].confidence, 2)),
        action=usual_action(verdict, fix),
        suggested_text=fix,
        reasoning=reasoning,
        worked=[result.text for result, *_ in readings[0].premise.results if result.text in reasoning],
        evidence=[evidence for reading in readings for evidence in reading.evidence()],
    )


def _name(reading: Reading) -> str:
    source, date = reading.line.passage.source, reading.line.date
    return short_name(source) + (f" ({date})" if date else "")


def _worked(reading: Reading, statement: Statement) -> str:
    """The arithmetic that the reading rests on, if any."""
    for result, start, end in reading.premise.results:
        if start <= reading.swap.right[0] < end if reading.swap else result.gives(statement.phrase):
            return f" (from {' and '.join(result.operands)}: {result.text})"
    return ""
