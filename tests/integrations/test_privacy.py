"""The first line names every service that sees the text, whatever tracing the host has switched on."""

import json
import os
from pathlib import Path

import pytest
from platformdirs import user_cache_path

from servers.chat import ToolCall
from servers.proxy import ProxyServer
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


@pytest.mark.slow
def test_a_local_run_calls_nobody_from_native_code(serve, write, monkeypatch):
    """Python's own guard cannot see ONNX Runtime, but a proxy can."""
    proxy = serve(ProxyServer())
    monkeypatch.setenv("HTTPS_PROXY", proxy.url)
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    monkeypatch.setenv(
        "FACTCREW_MODELS_DIR",
        os.environ.get("FACTCREW_MODELS_DIR") or str(user_cache_path("factcrew") / "models"),
    )
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").absolute()))
    result = process("factcrew", "check", write("d.md", depots(1)[0]), "-s", write("s.md", depots(1)[1]))
    assert (result.status, proxy.asked, list(Path("cache").rglob("*"))) == (0, [], [])
