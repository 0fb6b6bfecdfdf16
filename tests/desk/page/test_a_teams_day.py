import re

import pytest
from playwright.sync_api import expect

from desk.harness import decide, ended, judged, submit
from desk.page.driving import button, download, open_run, visit
from documents.builders import make_docx, make_pdf
from factcrew.desk.store import tokens
from servers.chat import Mind, ruling
from support import depots

pytestmark = pytest.mark.slow


def card_of(page, words):
    return page.locator(".card:not(.note)", has_text=words)


def test_a_second_and_a_third_version_and_the_sign_off(page, client, model, write):
    draft, facts = depots(4, wrong=range(3))
    open_run(page, client, draft, facts)
    button(card_of(page, "Ashford"), "Accept").click()
    button(card_of(page, "Bramford"), "Reject").click()
    button(page, "New version").click()
    expect(page.locator(".file")).to_contain_text(["with its 1 fix", "facts.md"])
    model.prompts.clear()
    button(page, "Check this version").click()
    button(page, "Resolved 1").click()
    expect(page.locator(".card:visible")).to_contain_text(
        ["Now supported:The Ashford depot holds 100 crates."]
    )
    button(page, "Remains 2").click()
    expect(page.locator(".card:visible")).to_contain_text(["Rejected by night desk", "Coldford"])
    assert list(judged(model)) == ["The Ashford depot holds 100 crates."]

    button(page, "New version").click()
    page.locator("#document").set_input_files(write("final.md", depots(5, wrong=[1, 4])[0]))
    page.locator("#sources").set_input_files(write("more.md", depots(5)[1].splitlines()[-1]))
    button(page, "Check this version").click()
    button(page, "New 1").click()
    expect(page.locator(".card:visible")).to_contain_text(["Elmford"])
    button(page, "2 sources").click()
    expect(page.locator("dialog li")).to_have_text(["facts.md", "more.md"])
    page.keyboard.press("Escape")
    button(page, "Sign off").click()
    expect(page.locator("dialog")).to_contain_text("1 claim is still to decide")
    button(page.locator("dialog"), "Sign off").click()
    expect(page.locator(".notices")).to_contain_text("Signed off by night desk")
    expect(button(page, "Accept")).to_have_count(0)
    report = download(page, "Download", "Markdown")[1]
    assert "Signed off by night desk" in report and "Decision: Rejected by night desk" in report
    page.get_by_role("navigation", name="Versions").get_by_role("link", name="1").click()
    expect(page.get_by_role("link", name="Go to version 3")).to_be_visible()


def test_two_editors_on_one_finished_run(page, sign_in, client):
    other = sign_in("day desk")
    run = open_run(page, client, *depots(3, wrong=range(3)), name="shared.md")
    expect(other.locator(".past li").first).to_contain_text("3 contradicted")
    other.get_by_role("link", name="shared.md").click()

    button(card_of(other, "Ashford"), "Edit").click()
    other.keyboard.type(" Mine.")
    button(page, "Download").click()
    decide(client, run, "c1", "edit", "The Ashford depot is full.")
    expect(button(page, "Corrected draft")).to_contain_text("with 1 fix")
    expect(card_of(other, "Ashford")).to_contain_text("Rewritten by night desk")
    other.keyboard.press("Enter")
    expect(other.locator("#toast")).to_contain_text(
        "night desk has rewritten it as “The Ashford depot is full.”"
    )
    expect(other.locator("textarea")).to_have_value(re.compile("Mine.$"))
    other.locator("textarea").press("Escape")

    other.route("**/events?*", lambda route: None)  # From now on this page hears nothing.
    other.reload()
    expect(other.locator(".card")).to_have_count(3)
    button(card_of(page, "Bramford"), "Accept").click()
    expect(card_of(page, "Bramford")).to_contain_text("Accepted")
    button(card_of(other, "Bramford"), "Reject").click()
    expect(other.locator("#toast")).to_contain_text("night desk has accepted the fix")
    expect(card_of(other, "Bramford")).to_contain_text("Accepted by night desk")
    decide(client, run, "c1", "reject")
    button(other, "Download").click()
    button(other, "with 2 fixes").click()
    expect(other.locator("#toast")).to_contain_text("has just changed a decision")
    assert download(other, "Download", "with 1 fix")[1] == depots(3, wrong=[0, 2])[0]

    other.goto("/")
    expect(other.get_by_role("link", name="shared.md")).to_be_visible()
    client.delete(run)
    expect(page.get_by_role("heading", name="This run was deleted")).to_be_visible()
    expect(other.get_by_role("link", name="shared.md")).to_have_count(0)


