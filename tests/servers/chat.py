"""Chat services in OpenAI's, Anthropic's and Gemini's protocols, with one scripted mind behind them."""

import json
import re
import time
from typing import NamedTuple

from servers.base import Reply, Server


class ToolCall(NamedTuple):
    name: str
    arguments: dict


class CutOff(str):
    """A reply that stopped for length."""


class Withheld(str):
    """A reply that the service's own filter stopped."""


class Prompt(NamedTuple):
    text: str  # every message, joined
    tools: list[str]
    tool_results: list[str]

    @property
    def kind(self):
        marks = {"<draft>": "brief", "<sentences>": "claims", "<replace>": "verdict", '"grades"': "grade"}
        return (
            "investigate"
            if self.tools
            else next((marks[mark] for mark in marks if mark in self.text), "plan")
        )

    def each_claim(self):
        """For a judge's prompt on several claims: their numbers, each with a prompt that ends in that claim alone."""
        found = re.findall(r'<claim number="(\d+)">(.*?)</claim> (<replace>.*?</replace>)', self.text, re.S)
        return [
            (int(n), self._replace(text=f"{self.text}<claim>{claim}</claim>{span}"))
            for n, claim, span in found
        ]

    @property
    def claims(self):
        return [prompt.inside("claim") for _, prompt in self.each_claim()]

    def inside(self, tag):
        return re.findall(rf"<{tag}>\s*((?:(?!<{tag}>).)*?)\s*</{tag}>", self.text, re.S)[-1]

    def numbered(self, tag):
        return [
            (int(number), text) for number, text in re.findall(r"^\[(\d+)\] (.*)", self.inside(tag), re.M)
        ]

    @property
    def passages(self):
        found = re.findall(r'<passage number="(\d+)"[^\n]*>\n(.*?)\n</passage>', self.text, re.S)
        return [(int(n), line) for n, text in found for line in re.split(r"\n|(?<=\.) (?=[A-Z])", text)]


def _skeleton(text):
    return re.sub(r"\d[\d,.]*", "#", text.rstrip("."))


class Mind:
    """A literal-minded model: a sentence with a digit is a claim, and a passage settles it by being the same
    sentence, perhaps with other digits. Tests replace a method to make it misbehave."""

    def brief(self, prompt):
        return {"topic": "A scripted topic", "entities": []}

    def claims(self, prompt):
        sentences = prompt.numbered("sentences")
        facts = [(number, text) for number, text in sentences if re.search(r"\d", text)]
        return {
            "claims": [
                {"sentence": n, "quote": text, "claim": text, "type": "statistic"} for n, text in facts
            ],
            "not_checkable": [number for number, text in sentences if (number, text) not in facts],
        }

    def plan(self, prompt):
        return {
            "searches": [
                {"claim": n, "queries": [f"planned {text}"]} for n, text in prompt.numbered("claims")
            ]
        }

    def grade(self, prompt):
        grades = []
        for n, claim in prompt.numbered("claims"):
            alike = [number for number, line in prompt.passages if _skeleton(line) == _skeleton(claim)]
            grades.append(
                {"claim": n, "passages": alike, "settled": bool(alike), "queries": [] if alike else [claim]}
            )
        return {"grades": grades}

    def investigate(self, prompt):
        return "I found nothing."

    def verdicts(self, prompt):
        """An answer that is no object, such as an HTTP error, stands for the whole reply."""
        answers = [(number, self.verdict(one)) for number, one in prompt.each_claim()]
        odd = next((answer for _, answer in answers if not isinstance(answer, dict)), None)
        return odd or {"verdicts": [{"claim": number, **answer} for number, answer in answers]}

    def verdict(self, prompt):
        claim = prompt.inside("claim")
        alike = [(number, line) for number, line in prompt.passages if _skeleton(line) == _skeleton(claim)]
        for number, line in sorted(alike, key=lambda pair: pair[1] != claim):
            if line == claim:
                return ruling("supported", number, line, "supports")
            return ruling("contradicted", number, line, "contradicts", suggested_text=line)
        return {"verdict": "unverifiable", "reasoning": "No passage settles it."}


