"""Real Chromium on a real `serve`, with the scripted model."""

from contextlib import ExitStack
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from desk.harness import Process
from factcrew.config.loading import copy_config
from factcrew.desk.store import tokens
from factcrew.desk.store.database import open_database
from servers.chat import GeminiServer, Mind, OpenAIServer
from support import PATIENCE

expect.set_options(timeout=PATIENCE * 1000 / 3)
_QUIET = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@pytest.fixture(scope="package")
def model():
    with OpenAIServer() as server:
        yield server


@pytest.fixture(scope="package")
def google():
    with GeminiServer() as server:
        yield server


@pytest.fixture(scope="package")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("desk")


@pytest.fixture(scope="package")
def served_database(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("FACTCREW_HOME", str(folder))
        return open_database()


@pytest.fixture(scope="package")
def token_of(served_database):
    return cache(lambda name: tokens.add(served_database, name))


@pytest.fixture(scope="package")
def client(chromium, model, google, folder, token_of, one_certificate):
    headers = {"Authorization": f"Bearer {token_of('night desk')}"}
    copy_config(folder)
    (folder / "settings.yaml").write_text("chat:\n  claims_per_call: 1\n")  # so that cards arrive one by one
    options = ("--no-web", "--no-cache", "--require-tokens", "--ask-google", "--config-dir", folder)
    own = {"FACTCREW_HOME": str(folder), "XDG_DATA_HOME": str(folder), "SSL_CERT_FILE": one_certificate}
    with Process(
        folder, "serve", "--port", 0, *options, **own | google.environment | model.environment
    ) as server:
        yield server.client(headers=headers)


@pytest.fixture(scope="package")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture
def sign_in(browser, client, model, token_of):
    """In a browser of that editor's own. Any script error, breach of the page's policy or request to another host fails."""
    model.mind = Mind()
    address, problems = str(client.base_url), []

    def sign_in(name, **options):
        # Without a graphics card, a spinner takes a core.
        opened = browser.new_context(base_url=address, reduced_motion="reduce", **options)
        context = stack.enter_context(opened)
        context.set_default_timeout(PATIENCE * 1000 / 3)
        context.on("weberror", lambda error: problems.append(error.error))
        context.on("console", lambda message: "Policy" in message.text and problems.append(message.text))
        context.on("request", lambda request: address in request.url or problems.append(request.url))
        page = context.new_page()
        page.goto("/")
        page.get_by_label("Access token").fill(token_of(name))
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Check a draft")).to_be_visible()
        return page

    with ExitStack() as stack:
        yield sign_in
    assert problems == []


@pytest.fixture
def page(sign_in):
    return sign_in("night desk")
