import pytest

from factcrew.runtime.services import Fatal, ServiceError, Transient
from factcrew.web import Result, Unreadable
from servers.base import Reply
from servers.firecrawl import NO_CREDITS, FirecrawlServer, page_error, still_processing
from servers.serper import SerperServer
from servers.site import SiteServer, article
from support import until

URL = "https://bank.example/fees"
TEXT = "# Fees\n\nAn outgoing wire costs $25."


@pytest.fixture
def firecrawl(serve):
    server = serve(FirecrawlServer([{"url": URL, "title": "Fees", "description": "Wires"}]))
    server.add(URL, TEXT, title="Our fees", publishedTime="2025-03-03T10:00:00Z")
    return server


def test_search_and_read(firecrawl, new_web):
    web = new_web()
    assert web.search("wire fee") == [Result(URL, "Fees", "Wires")]
    page = web.read(URL)
    assert (page.name, page.title, page.date) == (URL, "Our fees", "2025-03-03")
    assert (page.blocks[1].text, page.blocks[1].headings) == ("An outgoing wire costs $25.", ("Fees",))
    asked = firecrawl.requests[1].json
    assert (asked["maxAge"], asked["skipTlsVerification"], asked["timeout"]) == (0, False, 27_000)
    assert (web.runtime.usage().searches, web.runtime.usage().pages_read) == (1, 1)


def test_serper_searches_and_a_keyless_server_reads(serve, new_web):
    serve(SerperServer([URL]))
    own = serve(FirecrawlServer(key=None))
    own.add(URL, TEXT, modifiedTime="2026-01-01")
    web = new_web()
    assert web.read(web.search("fee")[0].url).date is None
    assert [(r.path, r.headers["Authorization"]) for r in own.requests] == [("/v2/scrape", None)]


@pytest.mark.parametrize(
    ("markdown", "metadata"),
    [
        (TEXT, {"statusCode": 404}),
        (TEXT, {"url": "https://spam.example/"}),
        (TEXT, {"url": "http://localhost/"}),
        ("", {}),
        ("Please enable JavaScript to continue.", {}),
        (TEXT * 100, {}),
    ],
    ids=["missing", "to blocked", "to private", "empty", "wall", "large"],
)
def test_a_success_that_is_no_evidence(firecrawl, new_web, markdown, metadata):
    firecrawl.add(URL, markdown, **metadata)
    with pytest.raises(Unreadable):
        new_web(block=["spam.example"], max_page_mb=0.001).read(URL)


def test_a_site_that_is_down_is_paid_for_once(firecrawl, new_web):
    firecrawl.add(URL, "Down", statusCode=503)
    with pytest.raises(Transient):
        new_web(tries=3).read(URL)
    assert firecrawl.scraped == [URL]


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Reply(403, {"success": False, "error": "This website is not supported."}), Unreadable),
        (Reply(200, {"success": False, "code": "SCRAPE_DNS_RESOLUTION_ERROR"}), Unreadable),
        (Reply(502), Transient),
        (page_error("CONCURRENCY_QUEUE_TIMEOUT", 408), Transient),
        (page_error("UNKNOWN_ERROR"), Transient),
        (Reply(body="<p>Proxy</p>"), Transient),
        (Reply(delay=30), Transient),
        (Reply(400, {"success": False, "error": "Bad request"}), ServiceError),
        (Reply(404), Fatal),
    ],
)
def test_failures_are_sorted_and_the_sdk_does_not_retry(firecrawl, new_web, reply, kind):
    firecrawl.fail(reply)
    with pytest.raises(ServiceError) as raised:
        new_web(timeout_seconds=0.3 if reply.delay else 30).read(URL)
    assert (type(raised.value), len(until(lambda: firecrawl.requests))) == (kind, 1)


