"""Opt-in: the whole crew against real servers on loopback. docs/development.md says how to run these."""

import os
import shutil
import socket
import subprocess
import time

import pytest
import requests

import factcrew
from servers.wiki import RealWiki
from support import verdicts

pytestmark = pytest.mark.live
SOURCE = "The Orvel bridge opened in 1936. It is 412 metres long. It carries the coast road."
DRAFT = "The Orvel bridge opened in 1931. The bridge is 412 metres long. What a view!"


@pytest.fixture
def chat_server(monkeypatch):
    program, weights = shutil.which("llama-server"), os.environ.get("FACTCREW_TEST_GGUF")
    if not program or not weights:
        pytest.skip("needs llama-server on PATH and a model in FACTCREW_TEST_GGUF")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = ["-m", weights, "--port", port, "--jinja", "-c", 8192, "-n", 400, "-np", 1, "--temp", 0]
    with subprocess.Popen(
        [program, *map(str, arguments)], stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
    ) as server:
        try:
            while server.poll() is None and not is_ready(port):
                time.sleep(0.5)
            monkeypatch.setenv("FACTCREW_BASE_URL", f"http://127.0.0.1:{port}/v1")
            monkeypatch.setenv("FACTCREW_MODEL", "small")
            yield
        finally:
            server.kill()


def is_ready(port):
    try:
        return requests.get(f"http://127.0.0.1:{port}/health", timeout=5).ok
    except requests.ConnectionError:
        return False


def test_a_weak_real_model_loses_no_claim_and_passes_no_wrong_figure(chat_server, write, configure):
    configure("settings.yaml", "timeout_seconds: 120", "timeout_seconds: 900")
    report = factcrew.check_text(DRAFT, sources=write("bridge.md", SOURCE))
    print(report.model_dump_json(indent=1))
    assert report.usage.prompt_tokens > 0
    assert all(any(figure in finding.claim for finding in report.findings) for figure in ("1931", "412"))
    for finding in report.findings:
        assert not ("1931" in finding.claim and finding.verdict == "supported")
        assert all(evidence.quote in SOURCE for evidence in finding.evidence)
        assert finding.evidence or finding.verdict in ("unverifiable", "unchecked")


def test_the_local_engine_checks_a_draft_against_a_real_wiki(serve):
    serve(RealWiki({"Orvel bridge": SOURCE}))
    assert verdicts(factcrew.check_text(DRAFT)) == ["contradicted", "supported"]
