"""A Flow that writes, checks and routes: `pass` to approval, `revise` to the fixing loop, `review` to a person."""

from crewai import Crew
from crewai.flow.flow import Flow, listen, or_, router, start
from pydantic import BaseModel
from writer import SOURCES, writing_task

import factcrew


class Article(BaseModel):
    text: str = ""


class Publishing(Flow[Article]):
    @start()
    async def write(self) -> None:
        task = writing_task()
        self.state.text = (await Crew(agents=[task.agent], tasks=[task], tracing=False).kickoff_async()).raw

    @router(write)
    async def check(self) -> str:
        return (await factcrew.acheck_text(self.state.text, sources=SOURCES)).outcome

    @router("revise")
    def fix(self) -> str:
        revision = factcrew.revise_text(self.state.text, sources=SOURCES)
        self.state.text = revision.text
        return "fixed" if revision.outcome == "pass" else "not fixed"

    @listen(or_("pass", "fixed"))
    def approve(self) -> str:
        return f"Approved: {self.state.text}"

    @listen(or_("review", "not fixed"))
    def ask_a_person(self) -> str:
        return f"For an editor: {self.state.text}"


print(Publishing(tracing=False).kickoff())
