"""Opt-in: the whole crew against real servers on loopback. docs/development.md says how to run these."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

import pytest
import requests

import factcrew
from factcrew.errors import FactcrewError
from llm.asking import ask, chat_model
from servers.wiki import RealWiki
from support import verdicts

pytestmark = pytest.mark.live
SOURCE = "The Orvel bridge opened in 1936. It is 412 metres long. It carries the coast road."
DRAFT = "The Orvel bridge opened in 1931. The bridge is 412 metres long. What a view!"


@contextmanager
def running(command, health, **variables):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(list(map(str, command)), env=os.environ | variables, **quiet) as server:
        try:
            while not is_ready(health):
                assert server.poll() is None, f"{command[0]} stopped"
                time.sleep(0.5)
            yield
        finally:
            server.terminate()


def is_ready(url):
    try:
        return requests.get(url, timeout=30).ok
    except requests.ConnectionError:
        return False


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"127.0.0.1:{free.getsockname()[1]}"


def llama_cpp(monkeypatch, tokens):
    program, weights = shutil.which("llama-server"), os.environ.get("FACTCREW_TEST_GGUF")
    if not program or not weights:
        pytest.skip("needs llama-server on PATH and a model in FACTCREW_TEST_GGUF")
    address = free_address()
    monkeypatch.setenv("FACTCREW_BASE_URL", f"http://{address}/v1")
    monkeypatch.setenv("FACTCREW_MODEL", "small")
    arguments = ["-m", weights, "--port", address.partition(":")[2], "--jinja", "-c", tokens, "-np", 1]
    return running([program, *arguments], f"http://{address}/health")


def ollama(monkeypatch, tokens):
    program, name = shutil.which("ollama"), os.environ.get("FACTCREW_TEST_OLLAMA")
    if not program or not name:
        pytest.skip("needs ollama on PATH and the name of one of its models in FACTCREW_TEST_OLLAMA")
    address = free_address()
    monkeypatch.setenv("OLLAMA_HOST", address)
    monkeypatch.setenv("FACTCREW_MODEL", f"ollama/{name}")
    return running(
        [program, "serve"], f"http://{address}", OLLAMA_CONTEXT_LENGTH=str(tokens), OLLAMA_NO_CLOUD="1"
    )


@pytest.mark.parametrize("server", [llama_cpp, ollama])
def test_a_real_model_catches_the_wrong_figure_and_passes_the_right_one(
    server, monkeypatch, write, configure
):
    """A model that is too weak to judge fails this."""
    configure("settings.yaml", "timeout_seconds: 120", "timeout_seconds: 900")
    configure("settings.yaml", "claims_per_call: 6", "claims_per_call: 1")
    for role in ("role: Claim Extraction Specialist", "role: Fact-Check Judge"):
        configure("agents.yaml", role, f"{role}\n  temperature: 0\n  max_tokens: 400")
    with server(monkeypatch, 8192):
        report = factcrew.check_text(DRAFT, sources=write("bridge.md", SOURCE))
    print(report.model_dump_json(indent=1))
    assert report.usage.prompt_tokens > 0
    for figure, verdict in (("1931", "contradicted"), ("412", "supported")):
        assert {finding.verdict for finding in report.findings if figure in finding.claim} == {verdict}
    assert all(evidence.quote in SOURCE for finding in report.findings for evidence in finding.evidence)


@pytest.mark.parametrize("server", [llama_cpp, ollama])
def test_a_real_server_keeps_to_the_schema_and_no_prompt_is_cut_unnoticed(server, monkeypatch):
    """Any model passes this."""
    with server(monkeypatch, 256):
        chat = chat_model(timeout=900, temperature=0, max_tokens=100)
        assert ask(chat, "Name the topic in one word: The Orvel bridge opened in 1936.")
        with pytest.raises(FactcrewError, match=r"context (length|size)"):
            ask(chat, "7 " * 300)


def test_the_local_engine_checks_a_draft_against_a_real_wiki(serve):
    serve(RealWiki({"Orvel bridge": SOURCE}))
    assert verdicts(factcrew.check_text(DRAFT)) == ["contradicted", "supported"]
