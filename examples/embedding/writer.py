"""The writer that these examples share. It uses CrewAI's default model, which MODEL names."""

from pathlib import Path
from typing import Any

from crewai import Agent, Task

SOURCES = [Path(__file__).parents[1] / "ferry" / "sources"]


def writing_task(tools: list[Any] | None = None, **options: Any) -> Task:
    writer = Agent(
        role="Travel writer",
        goal="Write short, accurate notes for visitors",
        backstory="You write for a regional tourist board.",
        tools=tools or [],
    )
    description = "Write two sentences about the Marram, the ferry that Tolvane Ferries runs."
    return Task(description=description, expected_output="Two sentences.", agent=writer, **options)
