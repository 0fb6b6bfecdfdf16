import json
import os
import re

import pytest
from playwright.sync_api import expect

from desk.harness import ended, held_after, submit
from desk.page.driving import button, download, drop, open_run
from servers.chat import Mind
from support import ROOT, depots

pytestmark = pytest.mark.slow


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
    page.locator("blockquote").click()
    expect(page.get_by_role("link", name="Open the original")).to_have_attribute("href", f"{run}/sources/1")
    linked = page.evaluate(
        """async (sources) => {
          const { originalOf } = await import("/static/evidence.js");
          return sources.filter((source) => originalOf({ source, quote: "A." }, { sources: [] }));
        }""",
        ["javascript:alert(1)//https://a.example", "data:text/html,x", "//a.example", "https://a.example/"],
    )
    assert linked == ["https://a.example/"]


def test_a_phone_of_320_pixels_has_every_screen_and_can_rewrite_a_supported_claim(sign_in, client):
    page = sign_in("night desk", viewport={"width": 320, "height": 640}, has_touch=True)

    def assert_fits():
        assert page.evaluate("() => Math.max(main.scrollWidth, document.body.scrollWidth)") == 320

    assert_fits()
    draft, facts = depots(4, wrong=[2])
    run = open_run(page, client, draft, [("a" * 90 + ".md", facts)], name="b" * 90 + ".md")
    button(page, "To decide").tap()
    expect(page.locator(".card:visible")).to_have_count(1)
    assert_fits()
    page.locator("blockquote:visible").tap()
    expect(page.locator(".side mark")).to_be_in_viewport()
    assert_fits()
    page.get_by_role("button", name="Draft", exact=True).tap()
    assert_fits()
    page.locator(".draft mark", has_text="Dunford").tap()
    card = page.locator(".card[aria-current]")
    expect(card).to_be_in_viewport()
    button(card, "Edit").tap()
    card.locator("textarea").fill("The Dunford depot is full.")
    button(card, "Save").tap()
    assert download(page, "Download", "Corrected draft")[1].endswith("The Dunford depot is full.")
    page.goto(run.removeprefix("/api") + "/next")
    expect(page.get_by_text("with its 1 fix")).to_be_visible()
    assert_fits()


def test_no_key_or_click_loses_typed_words(page, client):
    open_run(page, client, *depots(1, wrong=[0]))
    card = page.locator(".card")
    page.keyboard.type("je One.")
    page.keyboard.press("Escape")
    button(card, "Restore").click()
    page.keyboard.press("Enter")
    expect(card.locator(".decided")).to_contain_text("Rewritten")
    page.keyboard.type("arx")
    expect(page.locator("#toast")).to_contain_text("Undo it first")
    page.keyboard.type("u")
    expect(card).to_contain_text("Earlier wording by night desk")
    page.keyboard.type("a")
    expect(card.locator(".decided")).to_contain_text("Accepted")
    button(card, "Restore").click()
    expect(card.locator(".diff ins")).to_have_text(["100", "One."])
    page.keyboard.type("-")
    card.get_by_label("Note").fill("Too sure.")
    page.keyboard.press("Enter")
    expect(card.locator(".remark")).to_contain_text("Too sure.")
    page.keyboard.type("-")
    expect(card.locator(".remark")).to_have_count(0)
    button(card, "Restore").click()
    expect(card.locator(".remark")).to_contain_text("Too sure.")


def test_a_rewrite_made_offline_stays_on_its_card(page, client):
    run = open_run(page, client, *depots(1, wrong=[0]))
    page.context.set_offline(True)
    page.keyboard.type("jae Or so.\n")
    expect(page.locator(".card")).to_contain_text("Not saved yet")
    expect(page.locator(".diff ins")).to_have_text("100 crates. Or so.")
    button(page, "Download").click()
    button(page, "Corrected draft").click()
    expect(page.locator("#toast")).to_contain_text("not saved yet")
    page.context.set_offline(False)
    expect(page.locator(".unsent")).to_have_count(0)
    assert client.get(f"{run}/corrected").text == "The Ashford depot holds 100 crates. Or so."


