"""A host with every kind of tracing on. Each way of checking has a draft of its own, told by the firm's name.

It writes each run's first line and verdicts to runs.json. It runs as a process, since CrewAI sets tracing up once.
"""

import json
import os
import sys
from pathlib import Path


def loopback_only(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        print(f"tried to reach {arguments[0]}", file=sys.stderr, flush=True)
        os._exit(3)


def main():
    sys.addaudithook(loopback_only)
    import crewai_core.telemetry

    # The telemetry's address is a constant, which is read when CrewAI is imported.
    collector = f"{os.environ['CREWAI_PLUS_URL']}/telemetry"
    crewai_core.telemetry.CREWAI_TELEMETRY_BASE_URL = collector
    constants = type(sys)("crewai.telemetry.constants")
    vars(constants).update(
        CREWAI_TELEMETRY_BASE_URL=collector, CREWAI_TELEMETRY_SERVICE_NAME="crewAI", TRACER_NAME="crewai"
    )
    sys.modules[constants.__name__] = constants

    from crewai import Agent, BaseLLM, Crew, Task
    from crewai.flow.flow import Flow, start
    from opentelemetry import trace
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor

    import factcrew

    provider = TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)

    class Writer(BaseLLM):
        replies: list[str]

        def call(self, *args, **kwargs):
            return self.replies.pop(0)

    def writing(*replies, tools=()):
        llm = Writer(model="writer", replies=list(replies))
        agent = Agent(role="Writer", goal="Write", backstory="A writer.", llm=llm, tools=list(tools))
        return Task(description="Write.", expected_output="A line.", agent=agent)

    def direct(draft, options):
        factcrew.check_text(draft, **options)

    def in_a_flow(draft, options):
        class Host(Flow):
            @start()
            def check(self):
                direct(draft, options)

        Host().kickoff()

    def crew(draft, options, **settings):
        crew = factcrew.FactCheckCrew(**options).crew()
        for name, value in settings.items():
            setattr(crew, name, value)
        crew.kickoff({"text": draft})

    def tool(draft, options, tracing=False):
        use = f"Action: fact_check\nAction Input: {json.dumps({'text': draft})}"
        task = writing(use, "Final Answer: Done.", tools=[factcrew.FactCheckTool(**options)])
        Crew(agents=[task.agent], tasks=[task], tracing=tracing).kickoff()

    def appended(draft, options):
        first = writing(f"Final Answer: {draft}")
        tasks = [first, *factcrew.FactCheckCrew(**options).tasks(after=first)]
        Crew(agents=[task.agent for task in tasks], tasks=tasks).kickoff()

    ways = {
        "Direct": direct,
        "Flow": in_a_flow,
        "Crew": crew,
        "Tool": tool,
        "Tracedtool": lambda *given: tool(*given, tracing=None),
        "Tracedcrew": lambda *given: crew(*given, tracing=True),
        "Shared": lambda *given: crew(*given, share_crew=True),
        "Appended": appended,
    }
    runs = {}
    with trace.get_tracer("host").start_as_current_span("the host's own span"):
        for engine, model in (("local", "local"), ("chat", None)):
            for way, run in list(ways.items())[: None if engine == "chat" else 4]:
                events = []
                firm = f"{way}{engine}"
                options = {"sources": f"{engine}.md", "model": model, "on_event": events.append}
                run(f"{firm} has 914 staff.", options)
                runs[firm] = events[0].message, [one.finding.verdict for one in events if one.finding]
    Path("runs.json").write_text(json.dumps(runs))


if __name__ == "__main__":
    main()
