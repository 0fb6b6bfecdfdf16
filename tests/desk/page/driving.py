"""What an editor does on the page."""

from pathlib import Path

from playwright.sync_api import expect

from desk.harness import ended, submit


def button(within, name):
    return within.get_by_role("button", name=name)


def open_run(page, client, *arguments, **options):
    run = submit(client, *arguments, **options)
    ended(client, run)
    visit(page, run)
    return run


def visit(page, run):
    page.goto(run.removeprefix("/api"))
    expect(page.locator(".paper")).to_be_attached()


def download(page, menu, choice):
    page.get_by_role("button", name=menu, exact=True).click()
    with page.expect_download() as started:
        button(page, choice).click()
    return started.value.suggested_filename, Path(started.value.path()).read_text()


def drop(page, target, *paths):
    """Real files and folders, as from a file manager."""
    target.scroll_into_view_if_needed()
    box, session = target.bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(Path(path).absolute()) for path in paths], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send(
            "Input.dispatchDragEvent", {"type": step, "x": box["x"] + 8, "y": box["y"] + 8, "data": data}
        )
