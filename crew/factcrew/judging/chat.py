"""Judging by a chat model, a few neighbouring claims to a call."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import groupby

from factcrew.checks.fixes import own_words
from factcrew.errors import FactcrewError
from factcrew.handoffs import Dossier, DraftClaim
from factcrew.judging import NOTHING_FOUND, Hearing
from factcrew.judging.answers import Answer, Answers, Overruled, ruling_of
from factcrew.llm.exhibits import evenly, exhibits, interleaved, shown, within
from factcrew.llm.failures import Refused
from factcrew.llm.prompts import Prompter, UnusableReply, fenced
from factcrew.schema import Ruling


class ChatJudge:
    knows_subjects = True

    def __init__(
        self, prompter: Prompter, as_of: date | None, room: int, per_call: int, *, numbered: bool
    ) -> None:
        """`room` is for a call's passages, in characters. `numbered` says that the prompt takes a list of claims."""
        self._prompter = prompter
        self._as_of = as_of
        self._room = room
        self._per_call = per_call
        self._numbered = numbered

    @property
    def identity(self) -> object:
        return self._prompter.identity, self._as_of

    def nothing_found(self) -> Ruling:
        return NOTHING_FOUND

    def hearings(self, dossiers: Sequence[Dossier], topic: str) -> list[Hearing]:
        """A paragraph's claims stay together where they fit, and short paragraphs share a call."""
        groups: list[list[Dossier]] = []
        for _, paragraph in groupby(dossiers, lambda one: one.claim.paragraph or id(one)):
            for run in evenly(list(paragraph), self._per_call):
                # Evidence that came with a claim is that claim's alone.
                may_share = groups and all(one.claim.given is None for one in (groups[-1][0], run[0]))
                if may_share and len(groups[-1]) + len(run) <= self._per_call:
                    groups[-1] += run
                else:
                    groups.append(run)
        return [
            Hearing(
                [one.claim for one in group],
                exhibits(within(interleaved(one.passages for one in group), self._room)),
                topic,
            )
            for group in groups
        ]

    def rule(self, hearing: Hearing) -> Iterator[tuple[DraftClaim, Ruling | FactcrewError]]:
        """Whatever code cannot accept is asked for once more, with the reason."""
        refused: list[tuple[DraftClaim, str]] = []
        is_unreadable = is_declined = False
        for claim, outcome in self._ask(hearing, ""):
            if isinstance(outcome, Ruling):
                yield claim, outcome
            else:
                refused.append((claim, str(outcome)))
                is_unreadable = is_unreadable or isinstance(outcome, _Unreadable)
                is_declined = is_declined or isinstance(outcome, _Declined)
        # The usual cause is a reply that ran out of room, so each claim then gets a call to itself.
        for group in evenly(refused, 1 if is_unreadable else self._per_call):
            problems = [
                f"for claim {at}, {why}" if len(group) > 1 else why for at, (_, why) in enumerate(group, 1)
            ]
            again = replace(hearing, claims=[claim for claim, _ in group])
            for claim, outcome in self._ask(again, "; ".join(problems), alone=is_declined):
                if isinstance(outcome, Overruled):
                    yield claim, outcome.ruling
                else:
                    yield (
                        claim,
                        outcome if isinstance(outcome, Ruling) else self._prompter.gave_up(str(outcome)),
                    )

    def _ask(
        self, hearing: Hearing, problem: str, *, alone: bool = False
    ) -> Iterator[tuple[DraftClaim, Ruling | UnusableReply]]:
        """`alone` leaves the paragraph out, as a filter may object to another of its sentences."""
        bare = [claim.model_copy(update={"paragraph": claim.sentence}) for claim in hearing.claims if alone]
        try:
            answers = self._answers(replace(hearing, claims=bare or hearing.claims), problem)
        except UnusableReply as error:
            kind = _Declined if isinstance(error, Refused) else _Unreadable
            yield from ((claim, kind(str(error))) for claim in hearing.claims)
            return
        for number, claim in enumerate(hearing.claims, 1):
            own = [
                answer
                for answer in answers
                if answer.claim == number or len(hearing.claims) == len(answers) == 1
            ]
            try:
                if len(own) != 1:
                    raise _Unreadable(
                        "there was no verdict" if not own else "there was more than one verdict"
                    )
                yield claim, ruling_of(claim, own[0], hearing.passages)
            except UnusableReply as error:
                yield claim, error

    def _answers(self, hearing: Hearing, problem: str) -> list[Answer]:
        first = hearing.claims[0]
        slots = {
            "claims": "\n".join(_listed(hearing.claims)),
            "claim": fenced(first.claim),
            "sentence": fenced(first.sentence or first.claim),
            "span": fenced(own_words(first)),
            "topic": first.entity,
            "about": hearing.topic,
            "passages": shown(hearing.passages),
            "today": self._as_of or date.today(),
        }
        if self._numbered:
            return self._prompter.ask_once("verdict", Answers, slots, problem).verdicts
        return [self._prompter.ask_once("verdict", Answer, slots, problem)]


class _Unreadable(UnusableReply):
    """The reply holds no answer for the claim."""


class _Declined(_Unreadable):
    """The service would not answer the request."""


def _listed(claims: list[DraftClaim]) -> Iterator[str]:
    """Each paragraph once, under its headings, and then its claims."""
    headings: list[str] = []
    paragraph = sentence = ""
    for number, claim in enumerate(claims, 1):
        if claim.headings != headings:
            yield fenced(f"# {' > '.join(headings := claim.headings)}")
        if claim.paragraph not in ("", paragraph):
            yield f"<paragraph>{fenced(paragraph := claim.paragraph)}</paragraph>"
        # A fix keeps the author's markup, which the paragraph does not show.
        marked_up = " ".join(claim.sentence_span.text.split()) if claim.sentence_span else ""
        if marked_up not in ("", claim.sentence, sentence):
            yield f"<sentence>{fenced(sentence := marked_up)}</sentence>"
        yield f'<claim number="{number}">{fenced(claim.claim)}</claim> <replace>{fenced(own_words(claim))}</replace>'
