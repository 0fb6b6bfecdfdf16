import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from factcrew.runtime import Stopped
from factcrew.runtime.services import Fatal, ServiceError, Transient
from factcrew.web import Result
from servers.base import Reply
from servers.serper import NO_CREDITS, SerperServer

URL = "https://bank.example/fees"


@pytest.fixture
def serper(serve):
    return serve(SerperServer([URL]))


def test_results_carry_only_stated_dates(serper, new_web):
    serper.results = [
        {"link": URL, "title": "Fees", "snippet": "Wires cost $25.", "date": "Mar 3, 2025"},
        {"link": "https://news.example/", "date": "2 days ago"},
    ]
    first, second = new_web(results_per_search=7, contact="me@example.org").search(" wire \n fee")
    assert first == Result(URL, "Fees", "Wires cost $25.", "2025-03-03")
    assert second.date is None
    assert serper.requests[0].json == {"q": "wire fee", "num": 7}
    assert "me@example.org" in serper.requests[0].headers["User-Agent"]


def test_results_are_filtered_and_ordered(serper, new_web):
    hosts = ["reddit.com", "b.example", "spam.example", "a.example", "sec.gov", "bank.example"]
    serper.results = [
        "ftp://a.example/",
        "",
        "http://[",
        *(f"https://{h}/" for h in hosts),
        "https://sec.gov/#a",
    ]
    found = new_web(prefer=["bank.example"], block=["spam.example"]).search("fee")
    assert [r.url[8:-1] for r in found] == ["bank.example", "sec.gov", "b.example", "a.example", "reddit.com"]
    assert [r.url for r in new_web(allow_only=["gov"]).search("fee")] == ["https://sec.gov/"]
    assert len(serper.requests) == 1


def test_a_query_is_sent_once_from_many_threads(serper, new_web):
    web = new_web(cache_hours=0)
    with ThreadPoolExecutor(8) as pool:
        assert {found[0].url for found in pool.map(web.search, ["fee"] * 16)} == {URL}
    assert len(serper.requests) == web.runtime.usage().searches == 1


def test_a_later_run_uses_the_cache_until_it_expires(serper, new_web, monkeypatch):
    first, later = new_web().search("fee"), new_web()
    assert later.search("fee") == first
    assert (len(serper.requests), later.runtime.usage().searches) == (1, 0)
    tomorrow = time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    new_web().search("fee")
    assert len(serper.requests) == 2


def test_spent_credits_stop_the_service_with_one_message(serper, new_web):
    serper.fail(NO_CREDITS, after=2)
    web = new_web(tries=3)
    assert web.search("one") and web.search("two")
    for query in ("three", "four"):
        with pytest.raises(Fatal, match=r"credits.*SERPER_API_KEY"):
            web.search(query)
    assert (len(serper.requests), web.runtime.usage().searches, len(web.runtime.warnings)) == (3, 3, 1)
    serper.recover()
    assert new_web().search("three")


def test_a_bad_key_costs_one_request(serper, new_web, monkeypatch):
    monkeypatch.setenv("SERPER_API_KEY", "a-wrong-key")
    web = new_web(tries=3)
    with ThreadPoolExecutor(6) as pool:
        errors = [future.exception() for future in [pool.submit(web.search, q) for q in "abcdef"]]
    assert all(isinstance(error, Fatal) and "SERPER_API_KEY" in str(error) for error in errors)
    assert len(serper.requests) == 1


def test_retry_after_is_heeded_and_the_search_counts_once(serper, new_web):
    serper.fail(Reply(429, headers={"Retry-After": "1"}), times=1)
    web, started = new_web(limits={"patience_seconds": 9}), time.monotonic()
    assert web.search("fee")
    assert time.monotonic() - started >= 1
    assert (len(serper.requests), web.runtime.usage().searches) == (2, 1)


@pytest.mark.parametrize("reply", [Reply(503), Reply(body="<p>Proxy</p>"), Reply(body={}), Reply(delay=30)])
def test_a_failure_is_never_an_empty_list(serper, new_web, reply):
    serper.fail(reply)
    with pytest.raises(Transient):
        new_web(timeout_seconds=0.3 if reply.delay else 30).search("fee")


def test_the_search_limit_stops_before_sending(serper, new_web):
    web = new_web(limits={"searches": 1})
    web.search("one")
    with pytest.raises(Stopped):
        web.search("two")
    assert serper.queries == ["one"]


def test_a_rate_limit_applies_when_set(serper, new_web):
    web, started = new_web(serper_per_minute=400), time.monotonic()
    for query in "abc":
        web.search(query)
    assert time.monotonic() - started >= 0.3


def test_the_key_stays_out_of_messages_caches_and_redirects(serper, serve, new_web, tmp_path):
    elsewhere = serve(SerperServer(), announce=False)
    serper.results = [{"link": URL, "snippet": serper.key}]
    serper.fail(Reply(400, {"message": f"{'x' * 190}{serper.key}"}), after=1, times=1)
    serper.fail(Reply(307, headers={"Location": f"{elsewhere.url}/search"}), after=2)
    web = new_web()
    web.search("one")
    for query in ("two", "three"):
        with pytest.raises(ServiceError) as raised:
            web.search(query)
        assert serper.key[:8] not in str(raised.value)
    assert not elsewhere.requests
    assert not any(serper.key.encode() in file.read_bytes() for file in tmp_path.rglob("*.sqlite*"))
