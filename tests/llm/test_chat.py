"""The agents with a chat model, against loopback servers through the real clients."""

import json
import logging
import os
import signal
import subprocess
import sys
import threading
from itertools import islice
from pathlib import Path

import pytest

import factcrew
from servers.base import Reply
from servers.chat import AnthropicServer, CutOff, GeminiServer, Mind, OpenAIServer, ToolCall, ruling
from support import depots, verdicts

STAFF = "The firm has 41 staff. Its office is in Leeds."
LONG = depots(400)[1]  # too long to be sent whole, so it is searched
OVERLOADED = Reply(503, {"error": {"message": "Overloaded"}}, {"Retry-After": "0"})


@pytest.mark.parametrize(
    ("kind", "more"),
    [
        (OpenAIServer, {}),
        (AnthropicServer, {}),
        (GeminiServer, {}),
        (GeminiServer, {"GOOGLE_GENAI_USE_VERTEXAI": "true"}),
    ],
)
def test_each_protocol_runs_all_three_agents_and_their_tools(serve, write, monkeypatch, kind, more):
    server = serve(kind())
    for name, value in more.items():
        monkeypatch.setenv(name, value)
    server.mind.investigate = lambda prompt: (
        "Done." if prompt.tool_results else ToolCall("search_sources", {"query": "moon"})
    )
    draft, source = depots(2, wrong=[1])[0], LONG
    report = factcrew.check_text(
        f"{draft} What a day! The moon has 7 lakes.", sources=write("facts.md", source)
    )
    assert verdicts(report) == ["supported", "contradicted", "unverifiable"]
    assert report.findings[1].suggested_text == "The Bramford depot holds 101 crates."
    assert report.documents[0].brief.topic == "A scripted topic"
    assert server.asked("investigate")[-1].tool_results
    calls = len(server.requests)
    assert (report.usage.model_calls, report.usage.prompt_tokens, report.usage.entailment_pairs) == (
        calls,
        100 * calls,
        0,
    )


@pytest.mark.parametrize("kind", [OpenAIServer, AnthropicServer, GeminiServer])
def test_a_bad_key_stops_at_once_and_is_never_shown(serve, command, write, kind):
    server = serve(kind())
    key, server.key = server.key, "another"
    handlers = list(logging.root.handlers)
    draft, source = depots(20)
    result = command("check", write("draft.md", draft), "-s", write("facts.md", source), "-f", "json")
    assert (result.status, len(server.requests)) == (2, 1)
    assert [finding["verdict"] for finding in result.findings] == ["unchecked"] * 20
    (warning,) = result.json["documents"][0]["warnings"]
    assert "refused the key; check" in warning
    stored = b"".join(
        file.read_bytes() for file in Path(os.environ["FACTCREW_HOME"]).rglob("*") if file.is_file()
    )
    assert key not in result.out + result.err + stored.decode("latin-1")
    assert logging.root.handlers == handlers


@pytest.mark.parametrize(
    ("name", "variable"), [("ollama/tiny", "OLLAMA_HOST"), ("openai/gpt-next", "OPENAI_BASE_URL")]
)
def test_providers_are_reached_by_their_own_variables(check, monkeypatch, name, variable):
    with OpenAIServer() as server:
        server.key = None
        monkeypatch.setenv(variable, server.url + "/v1" * (variable != "OLLAMA_HOST"))
        monkeypatch.setenv("OPENAI_API_KEY", "sk-unused")
        assert verdicts(check("The firm has 914 staff.", STAFF, model=name)) == ["contradicted"]
    assert server.requests[0].json["model"] == name.partition("/")[2]


def test_a_compatible_server_never_gets_the_openai_key(check, model, monkeypatch):
    model.key = None
    monkeypatch.delenv("FACTCREW_API_KEY")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    check("The firm has 914 staff.", STAFF)
    assert {request.headers["Authorization"] for request in model.requests} == {"Bearer none"}


def test_a_missing_key_names_its_variable(command, write):
    result = command("check", write("d.md", STAFF), "-s", "d.md", "--model", "anthropic/claude-next")
    assert (result.status, "needs ANTHROPIC_API_KEY" in result.err) == (2, True)


def test_the_first_line_names_who_sees_the_text(command, write, model):
    arguments = ("check", write("d.md", "The firm has 914 staff."), "-s", write("s.md", STAFF), "-q")
    assert command(*arguments).err.splitlines()[0] == f"The text goes to scripted (127.0.0.1:{model.port})."
    assert command(*arguments, "--model", "local").err.startswith("The text stays on this machine")