def ruling(verdict, passage, quote, stance, **more):
    citations = [{"passage": passage, "quote": quote, "stance": stance}]
    return {"citations": citations, "reasoning": "Scripted.", "verdict": verdict, "confidence": 0.9, **more}


def error(status, message, /, **more):
    return Reply(status, {"error": {"message": message, **more}})


class ChatServer(Server):
    key = "sk-chat-secret-0123456789"

    def __init__(self, latency=0.0):
        super().__init__()
        self.mind = Mind()
        self.prompts = []
        self.latency = latency

    def asked(self, kind):
        return [prompt for prompt in self.prompts if prompt.kind == kind]

    def think(self, prompt):
        self.prompts.append(prompt)
        time.sleep(self.latency)
        thought = getattr(self.mind, "verdicts" if prompt.each_claim() else prompt.kind)(prompt)
        return json.dumps(thought) if isinstance(thought, dict) else thought


class OpenAIServer(ChatServer):
    @property
    def environment(self):
        return {
            "FACTCREW_BASE_URL": f"{self.url}/v1",
            "FACTCREW_API_KEY": self.key,
            "FACTCREW_MODEL": "scripted",
        }

    def refusal(self, asked):
        """Tests and subclasses replace this with a provider's own rules."""
        if "max_tokens" in asked and re.match(r"o\d|gpt-5", asked["model"]):
            said = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
            return error(400, said, param="max_tokens", code="unsupported_parameter")
        return None

    def tokens_read(self, text):
        return 100

    def handle(self, request):
        if request.path != "/v1/chat/completions":
            return Reply(404, {"error": {"message": "Unknown path"}})
        if self.key and (given := request.headers["Authorization"]) != f"Bearer {self.key}":
            return Reply(
                401, {"error": {"message": f"Incorrect API key provided: {given}", "code": "invalid_api_key"}}
            )
        asked = request.json
        if refusal := self.refusal(asked):
            return refusal
        text = "\n".join(str(message.get("content") or "") for message in asked["messages"])
        tools = [tool["function"]["name"] for tool in asked.get("tools", [])]
        thought = self.think(
            Prompt(text, tools, [m["content"] for m in asked["messages"] if m["role"] == "tool"])
        )
        if isinstance(thought, Reply):
            return thought
        read = self.tokens_read(text)
        message, reason = (
            {"role": "assistant", "content": thought},
            {CutOff: "length", Withheld: "content_filter"}.get(type(thought), "stop"),
        )
        if isinstance(thought, ToolCall):
            function = {"name": thought.name, "arguments": json.dumps(thought.arguments)}
            calls = [{"id": f"call_{len(self.requests)}", "type": "function", "function": function}]
            message, reason = {"role": "assistant", "content": None, "tool_calls": calls}, "tool_calls"
        return Reply(
            body={
                "id": "chatcmpl-1",
                "object": "chat.completion",
                "created": 0,
                "model": asked["model"],
                "choices": [{"index": 0, "message": message, "finish_reason": reason}],
                "usage": {"prompt_tokens": read, "completion_tokens": 10, "total_tokens": read + 10},
            }
        )


class OllamaServer(OpenAIServer):
    """Its OpenAI-like route takes no context length, and cuts a longer prompt without saying so."""

    key = None

    def __init__(self, window=4096, *, halves=False, shown=None):
        super().__init__()
        self.window, self.halves, self.shown = window, halves, shown or {}

    @property
    def environment(self):
        return {"OLLAMA_HOST": f"127.0.0.1:{self.port}", "FACTCREW_MODEL": "ollama/tiny"}

    def refusal(self, asked):
        if not asked["model"].startswith("tiny"):
            return error(404, f"model '{asked['model']}' not found")
        return asked.get("tools") and error(
            400, "registry.ollama.ai/library/tiny:latest does not support tools"
        )

    def tokens_read(self, text):
        tokens = len(text) // 4
        return tokens if tokens < self.window else self.window // 2 + 2 if self.halves else self.window

    def handle(self, request):
        if request.path == "/api/show":
            return Reply(body={"model_info": {"llama.context_length": 131072}, **self.shown})
        if request.path == "/api/ps":
            loaded = {"name": "tiny:latest", "model": "tiny:latest", "context_length": self.window}
            return Reply(body={"models": [loaded] if self.prompts else []})
        return super().handle(request)


