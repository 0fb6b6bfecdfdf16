"""What the researcher's tools do for one claim. Whatever they read is kept here, not taken on the model's word."""

import re
from collections.abc import Callable, Iterable, Mapping

from factcrew.errors import FactcrewError
from factcrew.handoffs import Dossier, Passage
from factcrew.llm.exhibits import exhibits, interleaved, shown, within
from factcrew.llm.prompts import fenced
from factcrew.research.copies import Fingerprint
from factcrew.research.local import LocalResearcher
from factcrew.research.plugins import EvidenceSource

SHOWN = 2500  # characters of passages
_TOOL_TEXT = 2000


class Notebook:
    """Each method returns the text that the model sees. `say` gives a message's wording from the YAML."""

    def __init__(
        self, dossier: Dossier, draft: Fingerprint, researcher: LocalResearcher, say: Callable[[str], str]
    ) -> None:
        self.dossier = dossier
        self._draft = draft
        self._library = researcher.library
        self._online = researcher.online
        self._plugins = researcher.plugins
        self._say = say
        self._offered = {*dossier.claim.links, *dossier.pages}

    def tools(self) -> dict[str, Callable[..., str]]:
        own = (
            {"search_sources": self.search_sources}
            if self._library.has_sources or self._plugins.sources
            else {}
        )
        return own | ({"search_web": self.search_web, "read_page": self.read_page} if self._online else {})

    def search_sources(self, query: str) -> str:
        found = [self._library.search(query, self._draft)]
        try:
            for source in self._plugins.sources:
                found.append(self._plugins.search(source, self.dossier.claim, self._draft, query))
        except FactcrewError as error:
            self._failed(error)
        return self._keep(interleaved(found))

    def search_web(self, query: str) -> str:
        try:
            results = self._online.web.search(query) if self._online else []
        except FactcrewError as error:
            return self._failed(error)
        self._offered.update(result.url for result in results)
        lines = (f"{result.url}\n{result.title}: {result.snippet}"[:600] for result in results)
        return fenced("\n\n".join(lines)) or self._say("nothing_found")

    def read_page(self, url: str, query: str = "") -> str:
        # An address of the model's own making could carry the draft to a site that a page asked for.
        url = url.strip()
        if not self._online or url not in self._offered or not self._online.may_read(url):
            return self._say("unknown_address")
        try:
            if not self._online.visit(self.dossier, self._draft, url):
                return self.dossier.pages.get(url) or self._say("nothing_found")
            return self._keep(self._online.read(self.dossier.claim, self._draft, url, query.strip()))
        except FactcrewError as error:
            return self._failed(error)

    def consult(self, source: EvidenceSource, call: Callable[[], Iterable[Mapping[str, str]]]) -> str:
        """Runs one of the user's tools."""
        try:
            passages, text = self._plugins.consult(source, call, self.dossier.claim, self._draft)
        except FactcrewError as error:
            return self._failed(error)
        self._offered.update(re.findall(r"https?://[^\s\"'<>]+", text))
        return f"{self._keep(passages)}\n{fenced(text[:_TOOL_TEXT])}"

    def _keep(self, passages: list[Passage]) -> str:
        self.dossier.passages = interleaved([within(passages, SHOWN), self.dossier.passages])
        return summary(passages) or self._say("nothing_found")

    def _failed(self, error: FactcrewError) -> str:
        self.dossier.failure = self.dossier.failure or str(error)
        return str(error)


def summary(passages: list[Passage]) -> str:
    return shown(exhibits(within(passages, SHOWN)))
