import gc
import os
import socket
from contextlib import ExitStack
from functools import lru_cache
from pathlib import Path

import pytest
import trustme
from hypothesis import settings

from factcrew import cli
from factcrew.config.environment import prepare_environment
from factcrew.config.loading import load_config
from factcrew.inference import encoder, store
from factcrew.pipeline.models import local_models
from servers.chat import OpenAIServer
from support import ROOT, Result

# Test modules import CrewAI as they are collected, which would start its exporter and take over the signals.
os.environ["CREWAI_DISABLE_TELEMETRY"] = "true"

gc.set_threshold(200_000, 20, 100)  # As in the command line, for CrewAI's millions of objects.

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

# Many tests check the same example, and a real model need read a text only once.
encoder.Encoder.__call__ = lru_cache(4096)(encoder.Encoder.__call__)


def needs_models(test):
    return test.path.parent.name not in ("documents", "runtime", "web")


@pytest.fixture(scope="session", autouse=True)
def models(request):
    """Downloads the models if need be, and loads none. That is the only traffic that leaves this machine."""
    before = dict(os.environ)
    for name in list(os.environ):
        is_ours = name.startswith(("FACTCREW_", "SERPER_", "FIRECRAWL_")) and not name.startswith(
            ("FACTCREW_MODELS_DIR", "FACTCREW_TEST_")
        )
        if (
            is_ours
            or name in ("MODEL", "MODEL_NAME", "OPENAI_MODEL_NAME")
            or name.endswith(("_API_KEY", "BASE_URL", "API_BASE"))
        ):
            del os.environ[name]
    os.environ["PYTHON_DOTENV_DISABLED"] = "1"  # CrewAI would load the checkout's own .env
    prepare_environment()
    if any(map(needs_models, request.session.items)):
        for model in local_models(load_config(ROOT / "config"), print):
            store.converted(model.name, classify=model.classify, variable=model.variable, notify=print)
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture(autouse=True)
def sandbox(request, tmp_path, tmp_path_factory, monkeypatch):
    """A working folder and a home of the test's own, and no way out of the machine."""
    before = dict(os.environ)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FACTCREW_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
    monkeypatch.setenv("FACTCREW_WIKI_URL", "http://127.0.0.1:9/api.php")
    if not needs_models(request.node):
        monkeypatch.setenv("FACTCREW_MODELS_DIR", os.devnull)
    resolve = socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        if host not in (None, "localhost", "::1") and not str(host).startswith("127."):
            pytest.fail(f"a test tried to reach {host}")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture
def write():
    def write(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def check(write):
    """Checks a draft against sources given as texts or as {file name: text}, and gives the document's report."""
    import factcrew

    def check(draft, sources, **options):
        for name, text in ({"facts.md": sources} if isinstance(sources, str) else sources).items():
            write(f"sources/{name}", text)
        return factcrew.check(write("draft.md", draft), sources=["sources"], **options).documents[0]

    return check


@pytest.fixture
def command(capfd):
    """The command line, run in this process."""

    def command(*arguments):
        capfd.readouterr()
        try:
            status = cli.run([str(argument) for argument in arguments])
        except SystemExit as exit:
            status = exit.code
        return Result(status, *capfd.readouterr())

    return command


@pytest.fixture
def serve(monkeypatch):
    """Starts a loopback server and points the environment at it."""
    with ExitStack() as stack:

        def serve(server):
            stack.enter_context(server)
            for name, value in server.environment.items():
                monkeypatch.setenv(name, value)
            return server

        yield serve


@pytest.fixture(scope="session")
def one_certificate(tmp_path_factory):
    trustme.CA().cert_pem.write_to_path(path := tmp_path_factory.mktemp("trust") / "one.pem")
    return str(path)


@pytest.fixture
def model(serve, request, monkeypatch, one_certificate):
    # Each client of a run would read all the usual certificates, which takes longer than most tests.
    if not request.node.get_closest_marker("live"):
        monkeypatch.setenv("SSL_CERT_FILE", one_certificate)
    return serve(OpenAIServer())


@pytest.fixture
def configure(command, monkeypatch):
    """Edits a copy of the YAML, which the test's runs then use."""

    def configure(file, old, new):
        command("init")
        monkeypatch.setenv("FACTCREW_CONFIG_DIR", "config")
        path = Path("config", file)
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new, 1))

    return configure
