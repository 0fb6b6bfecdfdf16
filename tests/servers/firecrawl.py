"""Firecrawl's v2 search and scrape API."""

from servers.base import Reply, Server

NO_CREDITS = Reply(402, {"success": False, "error": "Insufficient credits to perform this request."})


class FirecrawlServer(Server):
    """`results` is a list of URLs or `web` entries, or a function from the query to such a list.

    With `key=None` it is a self-hosted server, which asks for no key.
    """

    def __init__(self, results=(), *, key="fc-secret-0123456789"):
        super().__init__()
        self.results = results
        self.key = key
        self.pages = {}

    @property
    def environment(self):
        return {"FIRECRAWL_API_KEY": self.key or "", "FIRECRAWL_API_URL": self.url}

    @property
    def scraped(self):
        return [request.json["url"] for request in self.requests if request.path == "/v2/scrape"]

    def add(self, address, markdown, **metadata):
        """`metadata` is in Firecrawl's spelling: title, publishedTime, statusCode, and url after a redirect."""
        self.pages[address] = {"markdown": markdown, "metadata": metadata}
        return address

    def handle(self, request):
        if request.method != "POST" or request.path not in ("/v2/search", "/v2/scrape"):
            return Reply(404, "Not found")
        if self.key and request.headers["Authorization"] != f"Bearer {self.key}":
            return Reply(401, {"success": False, "error": "Unauthorized: Invalid token"})
        data = (
            self._search(request.json) if request.path == "/v2/search" else self._scrape(request.json["url"])
        )
        return Reply(body={"success": True, "data": data})

    def _search(self, asked):
        found = self.results(asked["query"]) if callable(self.results) else self.results
        entries = [{"url": entry} if isinstance(entry, str) else entry for entry in found]
        return {
            "web": [{"title": "A page", "description": "", **e} for e in entries[: asked.get("limit", 5)]]
        }

    def _scrape(self, url):
        page = self.pages.get(
            url, {"markdown": "Nothing is at this address.", "metadata": {"statusCode": 404}}
        )
        return {**page, "metadata": {"sourceURL": url, "url": url, "statusCode": 200, **page["metadata"]}}
