import io
import random
import re

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from documents.builders import Text, make_docx, make_pdf, make_raw_docx, run
from documents.views import outline, span_of, texts
from factcrew.documents import read_bytes, read_text
from factcrew.research.passages import passages_of


def left_out(document):
    return [(span.text, reason) for span, reason in document.left_out]


def evidence(document):
    return [(p.headings, excerpt.text) for p in passages_of(document) for excerpt in p.excerpts]


def styled(text, style):
    return f"<r><rPr>{style}</rPr><t>{text}</t></r>"


@pytest.mark.parametrize(
    ("format", "source"),
    [
        ("markdown", "Entry is ~~R&amp;B 9~~ 7."),
        ("markdown", "Entry is <del>R&amp;B 9</del> 7."),
        ("markdown", 'Entry is <span style="text-decoration: line-through">R&amp;B 9</span> 7.'),
        ("rst", "Entry is :strike:`R&B 9` 7."),
        ("html", '<p>Entry is <span class="line-through">R&amp;B 9</span> 7.'),
        ("html", "<p>Entry is <s>R&amp;B 9</s> 7."),
        ("html", '<p>Entry is <span style="text-decoration:underline line-through">R&amp;B 9</span> 7.'),
        (
            "html",
            '<style>.c1{text-decoration:line-through}</style><p>Entry is <b class="c1">R&amp;B 9</b> 7.',
        ),
    ],
)
def test_struck_out_text(format, source):
    document = read_text(source, "zoo", format)
    assert (texts(document), left_out(document)) == (["Entry is 7."], [("R&B 9", "struck out")])
    span = document.left_out[0][0]
    assert span.line == 1 and "B 9" in source[span.start : span.end]


def test_struck_out_paragraphs():
    document = read_text("<del>\n\nEntry is 9.\n\n</del>\n\nEntry is 7.")
    assert (texts(document), left_out(document)) == (["Entry is 7."], [("Entry is 9.", "struck out")])


def test_struck_out_text_in_a_pdf():
    from reportlab.platypus import Paragraph, SimpleDocTemplate

    file = io.BytesIO()
    words = "<u>Entry</u> is <strike>about $9</strike> $7 or $<strike>14</strike>16."
    SimpleDocTemplate(file).build([Paragraph(words)])
    document = read_bytes(file.getvalue(), "zoo.pdf")
    assert (texts(document), left_out(document)) == (
        ["Entry is $7 or $16."],
        [("about $9", "struck out"), ("14", "struck out")],
    )


def test_struck_out_text_in_word():
    body = f"<p>{run('Entry is ')}{styled('1', '<strike/>')}{styled('9', '<dstrike/>')}{run('7.')}</p>"
    document = read_bytes(make_raw_docx(body), "zoo.docx")
    assert (texts(document), left_out(document)) == (["Entry is 7."], [("19", "struck out")])


def test_struck_out_text_in_a_workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Ticket", "Price"])
    book.active.append(["Adult", CellRichText(TextBlock(InlineFont(strike=True), "9"), "7")])
    book.active.append(["Child", 4])
    for cell in book.active[3]:
        cell.font = Font(strike=True)
    book.save(file)
    document = read_bytes(file.getvalue(), "zoo.xlsx")
    assert texts(document)[1:] == ["Adult | 7"]
    assert left_out(document) == [(text, "struck out") for text in ("9", "Child", "4")]


@pytest.mark.parametrize("box", ['div class="newsletter"', 'div id="menu"', 'aside class="sidebar"', "menu"])
def test_a_box_is_read_in_a_draft_but_is_no_evidence(box):
    source = f"<h2>Zoo</h2><{box}><h2>News</h2><p>It has 9 owls.</p></{box.split()[0]}><p>It is old."
    document = read_text(source, "zoo", "html")
    assert (texts(document), left_out(document)) == (["Zoo", "News", "It has 9 owls.", "It is old."], [])
    assert evidence(document) == [(["Zoo"], "It is old.")]


def test_furniture_is_accounted_for():
    source = (
        '<ul class="menu"><li><a href="/">Home</a></ul><p>Open.<p hidden>No</p><footer>Since 1901</footer>'
    )
    assert [text for text, _ in left_out(read_text(source, "zoo", "html"))] == ["Home", "Since 1901"]
    assert left_out(read_bytes(make_docx("Open."), "zoo.docx")) == [
        ("Running head", "a page header or footer")
    ]
    pages = [[Text("Zoo guide", y=30), Text(f"It has {count} owls.", y=300)] for count in (7, 9)]
    assert left_out(read_bytes(make_pdf(*pages), "zoo.pdf")) == [("Zoo guide", "a running head or foot")]


