"""Which of CrewAI's own services a host has switched on around a run, so that the first line can name them."""

from urllib.parse import urlsplit

from crewai import Crew
from crewai.events.listeners.tracing import utils as tracing
from crewai.telemetry import Telemetry
from crewai.telemetry.tracing.context import get_trace_session
from crewai.telemetry.tracing.grants import TraceGrantClient, tracing_credential


def watchers(crew: Crew | None = None) -> tuple[str, ...]:
    names = []
    if (crew and crew.tracing) or (get_trace_session() and _may_be_uploaded()):
        names.append(f"CrewAI's tracing ({urlsplit(TraceGrantClient(None)._api.base_url).netloc})")
    if crew and crew.share_crew and not Telemetry._is_telemetry_disabled():
        names.append("CrewAI's telemetry (share_crew is on)")
    return tuple(names)


def _may_be_uploaded() -> bool:
    """CrewAI traces a project's first run unasked, but drops that trace unless someone at a terminal agrees."""
    is_unasked = not tracing.should_enable_tracing() and tracing.should_auto_collect_first_time_traces()
    return not is_unasked or bool(tracing_credential()) or tracing._prompt_can_be_shown()