def test_the_yaml_is_what_the_model_is_sent(check, model, configure):
    check("The firm has 914 staff.", STAFF)
    configure("agents.yaml", "You are the standards editor", "You are the owl of {topic} and {unknown}")
    configure("tasks.yaml", "Decide what the passages say", "Ponder what the passages say")
    model.prompts.clear()
    check("The firm has 914 staff.", STAFF)
    (prompt,) = model.prompts
    assert "and {unknown}" in prompt.text
    assert "Ponder what" in prompt.text


def test_agents_mix_local_and_chat(check, model, configure):
    for role in ("Claim Extraction Specialist", "Evidence Search Researcher"):
        configure("agents.yaml", f"role: {role}", f"role: {role}\n  llm: local")
    configure(
        "agents.yaml", "role: Fact-Check Judge", "role: Fact-Check Judge\n  llm: bigger\n  temperature: 0"
    )
    assert verdicts(check("The firm has 914 staff.", STAFF)) == ["contradicted"]
    assert [(request.json["model"], request.json["temperature"]) for request in model.requests] == [
        ("bigger", 0)
    ]


def test_braces_reach_the_model_unchanged(check, model):
    text = 'GET /users/{id} gives {"limit": 50} for {document}, {claim} and {passages}.'
    assert (
        check(text, f"{text} It is quick, and it is free to all who call it.").findings[0].verdict
        == "supported"
    )
    assert model.asked("verdict")[0].claims == [text]


@pytest.mark.parametrize(
    ("passage", "quote"),
    [(9, "The firm has 41 staff."), (1, "The firm has 914 staff."), (1, "The firm has 4")],
)
def test_a_quote_that_was_not_read_carries_no_verdict(check, model, passage, quote):
    model.mind.verdict = lambda prompt: ruling("supported", passage, quote, "supports")
    (finding,) = check("The firm has 914 staff.", STAFF).findings
    assert (finding.verdict, finding.evidence) == ("unchecked", [])
    assert "word for word" in model.asked("verdict")[1].text


@pytest.mark.parametrize("verdict", ["contradicted", "outdated", "imprecise", "disputed"])
def test_the_judge_can_give_every_verdict(check, model, verdict):
    def answer(prompt):
        cited = [
            {"passage": n, "quote": line, "stance": "supports" if "50" in line else "contradicts"}
            for n, line in prompt.passages
        ]
        return {
            "verdict": verdict.upper(),
            "citations": cited,
            "confidence": 80,
            "suggested_text": "The firm has 77 staff.",
        }

    model.mind.verdict = answer
    (finding,) = check(
        "The firm has 50 staff.", {"a.md": "The firm employs 41.", "b.md": "The firm employs 50."}
    ).findings
    assert (finding.verdict, finding.confidence, len(finding.evidence)) == (verdict, 0.8, 2)
    assert finding.suggested_text is None  # No source has 77.


def test_fenced_json_is_read_and_cut_off_json_is_retried_then_unchecked(check, model):
    def answer(prompt):
        text = json.dumps(Mind().verdicts(prompt))
        return CutOff(text[:60]) if "Bramford" in str(prompt.claims) else f"Sure!\n```json\n{text}\n```"

    model.mind.verdicts = answer
    assert verdicts(check(*depots(3))) == ["supported", "unchecked", "supported"]
    assert [len(prompt.claims) for prompt in model.asked("verdict")] == [3, 1, 1, 1]


@pytest.mark.parametrize("fault", ["cut off", "skips", "dismisses", "corrects", "invents"])
def test_the_last_of_sixty_facts_is_checked_whatever_the_extractor_does(check, model, fault):
    def answer(prompt):
        reply = Mind().claims(prompt)
        last = reply["claims"][-1]
        if fault == "cut off":
            return CutOff(json.dumps(reply)[:-30])
        if fault == "corrects":
            last["claim"] = last["claim"].replace("9059", "159")
        elif fault == "invents":
            last.update(claim="Cats purr loudly.", quote="Cats purr")
        else:
            reply["claims"].pop()
            reply["not_checkable"] += [last["sentence"]] * (fault == "dismisses")
        return reply

    model.mind.claims = answer
    assert verdicts(check(*depots(60, wrong=[59]))) == ["supported"] * 59 + ["contradicted"]


def test_code_places_the_models_claims_and_notices_a_dropped_clause(check, model):
    claim = {"sentence": 5, "quote": "the firm  HAS 41 staff", "claim": "Harl has 41 staff."}
    model.mind.claims = lambda prompt: {"claims": [claim]}
    findings = check("Today the firm has **41** staff, and it owns 12 vans.", STAFF).findings
    assert [(finding.id, finding.span.text) for finding in findings] == [
        ("c1", "the firm has **41** staff"),
        ("c1b", "and it owns 12 vans."),
    ]