def test_every_visible_word_of_a_page_is_read_or_left_out():
    chance = random.Random(5)
    tags = ["p", "nav", "s", "li", "dl", "dt", "dd", "table", "tr", "td", "sup", "button", "h2", "pre"]
    tags += ['div class="menu"', 'span class="newsletter"', 'a href="x"']
    for _ in range(300):
        pieces = (f"<{chance.choice(['', '', '/'])}{chance.choice(tags)}> w{n}x " for n in range(10))
        source = "".join(pieces)
        document = read_text(source, "zoo", "html")
        found = repr((document.blocks, document.left_out)).translate(
            str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
        )
        assert set(re.findall(r"w\dx", source)) == set(re.findall(r"w\dx", found)), source


@pytest.mark.parametrize(
    ("format", "source"),
    [
        ("html", "<table><caption>Owls rose by 9%</caption><tr><th>Kind<th>Count<tr><td>Barn<td>4</table>"),
        ("rst", ".. list-table:: Owls rose by 9%\n\n   * - Barn\n     - 4\n"),
    ],
)
def test_a_caption_is_a_paragraph(format, source):
    document = read_text(source, "zoo", format)
    assert outline(document) == [("paragraph", "Owls rose by 9%"), ("row", "Barn | 4")]
    assert span_of(document, "9%").text == "9%"
    assert evidence(document) == [(["Owls rose by 9%"], "Barn | 4")]


@pytest.mark.parametrize(
    "source",
    [
        "| Good news |\n|-|\n| It has 9 owls. |",
        '!!! note "Good news"\n\n    It has 9 owls.',
        '??? note "Good news"\n    It has 9 owls.',
        "```{note} Good news\nIt has 9 owls.\n```",
        ":::tip Good news\nIt has 9 owls.\n\n:::",
    ],
)
def test_boxed_markdown_is_prose(source):
    document = read_text(source)
    assert outline(document) == [("paragraph", "Good news"), ("paragraph", "It has 9 owls.")]
    assert [span_of(document, words).text for words in ("Good news", "9 owls")] == ["Good news", "9 owls"]


@pytest.mark.parametrize("ending", ["", "\n"])
def test_text_after_an_unclosed_fence_is_prose(ending):
    document = read_text("```\nfeed()\n```\n\n~~~sh\n\nIt has 9 owls." + ending, "zoo.md")
    assert outline(document) == [("code", "feed()"), ("paragraph", "It has 9 owls.")]
    assert document.warnings[0].startswith("zoo.md:5: a code fence is never closed")


def test_a_later_fence_does_not_close_an_unclosed_one():
    document = read_text("```\n\nIt has 9 owls.\n\n```py\nfeed()\n```\n")
    assert outline(document) == [("paragraph", "It has 9 owls."), ("code", "feed()")]


def test_a_frame_in_plain_text_holds_prose():
    document = read_text(
        "+---------------+\n| It has 9 owls |\n| and a hawk.   |\n+---------------+", "z", "text"
    )
    assert (texts(document), span_of(document, "hawk").column) == (["It has 9 owls and a hawk."], 9)


@pytest.mark.parametrize("format", ["html", "markdown"])
@pytest.mark.parametrize(
    ("source", "read"),
    [
        ("It is $1,207<sup>95</sup> now.", "It is $1,207.95 now."),
        ("It is €7<sup>.95</sup> now.", "It is €7.95 now."),
        ("It is 7<sup>95</sup> € now.", "It is 7.95 € now."),
        ("It is 2<sup>3</sup>&frasl;<sub>4</sub> miles.", "It is 2 3⁄4 miles."),
        ("It is <sup>3</sup>/<sub>4</sub> full.", "It is 3/4 full."),
        ("It is 2<sup>3</sup>/4 or 2<sup>1/2</sup> miles.", "It is 2 3/4 or 2 1/2 miles."),
        ("It is USD 7.<sup>95</sup> now.", "It is USD 7.95 now."),
        ("It is new<sup>11</sup> at $7<sup>12</sup> each.", "It is new at $7 each."),
        ("It opened in 1901<sup>12</sup> at $7.50<sup>13</sup>.", "It opened in 1901 at $7.50."),
    ],
)
def test_raised_text(format, source, read):
    assert texts(read_text(source, "zoo", format)) == [read]


def test_raised_text_in_word():
    up, down = '<vertAlign w:val="superscript"/>', '<vertAlign w:val="subscript"/>'
    body = run("$7") + styled("95", up) + run(" for 2") + styled("3", up) + run("/") + styled("4", down)
    assert texts(read_bytes(make_raw_docx(f"<p>{body}</p>"), "zoo.docx")) == ["$7.95 for 2 3/4"]


def test_the_mark_of_a_note_is_not_cents():
    page = [
        Text("A ticket is $7^12^ and a map is $2^50^ at the gate."),
        Text("^12^ For adults.", y=700, size=7),
    ]
    markup = (
        "<p>A ticket is $7<sup>12</sup> and a map is $2<sup>50</sup> at the gate.<p><sup>12</sup> For adults."
    )
    for document in read_bytes(make_pdf(page), "zoo.pdf"), read_text(markup, "zoo", "html"):
        assert texts(document)[0] == "A ticket is $7 and a map is $2.50 at the gate."
