"""Where a model's name leads. Clients are built, but only loopback servers are asked."""

import sys

import pytest
from crewai.utilities.llm_utils import create_llm

from factcrew.errors import ConfigError, FactcrewError
from factcrew.llm.choosing import choose
from llm.asking import ask, chat_model
from servers.base import Reply
from servers.chat import GeminiServer, OpenAIServer, error
from support import process, until


@pytest.fixture
def environment(monkeypatch):
    def environment(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    environment(AWS_EC2_METADATA_DISABLED="true", NO_GCE_CHECK="true")
    return environment


@pytest.mark.parametrize(
    ("variable", "name", "address"),
    [
        ("MODEL", "openai/qwen", "BASE_URL"),
        ("MODEL", "openai/gpt-4o", "API_BASE"),
        ("OPENAI_MODEL_NAME", "qwen", "OPENAI_API_BASE"),
        ("MODEL_NAME", "hosted_vllm/Qwen/Qwen3", "BASE_URL"),
        ("MODEL", "deepseek/deepseek-chat", "DEEPSEEK_BASE_URL"),
    ],
)
def test_crewais_variables_lead_where_they_lead_crewai(environment, variable, name, address):
    with OpenAIServer() as server:
        environment(**{variable: name, address: f"{server.url}/v1"})
        environment(OPENAI_API_KEY=server.key, VLLM_API_KEY=server.key, DEEPSEEK_API_KEY=server.key)
        chat = chat_model()
        ask(chat)
        create_llm().call("<draft>Text.</draft>")
    ours, crewais = (request.json["model"] for request in server.requests)
    assert (ours, chat.name) == (crewais, f"{name} (127.0.0.1:{server.port})")


@pytest.mark.parametrize(
    ("name", "variables", "host"),
    [
        ("gpt-4.1-mini", {"OPENAI_API_KEY": "k", "BASE_URL": "http://my.app"}, "api.openai.com"),
        ("openai/qwen", {"BASE_URL": "http://127.0.0.1:8/v1"}, "127.0.0.1:8"),
        ("openai/gpt-oss-20b", {"BASE_URL": "http://box/v1", "OPENAI_API_KEY": "k"}, "box"),
        (
            "ollama/qwen3",
            {"http_proxy": "me:secret@gate:3128", "no_proxy": ""},
            "localhost:11434, through the proxy gate:3128",
        ),
        ("ollama/qwen3", {"http_proxy": "gate:3128", "no_proxy": "localhost"}, "localhost:11434"),
        ("claude-next", {"ANTHROPIC_API_KEY": "k"}, "api.anthropic.com"),
        ("openrouter/a/b", {"OPENROUTER_API_KEY": "k"}, "openrouter.ai"),
        ("gemini/gemini-3-pro", {"GEMINI_API_KEY": "k"}, "generativelanguage.googleapis.com"),
        ("vertex_ai/gemini-3-pro", {"GOOGLE_CLOUD_PROJECT": "p"}, "aiplatform.googleapis.com"),
        ("ollama/qwen3", {"OLLAMA_HOST": "box"}, "box:11434"),
        ("ollama/gpt-oss:120b-cloud", {}, "localhost:11434, which passes it on to ollama.com"),
        ("google/gemma-3", {"FACTCREW_BASE_URL": "http://me:secret@box/v1"}, "box"),
    ],
)
def test_the_host_is_the_clients_own(environment, name, variables, host):
    environment(**variables)
    assert choose(name, None).service == f"{name} ({host})"


def test_litellm_is_not_left_to_fall_back_to_openai_and_its_key_is_named(environment):
    environment(LITELLM_LOCAL_MODEL_COST_MAP="true")
    pytest.importorskip("litellm")
    with pytest.raises(ConfigError, match="needs LM_STUDIO_API_BASE"):
        choose("lm_studio/qwen", None)
    environment(LM_STUDIO_API_BASE="http://box/v1")
    assert choose("lm_studio/qwen", None).host == "box"
    assert choose("groq/llama", None).key_variable == "GROQ_API_KEY"
    names = ("mistral/large", "xai/grok", "together_ai/a/b", "nvidia_nim/a/b", "huggingface/a/b")
    assert all(choose(name, None).host for name in names)


@pytest.mark.parametrize(
    ("name", "module", "extra"),
    [
        ("groq/llama-3.3-70b-versatile", "litellm", "litellm"),
        ("vertex_ai/claude-sonnet-4-5", "litellm", "litellm"),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "boto3.session", "bedrock"),
        ("azure/gpt-4o", "azure.ai.inference", "azure"),
    ],
)
def test_a_missing_extra_comes_with_its_install_command(monkeypatch, name, module, extra):
    monkeypatch.setattr("crewai.llm._ensure_litellm", lambda: False)
    monkeypatch.delitem(sys.modules, f"crewai.llms.providers.{extra}.completion", raising=False)
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ConfigError, match=rf"uv sync --extra {extra}.*pip install \"crewai\[{extra}"):
        choose(name, None)


@pytest.mark.parametrize("provider", ["openai", "gemini", "deepseek"])
@pytest.mark.parametrize("value", [None, " "])
def test_a_missing_or_blank_key_names_its_variable(environment, provider, value):
    variable = f"{provider.upper()}_API_KEY"
    environment(**{variable: value} if value else {})
    with pytest.raises(ConfigError, match=f"needs {variable}"):
        choose(f"{provider}/{provider}-next", None)


@pytest.mark.parametrize("served", ["openai/gpt-oss-120b", "gpt-oss-120b"])
def test_a_compatible_server_gets_the_name_that_it_knows(model, served):
    model.refusal = lambda asked: asked["model"] != served and error(404, "The model does not exist")
    chat = chat_model("openai/gpt-oss-120b")
    ask(chat), ask(chat)
    sent = [(request.json["model"], "response_format" in request.json) for request in model.requests]
    assert (sent[0][0], sent[-2:]) == ("openai/gpt-oss-120b", [(served, True)] * 2)


def test_the_local_engine_gives_its_first_line_before_crewai_is_imported(write):
    write("facts.md", "The firm has 41 staff.")
    tell = "lambda event: (print('crewai' in sys.modules, flush=True), os._exit(0))"
    program = (
        f"import os, sys, factcrew; factcrew.check_text('It has 4.', sources='facts.md', on_event={tell})"
    )
    assert process("python", "-c", program).out == "False\n"


def test_a_key_for_gemini_does_not_replace_a_vertex_project(environment):
    environment(GEMINI_API_KEY="stray", GOOGLE_CLOUD_PROJECT="mine")
    client = choose("vertex_ai/gemini-3-pro", None).llm._client._api_client
    assert (client.api_key, client.project, client.location) == (None, "mine", "global")


def test_vertex_keeps_the_timeout_and_blames_the_location_for_a_404(serve):
    server = serve(GeminiServer())
    server.fail(Reply(delay=30), times=1)
    server.fail(error(404, "Publisher Model was not found", code=404, status="NOT_FOUND"))
    for problem, timeout in (("did not answer in time", 0.1), ("GOOGLE_CLOUD_LOCATION", 5)):
        with pytest.raises(FactcrewError, match=problem):
            ask(chat_model("vertex_ai/gemini-3-pro", timeout))
        until(lambda: server.requests)
