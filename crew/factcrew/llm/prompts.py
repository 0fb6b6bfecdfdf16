"""Asks a chat model for one JSON object, in the words that the YAML gives."""

import json
import re
from collections.abc import Mapping
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from factcrew.config.specs import AgentSpec, TaskSpec
from factcrew.errors import FactcrewError
from factcrew.runtime.cache import Cache, digest

Reply = TypeVar("Reply", bound=BaseModel)
Message = dict[str, str]

_SLOT = re.compile(r"\{(\w+)\}")
_THOUGHT_ENDS = re.compile(r"</(?:think|thinking|thought|reasoning)>")
_THOUGHT_STARTS = re.compile(r"\s*<(?:think|thinking|thought|reasoning)>")


class UnusableReply(FactcrewError):
    """The model answered, but with something that cannot be relied on."""


class ModelClient(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def identity(self) -> object:
        """All that decides the model's answers."""

    def complete(self, messages: list[Message], schema: dict[str, Any]) -> str:
        """The reply's text. The JSON schema is for servers that can enforce one."""


def fill(template: str, slots: Mapping[str, object]) -> str:
    """Fills the slots that are given, in one pass, so that braces in the filling stay as they are."""
    return _SLOT.sub(lambda slot: str(slots.get(slot[1], slot[0])), template)


def fenced(text: str) -> str:
    """Keeps a draft or a page from closing the tag that the prompt wraps it in."""
    return re.sub(
        r"<(?=/?(?:draft|context|paragraph|sentences|claims?|sentence|passages?|replace)\b)",
        "‹",
        text,
        flags=re.I,
    )


class Prompter:
    """One agent at its task."""

    def __init__(self, model: ModelClient, agent: AgentSpec, task: TaskSpec, cache: Cache) -> None:
        self.model = model
        self.agent = agent
        self._task = task
        self._cache = cache

    @property
    def identity(self) -> object:
        return self.model.identity, self.agent.model_dump(exclude={"llm"}), self._task.model_dump()

    def wording(self, prompt: str, **slots: object) -> str:
        own = {
            name: fill(str(text), slots) for name, text in (*self.agent, *self._task) if isinstance(text, str)
        }
        return fill(getattr(self._task.prompts, prompt), own | slots)

    def ask(
        self,
        prompt: str,
        shape: type[Reply],
        slots: Mapping[str, object],
        *,
        tries: int = 2,
        remember_by: object = None,
    ) -> Reply:
        """A reply of this shape. It is remembered by the prompt, or by `remember_by`."""
        key = digest("reply", self.identity, prompt, remember_by or slots)
        if stored := self._cache.get(key):
            return shape.model_validate_json(stored)
        problem = ""
        for _ in range(tries):
            try:
                reply = self.ask_once(prompt, shape, slots, problem)
            except UnusableReply as error:
                problem = str(error)
            else:
                self._cache.put(key, reply.model_dump_json())
                return reply
        raise self.gave_up(problem)

    def ask_once(
        self, prompt: str, shape: type[Reply], slots: Mapping[str, object], problem: str = ""
    ) -> Reply:
        """Nothing is remembered. `problem` says what was wrong with the answer before."""
        request = self.wording(prompt, **slots)
        if problem:
            request += f"\n\n{self.wording('retry', problem=problem)}"
        messages = [
            {"role": "system", "content": self.wording("system", **slots)},
            {"role": "user", "content": request},
        ]
        if not self.agent.use_system_prompt:
            messages = [{"role": "user", "content": "\n\n".join(part["content"] for part in messages)}]
        return parse(self.model.complete(messages, json_schema(shape)), shape)

    def gave_up(self, problem: str) -> UnusableReply:
        name = self.model.name
        return UnusableReply(
            problem if problem.startswith(name) else f"{name} gave no usable answer: {problem}"
        )


def parse(text: str, shape: type[Reply]) -> Reply:
    """The first whole object of this shape, whatever fences or chatter surround it. Nothing is repaired."""
    if not text.strip():
        raise UnusableReply("the reply was empty, as when a filter blocks it or thinking uses up max_tokens")
    text = _after_thinking(text)
    problem = "the reply was cut off or held no JSON object"
    for number, brace in enumerate(re.finditer(r"\{", text)):
        try:
            value = json.JSONDecoder(strict=False).raw_decode(text, brace.start())[0]
            # JSON can spell half a surrogate pair, which no encoder accepts.
            return shape.model_validate_json(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
        except ValidationError as error:
            if number == 0:
                detail = error.errors()[0]
                problem = f"{'.'.join(map(str, detail['loc']))}: {detail['msg']}"
        except (ValueError, RecursionError):
            pass
        if number > 200:
            break
    raise UnusableReply(problem)


def _after_thinking(text: str) -> str:
    """Some servers put the opening tag in the prompt, so only the closing one shows. One inside a JSON string,
    as in a quote, closes nothing."""
    at = 0
    for _ in range(200):
        end = _THOUGHT_ENDS.search(text, at)
        if not end:
            break
        start = text.find("{", at, end.start())
        if start < 0:
            return text[end.end() :]
        try:
            at = json.JSONDecoder(strict=False).raw_decode(text, start)[1]
        except (ValueError, RecursionError):
            at = start + 1
    return "" if end or _THOUGHT_STARTS.match(text) else text


def json_schema(shape: type[BaseModel]) -> dict[str, Any]:
    """The shape in the strict dialect: no references or defaults, and every key required."""
    schema = shape.model_json_schema()

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        node = schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
        kept = {key: node[key] for key in ("type", "enum") if key in node}
        if "properties" in node:
            properties = {name: strict(value) for name, value in node["properties"].items()}
            kept |= {"properties": properties, "required": list(properties), "additionalProperties": False}
        if "items" in node:
            kept["items"] = strict(node["items"])
        if "anyOf" in node:
            kept["anyOf"] = [strict(option) for option in node["anyOf"]]
        return kept

    return {"name": shape.__name__, "strict": True, "schema": strict(schema)}