def test_revoking_ends_the_stream_and_signing_out_clears_every_tab(page, sign_in, client, served_database):
    leaver = sign_in("leaver")
    run = open_run(page, client, *depots(1, wrong=[0]))
    visit(leaver, run)
    decide(client, run, "c1", "reject")
    expect(leaver.locator(".card")).to_contain_text("Rejected")
    tokens.revoke(served_database, "leaver")
    expect(leaver.get_by_label("Access token")).to_be_visible()

    page.keyboard.type("je A secret.")
    form = page.context.new_page()
    form.goto("/")
    form.get_by_label("Draft", exact=True).fill("A secret.")
    button(form, "Sign out").click()
    for tab in (page, form):
        expect(tab.get_by_label("Access token")).to_be_visible()
        assert "secret" not in tab.evaluate("() => JSON.stringify([sessionStorage, localStorage])")


def test_a_quote_opens_its_source_beside_the_draft(page, client, model):
    draft, facts = depots(3)
    first, second, third = facts.split("\n\n")
    filler = ["So it goes, and so it went."] * 60
    sources = [
        ("a.html", "".join(f"<p>{text}</p>" for text in (*filler, first.replace("100", "<b>100</b>")))),
        ("b.docx", make_docx(*filler, second)),
        ("c.pdf", make_pdf("Nothing here.", "\n".join((*filler[:25], third)))),
        ("d.csv", "Depot,Crates\nNorth,7\n"),
    ]

    def verdict(prompt):
        rows = [
            number
            for number, line in prompt.passages
            if "North | 7" in line and "North" in prompt.inside("claim")
        ]
        return ruling("supported", rows[0], "North | 7", "supports") if rows else Mind().verdict(prompt)

    model.mind.verdict = verdict
    open_run(page, client, f"{draft}\n\nThe North depot has 7.", sources)
    side = page.get_by_role("region", name="Source")
    for claim in draft.split("\n\n"):
        card_of(page, claim).locator("blockquote").click()
        expect(side.locator(".paper mark")).to_have_text(claim)
        expect(side.locator("mark").first).to_be_in_viewport(ratio=1)
        expect(page.locator(".draft mark.selected")).to_be_in_viewport()
    expect(side).to_contain_text("Page 2 of 2")
    expect(side.get_by_alt_text("Page 2")).not_to_have_js_property("naturalHeight", 0)
    expect(side.locator(".picture mark")).to_have_count(1)
    expect(card_of(page, "North").locator("dt")).to_have_text(["Depot", "Crates"])
    button(card_of(page, "North"), "d.csv").click()
    expect(side.locator("mark")).to_have_text(["North", "7"])
    page.keyboard.press("Escape")
    expect(side).to_have_count(0)


def test_googles_answer_stays_in_its_frame_and_with_whoever_asked(page, sign_in, client, google):
    other = sign_in("day desk")
    visit(other, open_run(page, client, *depots(1, wrong=[0])))
    expect(page.locator(".title")).to_contain_text("Ask Google sends a claim to Gemini")
    button(page, "Ask Google").click()
    frame = page.frame_locator("iframe")
    expect(frame.locator("#answer")).to_have_text(google.ANSWER)
    expect(frame.get_by_role("link", name="depot crates")).to_have_css("color", "rgb(1, 2, 3)")
    expect(page.locator("iframe")).to_have_attribute("sandbox", "allow-popups allow-popups-to-escape-sandbox")
    button(page, "Accept").click()
    expect(other.locator(".card")).to_contain_text("Accepted")
    assert "registry" not in other.content() + page.content() and len(google.requests) == 1


def test_older_runs_are_all_reached_while_others_come_and_go(page, client):
    for old in client.get("/api/runs?limit=200").json():
        client.delete(f"/api/runs/{old['id']}")
    runs = []
    for number in range(23):
        runs.append(submit(client, "A draft.", "A source.", name=f"{number}.md"))
        client.post(f"{runs[-1]}/cancel")
    page.reload()
    names = page.locator(".past .name")
    expect(names).to_have_count(20)
    for run in runs[-2:]:
        client.delete(run)
    ended(client, submit(client, "A draft.", "A source.", name="new.md"))
    button(page, "Show older runs").click()
    expect(names).to_have_text(["new.md", *(f"{number}.md" for number in range(20, -1, -1))])
