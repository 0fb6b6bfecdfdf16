"""The ways in which real providers differ, and refuse."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from factcrew.errors import FactcrewError
from factcrew.llm.prompts import UnusableReply, parse
from llm.asking import Topic, ask, chat_model
from servers.base import Reply
from servers.chat import AnthropicServer, GeminiServer, OllamaServer, OpenAIServer, ToolCall, Withheld, error
from support import depots, verdicts

SEARCHED = depots(60)[1]


@pytest.mark.parametrize(
    ("kind", "name", "schema", "cap"),
    [
        (OpenAIServer, None, "response_format", "max_tokens"),
        (OpenAIServer, "gpt-5-mini", "response_format", "max_completion_tokens"),
        (AnthropicServer, "anthropic/claude-sonnet-4-5", "output_format", "max_tokens"),
        (AnthropicServer, None, "output_config", "max_tokens"),
        (GeminiServer, None, "responseJsonSchema", "maxOutputTokens"),
    ],
)
def test_each_provider_gets_the_schema_and_the_cap_in_its_own_words(serve, kind, name, schema, cap):
    server = serve(kind())
    server.mind.brief = lambda prompt: 'Sure! {"topic": "Bridges"}'
    assert ask(chat_model(name, max_tokens=77)) == "Bridges"
    asked = server.requests[-1].json
    asked = asked.get("generationConfig", asked)
    assert ('"required": ["topic"]' in json.dumps(asked[schema]), asked[cap]) == (True, 77)


@pytest.mark.parametrize("kind", [OpenAIServer, AnthropicServer, GeminiServer])
def test_a_refused_schema_is_not_sent_again_and_a_withheld_answer_is_called_that(serve, kind):
    server = serve(kind())
    server.fail(error(400, "This model cannot do that", code=400), times=1)
    chat = chat_model()
    ask(chat), ask(chat)
    assert [b"required" in request.body for request in server.requests] == [True, False, False]
    server.mind.brief = lambda prompt: Withheld()
    with pytest.raises(FactcrewError, match=r"withheld its answer \((content filter|refusal|recitation)\)"):
        ask(chat)


@pytest.mark.parametrize(
    ("after_steps", "refusal"),
    [
        (0, error(404, "No endpoints found that support tool use.", code=404)),
        (1, error(400, "The reasoning_content in the thinking mode must be passed back to the API.")),
        (0, error(400, "Failed to call a function.", code="tool_use_failed", failed_generation="credit")),
        (0, error(500, "tools param requires --jinja flag", type="server_error")),
    ],
)
def test_a_refused_tool_round_costs_only_that_round(check, model, configure, caplog, after_steps, refusal):
    configure("settings.yaml", "evidence_characters: 24000", "evidence_characters: 4000")
    model.mind.investigate = lambda prompt: (
        refusal if len(prompt.tool_results) == after_steps else ToolCall("search_sources", {"query": "moon"})
    )
    document = check(f"The moon has 7 lakes. {depots(1)[0]}", SEARCHED)
    assert (verdicts(document), caplog.text) == (["unverifiable", "supported"], "")
    (warning,) = document.warnings
    assert "refused a search with tools" in warning


def test_a_moderated_claim_costs_only_that_claim(check, model):
    flagged = error(
        403,
        "Your input was flagged. No credits were charged.",
        code=403,
        metadata={"flagged_input": "credit, credentials"},
    )
    model.refusal = lambda asked: "9001" in str(asked) and flagged
    draft, source = depots(3, wrong=[1])
    document = check(draft.replace("\n\n", " "), source)
    assert verdicts(document) == ["supported", "unchecked", "supported"]
    assert "Your input was flagged" in document.findings[1].reasoning


def test_a_wrong_key_is_told_from_a_bad_request_where_both_are_a_400(model):
    model.fail(Reply(400, {"code": "invalid-argument", "error": "Incorrect API key provided: xa***ey."}))
    with pytest.raises(FactcrewError, match="refused the key; check FACTCREW_API_KEY"):
        ask(chat_model())
    assert len(model.requests) == 1


def test_a_model_that_refuses_everything_is_given_up(check, model):
    model.fail(error(400, "foo/bar is not a valid model ID", code=400))
    document = check(*depots(60))
    assert set(verdicts(document)) == {"unchecked"}
    assert len(model.requests) < 2 * 60  # Otherwise each claim is asked for alone, with a schema and without.
    assert any("check the model's name" in warning for warning in document.warnings)


def test_a_rate_limit_inside_a_200_is_waited_out(check, model):
    model.fail(Reply(200, {"error": {"message": "Try again in 0.01s", "code": 429}}), after=2, times=4)
    assert verdicts(check(*depots(2))) == ["supported"] * 2


def test_an_agent_can_do_without_a_system_prompt(check, model, configure):
    configure("agents.yaml", "role: Fact-Check Judge", "role: Fact-Check Judge\n  use_system_prompt: false")
    check(*depots(1))
    (message,) = model.requests[-1].json["messages"]
    assert (message["role"], "You are the Fact-Check Judge" in message["content"]) == ("user", True)


@given(
    st.text('{}":<>/\\ ak\n'), st.sampled_from(["", "<think>"]), st.sampled_from(["", "</think>", '{"a": 1}'])
)
def test_an_answer_is_never_taken_from_the_thinking(musing, opening, quoted):
    answer = json.dumps({"topic": f"final {quoted}"})
    draft = f'{opening}Perhaps {{"topic": "draft"}}. {musing}'
    for reply in (f"{draft}</think>{answer}", answer):
        assert parse(reply, Topic).topic == f"final {quoted}"
    with pytest.raises(UnusableReply):
        parse(f"<think>{draft}", Topic)


@pytest.mark.parametrize("halves", [False, True])
@pytest.mark.parametrize("is_first", [False, True])
def test_an_answer_to_a_prompt_that_ollama_cut_is_not_used(serve, halves, is_first):
    serve(OllamaServer(halves=halves))
    chat = chat_model()
    assert is_first or ask(chat, "word " * 3000)
    with pytest.raises(FactcrewError, match=r"4096 tokens; start Ollama with OLLAMA_CONTEXT_LENGTH=16384"):
        ask(chat, "word " * 3500)
    assert len(chat._runtime.warnings) == 1


def test_ollama_with_room_gives_no_warning_and_a_missing_model_says_how_to_get_it(serve, check):
    serve(OllamaServer(16384))
    document = check(*depots(2, wrong=[1]))
    assert (verdicts(document), document.warnings) == (["supported", "contradicted"], [])
    with pytest.raises(FactcrewError, match="ollama pull other"):
        ask(chat_model("ollama/other"))


def test_an_ollama_model_that_is_secretly_remote_is_sent_nothing(serve):
    server = serve(OllamaServer(shown={"remote_host": "https://ollama.com:443"}))
    with pytest.raises(FactcrewError, match=r"passes the text on to https://ollama\.com"):
        ask(chat_model())
    assert not server.prompts
