"""Research led by a chat model: it plans the queries, grades what code finds, and gets tools for what is left."""

from collections.abc import Callable, Mapping
from functools import partial

from pydantic import BaseModel, TypeAdapter

from factcrew.errors import FactcrewError
from factcrew.handoffs import Dossier, DraftClaim, Passage
from factcrew.llm.exhibits import evenly
from factcrew.llm.prompts import Prompter, UnusableReply, fenced
from factcrew.research.copies import Fingerprint
from factcrew.research.grading import Grader, Inquiry, about, listed, usable
from factcrew.research.local import LocalResearcher
from factcrew.research.notebook import Notebook, summary
from factcrew.runtime import Runtime, cause
from factcrew.runtime.cache import Cache, code_version, digest
from factcrew.schema import Brief

# Lets the agent work with the tools on the prompt's slots, until it is done or out of steps.
ToolRound = Callable[[Notebook, Mapping[str, object]], None]

CLAIMS_PER_PLAN = 24
_ROUND = TypeAdapter(tuple[list[Passage], dict[str, str | None]])


class Planned(BaseModel):
    claim: int
    queries: list[str]


class Plan(BaseModel):
    searches: list[Planned]


class ChatResearcher:
    def __init__(
        self,
        prompter: Prompter,
        local: LocalResearcher,
        grader: Grader,
        tool_round: ToolRound,
        cache: Cache,
        runtime: Runtime,
        hours: float,
        *,
        has_outside: bool,
    ) -> None:
        """`has_outside` says that there is more to search than the trusted sources: the web, or a tool."""
        self._prompter = prompter
        self._local = local
        self._grader = grader
        self._tool_round = tool_round
        self._cache = cache
        self._runtime = runtime
        self._hours = hours
        self._has_outside = has_outside

    def research(self, claims: list[DraftClaim], brief: Brief, draft: Fingerprint) -> list[Dossier]:
        # Where the judge will read every word of the sources, there is nothing to search for.
        is_small = self._local.library.is_small(draft)
        is_whole = is_small and self._local.library.has_sources
        searches = self._has_outside or self._local.plugins.sources or not is_small
        sought = [claim for claim in claims if searches and claim.given is None and not claim.failure]
        plans = self._runtime.map(
            lambda batch: self._plan(batch, brief, draft), evenly(sought, CLAIMS_PER_PLAN)
        )
        planned = dict(zip(map(id, sought), (queries for plan in plans for queries in plan), strict=True))
        dossiers = self._runtime.map(
            lambda one: self._local.open(one, draft, planned.get(id(one), [])), claims
        )
        short = [
            Inquiry(dossier, planned[id(claim)] or [claim.query], is_whole)
            for claim, dossier in zip(claims, dossiers, strict=True)
            if id(claim) in planned
        ]
        for step in (self._search_again, self._investigate):
            self._grader.grade(short, brief)
            short = [one for one in short if self._is_worth_more(one)]
            self._runtime.map(partial(step, brief=brief, draft=draft), short)
        return dossiers

    def _plan(self, claims: list[DraftClaim], brief: Brief, draft: Fingerprint) -> list[list[str]]:
        """Without a plan each claim's own query is run, so research never depends on the model's goodwill."""
        slots = about(brief) | {
            "claims": listed(claims),
            "sources": fenced(self._local.library.described(draft)),
        }
        try:
            plan = self._prompter.ask("plan", Plan, slots)
        except UnusableReply:
            self._runtime.warn(
                f"{self._prompter.model.name} planned no searches for some claims, so their own queries were run"
            )
            plan = Plan(searches=[])
        except FactcrewError:
            plan = Plan(searches=[])
        by_number = {search.claim: usable(search.queries) for search in plan.searches}
        return [by_number.get(number, []) for number in range(1, len(claims) + 1)]

    def _is_worth_more(self, inquiry: Inquiry) -> bool:
        """The grader may give up on the trusted sources, which it has seen, but not on a web that it has not."""
        is_untried = self._has_outside and bool(inquiry.planned)
        return not inquiry.settled and (inquiry.queries != [] or is_untried)

    def _search_again(self, inquiry: Inquiry, brief: Brief, draft: Fingerprint) -> None:
        for query in inquiry.queries or ():
            self._local.look_again(inquiry.dossier, draft, query)
        self._look_outside(inquiry, draft)

    def _look_outside(self, inquiry: Inquiry, draft: Fingerprint) -> None:
        if inquiry.planned:
            self._local.look_outside(inquiry.dossier, draft, inquiry.planned, inquiry.read)
            inquiry.planned.pop(0)

    def _investigate(self, inquiry: Inquiry, brief: Brief, draft: Fingerprint) -> None:
        dossier = inquiry.dossier
        if not dossier.failure:
            self._look_outside(inquiry, draft)
        if dossier.failure or inquiry.queries == []:
            return
        notebook = Notebook(dossier, draft, self._local, self._prompter.wording)
        slots = about(brief) | {
            "claim": fenced(dossier.claim.wording),
            "found": summary(dossier.passages) or self._prompter.wording("nothing_found"),
            "links": " ".join(dossier.claim.links if self._local.online else ()),
            "queries": fenced("; ".join(inquiry.queries or ())),
        }
        reach = (list(notebook.tools()), self._local.library.version, self._local.library.copies_of(draft))
        had = [passage.key for passage in dossier.passages]
        key = digest("tool round", code_version(), self._prompter.identity, slots, reach, had)
        # What a plugin holds can change without notice.
        if not self._local.plugins.sources and (stored := self._cache.get(key)):
            dossier.passages, pages = _ROUND.validate_json(stored)
            dossier.pages = pages | dossier.pages
            if self._local.online:
                self._local.online.warn_of(dossier)
            return
        try:
            self._tool_round(notebook, slots)
        except UnusableReply:
            self._runtime.warn(
                f"{self._prompter.model.name} refused a search with tools, as a model without them does, so some "
                "claims were judged on the evidence found until then"
            )
            return
        except Exception as error:
            dossier.failure = cause(error)
        if not dossier.shortfall:
            self._cache.put(key, _ROUND.dump_json((dossier.passages, dossier.pages)).decode(), self._hours)
