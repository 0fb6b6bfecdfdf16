"""Chat services whose clients are optional extras."""

import json
from dataclasses import replace

from servers.base import Reply
from servers.chat import ChatServer, OpenAIServer, Prompt, ToolCall


class GroqServer(OpenAIServer):
    @property
    def environment(self):
        model = "groq/openai/gpt-oss-120b"
        return {"GROQ_API_BASE": f"{self.url}/v1", "GROQ_API_KEY": self.key, "FACTCREW_MODEL": model}

    def handle(self, request):
        reply = super().handle(request)
        return replace(reply, body=reply.body | {"service_tier": "on_demand"})


class AzureServer(OpenAIServer):
    @property
    def environment(self):
        return {
            "AZURE_ENDPOINT": f"{self.url}/v1",
            "AZURE_API_KEY": self.key,
            "FACTCREW_MODEL": "azure/gpt-4o",
        }


class BedrockServer(ChatServer):
    """The Converse API. Signatures are not checked."""

    @property
    def environment(self):
        return {
            "AWS_ENDPOINT_URL_BEDROCK_RUNTIME": self.url,
            "AWS_ACCESS_KEY_ID": "AKIADUMMY",
            "AWS_SECRET_ACCESS_KEY": self.key,
            "AWS_EC2_METADATA_DISABLED": "true",
            "FACTCREW_MODEL": "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        }

    def handle(self, request):
        asked = request.json
        blocks = [*asked.get("system", []), *(block for one in asked["messages"] for block in one["content"])]
        config = asked.get("toolConfig", {})
        forced = config.get("toolChoice", {}).get("tool", {}).get("name")
        tools = [] if forced else [tool["toolSpec"]["name"] for tool in config.get("tools", [])]
        results = [str(block["toolResult"]) for block in blocks if "toolResult" in block]
        thought = self.think(Prompt("\n".join(block.get("text", "") for block in blocks), tools, results))
        if forced:
            thought = ToolCall(forced, json.loads(thought))
        block = {"text": thought}
        if isinstance(thought, ToolCall):
            block = {"toolUse": {"toolUseId": "use_1", "name": thought.name, "input": thought.arguments}}
        return Reply(
            body={
                "output": {"message": {"role": "assistant", "content": [block]}},
                "stopReason": "tool_use" if "toolUse" in block else "end_turn",
                "usage": {"inputTokens": 100, "outputTokens": 10, "totalTokens": 110},
            }
        )
