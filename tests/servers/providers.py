"""The web search tools of OpenAI's Responses API and of Anthropic's Messages API."""

from servers.base import Reply, Server

NO_OPENAI_CREDIT = Reply(
    429,
    {
        "error": {
            "message": "You exceeded your current quota.",
            "type": "insufficient_quota",
            "code": "insufficient_quota",
        }
    },
)


def anthropic_error(status, kind, message):
    return Reply(status, {"type": "error", "error": {"type": kind, "message": message}})


class _SearchServer(Server):
    """`results` is a list of URLs. `says` is the model's prose. With `searches` off, it answers from memory."""

    key = "sk-search-secret-0123456789"

    def __init__(self, results=(), *, says="See https://invented.example/ for more."):
        super().__init__()
        self.results = list(results)
        self.says = says
        self.searches = True


class OpenAISearchServer(_SearchServer):
    """It cites the last result. `statuses` are those of its next searches."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.statuses = []

    @property
    def environment(self):
        return {"OPENAI_API_KEY": self.key, "OPENAI_BASE_URL": f"{self.url}/v1"}

    def handle(self, request):
        if (request.method, request.path) != ("POST", "/v1/responses"):
            return Reply(404, {"error": {"message": "Invalid URL", "type": "invalid_request_error"}})
        if request.headers["Authorization"] != f"Bearer {self.key}":
            return Reply(
                401, {"error": {"message": "Incorrect API key provided.", "code": "invalid_api_key"}}
            )
        asked, output, cited = request.json, [], []
        if self.searches and {"type": "web_search"} in asked["tools"]:
            status = self.statuses.pop(0) if self.statuses else "completed"
            action = {"type": "search", "query": asked["input"]}
            if status == "completed":
                cited = self.results[-1:]
                if "web_search_call.action.sources" in asked.get("include", ()):
                    pages = [{"type": "url", "url": url} for url in self.results]
                    action["sources"] = [{"type": "api", "name": "oai-finance"}, *pages]
            output.append({"type": "web_search_call", "id": "ws_1", "status": status, "action": action})
        place = {"type": "url_citation", "start_index": 0, "end_index": 3, "title": "A page"}
        notes = [{**place, "url": f"{url}{'&' if '?' in url else '?'}utm_source=openai"} for url in cited]
        text = {"type": "output_text", "text": self.says, "annotations": notes}
        output.append(
            {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [text]}
        )
        usage = {"input_tokens": 8000, "output_tokens": 40}
        return Reply(
            body={
                "object": "response",
                "status": "completed",
                "error": None,
                "output": output,
                "usage": usage,
            }
        )


class AnthropicSearchServer(_SearchServer):
    """`errors` are the codes that its next searches fail with. With `pauses`, a turn stops before the search is run."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.errors = []
        self.pauses = False

    @property
    def environment(self):
        return {"ANTHROPIC_API_KEY": self.key, "ANTHROPIC_BASE_URL": self.url}

    def handle(self, request):
        if (request.method, request.path) != ("POST", "/v1/messages"):
            return anthropic_error(404, "not_found_error", "Not found")
        if request.headers["x-api-key"] != self.key:
            return anthropic_error(401, "authentication_error", "invalid x-api-key")
        asked = request.json
        if not (request.headers["anthropic-version"] and asked.get("max_tokens")):
            return anthropic_error(400, "invalid_request_error", "Field required")
        text = {"type": "text", "text": self.says}
        if not (self.searches and any(tool["type"] == "web_search_20250305" for tool in asked["tools"])):
            return self._message([text])
        query = asked["messages"][0]["content"]
        use = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": query}}
        is_resumed = asked["messages"][-1] == {"role": "assistant", "content": [use]}
        if self.pauses and not is_resumed:
            return self._message([use], "pause_turn")
        page = {"type": "web_search_result", "title": "A page", "encrypted_content": "Eq0K", "page_age": None}
        found = [{**page, "url": url} for url in self.results]
        if self.errors:
            found = {"type": "web_search_tool_result_error", "error_code": self.errors.pop(0)}
        result = {"type": "web_search_tool_result", "tool_use_id": use["id"], "content": found}
        return self._message([*[use] * (not is_resumed), result, text])

    def _message(self, content, reason="end_turn"):
        usage = {"input_tokens": 8000, "output_tokens": 40}
        return Reply(
            body={
                "type": "message",
                "role": "assistant",
                "content": content,
                "stop_reason": reason,
                "usage": usage,
            }
        )
