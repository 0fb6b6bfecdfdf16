"""`check --estimate`."""

import pytest

from servers.serper import SerperServer
from servers.site import SiteServer
from support import depots

COUNTS = ("claims", "model_calls", "prompt_tokens", "completion_tokens", "searches")


@pytest.fixture
def estimate(command, write):
    def estimate(draft, *arguments):
        result = command("check", write("draft.md", draft), "--estimate", "-f", "json", *arguments)
        assert result.status == 0, result.err
        assert all(one["low"] <= one["expected"] <= one["high"] for one in map(result.json.get, COUNTS))
        return result.json

    return estimate


def test_nothing_is_sent_or_downloaded(estimate, model, serve, monkeypatch, tmp_path):
    serper, site = serve(SerperServer()), serve(SiteServer())
    monkeypatch.setenv("FACTCREW_MODELS_DIR", str(tmp_path / "models"))
    found = estimate(depots(30)[0], "-s", site.add("/facts", "The mill has 12 looms."))
    assert found["model_calls"]["low"] and found["searches"]["expected"]
    assert not (model.requests or serper.requests or site.requests or (tmp_path / "models").exists())


@pytest.mark.parametrize("sources", [20, 400], ids=["sent whole", "searched"])
def test_it_is_near_what_the_run_then_uses(estimate, command, model, write, sources):
    write("facts.md", depots(sources)[1])
    found = estimate(depots(3)[0], "-s", "facts.md")
    usage = command("check", "draft.md", "-s", "facts.md", "-f", "json").json["usage"]
    assert found["model_calls"]["low"] <= usage["model_calls"] <= found["model_calls"]["high"]
    tokens = sum(len(request.body) for request in model.requests) / 4
    assert 0.5 < found["prompt_tokens"]["expected"] / tokens < 2


def test_it_needs_no_key_and_follows_the_settings(estimate, configure):
    def calls():
        return estimate(depots(60)[0], "--model", "anthropic/claude-next", "--web")["model_calls"]["expected"]

    usual = calls()
    configure("settings.yaml", "claims_per_call: 6", "claims_per_call: 1")
    assert calls() > usual + 40


def test_a_providers_search_is_noted_without_its_key(estimate, monkeypatch):
    monkeypatch.setenv("FACTCREW_SEARCH", "openai")
    assert "tokens of gpt-4.1-mini" in estimate(depots(3)[0])["notes"][0]


def test_the_local_engine_only_searches(estimate):
    found = estimate(depots(30)[0])
    assert (found["model_calls"]["high"], found["searches"]["expected"]) == (0, 30)


def test_the_text_names_a_limit_and_leaves_the_report_alone(command, write):
    report = write("report.md", "Kept.")
    arguments = ("--estimate", "--model", "openai/gpt-4.1", "--max-model-calls", 2, "-o", report)
    result = command("check", write("draft.md", depots(30)[0]), *arguments)
    assert (result.status, report.read_text()) == (0, "Kept.")
    assert "Model calls" in result.out and "limit of 2 model calls" in result.out


def test_a_missing_source_is_an_error_as_in_the_run(command, write):
    result = command("check", write("draft.md", "The mill has 12 looms."), "--estimate", "-s", "gone")
    assert (result.status, "gone: no such source" in result.err) == (2, True)
