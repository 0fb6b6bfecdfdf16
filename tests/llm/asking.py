"""One question to one chat model, with no check around it."""

from pydantic import BaseModel

from factcrew.config.specs import AgentSpec
from factcrew.llm.calling import ChatModel
from factcrew.llm.choosing import choose
from factcrew.llm.prompts import json_schema, parse
from factcrew.runtime import Runtime
from factcrew.runtime.services import Service

SPEC = AgentSpec(role="Judge", goal="Judge", backstory="A judge")


class Topic(BaseModel):
    topic: str


def chat_model(model=None, timeout=5, **settings):
    endpoint, runtime = choose(model, None), Runtime()
    service = Service(endpoint.service, runtime, tries=1)
    return ChatModel(endpoint, SPEC.model_copy(update=settings), service, runtime, timeout)


def ask(chat, text="Some text."):
    messages = [{"role": "user", "content": f"<draft>{text}</draft>"}]
    return parse(chat.complete(messages, json_schema(Topic)), Topic).topic
