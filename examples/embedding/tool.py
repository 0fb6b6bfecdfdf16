"""With the tool, the writer can check its own text before it answers."""

from crewai import Crew
from writer import SOURCES, writing_task

import factcrew

write = writing_task(tools=[factcrew.FactCheckTool(sources=SOURCES)])
print(Crew(agents=[write.agent], tasks=[write], tracing=False).kickoff().raw)
