"""LiteLLM, Bedrock and Azure through their real clients. Each runs only where its extra is installed."""

import copy
import json
from importlib.util import find_spec

import pytest

from factcrew.errors import FactcrewError
from factcrew.llm.calling import connect
from factcrew.llm.choosing import choose
from llm.asking import SPEC, ask, chat_model
from servers.base import Reply
from servers.chat import ToolCall
from servers.chat_extras import AzureServer, BedrockServer, GroqServer
from support import depots, until, verdicts

pytestmark = pytest.mark.parametrize(
    "kind",
    [
        pytest.param(kind, marks=pytest.mark.skipif(not find_spec(module), reason=f"needs {module}"))
        for kind, module in ((GroqServer, "litellm"), (BedrockServer, "boto3"), (AzureServer, "azure"))
    ],
)


def test_it_runs_all_three_agents_and_their_tools(serve, check, configure, capfd, kind):
    configure("settings.yaml", "evidence_characters: 24000", "evidence_characters: 4000")
    server = serve(kind())
    server.mind.investigate = lambda prompt: (
        "Done." if prompt.tool_results else ToolCall("search_sources", {"query": "moon"})
    )
    document = check(f"{depots(1, wrong=[0])[0]} The moon has 7 lakes.", depots(60)[1])
    assert (verdicts(document), document.warnings) == (["contradicted", "unverifiable"], [])
    assert server.asked("investigate")[-1].tool_results
    assert capfd.readouterr() == ("", "")


def test_it_is_named_counted_and_asked_for_a_schema(serve, kind):
    server = serve(kind())
    chat = chat_model(copy.copy(connect(choose(None, None), SPEC, 5)))
    assert ask(chat) == "A scripted topic"
    assert chat.name == f"{server.environment['FACTCREW_MODEL']} (127.0.0.1:{server.port})"
    assert chat._runtime.usage().prompt_tokens == chat.llm.get_token_usage_summary().prompt_tokens == 100
    assert '"required": ["topic"]' in json.dumps(server.requests[0].json)


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        (Reply(503, {"message": "Busy"}), "HTTP 503"),
        (Reply(401, {"message": "Who?"}), "refused the key"),
        (Reply(delay=30), "did not answer in time"),
    ],
)
def test_a_failure_is_sent_once_and_explained(serve, kind, reply, problem):
    server = serve(kind())
    server.fail(reply)
    with pytest.raises(FactcrewError, match=problem):
        ask(chat_model(timeout=0.2 if reply.delay else 5))
    assert len(until(lambda: server.requests)) == 1
