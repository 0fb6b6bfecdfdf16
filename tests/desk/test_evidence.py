import html
import io
import json

import openpyxl
import pytest
from PIL import Image

from desk.harness import decide, findings, rate, submit
from documents.builders import make_docx, make_pdf
from factcrew.desk.checking import Check
from factcrew.desk.shapes import Progress
from factcrew.desk.source_view import view
from factcrew.documents import read_bytes
from factcrew.pipeline.options import Options
from factcrew.research.passages import passages_of
from factcrew.schema import Finding
from servers.base import Reply, Server
from servers.chat import GeminiServer, error
from support import EXAMPLE, depots

LONG = (
    "The north depot, which the staff paint every spring, holds 100 crates of tea and more than 40 of coffee."
)
TABLE = [["Depot", "Crates"], ["North", "100"], ["South", "100"]]


def workbook():
    book = openpyxl.Workbook()
    for row in TABLE:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def marked(shown):
    """The highlighted text, as the page would cut it out."""
    pieces = [
        piece
        for one in shown.elements
        for piece in (*one.pieces, *(p for row in one.rows for c in row for p in c))
    ]
    return [
        text[max(first - start, 0) : last - start] if len(text) == end - start else text
        for first, last in shown.marks
        for text, start, end in pieces
        if start < last and first < end
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", f"# Depots\n\nSo. **The east** depot holds [5 crates](https://a.example).[^1] Yes.\n{LONG}"),
        ("a.txt", f"Depots\n\nSo. {LONG[:40]}\r\n{LONG[40:]} Yes. So it is.\nYes."),
        ("a.html", f"<h1>Depots</h1><p>So. R&amp;D is <b>big</b>. {LONG}<script>1</script>"),
        ("a.rst", f"Depots\n======\n\nSo. The *east* depot is red. {LONG}"),
        ("a.csv", "\n".join(map(",".join, TABLE))),
        ("wide.csv", "\n".join(",".join(f"{row}{at}" for at in range(30)) for row in ("Month ", "1", "2"))),
        (
            "a.jsonl",
            "\n".join(json.dumps({"id": at, "title": "Depots", "text": f"So. {LONG}"}) for at in (1, 2)),
        ),
        ("a.py", 'LIMIT = 5\n\n\ndef load(size=3):\n    """Loads crates. It is\n    slow."""\n'),
        ("a.docx", make_docx("# Depots", f"So. {LONG}", TABLE)),
        ("a.xlsx", workbook()),
        ("a.pdf", make_pdf(f"So it is. {LONG}", f"It is red. {LONG}")),
    ],
    ids=lambda value: value if len(value) < 9 else "",
)
def test_every_quote_of_every_format_is_marked_whole(name, content):
    content = content if isinstance(content, bytes) else content.encode()
    places = set()
    for passage in passages_of(read_bytes(content, name)):
        for at, excerpt in enumerate(passage.excerpts):
            shown = view(name, content, passage.cite(at, "supports"), None)
            expected = excerpt.quote if name == "a.py" else excerpt.text.replace("|", "").replace("…", "")
            assert "".join("".join(marked(shown)).split()) == "".join(expected.split())
            assert (shown.part, *shown.marks) not in places
            places.add((shown.part, *shown.marks))
    assert len(places) > 1


def test_a_pdf_shows_its_page_with_the_quote_boxed(client, take):
    pdf = make_pdf("Nothing here.", f"It is red.\n{LONG}\nIt is big.")
    (passage,) = passages_of(read_bytes(pdf, "a.pdf"))
    run = submit(client, "A draft.", [("a.pdf", pdf)])
    evidence = passage.cite([one.text for one in passage.excerpts].index(LONG), "supports")
    take(run).record(
        Progress(), Finding(id="c1", claim="A.", verdict="supported", reasoning="So.", evidence=[evidence])
    )
    shown = client.get(path := f"{run}/findings/c1/evidence/1").json()
    ((page, _, _, boxes),) = shown["pictures"]
    assert (page, shown["parts"], len(boxes)) == (2, 2, 2)
    picture = Image.open(io.BytesIO(client.get(f"{path}/pages/2").content)).convert("L")
    for left, top, width, height in boxes:
        x, y = picture.size
        picture.paste(
            255,
            [round(at) for at in (left * x - 3, top * y - 3, (left + width) * x + 3, (top + height) * y + 3)],
        )
    inked = [row for row in range(y) if picture.crop((0, row, x, row + 1)).getextrema()[0] < 128]
    assert inked and not [row for row in inked if boxes[0][1] * y <= row <= (boxes[1][1] + boxes[1][3]) * y]
    assert client.get(f"{path}?part=1").json()["pictures"][0][3] == []
    assert (client.get(f"{path}/pages/3").status_code, client.get(f"{path[:-1]}2").status_code) == (422, 404)


