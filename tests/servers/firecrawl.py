"""Firecrawl's v2 search and scrape API."""

from servers.base import Reply, Server

NO_CREDITS = Reply(402, {"success": False, "error": "Insufficient credits to perform this request."})


def page_error(code, status=500):
    """How a failure to read one page arrives: mostly as Firecrawl's own 500."""
    return Reply(status, {"success": False, "code": code, "error": "The page could not be scraped."})


def still_processing(seconds):
    """A PDF that outlasts the request. The wait is for that address alone."""
    details = {"state": "processing_continues", "jobStatus": "running", "retryAfterSeconds": seconds}
    body = {"success": False, "code": "SCRAPE_TIMEOUT", "error": "Request timed out.", "details": details}
    return Reply(408, body, {"Retry-After": str(seconds)})


class FirecrawlServer(Server):
    """`results` is a list of URLs or `web` entries, or a function from the query to such a list.

    With `key=None` it is a self-hosted server, which asks for no key. `errors` holds, for an address, the replies
    that it gets before its page. `credits` counts one for a page, and one for each page of a PDF.
    """

    def __init__(self, results=(), *, key="fc-secret-0123456789"):
        super().__init__()
        self.results = results
        self.key = key
        self.pages = {}
        self.errors = {}
        self.credits = 0

    @property
    def environment(self):
        return {"FIRECRAWL_API_KEY": self.key or "", "FIRECRAWL_API_URL": self.url}

    @property
    def scraped(self):
        return [request.json["url"] for request in self.requests if request.path == "/v2/scrape"]

    def add(self, address, markdown, **metadata):
        """`metadata` is in Firecrawl's spelling: title, publishedTime, statusCode, and url after a redirect.

        A list of texts is the pages of a PDF.
        """
        self.pages[address] = {"markdown": markdown, "metadata": metadata}
        return address

    def handle(self, request):
        if request.method != "POST" or request.path not in ("/v2/search", "/v2/scrape"):
            return Reply(404, "Not found")
        if self.key and request.headers["Authorization"] != f"Bearer {self.key}":
            return Reply(401, {"success": False, "error": "Unauthorized: Invalid token"})
        if errors := self.errors.get(request.json.get("url")):
            return errors.pop(0)
        data = self._search(request.json) if request.path == "/v2/search" else self._scrape(request.json)
        return Reply(body={"success": True, "data": data})

    def _search(self, asked):
        found = self.results(asked["query"]) if callable(self.results) else self.results
        entries = [{"url": entry} if isinstance(entry, str) else entry for entry in found]
        return {
            "web": [{"title": "A page", "description": "", **e} for e in entries[: asked.get("limit", 5)]]
        }

    def _scrape(self, asked):
        url = asked["url"]
        page = self.pages.get(
            url, {"markdown": "Nothing is at this address.", "metadata": {"statusCode": 404}}
        )
        if isinstance(every := page["markdown"], list):
            caps = [parser.get("maxPages") for parser in asked.get("parsers", ()) if isinstance(parser, dict)]
            parsed = every[: next(iter(caps), None)]
            counts = {"numPages": len(parsed), "totalPages": len(every), "contentType": "application/pdf"}
            page = {"markdown": "\n\n".join(parsed), "metadata": page["metadata"] | counts}
        self.credits += page["metadata"].get("numPages", 1)
        return {**page, "metadata": {"sourceURL": url, "url": url, "statusCode": 200, **page["metadata"]}}
