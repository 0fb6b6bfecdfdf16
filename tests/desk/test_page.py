"""Real Chromium on a real `serve`, with the scripted model."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from desk.harness import Process, ended, held_after, submit
from factcrew.config.loading import copy_config
from factcrew.desk.store import tokens
from factcrew.desk.store.database import open_database
from servers.chat import Mind, OpenAIServer
from support import PATIENCE, ROOT, depots

pytestmark = pytest.mark.slow

expect.set_options(timeout=PATIENCE * 1000 / 3)
_QUIET = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


@pytest.fixture(scope="module")
def model():
    with OpenAIServer() as server:
        yield server


@pytest.fixture(scope="module")
def client(chromium, model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setenv("FACTCREW_HOME", str(folder))
        token = tokens.add(open_database(), "night desk")
    copy_config(folder)
    (folder / "settings.yaml").write_text("chat:\n  claims_per_call: 1\n")  # so that cards arrive one by one
    arguments = ("serve", "--port", 0, "--no-web", "--no-cache", "--require-tokens", "--config-dir", folder)
    with Process(
        folder, *arguments, FACTCREW_HOME=str(folder), XDG_DATA_HOME=str(folder), **model.environment
    ) as server:
        yield server.client(headers={"Authorization": f"Bearer {token}"})


@pytest.fixture(scope="module")
def browser(chromium):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=_QUIET)


@pytest.fixture
def page(browser, client, model):
    """Signed in. Any script error, breach of the page's policy or request to another host fails the test."""
    model.mind = Mind()
    address, problems = str(client.base_url), []
    with browser.new_context(base_url=address) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: "Policy" in message.text and problems.append(message.text))
        page.on("request", lambda request: address in request.url or problems.append(request.url))
        page.goto("/")
        page.get_by_label("Access token").fill(client.headers["Authorization"].split()[1])
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Check a draft")).to_be_visible()
        yield page
    assert problems == []


def open_run(page, client, *arguments, **options):
    run = submit(client, *arguments, **options)
    ended(client, run)
    page.goto(run.removeprefix("/api"))
    expect(page.locator(".paper")).to_be_attached()
    return run


def download(page, menu, choice):
    page.get_by_role("button", name=menu, exact=True).click()
    with page.expect_download() as started:
        page.get_by_role("button", name=choice).click()
    return started.value.suggested_filename, Path(started.value.path()).read_text()


def test_from_upload_through_a_fix_to_the_download(page, model, write):
    draft, facts = depots(6, wrong=[4])
    draft = f"# 🚢🚢 Depots\n\n{draft}\n".replace("The Elmford", "🚢 So. The Elmford")
    page.locator("#document").set_input_files(write("piece.md", draft))
    page.locator("#sources").set_input_files(write("facts.md", facts))
    expect(page.locator(".disclosure")).to_contain_text("The text goes to scripted")
    cards = page.locator(".card")
    with held_after(model, 2):
        page.get_by_role("button", name="Check the facts").click()
        expect(cards).to_have_count(2)
        expect(page.locator("[aria-current=step]")).to_contain_text("Judge")
        page.reload()
        expect(cards).to_have_count(2)
    expect(cards).to_have_count(6)
    for shown in ("Contradicted", "90% confident", "Scripted.", "The Elmford depot holds 104 crates."):
        expect(cards.first).to_contain_text(shown)
    expect(page.locator("mark[data-verdict=contradicted]")).to_have_text(
        "The Elmford depot holds 9004 crates."
    )
    with page.expect_popup() as opened:
        cards.first.get_by_role("link", name="facts.md").click()
    expect(opened.value.locator("body")).to_contain_text("painted every spring")
    opened.value.close()
    cards.first.get_by_role("button", name="Accept").click()
    expect(page.locator(".paper :is(del, ins)")).to_have_text(["9004", "104"])
    page.reload()
    expect(cards.first).to_contain_text("Accepted by night desk")
    assert download(page, "Download", "Corrected draft") == ("piece.revised.md", draft.replace("9004", "104"))
    assert len(json.loads(download(page, "Download", "JSON")[1])["documents"][0]["findings"]) == 6


def test_by_keyboard_alone(page, client):
    run = open_run(page, client, *depots(3, wrong=[0, 1]))
    first, second = (page.locator(".card").nth(at) for at in (0, 1))
    page.keyboard.type("jr")
    expect(first).to_contain_text("Rejected")
    page.keyboard.type("ua")
    expect(first).to_contain_text("Accepted")
    page.keyboard.type("je 🚢 Or so.")
    page.reload()
    expect(second.locator("textarea")).to_have_value("The Bramford depot holds 101 crates. 🚢 Or so.")
    page.keyboard.type("jje")
    page.keyboard.press("Enter")
    expect(second.locator(".diff ins")).to_have_text(["101", "🚢 Or so."])
    page.keyboard.type("-Out")
    page.keyboard.press("Tab")
    page.keyboard.type("An old figure.\n")
    expect(second).to_contain_text("wrong, should be outdated · “An old figure.”")
    page.keyboard.type("]")
    expect(second.get_by_label("The rewrite is right")).to_have_attribute("aria-pressed", "true")
    assert client.get(f"{run}/corrected").text == depots(3)[0].replace("101 crates.", "101 crates. 🚢 Or so.")
    assert [json.loads(line)["label"] for line in download(page, "More", "Export")[1].splitlines()] == [
        "contradicted",
        "outdated",
    ]


