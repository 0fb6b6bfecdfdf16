import pytest

from documents.views import links, locate, outline, rows, span_of, texts
from factcrew.documents import read_text


def read(source):
    return read_text(source, "page.html", "html")


def test_furniture_gives_no_blocks():
    document = read(
        "<head><title>Rates</title><style>p{}</style><body><nav>Home</nav><!-- x --><script>a<b</script>"
        '<div class="cookie-banner">Hello</div><p hidden>No</p><p style="display: none">No</p>'
        "<div>Loose text<p>One<p>Two</div>tail<ul><li>A<li>B</ul><footer>Legal</footer>"
    )
    assert document.title == "Rates"
    assert texts(document) == ["Loose text", "One", "Two", "tail", "A", "B"]
    assert document.blocks[-1].kind == "item"


def test_an_article_about_cookies_is_kept():
    assert texts(read('<div id="cookies">A cookie holds 4 kB.</div>')) == ["A cookie holds 4 kB."]


def test_span_and_quote():
    document = read("<h1>T</h1>\r\n<p>😀 <b>AT&amp;T</b> calls\r\n <code>f()</code>.</p>")
    span = span_of(document, "AT&T calls `f()`")
    assert (span.text, span.line, span.column) == ("<b>AT&amp;T</b> calls\r\n <code>f()</code>", 2, 6)
    assert document.quote(*locate(document, "AT&T calls `f()`.")) == "AT&T calls f()."


@pytest.mark.parametrize(
    ("head", "date"),
    [
        ('<meta property="article:published_time" content="2026-02-17T09:00:00Z">', "2026-02-17"),
        ('<meta name="date" content="March 2026">', "2026-03"),
        ('<meta name="date" content="01/02/2026">', None),
        (
            '<script type="application/ld+json">{"@graph":[{"datePublished":"2025-01-02"}]}</script>',
            "2025-01-02",
        ),
    ],
)
def test_dates(head, date):
    assert read(head + "<p>Text</p>").date == date


def test_merged_cells_and_stacked_headers():
    document = read(
        "<table><caption>Fees</caption><tr><th rowspan=2>Plan<th colspan=2>Wire<tr><th>In<th>Out"
        "<tr><td rowspan=2>Basic<td>$1<td>$2<tr><td>$3<td>$4</table>"
    )
    assert rows(document)[1] == [("Plan", "Basic"), ("Wire In", "$3"), ("Wire Out", "$4")]
    assert document.blocks[1].caption == "Fees"
    assert span_of(document, "Basic | $3 | $4").text == "$3<td>$4"


def test_row_headers():
    document = read("<table><tr><th>Colour<td>Red<tr><th>Weight<td>88 g</table>")
    assert rows(document) == [[("", "Colour"), ("", "Red")], [("", "Weight"), ("", "88 g")]]


def test_a_layout_table_keeps_its_text():
    assert texts(read("<table><tr><td>Left<td><h2>Head</h2>Right</table>")) == ["Left", "Head", "Right"]


def test_definitions_and_listings():
    document = read("<dl><dt>APY<dd>The yearly yield.</dl><pre>a &lt; b\n  c</pre>")
    assert outline(document) == [("item", "APY: The yearly yield."), ("code", "a < b\n  c")]


def test_footnote_marks_and_exponents():
    document = read(
        '<p>120<sup><a href="#n">3</a></sup> rooms of 9 m<sup>2</sup>.<p id=n><a href="https://a.org">Plan</a>'
    )
    assert texts(document)[0] == "120 rooms of 9 m²."
    assert links(document)[0] == ("120", "https://a.org")


def test_angle_brackets_that_open_no_tag():
    assert texts(read("<p>If a <b and c < d &amp; e.")) == ["If a <b and c < d & e."]
