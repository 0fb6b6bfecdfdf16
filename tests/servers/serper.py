"""Serper's search API."""

from servers.base import Reply, Server

NO_CREDITS = Reply(400, {"message": "Not enough credits", "statusCode": 400})


class SerperServer(Server):
    """`results` is a list of URLs or `organic` entries, or a function from the query to such a list."""

    def __init__(self, results=(), *, key="serper-secret-0123456789"):
        super().__init__()
        self.results = results
        self.key = key

    @property
    def environment(self):
        return {"SERPER_API_KEY": self.key, "SERPER_BASE_URL": self.url}

    @property
    def queries(self):
        return [request.json["q"] for request in self.requests]

    def handle(self, request):
        if (request.method, request.path) != ("POST", "/search"):
            return Reply(404, {"message": "Not Found", "statusCode": 404})
        if request.headers["X-API-KEY"] != self.key:
            return Reply(403, {"message": "Unauthorized.", "statusCode": 403})
        asked = request.json
        found = self.results(asked["q"]) if callable(self.results) else self.results
        entries = [{"link": entry} if isinstance(entry, str) else entry for entry in found]
        organic = [
            {"title": "A page", "snippet": "", "position": position, **entry}
            for position, entry in enumerate(entries[: asked.get("num", 10)], 1)
        ]
        return Reply(body={"searchParameters": asked, "organic": organic, "credits": 1})
