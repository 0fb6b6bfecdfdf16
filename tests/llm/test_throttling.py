"""Rate limits and quotas of chat providers, through their real clients."""

from concurrent.futures import ThreadPoolExecutor
from time import monotonic

import pytest

from factcrew.llm.throttling import throttling
from factcrew.runtime import Runtime
from factcrew.runtime.services import Fatal, Service, Throttled
from servers.base import Reply
from servers.chat import AnthropicServer, GeminiServer, OpenAIServer
from servers.limits import in_header, in_retry_info, in_words, unexplained
from support import depots, verdicts


def said(message, **more):
    return Reply(429, {"error": {"message": message, **more}})


def test_refusals_cost_no_try_and_no_call_and_are_told_once(check, model):
    model.fail(in_words(0.01), after=1, times=5)
    events = []
    document = check(*depots(9), max_model_calls=4, on_event=events.append)
    assert (verdicts(document), document.warnings, len(model.requests)) == (["supported"] * 9, [], 4 + 5)
    assert sum("slows down" in event.message for event in events) == 1


def test_a_refusal_that_states_no_wait_is_waited_out(check, model, configure):
    configure("settings.yaml", "tries: 3", "tries: 1")
    model.fail(unexplained(0), times=1)
    assert verdicts(check(*depots(2))) == ["supported"] * 2


@pytest.mark.parametrize(
    ("kind", "reply", "words"),
    [
        (AnthropicServer, in_header(900), "a wait of 900 s"),
        (OpenAIServer, in_words(900), "a wait of 900 s"),
        (GeminiServer, in_retry_info(899.5), "a wait of 900 s"),
        (OpenAIServer, said("Slow down", metadata={"headers": {"X-RateLimit-Reset": "900"}}), "of 900 s"),
        (GeminiServer, in_retry_info(30, per="Day"), "daily quota"),
        (OpenAIServer, in_words(30, per="day (RPD)"), "daily quota"),
        (OpenAIServer, said("Rate limit exceeded: free-models-per-day. Add 10 credits."), "daily quota"),
    ],
)
def test_a_daily_quota_or_a_long_wait_stops_the_model_with_one_warning(check, serve, kind, reply, words):
    model = serve(kind())
    model.fail(reply)
    document = check(*depots(2))
    assert (verdicts(document), len(model.requests)) == (["unchecked"] * 2, 1)
    assert sum(words in warning for warning in document.warnings) == 1
    model.recover()
    assert verdicts(check(*depots(2))) == ["supported"] * 2


def test_patience_runs_out(check, model, configure):
    configure("settings.yaml", "patience_seconds: 180", "patience_seconds: 0.2")
    model.fail(in_header(0))
    document = check(*depots(2))
    assert verdicts(document) == ["unchecked"] * 2
    assert sum("limits.patience_seconds" in warning for warning in document.warnings) == 1


def test_a_request_too_large_for_any_minute_is_not_waited_for(check, model):
    model.mind.verdict = lambda prompt: said("Request too large (TPM): Limit 6000, Requested 6294.")
    assert "chat.evidence_characters" in check(*depots(1)).findings[0].reasoning
    assert len(model.asked("verdict")) == 1


def test_bedrock_throttles_without_a_status():
    """The words are botocore's, and CrewAI's around them."""

    def refusal(words):
        cause = Exception(
            f"An error occurred (ThrottlingException) when calling the Converse operation: {words}"
        )
        cause.response = {"ResponseMetadata": {"HTTPHeaders": {}}}
        return throttling(
            "Bedrock", None, [RuntimeError(f"API throttled, please retry later: {words}"), cause]
        )

    assert isinstance(refusal("Too many requests, please wait before trying again."), Throttled)
    assert isinstance(refusal("Too many tokens per day, please wait before trying again."), Fatal)


def test_a_wait_that_one_run_is_given_holds_for_a_run_beside_it():
    sent, other = [], Service("shared", Runtime(), tries=1)

    def request():
        sent.append(monotonic())
        if len(sent) == 1:
            raise Throttled("too fast", 0.3)

    with ThreadPoolExecutor(1) as pool:
        told = Runtime(on_event=lambda event: pool.submit(other.call, request))
        Service("shared", told, tries=1).call(request)
    assert len(sent) == 3 and min(sent[1:]) >= sent[0] + 0.3
