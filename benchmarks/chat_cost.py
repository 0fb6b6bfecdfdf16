"""Calls, prompt size and time with a scripted chat model, beside the obvious one-prompt-per-task crew.

    uv run benchmarks/chat_cost.py

Every model call takes one second. The obvious crew is given its best case: one tool call per claim.
"""

import os
import re
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
os.environ["CREWAI_DISABLE_TELEMETRY"] = "true"

from crewai import LLM, Agent, Crew, Task
from crewai.tools import tool

import factcrew
from servers.chat import OpenAIServer, Prompt, ToolCall
from support import depots

LATENCY = 1.0


class Cost(NamedTuple):
    calls: int
    characters: int
    seconds: float
    first_verdict: float


def cost(server: OpenAIServer, started: float, first: float) -> Cost:
    characters = sum(len(request.body) for request in server.requests)
    return Cost(len(server.requests), characters, time.monotonic() - started, first - started)


def ours(count: int) -> Cost:
    draft, source = depots(count, wrong=range(0, count, 10))
    with OpenAIServer(LATENCY) as server, tempfile.TemporaryDirectory() as folder:
        os.environ.update(server.environment)
        Path(folder, "facts.md").write_text(source)
        times: list[float] = []
        started = time.monotonic()
        report = factcrew.check_text(
            draft,
            sources=folder,
            cache=False,
            on_event=lambda event: event.finding and times.append(time.monotonic()),
        )
        assert report.counts() == {"contradicted": count // 10, "supported": count - count // 10}
        return cost(server, started, times[0])


class ObviousModel(OpenAIServer):
    def __init__(self, claims: list[str]) -> None:
        super().__init__()
        self.claims = claims

    def think(self, prompt: Prompt) -> str | ToolCall:
        time.sleep(LATENCY)
        if prompt.tools and len(prompt.tool_results) < len(self.claims):
            return ToolCall("search", {"query": self.claims[len(prompt.tool_results)]})
        return "\n".join(prompt.tool_results or self.claims)


def obvious(count: int) -> Cost:
    draft, source = depots(count, wrong=range(0, count, 10))

    @tool
    def search(query: str) -> str:
        """Searches the sources."""
        return next(line for line in source.split("\n\n") if query.split()[1] in re.findall(r"\w+", line))

    with ObviousModel(draft.split("\n\n")) as server:
        llm = LLM(model="scripted", base_url=f"{server.url}/v1", api_key=server.key, custom_openai=True)
        steps = {
            f"List the claims in: {draft}": [],
            "Research each claim.": [search],
            "Judge each claim.": [],
        }
        agents = [
            Agent(
                role=f"Agent {at}",
                goal="Check facts",
                backstory="Careful.",
                llm=llm,
                tools=tools,
                max_iter=count + 5,
            )
            for at, tools in enumerate(steps.values())
        ]
        tasks = [
            Task(description=text, expected_output="A list", agent=agent)
            for text, agent in zip(steps, agents, strict=True)
        ]
        started = time.monotonic()
        Crew(agents=agents, tasks=tasks, tracing=False).kickoff()
        return cost(server, started, time.monotonic())


if __name__ == "__main__":
    ours(10)  # Loads the models, as importing CrewAI above readied the other crew.
    small, large, plain = ours(40), ours(400), obvious(40)
    for name, one in (("factcrew, 40", small), ("factcrew, 400", large), ("obvious, 40", plain)):
        print(
            f"{name:14} {one.calls:4} calls {one.characters:10,} request bytes "
            f"{one.seconds:6.1f} s, first verdict {one.first_verdict:.1f} s"
        )
    print(f"time against the obvious crew: {small.seconds / plain.seconds:.2f}")
    print(f"first verdict at 400 claims: {large.first_verdict / large.seconds:.2f} of the run")
    print(
        "400 against 40: calls {:.1f}, bytes {:.1f}, time {:.1f} times".format(
            *(b / a for a, b in zip(small[:3], large, strict=False))
        )
    )
