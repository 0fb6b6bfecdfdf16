import itertools
import socket

import pytest
import trustme

from factcrew.errors import ConfigError
from factcrew.runtime.services import ServiceError
from factcrew.web import Unreadable
from servers.base import Reply
from servers.firecrawl import FirecrawlServer
from servers.providers import OpenAISearchServer
from servers.proxy import ProxyServer
from servers.serper import SerperServer
from servers.site import SiteServer, article

PAGE = article("Fees", "An outgoing wire costs $25.")
BUNDLES = ("REQUESTS_CA_BUNDLE", "SSL_CERT_FILE", "CURL_CA_BUNDLE")


@pytest.fixture(autouse=True)
def no_name_server(loopback_only, monkeypatch):
    """As on a closed network, where only inner.example is known."""
    look_up = socket.getaddrinfo

    def getaddrinfo(host, *arguments, **options):
        if host not in ("127.0.0.1", "inner.example"):
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return look_up("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    for name in (*BUNDLES, "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def bank(serve):
    return serve(SiteServer({"/fees": PAGE}), announce=False)


@pytest.fixture
def proxy(serve, bank):
    return serve(ProxyServer({"bank.example": bank}))


@pytest.fixture
def authority(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    return authority


@pytest.mark.parametrize("to_proxy", ["http", "https"])
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_page_is_read_through_a_proxy_with_a_login(
    proxy, bank, authority, new_web, monkeypatch, scheme, to_proxy
):
    proxy.login, url = "ann:p@ss word", f"{scheme}://bank.example/fees"
    if scheme == "https":
        bank.secure(authority, "bank.example")
    if to_proxy == "https":
        proxy.secure(authority, "127.0.0.1")
    monkeypatch.setenv(f"{scheme}_proxy", f"{to_proxy}://ann:wrong-word@127.0.0.1:{proxy.port}")
    with pytest.raises(ServiceError, match=f"407; put its login in {scheme.upper()}_PROXY") as raised:
        new_web().read(url)
    assert "wrong-word" not in str(raised.value)
    monkeypatch.setenv(f"{scheme}_proxy", f"{to_proxy}://ann:p%40ss%20word@127.0.0.1:{proxy.port}")
    assert new_web().read(url).title == "Fees"
    assert proxy.asked[-1] == (("GET", url) if scheme == "http" else ("CONNECT", "bank.example:443"))
    assert not any(request.headers["Proxy-Authorization"] for request in bank.requests)


def test_a_tunnel_keeps_the_certificate_check_and_the_timeout(proxy, bank, authority, new_web, monkeypatch):
    bank.secure(authority, "other.example")
    with pytest.raises(Unreadable, match="certificate"):
        new_web().read("https://bank.example/fees")
    bank.secure(authority, "bank.example").add("/slow", Reply(body=itertools.repeat(b" "), drip=0.02))
    monkeypatch.setenv("https_proxy", f"https://127.0.0.1:{proxy.secure(authority, '127.0.0.1').port}")
    with pytest.raises(ServiceError, match="timed out"):
        new_web(timeout_seconds=3).read("https://bank.example/slow")


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "2130706433", "intranet", "wiki.internal", "inner.example", "a.127-0-0-1.example"]
)
def test_a_private_address_is_not_handed_to_the_proxy(proxy, bank, new_web, monkeypatch, host):
    proxy.sites[host], url = bank, f"http://{host}:{bank.port}/fees"
    bank.redirect("/go", url)
    for start in (url, "http://bank.example/go"):
        with pytest.raises(Unreadable, match="private"):
            new_web().read(start)
    assert not any(host in target for _, target in proxy.asked)
    monkeypatch.setenv("FACTCREW_ALLOW_HOSTS", host)
    assert new_web().read(url).title == "Fees"


def test_no_proxy_is_heeded_at_each_hop(proxy, bank, pages, new_web, monkeypatch):
    monkeypatch.setenv("no_proxy", "other.example, 127.0.0.0/8")
    bank.redirect("/go", pages.add("/fees", PAGE))
    assert new_web().read("http://bank.example/go").title == "Fees"
    assert [target for _, target in proxy.asked] == [
        "http://bank.example/robots.txt",
        "http://bank.example/go",
    ]


@pytest.mark.parametrize(
    ("kind", "variable", "search", "bundle"),
    [
        (SerperServer, "SERPER_BASE_URL", "serper", BUNDLES[0]),
        (FirecrawlServer, "FIRECRAWL_API_URL", "firecrawl", BUNDLES[1]),
        (OpenAISearchServer, "OPENAI_BASE_URL", "openai", BUNDLES[2]),
    ],
)
def test_a_search_goes_through_the_proxy(
    proxy, serve, authority, new_web, monkeypatch, kind, variable, search, bundle
):
    proxy.sites["api.example"] = serve(kind(["https://bank.example/fees"])).secure(authority, "api.example")
    monkeypatch.setenv(variable, "https://api.example" + "/v1" * (search == "openai"))
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(ServiceError, match="certificate"):
        new_web(search=search).search("fee")
    monkeypatch.setenv(bundle, "ca.pem")
    proxy.login = "ann:secret"
    with pytest.raises(ServiceError, match="login in HTTPS_PROXY"):
        new_web(search=search).search("fee")
    monkeypatch.setenv("https_proxy", f"ann:secret@127.0.0.1:{proxy.port}")
    assert len(new_web(search=search).search("fee")) == 1


def test_a_proxy_that_cannot_be_used_is_named_and_not_gone_round(proxy, pages, new_web, monkeypatch):
    url = pages.add("/fees", PAGE)
    with ProxyServer() as gone:
        monkeypatch.setenv("http_proxy", gone.url)
    with pytest.raises(ServiceError, match="check HTTP_PROXY"):
        new_web().read(url)
    monkeypatch.setenv("http_proxy", f"socks5://127.0.0.1:{proxy.port}")
    with pytest.raises(ConfigError, match="HTTP_PROXY is not an http"):
        new_web().read(url)
    assert not pages.requests
