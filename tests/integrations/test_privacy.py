"""The first line names every service that sees the text, whatever tracing the host has switched on."""

import json
from pathlib import Path

import pytest

from servers.chat import ToolCall
from servers.tracing import TracingServer
from support import depots, process


@pytest.mark.slow
def test_only_named_services_get_the_text(serve, model, write, configure, monkeypatch):
    configure("settings.yaml", "evidence_characters: 24000", "evidence_characters: 600")
    write("local.md", "The ferry is blue.")
    write("chat.md", depots(12)[1])
    model.mind.investigate = lambda prompt: (
        "Done." if prompt.tool_results else ToolCall("search_sources", {"query": "staff"})
    )
    collector = serve(TracingServer())
    monkeypatch.delenv("CREWAI_TESTING", raising=False)
    host = process("python", str(Path(__file__).with_name("traced_host.py")))
    assert host.status == 0, host.err
    runs = json.loads(Path("runs.json").read_text())

    assert all(collector.received(path) for path in ("/tracing", "/telemetry", "/host"))
    for firm, (first_line, verdicts) in runs.items():
        assert verdicts == ["unverifiable"]
        recipients = {
            f"scripted (127.0.0.1:{model.port})": b"".join(request.body for request in model.requests),
            f"CrewAI's tracing (127.0.0.1:{collector.port})": collector.received("/tracing"),
            "CrewAI's telemetry": collector.received("/telemetry"),
        }
        for name, received in recipients.items():
            assert (firm, name, firm.encode() in received) == (firm, name, name in first_line)
        assert "CrewAI's" in first_line or firm.encode() not in collector.received()
        assert firm.encode() not in collector.received("/host")
        assert firm.endswith("local") or any(firm in one.text for one in model.asked("investigate"))
    named = [firm for firm, (first_line, _) in runs.items() if "CrewAI's" in first_line]
    assert (len(runs), named) == (12, ["Tracedtoolchat", "Tracedcrewchat", "Sharedchat", "Appendedchat"])
