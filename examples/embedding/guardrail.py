"""A guardrail sends the writer's task back, with quotes and fixes, until no claim is wrong."""

from crewai import Crew
from writer import SOURCES, writing_task

import factcrew

write = writing_task(guardrail=factcrew.fact_check_guardrail(sources=SOURCES))
print(Crew(agents=[write.agent], tasks=[write], tracing=False).kickoff().raw)
