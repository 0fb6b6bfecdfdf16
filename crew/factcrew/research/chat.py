"""Research led by a chat model: it plans the queries, code runs them, and it gets tools for what is left."""

from collections.abc import Callable, Mapping

from pydantic import BaseModel, TypeAdapter

from factcrew.cache import Cache, code_version, digest
from factcrew.chat import UnusableReply, Voice, fenced
from factcrew.errors import FactcrewError
from factcrew.handoff import Dossier, DraftClaim, Hit
from factcrew.research.copies import Fingerprint
from factcrew.research.local import LocalResearcher
from factcrew.research.notebook import Notebook, summary
from factcrew.runtime import Runtime, cause
from factcrew.schema import Brief

# Lets the agent work with the tools on the prompt's slots, until it is done or out of steps.
ToolRound = Callable[[Notebook, Mapping[str, object]], None]

_CLAIMS_PER_PLAN = 24
_QUERIES = 2
_HITS = TypeAdapter(list[Hit])


class Planned(BaseModel):
    claim: int
    queries: list[str]


class Plan(BaseModel):
    searches: list[Planned]


class ChatResearcher:
    def __init__(
        self,
        voice: Voice,
        local: LocalResearcher,
        tool_round: ToolRound,
        cache: Cache,
        runtime: Runtime,
        hours: float,
    ) -> None:
        self._voice = voice
        self._local = local
        self._tool_round = tool_round
        self._cache = cache
        self._runtime = runtime
        self._hours = hours

    def research(self, claims: list[DraftClaim], brief: Brief, draft: Fingerprint) -> list[Dossier]:
        open_claims = [claim for claim in claims if claim.given is None and not claim.failure]
        batches = [
            open_claims[at : at + _CLAIMS_PER_PLAN] for at in range(0, len(open_claims), _CLAIMS_PER_PLAN)
        ]
        plans = self._runtime.map(lambda batch: self._plan(batch, brief), batches)
        planned = {
            id(claim): plan
            for batch, own in zip(batches, plans, strict=True)
            for claim, plan in zip(batch, own, strict=True)
        }

        def work(claim: DraftClaim) -> Dossier:
            dossier = self._local.dossier(claim, draft, planned.get(id(claim), []))
            try:
                if id(claim) in planned and not dossier.failure and not self._local.suffices(dossier):
                    return self._second_round(dossier, brief, draft)
            except Exception as error:
                dossier.failure = cause(error)
            return dossier

        return self._runtime.map(work, claims)

    def _plan(self, claims: list[DraftClaim], brief: Brief) -> list[list[str]]:
        """Without a plan each claim's own query is run, so research never depends on the model's goodwill."""
        listed = "\n".join(f"[{number}] {claim.claim}" for number, claim in enumerate(claims, 1))
        try:
            plan = self._voice.ask("plan", Plan, _about(brief) | {"claims": fenced(listed)})
        except UnusableReply:
            self._runtime.warn(
                f"{self._voice.model.name} planned no searches for some claims, so their own queries were run"
            )
            plan = Plan(searches=[])
        except FactcrewError:
            plan = Plan(searches=[])
        by_number = {
            search.claim: [query[:300] for query in search.queries if query.strip()]
            for search in plan.searches
        }
        return [by_number.get(number, [])[:_QUERIES] for number in range(1, len(claims) + 1)]

    def _second_round(self, dossier: Dossier, brief: Brief, draft: Fingerprint) -> Dossier:
        notebook = Notebook(dossier, draft, self._local, self._voice.wording)
        found = summary(dossier.hits) or self._voice.wording("nothing_found")
        slots = _about(brief) | {
            "claim": fenced(dossier.claim.claim),
            "found": found,
            "links": " ".join(dossier.claim.links),
        }
        reach = (list(notebook.tools()), self._local.library.version, self._local.library.copies_of(draft))
        key = digest("second round", code_version(), self._voice.identity, slots, reach)
        # What a plugin holds can change without notice.
        if not self._local.plugins.sources and (stored := self._cache.get(key)):
            return dossier.model_copy(update={"hits": _HITS.validate_json(stored)})
        try:
            self._tool_round(notebook, slots)
        except FactcrewError as error:
            notebook.dossier.failure = str(error)
        if not notebook.dossier.failure:
            self._cache.put(key, _HITS.dump_json(notebook.dossier.hits).decode(), self._hours)
        return notebook.dossier


def _about(brief: Brief) -> dict[str, str]:
    return {"topic": brief.topic, "entities": ", ".join(brief.entities)}