def test_a_dropped_connection_loses_nothing(page, client, model):
    with held_after(model, 1):
        run = submit(client, *depots(4, wrong=range(4)))
        page.goto(run.removeprefix("/api"))
        expect(page.locator(".card")).to_have_count(1)
        page.context.set_offline(True)
        page.get_by_role("button", name="Accept").click()
        expect(page.get_by_text("Not saved yet")).to_be_visible()
        expect(page.get_by_text("The connection is lost")).to_be_visible()
    ended(client, run)
    page.context.set_offline(False)
    expect(page.locator(".card")).to_have_count(4)
    expect(page.get_by_text("Accepted")).to_have_count(1)
    expect(page.get_by_text("The connection is lost")).to_have_count(0)


def test_hostile_text_stays_text(page, client, model):
    markup = "<img src=x onerror=alert(1)>"
    model.mind.verdict = lambda prompt: Mind().verdict(prompt) | {"reasoning": markup}
    draft, facts = depots(1, wrong=[0])
    run = open_run(
        page, client, f"{markup}\n\n{draft}", [("javascript:alert(1)", facts)], name=f"{markup}.txt"
    )
    for place in (".paper", ".reasoning", ".title h1"):
        expect(page.locator(place).first).to_contain_text(markup)
    expect(page.locator("main img")).to_have_count(0)
    assert page.locator(".card a").first.get_attribute("href").startswith(f"{run}/sources/1#")
    linked = page.evaluate(
        """async (sources) => {
          const { quotation } = await import("/static/evidence.js");
          return sources.filter((source) => quotation({ source, quote: "A." }, { sources: [] }).querySelector("a"));
        }""",
        ["javascript:alert(1)//https://a.example", "data:text/html,x", "//a.example", "https://a.example/"],
    )
    assert linked == ["https://a.example/"]


def test_filters_and_panes_in_a_narrow_window(page, client):
    page.set_viewport_size({"width": 360, "height": 700})
    open_run(page, client, *depots(4, wrong=[2]))
    page.get_by_role("button", name="To decide").click()
    expect(page.locator(".card:visible")).to_have_count(1)
    assert page.evaluate("() => main.scrollWidth === main.clientWidth")
    page.get_by_role("button", name="Draft", exact=True).click()
    page.locator("mark", has_text="Dunford").click()
    expect(page.locator(".card[aria-current]")).to_contain_text("Dunford")
    expect(page.locator(".card[aria-current]")).to_be_in_viewport()


def test_pasting_cancelling_past_runs_and_deleting(page, model, write):
    draft, facts = depots(2)
    check = page.get_by_role("button", name="Check the facts")
    check.click()
    expect(page.locator(".problem")).to_have_text("Paste a draft, or choose a file.")
    page.get_by_label("Draft", exact=True).fill(f"# Harbour notes\n\n{draft}")
    page.reload()
    check.click()
    expect(page.locator(".problem")).to_contain_text("add source files")
    page.locator("#sources").set_input_files(write("facts.md", facts))
    with held_after(model, 1):
        check.click()
        expect(page.locator(".card")).to_have_count(1)
        page.get_by_role("button", name="Cancel").click()
        expect(page.get_by_text("Cancelled by night desk.")).to_be_visible()
    page.get_by_role("button", name="Check the rest").click()
    expect(page.get_by_text("Every claim is supported")).to_be_visible()
    address = page.url
    page.get_by_role("link", name="Past runs").click()
    page.get_by_role("link", name="Harbour notes.md").click()
    page.get_by_role("button", name="More").click()
    page.get_by_role("button", name="Delete this run").click()
    page.get_by_role("button", name="Delete", exact=True).click()
    expect(page.get_by_role("heading", name="Check a draft")).to_be_visible()
    page.goto(address)
    expect(page.get_by_role("heading", name="Run not found")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Access token")).to_be_visible()


def test_the_note_of_an_added_task_is_shown_as_text(browser, start, model, monkeypatch):
    think, note = model.think, "Dear author,\n<b>mend</b> the figure."
    model.mind = Mind()
    monkeypatch.setattr(model, "think", lambda asked: note if "Current Task" in asked.text else think(asked))
    server = start("serve", "--config-dir", ROOT / "examples" / "editor", **model.environment)
    with server.client() as client, browser.new_context(base_url=str(client.base_url)) as context:
        page = context.new_page()
        open_run(page, client, *depots(2, wrong=[1]))
        page.get_by_text("note_to_author (by a model, not checked)").click()
        expect(page.get_by_text("<b>mend</b> the figure.")).to_be_visible()