def test_a_claim_is_cut_and_unchecked_words_are_selected(page, client):
    draft, facts = depots(2, wrong=[0, 1])
    first, second = draft.split("\n\n")
    open_run(
        page, client, f"🚢 {first} Its *gates* are painted every spring by the staff.\n\n- {second}\n", facts
    )
    button(page.locator(".card", has_text="Bramford"), "Cut").click()
    expect(page.locator(".draft del")).to_have_text(second)
    assert download(page, "Download", "Corrected draft")[1].rstrip().endswith("staff.")
    button(page, "Text not checked").click()
    expect(page.locator(".note")).to_contain_text("No claim found")
    shaded = page.locator(".draft .skipped")
    shaded.first.select_text()
    page.evaluate(
        "(last) => getSelection().extend(last.firstChild, last.textContent.length)",
        shaded.last.element_handle(),
    )
    button(page, "Check these words").click()
    card = page.locator(".card[aria-current]")
    expect(card).to_contain_text("Supported")
    expect(card.locator(".claim")).to_have_text("Its gates are painted every spring by the staff.")
    expect(page.locator(".legend")).to_contain_text("100% of the text")


def test_a_claim_that_goes_with_a_cut_says_so(page, client, model):
    parts = ["Sales were $8", "an increase of 5%"]
    model.mind.claims = lambda _: {"claims": [{"sentence": 1, "quote": one, "claim": one} for one in parts]}
    open_run(page, client, f"{', '.join(parts)}. So.", "A source.")
    page.keyboard.type("jx")
    expect(page.locator(".card").last).to_contain_text("changed on another card")
    expect(page.locator(".tally")).to_contain_text("All decided")
    page.keyboard.type("u")
    expect(page.locator(".tally")).to_contain_text("2 claims to decide")
    expect(page.locator(".draft del")).to_have_count(0)


def test_the_form_loses_nothing_in_silence(page, client, write, tmp_path):
    draft, facts = depots(1)
    piece, said, problem = write("piece.md", draft), page.locator(".said"), page.locator(".problem")
    for name, content in {
        "deep/facts.md": facts,
        "empty.txt": "",
        "photo.jpg": "x",
        ".hidden.md": "x",
    }.items():
        write(f"box/{name}", content)
    page.locator("#sources").set_input_files(piece)
    page.reload()
    expect(said).to_contain_text("Choose these again: piece.md")
    drop(page, page.get_by_role("heading", name="Check a draft"), piece)
    expect(said).to_contain_text("Not taken: piece.md")
    drop(page, page.locator(".zone").first, piece, write("second.md", draft))
    expect(said).to_have_text(re.compile("^A draft is one file, so these were not taken: second.md"))
    drop(page, page.locator(".zone").last, tmp_path / "box")
    expect(said).to_contain_text("box/.hidden.md, box/photo.jpg")
    before = len(client.get("/api/runs?limit=200").json())
    button(page, "Check the facts").click()
    expect(problem).to_contain_text("empty.txt: the document is empty")
    expect(page.locator(".file > :first-child")).to_have_text(
        ["piece.md", "box/deep/facts.md", "box/empty.txt"]
    )
    page.get_by_label("Remove box/empty.txt").click()
    os.utime(write("piece.md", f"{draft} So."), (1, 1))
    button(page, "Check the facts").click()
    expect(problem).to_contain_text("piece.md: changed")
    page.locator("#document").set_input_files(piece)
    # The second click comes when the run has started and its page has not yet.
    page.evaluate("() => navigation.addEventListener('navigate', (event) => event.preventDefault())")
    with page.expect_response(lambda response: response.request.method == "POST"):
        button(page, "Check the facts").dblclick()
    expect(page.locator(".past li").first).to_contain_text("piece.md")
    expect(button(page, "Check the facts")).to_be_disabled()
    assert len(client.get("/api/runs?limit=200").json()) == before + 1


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
        expect(page.get_by_text("Cancelled by night desk; 1 of the 2 claims found is left.")).to_be_visible()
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
