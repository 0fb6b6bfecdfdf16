"""Editors' decisions and feedback. A finding has one decision, and one thumb per editor and target."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from textwrap import shorten

import sqlalchemy as sa

from factcrew.desk.errors import Conflict, NotFound
from factcrew.desk.fixes import clash, combined, is_cut, taken
from factcrew.desk.shapes import Card, Decide, Rate, Target
from factcrew.desk.store.cards import read_cards, settle_cuts
from factcrew.desk.store.changing import is_decided, missing_run, require_open, require_seen, revise_finding
from factcrew.desk.store.database import upsert
from factcrew.desk.store.tables import decisions, feedback, findings, now, runs
from factcrew.documents import Document
from factcrew.documents.changes import word_changes
from factcrew.errors import InputError
from factcrew.reports.common import is_typed
from factcrew.schema import Decision, Span

_MOST_REPLACED = 20


class Reviews:
    def __init__(self, database: sa.Engine, draft_of: Callable[[str], Document]) -> None:
        self._database = database
        self._draft_of = draft_of

    def cards(self, run_id: str, *when: sa.ColumnElement[bool]) -> list[Card]:
        with self._database.connect() as connection:
            return read_cards(connection, run_id, *when)

    def require_seen(self, run_id: str, seen: int | None) -> None:
        """To be asked after reading, so that what was read is what the editor saw."""
        with self._database.connect() as connection:
            require_seen(connection, run_id, seen)

    def card(self, run_id: str, finding_id: str) -> Card:
        for card in self.cards(run_id, findings.c.id == finding_id):
            return card
        raise _missing_finding(finding_id)

    def changed(self, run_id: str, after: int, until: int) -> list[Card]:
        cards = self.cards(run_id, findings.c.revision > after, findings.c.revision <= until)
        return sorted(cards, key=lambda card: card.review.revision)

    def decide(self, run_id: str, finding_id: str, given: Decide, who: str, span: Span | None = None) -> None:
        """`span` is what the editor's text replaces, if not the finding's own."""
        fix = self.card(run_id, finding_id).review.fix
        if given.choice == "accept" and fix is None:
            raise Conflict("no source gives a fix for this claim; edit it to write your own")
        text = fix if given.choice == "accept" else given.text
        decision = Decision(choice=given.choice, text=text, span=span, who=who, at=now())
        self._put(
            run_id,
            finding_id,
            decision,
            who,
            given.seen,
            covers=given.scope == "sentence" and given.seen is not None,
        )

    def undo(self, run_id: str, finding_id: str, who: str, seen: int | None) -> None:
        self._put(run_id, finding_id, None, who, seen, covers=False)

    def _put(
        self,
        run_id: str,
        finding_id: str,
        decision: Decision | None,
        who: str,
        seen: int | None,
        *,
        covers: bool,
    ) -> None:
        """With `covers`, it also stands for the fixes whose words it changes."""
        is_cutting = decision and decision.text == ""
        if is_cutting or is_cut(self.card(run_id, finding_id)):
            self._draft_of(run_id)  # Reading it may take long, and should not hold the run's lock.
        decided = is_decided(run_id)
        with self._changing(run_id, finding_id) as (connection, card):
            require_open(connection, run_id)
            if _is_repeat(card.review.decision, decision):
                return
            _record(connection, run_id, card, decision, who, seen)
            others = [one for one in read_cards(connection, run_id, decided) if one.finding.id != finding_id]
            covered = [
                one for one in others if _is_shared(one, card) or (covers and _is_under(one, card, decision))
            ]
            for other in covered:
                span = decision and (decision.span or card.finding.span)
                shared = decision.model_copy(update={"span": span}) if decision and covers else None
                _record(connection, run_id, other, shared, who, seen)
            if is_cutting or any(map(is_cut, (card, *covered))):
                settle_cuts(connection, run_id, self._draft_of(run_id))
            if decision:
                # Fixes that clash are refused now, while the editor is looking at them, not at the download.
                combined(read_cards(connection, run_id, decided))

    def rate(self, run_id: str, finding_id: str, target: Target, given: Rate | None, who: str) -> None:
        """None takes the editor's feedback back."""
        key = {"run_id": run_id, "finding_id": finding_id, "target": target, "who": who}
        with self._changing(run_id, finding_id) as (connection, card):
            if given is None:
                connection.execute(feedback.delete().filter_by(**key))
            elif given.right_verdict and (target, given.thumb) != ("verdict", "down"):
                raise InputError('"right_verdict" goes only with a thumb down on the verdict; leave it out')
            elif target == "rewrite" and card.review.fix is None:
                raise Conflict("this finding has no rewrite to rate; rate its verdict instead")
            else:
                upsert(connection, feedback, key | given.model_dump() | {"at": now()})

    def reviewed(self, run_id: str | None) -> list[tuple[str, str]]:
        """The id and the draft's name of this run, or of each that has a decision or feedback, the oldest first."""
        touched = sa.union(sa.select(decisions.c.run_id), sa.select(feedback.c.run_id))
        query = sa.select(runs.c.id, runs.c.name).where(
            runs.c.id == run_id if run_id else runs.c.id.in_(touched)
        )
        with self._database.connect() as connection:
            chosen = [(row.id, row.name) for row in connection.execute(query.order_by(runs.c.created_at))]
        if run_id and not chosen:
            raise missing_run()
        return chosen

    @contextmanager
    def _changing(self, run_id: str, finding_id: str) -> Iterator[tuple[sa.Connection, Card]]:
        with self._database.begin() as connection:
            revise_finding(connection, run_id, finding_id)
            if not (cards := read_cards(connection, run_id, findings.c.id == finding_id)):
                raise _missing_finding(finding_id)
            yield connection, cards[0]


