"""The three agents follow the writer in its own crew, and the crew's output is the report."""

from crewai import Crew
from writer import SOURCES, writing_task

import factcrew

write = writing_task()
tasks = [write, *factcrew.FactCheckCrew(sources=SOURCES).tasks(after=write)]
report = Crew(agents=[task.agent for task in tasks], tasks=tasks, tracing=False).kickoff().pydantic
for finding in report.findings:
    print(f"{finding.verdict}: {finding.claim}")