def test_a_claim_that_the_model_resolved_is_kept_and_one_that_it_corrected_is_the_authors(check, model):
    claims = [
        {"sentence": 2, "quote": "The next year it had 41 staff", "claim": "Harl had 41 staff in 1991."},
        {"sentence": 3, "quote": "It owns 12 vans", "claim": "Harl owns 14 vans."},
    ]
    model.mind.claims = lambda prompt: {"claims": claims, "not_checkable": [1]}
    findings = check("Harl opened in 1990. The next year it had 41 staff. It owns 12 vans.", STAFF).findings
    assert [finding.claim for finding in findings[-2:]] == ["Harl had 41 staff in 1991.", "It owns 12 vans."]


def test_a_version_does_not_bring_back_a_sentence_that_the_model_set_aside(check, model):
    model.mind.claims = lambda prompt: {"claims": [], "not_checkable": [1, 2]}
    findings = check("We hope that you enjoy Harl 1.21. The firm has 41 staff.", STAFF).findings
    assert [finding.claim for finding in findings] == ["The firm has 41 staff."]


def test_research_happens_though_the_model_plans_nothing(check, model):
    model.mind.plan = lambda prompt: "All of these claims are true."
    assert verdicts(check("The firm has 914 staff.", f"{LONG}\n\n{STAFF}")) == ["contradicted"]
    assert model.asked("plan")


def test_the_tool_round_keeps_to_its_step_limit(check, model):
    model.mind.investigate = lambda prompt: ToolCall(
        "search_sources", {"query": f"moon {len(prompt.tool_results)}"}
    )
    assert verdicts(check("The moon has 7 lakes.", LONG)) == ["unverifiable"]
    assert len(model.asked("investigate")) == 4
    model.requests.clear()
    check("The moon has 7 lakes.", LONG)
    assert not model.requests


def test_a_server_that_takes_no_schema_is_asked_without(check, model):
    model.fail(Reply(400, {"error": {"message": "response_format is not supported"}}), times=1)
    assert verdicts(check("The firm has 914 staff.", STAFF)) == ["contradicted"]
    assert ["response_format" in request.json for request in model.requests[:2]] == [True, False]


def test_a_spell_of_503s_costs_three_tries_and_a_rerun_pays_for_the_rest(check, model):
    model.mind.verdict = lambda prompt: (
        OVERLOADED if "Bramford" in prompt.inside("claim") else Mind().verdict(prompt)
    )
    assert verdicts(check(*depots(9))) == ["unchecked"] * 6 + ["supported"] * 3
    assert len(model.asked("verdict")) == 1 + 3
    model.mind, model.prompts = Mind(), []
    assert verdicts(check(*depots(9))) == ["supported"] * 9
    assert [len(prompt.claims) for prompt in model.prompts] == [6]


def test_spent_credit_is_not_retried(check, model):
    model.fail(Reply(429, {"error": {"message": "You exceeded your quota", "code": "insufficient_quota"}}))
    document = check(*depots(3))
    assert (verdicts(document), len(model.requests)) == (["unchecked"] * 3, 1)
    assert "credit is spent" in document.warnings[0]


def test_a_slow_model_times_out(check, model, configure):
    configure("settings.yaml", "timeout_seconds: 120", "timeout_seconds: 0.2")
    configure("settings.yaml", "tries: 3", "tries: 1")
    model.fail(Reply(delay=30))
    assert "did not answer in time" in check(*depots(1)).findings[0].reasoning


def test_limits_leave_the_rest_unchecked(check, model):
    document = check(*depots(12), max_model_calls=3)
    assert (sorted(verdicts(document)), len(model.requests)) == (["supported"] * 6 + ["unchecked"] * 6, 3)
    assert "limit of 3 model calls" in document.warnings[0]
    assert verdicts(check(*depots(30), max_seconds=0)) == ["unchecked"] * 30


@pytest.mark.slow
def test_ctrl_c_writes_the_partial_report(model, write):
    stuck = threading.Event()

    def answer(prompt):
        return (
            Reply(delay=120)
            if "Gosford" in prompt.inside("claim") and not stuck.set()
            else Mind().verdict(prompt)
        )

    model.mind.verdict = answer
    draft, source = depots(7)
    arguments = ["check", write("d.md", draft), "-s", write("s.md", source), "-o", "report.json"]
    with subprocess.Popen(
        [sys.executable, "-m", "factcrew", *arguments], stderr=subprocess.PIPE, text=True
    ) as run:
        assert len(list(islice((line for line in run.stderr if "supported" in line), 6))) == 6
        assert stuck.wait(60)
        run.send_signal(signal.SIGINT)
        assert "Traceback" not in run.communicate(timeout=60)[1]
    findings = json.loads(Path("report.json").read_text())["documents"][0]["findings"]
    assert (run.returncode, [finding["verdict"] for finding in findings]) == (
        2,
        ["supported"] * 6 + ["unchecked"],
    )