@pytest.mark.parametrize(
    "reply",
    [
        page_error("SCRAPE_ALL_ENGINES_FAILED"),
        page_error("SCRAPE_SITE_ERROR"),
        page_error("SCRAPE_NO_CACHED_DATA", 404),
        page_error("SCRAPE_TIMEOUT", 408),
        still_processing(60),
        still_processing(600),
    ],
    ids=lambda reply: reply.body["code"],
)
def test_pages_that_fail_are_asked_for_once_and_hold_up_no_other(firecrawl, new_web, reply):
    web, failing = new_web(tries=3, limits={"seconds": 30}), [f"{URL}/{number}.pdf" for number in range(15)]
    for url in failing:
        firecrawl.errors[url] = [reply] * 3
        with pytest.raises(ServiceError, match=url):
            web.read(url)
    assert web.read(URL).title == "Our fees"
    assert (firecrawl.scraped, web.runtime.warnings) == ([*failing, URL], [])


def test_a_slow_pdf_is_collected_if_the_wait_is_short(firecrawl, new_web):
    firecrawl.errors[URL] = [still_processing(0.01)]
    assert new_web().read(URL).title == "Our fees"


def test_a_long_pdf_is_capped_and_says_so(firecrawl, new_web):
    firecrawl.add(URL, [f"The fee for tier {tier} is ${tier + 20}." for tier in range(400)])
    for _ in range(2):
        (warning,) = new_web().read(URL).warnings
        assert ("first 50 pages" in warning, firecrawl.credits) == (True, 50)
    whole = new_web(max_pdf_pages=400).read(URL)
    assert (len(whole.blocks), whole.warnings) == (400, [])


def test_a_login_in_netrc_does_not_replace_the_key(firecrawl, new_web, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password hidden\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    assert new_web().search("fee")


def test_each_service_can_be_tried_with_one_request(firecrawl, serve, new_web):
    assert (list(new_web().try_services().values()), len(firecrawl.requests)) == ([None], 1)
    serper, web = serve(SerperServer()), new_web()
    assert web.try_services() == dict.fromkeys(web.services)
    assert (len(web.services), len(serper.requests), len(firecrawl.requests)) == (2, 1, 2)
    firecrawl.fail(NO_CREDITS)
    searching, reading = new_web().try_services().values()
    assert (searching, "credits" in str(reading), len(serper.requests)) == (None, True, 2)


def test_a_wait_given_in_the_text_is_passed_on(firecrawl, new_web):
    firecrawl.fail(Reply(429, {"success": False, "error": "Rate limit exceeded. Please retry after 41s."}))
    with pytest.raises(Fatal, match="a wait of 41 s"):
        new_web().search("fee")


@pytest.mark.parametrize("reply", [NO_CREDITS, Reply(401, {"error": "Bad token fc-secret-0123456789"})])
def test_key_or_credit_stops_searching_and_reading(firecrawl, new_web, reply):
    firecrawl.fail(reply)
    web = new_web(tries=3)
    for attempt in (web.search, web.read):
        with pytest.raises(Fatal, match="FIRECRAWL_API_KEY"):
            attempt(URL)
    [warning] = web.runtime.warnings
    assert firecrawl.key not in warning
    assert len(firecrawl.requests) == 1


def test_private_urls_are_handed_over_only_when_allowed(firecrawl, serve, new_web, monkeypatch):
    own = serve(SiteServer(), announce=False)
    url = own.add("/", article("Fees", "A wire costs $30."))
    for spelling in ("127.0.0.1", "localhost", "127.1", "0x7f000001", "[::ffff:127.0.0.1]"):
        with pytest.raises(Unreadable, match="private"):
            new_web().read(f"http://{spelling}:{own.port}/")
    assert "$30" in new_web().read(url, trusted=True).blocks[1].text
    assert not firecrawl.requests
    monkeypatch.setenv("FACTCREW_ALLOW_HOSTS", own.host)
    assert "$25" in new_web().read(firecrawl.add(url, TEXT)).text
