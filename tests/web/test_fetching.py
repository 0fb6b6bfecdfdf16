import gzip
import itertools
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import trustme

from factcrew.runtime.services import Transient
from factcrew.web import Unreadable
from servers.base import Reply
from servers.site import SiteServer, article

PAGE = article("Fees", "An outgoing wire costs $25.")
HTML = {"Content-Type": "text/html"}


def test_a_page_is_fetched_once_a_run_and_kept_for_the_next(pages, new_web):
    url, web = pages.add("/fees", Reply(body=PAGE, delay=0.1)), new_web()
    urls = [url, f"{url}#wires"] * 4
    with ThreadPoolExecutor(8) as pool:
        assert [page.name for page in pool.map(web.read, urls)] == urls
    later = new_web()
    assert later.read(url) == web.read(url)
    assert pages.paths == ["/robots.txt", "/fees"]
    assert (web.runtime.usage().pages_read, later.runtime.usage().pages_read) == (1, 0)


@pytest.mark.parametrize(
    ("status", "kind"),
    [(404, Unreadable), (401, Unreadable), (403, Unreadable), (429, Transient), (500, Transient)],
)
def test_a_failure_lasts_for_the_run_only(pages, new_web, status, kind):
    url, web = pages.add("/fees", Reply(status, PAGE)), new_web()
    for _ in range(2):
        with pytest.raises(kind, match=str(status)):
            web.read(url)
    assert (pages.paths.count("/fees"), web.runtime.usage().pages_read) == (1, 0)
    assert new_web().read(pages.add("/fees", PAGE)).title == "Fees"


def test_a_passing_failure_is_retried(pages, new_web):
    pages.fail(Reply(503), after=1, times=1)
    assert new_web(tries=2).read(pages.add("/fees", PAGE)).title == "Fees"


def test_robots_rules_with_wildcards_hold_after_a_redirect(pages, new_web):
    pages.add("/robots.txt", "User-agent: *\nDisallow: /\n\nUser-agent: factcrew\nDisallow: /*/draft$\n")
    web, hidden = new_web(), pages.add("/a/draft", PAGE)
    assert web.read(pages.add("/a/drafts", PAGE))
    for url in (hidden, pages.redirect("/go", hidden)):
        with pytest.raises(Unreadable, match="robots"):
            web.read(url)
    assert pages.paths == ["/robots.txt", "/a/drafts", "/go"]


def test_no_page_is_read_while_robots_txt_fails(pages, new_web):
    pages.add("/robots.txt", Reply(503))
    with pytest.raises(Transient):
        new_web().read(pages.add("/fees", PAGE))
    assert pages.paths == ["/robots.txt"]


def test_redirects_are_followed_up_to_the_limit(pages, new_web):
    pages.add("/caf%C3%A9", PAGE)
    pages.redirect("/b", "café".encode().decode("latin-1"))
    url = pages.redirect("/a", "/b", 301)
    assert new_web(max_redirects=2).read(url).name == url
    with pytest.raises(Unreadable, match="redirects"):
        new_web(max_redirects=1).read(url)


@pytest.mark.parametrize(
    "url", ["file:///fees.html", "fees", "http://[", "http://localhost:x/", "http://a\\@b/"]
)
def test_only_http_urls_are_read(pages, new_web, url):
    with pytest.raises(Unreadable):
        new_web().read(url)
    if url != "fees":
        with pytest.raises(Unreadable):
            new_web().read(pages.redirect("/go", url))


@pytest.mark.parametrize("is_packed", [False, True])
def test_size_is_capped_after_decompression(pages, new_web, is_packed):
    packed = Reply(body=gzip.compress(b" " * 5_000_000), headers={**HTML, "Content-Encoding": "gzip"})
    endless = Reply(body=itertools.repeat(b" " * 10_000), headers=HTML)
    with pytest.raises(Unreadable, match="max_page_mb"):
        new_web(max_page_mb=0.1).read(pages.add("/big", packed if is_packed else endless))