class AnthropicServer(ChatServer):
    @property
    def environment(self):
        return {
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": self.key,
            "FACTCREW_MODEL": "anthropic/claude-next",
        }

    def handle(self, request):
        if request.path != "/v1/messages" or request.headers["x-api-key"] != self.key:
            return Reply(
                401,
                {"type": "error", "error": {"type": "authentication_error", "message": "invalid x-api-key"}},
            )
        asked = request.json
        blocks = [
            block
            for content in (asked.get("system", ""), *(message["content"] for message in asked["messages"]))
            for block in ([{"text": content}] if isinstance(content, str) else content)
        ]
        results = [str(block["content"]) for block in blocks if block.get("type") == "tool_result"]
        text = "\n".join(block.get("text", "") for block in blocks)
        thought = self.think(Prompt(text, [tool["name"] for tool in asked.get("tools", [])], results))
        block = {"type": "text", "text": thought}
        if isinstance(thought, ToolCall):
            block = {
                "type": "tool_use",
                "id": f"toolu_{len(self.requests)}",
                "name": thought.name,
                "input": thought.arguments,
            }
        return Reply(
            body={
                "id": "msg_1",
                "type": "message",
                "role": "assistant",
                "model": asked["model"],
                "content": [block],
                "stop_reason": {ToolCall: "tool_use", Withheld: "refusal"}.get(type(thought), "end_turn"),
                "usage": {"input_tokens": 100, "output_tokens": 10},
            }
        )


class GeminiServer(ChatServer):
    ANSWER = "**No.** The registry gives <100> crates."
    SUGGESTIONS = (
        "<style>.chip { color: rgb(1, 2, 3) }</style><script>document.body.remove()</script>"
        '<div class="carousel"><a class="chip" href="http://127.0.0.1:9/search?q=a&amp;b">depot crates</a></div>'
    )

    @property
    def environment(self):
        urls = {"GOOGLE_GEMINI_BASE_URL": self.url, "GOOGLE_VERTEX_BASE_URL": self.url}
        return urls | {"GOOGLE_API_KEY": self.key, "FACTCREW_MODEL": "gemini/gemini-2.5-flash"}

    def handle(self, request):
        if not request.path.endswith(":generateContent") or request.headers["x-goog-api-key"] != self.key:
            return error(
                400, "API key not valid. Please pass a valid API key.", code=400, status="INVALID_ARGUMENT"
            )
        asked = request.json
        if asked.get("tools") == [{"googleSearch": {}}]:
            grounding = {
                "searchEntryPoint": {"renderedContent": self.SUGGESTIONS},
                "groundingChunks": [{"web": {"uri": "http://127.0.0.1:9/page", "title": "depots.example"}}],
            }
            content = {"role": "model", "parts": [{"text": self.ANSWER}]}
            return Reply(body={"candidates": [{"content": content, "groundingMetadata": grounding}]})
        parts = [
            part
            for content in (asked.get("systemInstruction", {}), *asked["contents"])
            for part in content.get("parts", [])
        ]
        tools = [
            function["name"] for tool in asked.get("tools", []) for function in tool["functionDeclarations"]
        ]
        results = [
            str(value) for part in parts for key, value in part.items() if key.lower().endswith("response")
        ]
        thought = self.think(Prompt("\n".join(part.get("text", "") for part in parts), tools, results))
        part = {"text": thought}
        if isinstance(thought, ToolCall):
            part = {"functionCall": {"name": thought.name, "args": thought.arguments}}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        return Reply(
            body={
                "candidates": [
                    {"finishReason": "RECITATION"} if isinstance(thought, Withheld) else candidate
                ],
                "usageMetadata": {
                    "promptTokenCount": 100,
                    "candidatesTokenCount": 10,
                    "totalTokenCount": 110,
                },
            }
        )
