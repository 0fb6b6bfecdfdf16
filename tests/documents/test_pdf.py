from concurrent.futures import ThreadPoolExecutor

import pytest

from documents.builders import Text, column, make_pdf, scan_of
from documents.views import outline, rows, span_of, texts
from factcrew.documents import read_bytes
from factcrew.documents.pdf import ocr
from factcrew.errors import InputError


def read(*pages, only=None):
    return read_bytes(make_pdf(*pages), "book.pdf", pages=only)


def book_page(number, lines):
    return [Text("A History of Mills", y=40), *column(lines), Text(str(number), 300, 760)]


def test_footnote_marks_signs_and_exponents():
    document = read([Text("It had 120^3^ staff, 9 m^2^ each, at −4 degrees.^12^ It grew.")])
    assert texts(document) == ["It had 120 staff, 9 m² each, at −4 degrees. It grew."]


def test_headings_lists_and_listings():
    document = read(
        [
            Text("Mills", y=70, size=18),
            Text("Water", y=100, font="Helvetica-Bold"),
            *column(["The wheel turns all year.", "• It has 40 paddles.", "• It is oak."], y=120),
            *column(["wheel.turn()", "wheel.stop()"], y=170, font="Courier"),
        ]
    )
    assert outline(document)[2:] == [
        ("paragraph", "The wheel turns all year."),
        ("item", "It has 40 paddles."),
        ("item", "It is oak."),
        ("code", "wheel.turn()\nwheel.stop()"),
    ]
    assert (document.title, document.date, document.blocks[2].headings) == ("Mills", None, ("Mills", "Water"))


def test_columns_drawn_line_by_line_across_the_page():
    left = [
        "The mill was built on the river",
        "in the year of the great flood and",
        "it ground the corn of all the",
    ]
    right = [
        "farms in the valley until the war.",
        "It was then sold to a brewer who",
        "kept it for thirty more years.",
    ]
    lines = sorted(column(left) + column(right, x=320), key=lambda line: line.y)
    assert " ".join(texts(read(lines))) == " ".join(left + right)


def test_a_sentence_runs_on_across_pages_and_past_a_footnote():
    first = book_page(
        17,
        [
            "The well-kept mill was the largest manu-",
            "factory in the valley, and its well-",
            "kept wheel gave work to",
        ],
    )
    pages = [
        [*first, Text("1 See the parish rolls.", y=720, size=8)],
        book_page(18, ["some 120 people. It shut."]),
    ]
    document = read(*pages)
    assert texts(document) == [
        "The well-kept mill was the largest manufactory in the valley, and its well-kept wheel gave work to "
        "some 120 people. It shut.",
        "1 See the parish rolls.",
    ]
    start, end = span_of(document, "work to some 120"), span_of(document, "It shut.")
    assert (start.page, start.page_label, start.line, end.page, end.page_label) == (1, "17", None, 2, "18")
    assert document.text[end.start : end.end] == "It shut."
    assert texts(read(*pages, only=[2])) == ["some 120 people. It shut."]


def test_similar_sentences_at_the_top_of_pages_are_not_running_heads():
    sentences = [f"Mill {number} has {number + 3} wheels." for number in range(1, 6)]
    assert texts(read(*sentences)) == sentences


def test_a_table_goes_on_over_the_page():
    def table(grid):
        return [
            Text(cell, 72 + 150 * x, 120 + 16 * y) for y, row in enumerate(grid) for x, cell in enumerate(row)
        ]

    document = read(
        [Text("Table 1: Fees"), *table([["Plan", "Fee", "Rate"], ["Student plan", "$5", "4.1%"]])],
        table([["Standard", "$9", "4.5%"], ["Gold", "$12", "5%"]]),
    )
    assert rows(document)[:2] == [
        [("Plan", "Student plan"), ("Fee", "$5"), ("Rate", "4.1%")],
        [("Plan", "Standard"), ("Fee", "$9"), ("Rate", "4.5%")],
    ]
    assert (document.blocks[1].caption, span_of(document, "Gold").page) == ("Table 1: Fees", 2)


def test_contents_are_not_prose():
    entries = ["Mills . . . . . . . 1", "Wheels . . . . . . . 9", "Stones . . . . . . . 14"]
    assert texts(read(column(["This book is short.", *entries]))) == ["This book is short."]


def test_a_scan_without_ocr_is_named(monkeypatch):
    monkeypatch.setattr(ocr, "available", lambda: False)
    document = read("The mill is old.", scan_of("It has 41 staff."), [])
    assert (texts(document), document.unread_pages) == (["The mill is old."], [2])
    assert "book.pdf: page 2: scanned" in document.warnings[0] and "ocr extra" in document.warnings[0]


@pytest.mark.skipif(not ocr.available(), reason="needs the ocr extra")
def test_a_scan_is_read_by_ocr():
    document = read(scan_of("The firm has 41 staff."))
    assert (texts(document), document.unread_pages) == (["The firm has 41 staff."], [])


def test_pages_that_do_not_exist():
    with pytest.raises(InputError, match="choose from 1 to 1"):
        read("One page.", only=range(5, 9))


def test_threads():
    data = make_pdf(*(f"Mill {number} is old." for number in range(5)))
    with ThreadPoolExecutor(4) as pool:
        assert {
            len(document.blocks) for document in pool.map(lambda _: read_bytes(data, "a.pdf"), range(12))
        } == {5}