def _missing_finding(finding_id: str) -> NotFound:
    return NotFound(
        f"there is no such run, or it has no finding {finding_id}; reload it to see what there is"
    )


def _record(
    connection: sa.Connection, run_id: str, card: Card, decision: Decision | None, who: str, seen: int | None
) -> None:
    """Typed words are not lost: those that it displaces can be restored."""
    _require_fresh(connection, run_id, card, seen)
    old, key = card.review.decision, {"run_id": run_id, "finding_id": card.finding.id}
    wordings = [*[old] * bool(old and is_typed(old)), *card.review.replaced]
    replaced = [one for one in wordings if one and not (decision and one.text == decision.text)]
    revision = revise_finding(connection, run_id, card.finding.id)
    connection.execute(
        findings.update()
        .filter_by(run_id=run_id, id=card.finding.id)
        .values(
            decided_revision=revision,
            undone_by=None if decision else who,
            replaced=[one.model_dump(mode="json") for one in replaced[:_MOST_REPLACED]],
        )
    )
    connection.execute(decisions.delete().filter_by(**key))
    if decision:
        connection.execute(decisions.insert().values(key | decision.model_dump()))


def _is_shared(one: Card, other: Card) -> bool:
    """Whether one rewrite stands on both cards."""
    own, theirs = one.review.decision, other.review.decision
    is_same = own and theirs and own.choice == "edit" and (own.who, own.at) == (theirs.who, theirs.at)
    return bool(is_same and one.review.changes == other.review.changes)


def _is_under(other: Card, card: Card, decision: Decision | None) -> bool:
    span = decision and (decision.span or card.finding.span)
    if not (span and decision and decision.text and taken([other]) and other.finding.span):
        return False
    is_inside = span.start <= other.finding.span.start and other.finding.span.end <= span.end
    changes = word_changes(span, decision.text)
    return is_inside and any(clash(one, change) for one in other.review.changes for change in changes)


def _is_repeat(old: Decision | None, new: Decision | None) -> bool:
    """As when the answer to a request was lost, and it is sent again."""
    return (old and old.model_dump(exclude={"at"})) == (new and new.model_dump(exclude={"at"}))


def _require_fresh(connection: sa.Connection, run_id: str, card: Card, seen: int | None) -> None:
    if seen is None:
        return
    query = sa.select(findings.c.decided_revision, findings.c.undone_by)
    revision, undone_by = connection.execute(query.filter_by(run_id=run_id, id=card.finding.id)).one()
    if revision <= seen:
        return
    done = f"{undone_by} has undone the decision on this claim"
    if decision := card.review.decision:
        words = shorten(decision.text or "", 200, placeholder="…")
        deeds = {
            "accept": "accepted the fix",
            "reject": "rejected the fix",
            "edit": f"rewritten it as “{words}”",
        }
        done = f"{decision.who} has {'cut it' if decision.text == '' else deeds[decision.choice]}"
    raise Conflict(f"yours was not saved, because meanwhile {done}; look at the card, then decide again")
