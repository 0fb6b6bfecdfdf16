import pytest

from documents.builders import Text, make_pdf, make_raw_docx, run
from factcrew.documents import read_bytes, read_text
from factcrew.research.passages import passages_of


def references(block):
    return [(link.url, block.text[: link.end]) for link in block.references]


@pytest.mark.parametrize(
    ("format", "source", "label"),
    [
        ("markdown", "It is deep.[^well] It is dry.\n\n[^well]: See [the log](logs/well.md).", "well"),
        ("rst", "It is deep. [#well]_ It is dry.\n\n.. [#well] See `the log <logs/well.md>`_.", "well"),
        ("rst", "It is deep. [4]_ It is dry.\n\n.. [4] See `the log <logs/well.md>`_.", "4"),
        (
            "html",
            '<p>It is deep.<sup><a href="#fn">[4]</a></sup> It is dry.'
            '<p id="fn">See <a href="logs/well.md">the log</a>.',
            "4",
        ),
        (
            "html",
            '<p>It is deep.<sup>4</sup> It is dry.<p><sup>4</sup> See <a href="logs/well.md">the log</a>.',
            "4",
        ),
    ],
)
def test_a_mark_leads_to_its_note(format, source, label):
    document = read_text(source, "well", format)
    text, note = document.blocks
    assert references(text) == [("#" + label, "It is deep.")]
    assert (note.label, note.is_footnote) == (label, True)
    assert references(note) == [("logs/well.md", "See the log")]
    assert not any(excerpt.section for passage in passages_of(document) for excerpt in passage.excerpts)


def test_word_numbers_its_notes_in_order():
    body = f'<p>{run("It is deep.")}<r><footnoteReference w:id="7"/></r></p>'
    note = f'<footnote w:id="7"><p><hyperlink r:id="link">{run("The log")}</hyperlink></p></footnote>'
    text, note = read_bytes(make_raw_docx(body, note, "well.pdf"), "well.docx").blocks
    assert references(text) == [("#1", "It is deep.")]
    assert (note.label, note.is_footnote, references(note)) == ("1", True, [("well.pdf", "The log")])


def test_a_raised_list_of_numbers_cites_each():
    (block,) = read_text("It is deep<sup>1,3-5</sup> and [dry](#dry) [2].").blocks
    assert block.text == "It is deep and dry [2]."
    assert [link.url for link in block.references] == ["#1", "#3", "#4", "#5"]


def test_a_row_keeps_its_references():
    (row,) = read_text("|Well|Depth|\n|-|-|\n|Orm|40 m[^a]|").blocks
    assert references(row) == [("#a", "Orm | 40 m")]


def test_a_pdf_has_marks_and_links():
    page = [
        Text("The well is 4 m^2^ wide and very deep.^1^ The log says that it is dry in the summer."),
        Text("^1^ Measured by the county.", y=700, size=7),
    ]
    links = [("logs/well.md", (238, 690, 276, 702)), ("https://example.org/", (70, 690, 108, 702))]
    text, note = read_bytes(make_pdf(page, links=links), "well.pdf").blocks
    assert [(link.url, text.text[link.start : link.end]) for link in (*text.links, *text.references)] == [
        ("https://example.org/", "The well"),
        ("#1", ""),
        ("logs/well.md", "The log"),
    ]
    assert (references(text)[0][1], note.label) == ("The well is 4 m² wide and very deep.", "1")


def test_a_link_outranks_the_part_of_its_address_that_is_printed():
    links = [("https://example.org/wells", (70, 690, 250, 702))]
    (block,) = read_bytes(make_pdf([Text("https://example.org/we")], links=links), "well.pdf").blocks
    assert [link.url for link in block.links] == ["https://example.org/wells"]
