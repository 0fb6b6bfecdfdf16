import socket
from contextlib import ExitStack

import pytest

from factcrew.runtime import Runtime
from factcrew.runtime.cache import Cache
from factcrew.web import Web, WebSettings
from servers.site import SiteServer

VARIABLES = (
    *("SERPER_API_KEY", "SERPER_BASE_URL", "FIRECRAWL_API_KEY", "FIRECRAWL_API_URL"),
    *("FACTCREW_WIKI_URL", "FACTCREW_ALLOW_HOSTS", "FACTCREW_SEARCH"),
)


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch, tmp_path):
    """No name is looked up and nothing leaves the machine, even if the code under test is wrong."""
    look_up = socket.getaddrinfo

    def getaddrinfo(host, *arguments, **options):
        if host not in ("127.0.0.1", "localhost"):
            pytest.fail(f"a test tried to reach {host}")
        return look_up("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setenv("FACTCREW_HOME", str(tmp_path / "home"))
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def serve(monkeypatch):
    """Starts a server and, unless `announce` is off, names it in the environment."""
    with ExitStack() as servers:

        def start(server, *, announce=True):
            servers.enter_context(server)
            for name, value in server.environment.items() if announce else ():
                monkeypatch.setenv(name, value)
            return server

        yield start


@pytest.fixture
def pages(serve):
    return serve(SiteServer())


@pytest.fixture
def new_web():
    """Starts a run. Runs of one test share the cache on disk, and each has its `runtime` attached."""
    with ExitStack() as runs:

        def start(*, tries=1, limits=None, **settings):
            runtime = Runtime(limits={"patience_seconds": 0, **(limits or {})})
            cache = Cache(keep=True, warn=runtime.warn)
            runs.callback(runtime.close)
            runs.callback(cache.close)
            web = Web(WebSettings(**settings), runtime, cache, tries=tries)
            web.runtime = runtime
            return web

        yield start
