from documents.views import links, outline, rows, span_of, texts
from factcrew.documents import read_text


def read(source):
    return read_text(source, "guide.rst", "rst")


def test_structure_and_sphinx_markup():
    document = read(
        "Guide\n=====\n\n:Date: 2026-01-05\n\n.. Call it.\n\nUse\n---\n\nCall it.\n\n"
        "* :func:`~pkg.get` waits ``30`` s.\n\n.. toctree::\n\n   intro\n\n"
        ".. versionadded:: 2.0\n   It retries.\n\n.. code-block:: python\n   :caption: A\n\n   get()\n"
    )
    assert (document.title, document.date) == ("Guide", "2026-01-05")
    assert outline(document)[2:] == [
        ("heading", "Use"),
        ("paragraph", "Call it."),
        ("item", "`pkg.get` waits `30` s."),
        ("paragraph", "It retries."),
        ("code", "get()"),
    ]
    assert document.blocks[3].headings == ("Guide", "Use")
    assert span_of(document, "Call it.").line == 11
    assert span_of(document, "`pkg.get` waits `30`").text == ":func:`~pkg.get` waits ``30``"


def test_spans_and_links():
    document = read(
        "  **Acme** pays\r\n  4\\% [1]_ at `home <https://a.org>`_ or work_.\r\n\r\n"
        ".. _work: https://b.org\r\n.. [1] https://c.org\r\n"
    )
    assert texts(document)[0] == "Acme pays 4% at home or work."
    span = span_of(document, "Acme pays 4%")
    assert (span.text, span.line, span.column) == ("**Acme** pays\r\n  4\\%", 1, 3)
    assert links(document)[:3] == [
        ("4%", "https://c.org"),
        ("home", "https://a.org"),
        ("work", "https://b.org"),
    ]


def test_grid_table():
    document = read(
        "+--------+-----+\n| Plan   | Fee |\n+========+=====+\n"
        "| Plan 5 | 5   |\n| extra  |     |\n+--------+-----+\n"
    )
    assert rows(document) == [[("Plan", "Plan 5 extra"), ("Fee", "5")]]
    row = document.blocks[0]
    span = document.span(row, row.cells[1].start, row.cells[1].end)
    assert (span.text, span.line, span.column) == ("5", 4, 12)


def test_other_files_are_not_included(tmp_path):
    (tmp_path / "other.txt").write_text("Private.")
    assert texts(read(f"Public.\n\n.. include:: {tmp_path / 'other.txt'}\n")) == ["Public."]


def test_a_parsed_listing_does_not_misplace_what_follows():
    document = read(".. parsed-literal::\n\n   run *it*\n\nFirst.\n\nThen run it again.\n")
    assert (span_of(document, "First.").line, span_of(document, "Then run").line) == (5, 7)