def test_a_long_source_opens_at_the_part_with_the_quote(client, checked):
    draft, facts = depots(1)
    path = checked(draft, "So it goes.\n\n" * 700 + facts) + "/findings/c1/evidence/1"
    shown = client.get(path).json()
    assert (shown["part"], shown["parts"], len(shown["elements"])) == (3, 3, 101)
    assert client.get(f"{path}?part=2").json()["part"] == 2


class Site(Server):
    environment = {}

    def handle(self, request):
        return (
            Reply(404) if "robots" in request.path else Reply(body=f"<p>{depots(2)[1].splitlines()[-1]}</p>")
        )


def test_the_collection_is_shown_by_a_server_that_has_none(
    database_url, client, checked, write, serve, tmp_path
):
    draft, facts = depots(2)
    file, site = write("library/kept.md", facts.splitlines()[0]), serve(Site())
    library = (str(tmp_path / "library"), f"{site.url}/depots")
    first, second = (checked(draft, server_sources=library) for _ in range(2))
    file.unlink()
    client.delete(first)
    asked = len(site.requests)
    shown = [client.get(f"{second}/findings/{name}/evidence/1").json() for name in ("c1", "c2")]
    assert [(one["name"], len(one["marks"])) for one in shown] == [("library/kept.md", 1), (library[1], 1)]
    assert len(site.requests) == asked


def test_a_source_that_is_no_file_of_the_run_is_never_read(client, take, write):
    secret = str(write("secret.md", "A secret.").absolute())
    run, quote = (
        submit(client, "A draft.", "A source."),
        {"source": secret, "stance": "context", "quote": "A"},
    )
    take(run).record(
        Progress(), Finding(id="c1", claim="A.", verdict="unverifiable", reasoning=".", evidence=[quote])
    )
    assert client.get(f"{run}/findings/c1/evidence/1").status_code == 404


def test_exported_table_evidence_scores_as_it_was_judged(client, take, command, write):
    """With the local models, which cannot guess what a bare figure is."""
    run = submit(
        client,
        (EXAMPLE / "draft.md").read_text(),
        [("t.csv", (EXAMPLE / "sources/timetable.csv").read_text())],
    )
    Check(take(run), Options(web=False)).run()
    rows = [
        one
        for one in findings(client, run)
        if one["verdict"] == "supported" and one["evidence"][0]["columns"]
    ]
    for found in rows:
        rate(client, run, found["id"], "verdict", thumb="up")
    assert json.loads(client.get("/api/labels").text.splitlines()[0])["headings"][-1] == "Fares"
    scores = command(
        "eval", write("labels.jsonl", client.get("/api/labels").text), "--no-web", "-f", "json"
    ).json
    assert [item["given"] for item in scores["items"]] == ["supported"] * len(rows) != []


def test_google_is_asked_only_where_the_operator_has_said_so(open_desk, checked, client, command):
    run = checked(*depots(1))
    assert client.get("/api/desk").json()["google"] is None
    assert "--ask-google" in client.post(f"{run}/findings/c1/google").json()["detail"]
    result = command("serve", "--ask-google", "--no-worker", "--port", 0)
    assert result.status == 2 and "needs GEMINI_API_KEY" in result.err


def test_googles_answer_is_shown_unchanged_and_not_kept(open_desk, database, checked, serve):
    run = checked(*depots(2, wrong=[0]))
    google, client = serve(GeminiServer()), open_desk(ask_google=True)
    decide(client, run, "c1", "accept")
    before = client.get(run).text
    answer = client.post(f"{run}/findings/c1/google")
    assert html.escape(google.ANSWER) in answer.text and google.SUGGESTIONS in answer.text
    policy = answer.headers["Content-Security-Policy"]
    assert "sandbox" in policy and "script" not in policy and answer.headers["Cache-Control"] == "no-store"
    (asked,) = google.requests
    assert "9000 crates" in asked.body.decode() and "Bramford" not in asked.body.decode()
    assert client.get(run).text == before
    with database.connect() as connection:
        assert not any("registry" in line for line in connection.connection.driver_connection.iterdump())
    google.fail(error(403, f"Key {google.key} is blocked."))
    failure = client.post(f"{run}/findings/c1/google").text
    assert "HTTP 403" in failure and google.key not in failure