def test_a_slow_drip_ends_at_the_timeout(pages, new_web):
    parts = iter([PAGE.encode(), *[b" "] * 1000])
    drip = Reply(body=parts, headers=HTML, drip=0.02)
    with pytest.raises(Transient, match="timed out"):
        new_web(timeout_seconds=0.3).read(pages.add("/slow", drip))
    assert next(parts, None), "the reader waited for the whole page"


def test_redirects_share_one_timeout(pages, new_web):
    with pytest.raises(Transient, match="timed out"):
        new_web(timeout_seconds=0.4).read(pages.add("/a", Reply(302, headers={"Location": "/a"}, delay=0.15)))


def test_no_credentials_are_sent(pages, new_web, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login me password hidden\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    pages.add("/fees", PAGE)
    new_web().read(pages.add("/a", Reply(302, headers={"Location": "/fees", "Set-Cookie": "a=b"})))
    assert not any(r.headers["Authorization"] or r.headers["Cookie"] for r in pages.requests)
    with pytest.raises(Unreadable, match="login") as raised:
        new_web().read(f"http://me:hidden@{pages.host}/fees", trusted=True)
    assert "hidden" not in str(raised.value)


@pytest.fixture
def inner(serve):
    return serve(SiteServer({"/": PAGE}), announce=False)


@pytest.fixture
def names(monkeypatch):
    """Makes bank.example stand for loopback, and lists the names that are looked up."""
    asked, look_up = [], socket.getaddrinfo

    def getaddrinfo(host, *arguments, **options):
        asked.append(host)
        return look_up("127.0.0.1" if host == "bank.example" else host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return asked


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "2130706433", "bank.example"])
def test_a_private_address_is_refused(pages, inner, names, new_web, host):
    with pytest.raises(Unreadable, match="FACTCREW_ALLOW_HOSTS"):
        new_web().read(f"http://{host}:{inner.port}/")
    assert not inner.requests


@pytest.mark.parametrize("trusted", [False, True])
def test_neither_a_page_nor_robots_txt_can_redirect_inwards(pages, inner, new_web, monkeypatch, trusted):
    monkeypatch.setenv("FACTCREW_ALLOW_HOSTS", "" if trusted else "wiki.example, LocalHost")
    pages.redirect("/robots.txt", inner.url)
    pages.redirect("/go", inner.url)
    with pytest.raises(Unreadable, match="private"):
        new_web().read(f"http://localhost:{pages.port}/go", trusted=trusted)
    assert (pages.paths, inner.requests) == (["/robots.txt", "/go"], [])


def test_the_connection_goes_to_the_address_that_was_checked(inner, names, new_web):
    new_web().read(f"http://bank.example:{inner.port}/", trusted=True)
    assert names.count("bank.example") == len(inner.requests)
    assert inner.requests[-1].headers["Host"] == f"bank.example:{inner.port}"


def test_a_blocked_domain_is_refused_after_a_redirect(pages, inner, new_web, monkeypatch):
    monkeypatch.setenv("FACTCREW_ALLOW_HOSTS", "127.0.0.1,localhost")
    with pytest.raises(Unreadable, match="block"):
        new_web(block=["localhost"]).read(pages.redirect("/go", f"http://localhost:{inner.port}/"))
    assert not inner.requests


def test_trust_lifts_the_rules_for_that_read_alone(inner, new_web):
    assert new_web(allow_only=["gov"]).read(inner.url, trusted=True).title == "Fees"
    web = new_web()
    assert web.read(inner.url, trusted=True)
    with pytest.raises(Unreadable, match="private"):
        web.read(inner.url)


def test_tls_is_checked_against_the_name(inner, names, new_web, monkeypatch, tmp_path):
    authority = trustme.CA()
    inner.secure(authority, "bank.example")
    url = f"https://bank.example:{inner.port}/"
    with pytest.raises(Unreadable, match="certificate"):
        new_web().read(url, trusted=True)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "ca.pem"))
    assert new_web().read(url, trusted=True).title == "Fees"
    with pytest.raises(Unreadable, match="certificate"):
        new_web().read(f"https://localhost:{inner.port}/", trusted=True)
