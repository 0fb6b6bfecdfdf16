import pytest

from factcrew.errors import ConfigError
from factcrew.runtime import Stopped
from factcrew.runtime.services import Fatal, ServiceError
from servers.base import Reply
from servers.providers import NO_OPENAI_CREDIT, AnthropicSearchServer, OpenAISearchServer, anthropic_error
from servers.serper import SerperServer

URLS = ["https://bank.example/fees", "https://news.example/story?id=7"]
SERVERS = {"openai": OpenAISearchServer, "anthropic": AnthropicSearchServer}


@pytest.fixture(params=SERVERS)
def provider(request, serve, monkeypatch):
    monkeypatch.setenv("FACTCREW_SEARCH", request.param)
    return serve(SERVERS[request.param](URLS))


def test_only_the_tools_addresses_are_taken_and_each_search_counts(provider, serve, new_web):
    serper, web = serve(SerperServer()), new_web(limits={"searches": 1})
    assert sorted((result.url, result.snippet) for result in web.search("wire fee")) == [
        (url, "") for url in URLS
    ]
    with pytest.raises(Stopped):
        web.search("card fee")
    assert new_web().search("wire fee") == web.search("wire fee")
    usage = web.runtime.usage()
    assert (usage.searches, usage.prompt_tokens, len(provider.requests), serper.requests) == (1, 8000, 1, [])


def test_it_is_never_used_unasked(provider, new_web, monkeypatch):
    monkeypatch.delenv("FACTCREW_SEARCH")
    assert new_web().services == ["Wikipedia (en.wikipedia.org)"]


def test_the_model_can_be_chosen(provider, new_web, monkeypatch):
    new_web(search_model="small").search("fee")
    monkeypatch.setenv("FACTCREW_SEARCH_MODEL", "large")
    new_web(search_model="small").search("fee")
    assert [request.json["model"] for request in provider.requests] == ["small", "large"]


def test_finding_nothing_differs_from_not_searching(provider, new_web):
    provider.results = []
    assert new_web().search("wire fee") == []
    provider.searches = False
    with pytest.raises(ServiceError, match="without searching"):
        new_web().search("card fee")


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [
        (Reply(401, {"error": {"message": f"Bad key {OpenAISearchServer.key}"}}), "_API_KEY"),
        (NO_OPENAI_CREDIT, "credit"),
        (anthropic_error(400, "invalid_request_error", "Your credit balance is too low."), "credit"),
        (anthropic_error(400, "invalid_request_error", "Web search is not enabled."), "allow web search"),
        (Reply(404, "Not found"), "_BASE_URL"),
        (Reply(307, headers={"Location": "/elsewhere"}), "_BASE_URL"),
    ],
)
def test_a_lasting_refusal_is_met_once(provider, new_web, reply, remedy):
    provider.fail(reply)
    web = new_web(tries=3)
    for query in ("wire fee", "card fee"):
        with pytest.raises(Fatal, match=remedy):
            web.search(query)
    (warning,) = web.runtime.warnings
    assert (provider.key in warning, len(provider.requests)) == (False, 1)


def test_a_search_that_fails_inside_a_success_is_sent_again(provider, new_web):
    provider.statuses, provider.errors = ["failed"], ["unavailable"]
    web = new_web(tries=2)
    assert (len(web.search("fee")), len(provider.requests), web.runtime.usage().searches) == (2, 2, 1)


def test_too_many_searches_cost_no_try(serve, new_web):
    serve(AnthropicSearchServer(URLS)).errors = ["too_many_requests"]
    assert new_web(search="anthropic", limits={"patience_seconds": 9}).search("fee")


@pytest.mark.parametrize("body", [[], "<p>Sign in</p>", {"output": 7, "content": [7, {"type": "message"}]}])
def test_a_strange_answer_is_no_empty_result(provider, new_web, body):
    provider.fail(Reply(body=body))
    with pytest.raises(ServiceError):
        new_web().search("fee")


def test_openai_puts_what_it_cites_first(serve, new_web):
    serve(OpenAISearchServer(URLS))
    assert [result.url for result in new_web(search="openai").search("fee")] == URLS[::-1]


def test_anthropic_resumes_a_paused_turn_and_one_bad_query_costs_only_itself(serve, new_web):
    server, web = serve(AnthropicSearchServer(URLS)), new_web(search="anthropic", tries=3)
    server.pauses, server.errors = True, ["query_too_long"]
    with pytest.raises(ServiceError, match="query_too_long"):
        web.search("wire fee")
    assert [result.url for result in web.search("fee")] == URLS
    assert (len(server.requests), web.runtime.usage().searches) == (4, 2)


@pytest.mark.parametrize(
    ("choice", "remedy"), [("openai", "OPENAI_API_KEY"), ("bing", "one of auto, serper")]
)
def test_a_choice_that_cannot_be_met_is_an_error_once_the_web_is_used(new_web, monkeypatch, choice, remedy):
    monkeypatch.setenv("FACTCREW_SEARCH", choice)
    web = new_web()
    with pytest.raises(ConfigError, match=remedy):
        web.search("fee")
