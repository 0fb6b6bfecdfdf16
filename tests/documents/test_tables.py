import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from documents.views import outline, rows, span_of, texts
from factcrew.documents import read_text


def html(*lines, before=""):
    """A table from lines of cells parted by "|"; "text*3" spans three columns."""

    def cell(text):
        text, _, span = text.partition("*")
        return f"<td colspan={span or 1}>{text}</td>"

    body = "".join(f"<tr>{''.join(map(cell, line.split('|')))}</tr>" for line in lines)
    return read_text(f"{before}<table>{body}</table>", "a.html", "html")


def markdown(head, *lines, before=""):
    rule = "|".join("-" * (head.count("|") + 1))
    return read_text(f"{before}\n\n" + "\n".join(f"|{line}|" for line in (head, rule, *lines)))


def body(document):
    return [block for block in document.blocks if block.kind == "row"]


def values(document):
    return [[text for _, text in row[1:]] for row in rows(document)]


def headers(document):
    return [header for header, _ in rows(document)[-1]]


def test_a_filing_row_keeps_everything_but_its_spacers():
    document = html(
        "|||||||",
        "|Six Months Ended*7",
        "|June 30,*7",
        "|2030*3||2031*3",
        "Freight|$|4,100|||$|4,650|",
        "Costs:|*7",
        "Fuel|(900*2|)||(1,020*2|)",
        "Total costs|(900*2|)||(1,020*2|)",
        "Margin|78*2|%||*3",
        before="<p>We carry grain. The following table shows our results (in millions):</p>",
    )
    assert [(row.section, row.text) for row in body(document)] == [
        ("", "Freight | $4,100 | $4,650"),
        ("Costs", "Fuel | (900) | (1,020)"),
        ("Costs", "Total costs | (900) | (1,020)"),
        ("", "Margin | 78% |"),
    ]
    assert headers(document) == ["", "Six Months Ended June 30, 2030", "Six Months Ended June 30, 2031"]
    assert values(document)[1::2] == [["-$900 million", "-$1,020 million"], ["78%", ""]]
    row = body(document)[0]
    assert (row.caption, row.note) == (
        "The following table shows our results (in millions):",
        "(in millions)",
    )
    assert span_of(document, "4,650").text == "4,650"


def test_a_column_of_units_is_not_a_sign():
    assert texts(markdown("Measure|Unit|2031", "Output|$|400", "Jobless|%|4.5"))[0] == "Output | $ | 400"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (("|2030||2031|", "Port|In|Out|In|Out", "Orm|1|5|3|4"), ["Port", "2030 In", "2030 Out", "2031 In", "2031 Out"]),
        (("Port|Depth|Quay", "|m|ft", "Orm|12|300"), ["Port", "Depth m", "Quay ft"]),
        (("(in thousands)||", "Port|2030|2031", "Orm|12|300"), ["Port", "2030", "2031"]),
        (("||", "Port|Depth|Quay", "Orm|12|300"), ["Port", "Depth", "Quay"]),
        (("Orm|12|300", "Tarn|9|140"), ["", "", ""]),
        (("Orm|1961", "Tarn|1974"), ["", ""]),
        (("Weight|88 g", "Price|$5", "Colour|red"), ["", ""]),
        (("Port|1961", "Tarn|74"), ["Port", "1961"]),
        (("Plan|3 months", "Saver|4%"), ["Plan", "3 months"]),
        (("Size|8|10|12", "Waist|61|66|71"), ["Size", "8", "10", "12"]),
        (("Copies|10|50", "Flyer|$4|$15"), ["Copies", "10", "50"]),
        (("|Orla|Vela", "Colour|Red|Blue", "Built|1990|2004", "Seats|4|6"), ["", "Orla", "Vela"]),
        (("|Orla|Vela", "Seats|4|6", "Built|1990|2004", "Deck|oak|teak", "Crew|2|3"), ["", "Orla", "Vela"]),
    ],
)  # fmt: skip
def test_the_layout_says_what_is_header(lines, expected):
    assert headers(markdown(*lines)) == expected


def test_a_new_header_starts_a_new_table_and_a_repeated_one_is_no_row():
    document = markdown("Port|Ships", "Orm|4", "Port|Ships", "Tarn|6", "Port|Cranes", "Orm|2")
    assert [(row.table, row.cells[1].header, row.text) for row in document.blocks] == [
        (0, "Ships", "Orm | 4"),
        (0, "Ships", "Tarn | 6"),
        (1, "Cranes", "Orm | 2"),
    ]


def test_a_new_period_keeps_the_names_of_its_columns():
    document = html("|May 2030*2", "|In|Out", "Orm|1|5", "|May 2031*2", "Orm|3|4")
    assert headers(document) == ["", "May 2031 In", "May 2031 Out"]


def test_a_header_alone_is_no_row():
    assert outline(markdown("Port|Ships")) == [("heading", "Port | Ships")]


def test_sections_nest_and_end_with_their_totals():
    document = markdown(
        "Item|2031",
        *(
            "Assets|",
            "Current:|",
            "Cash|10",
            "Bonds|20",
            "Total liquid funds|30",
            "Stock|7",
            "Total current|37",
        ),
        *("Land|50", "Total assets|87", "Debts|", "Loan|12", "Tax|5", "Total|104"),
    )
    assert [row.section for row in document.blocks] == [
        *["Assets > Current"] * 5,
        *["Assets"] * 2,
        *["Debts"] * 2,
        "",
    ]


def test_a_row_without_values_is_not_a_section():
    document = markdown("Port|Ships", "Orm|4", "Tarn|", "Vell|6")
    assert [(row.section, row.text) for row in document.blocks][1:] == [("", "Tarn |"), ("", "Vell | 6")]
    assert len(markdown("Option|Default", "host|", "port|80", "user|", "tries|3").blocks) == 4


def test_a_sentence_among_the_rows_stays_text():
    document = markdown("Port|Ships", "Orm|4", "The port closed in 1990.|", "Vell|6")
    assert outline(document)[1] == ("paragraph", "The port closed in 1990.")
    assert span_of(document, "The port closed").line == 6


@pytest.mark.parametrize(
    ("before", "value"),
    [
        ("(in thousands)", "1,200 thousand"),
        ("Results\n\n(Dollars in millions)\n\n(Unaudited)", "$1,200 million"),
        ("£'000", "£1,200 thousand"),
        ("EUR m", "€1,200 million"),
        ("All figures are in billions of yen.", "¥1,200 billion"),
        ("Sales by port, in millions of U.S. dollars:", "$1,200 million"),
        ("## Sales ($ millions)", "$1,200 million"),
        ("Amounts are in millions of Swiss francs.", "1,200 million"),
        ("SEK m", "1,200 million"),
        ("Millions of fans", "1,200"),
        ("Its admirers are counted in millions.", "1,200"),
        ("Sold in millions of homes", "1,200"),
        ("Sales passed $5 million:", "1,200"),
        ("(in thousands)\n\n## Ports", "1,200"),
    ],
)
def test_a_note_gives_the_scale(before, value):
    assert values(markdown("Port|Sales", "Orm|1,200", before=before)) == [[value]]


@pytest.mark.parametrize(
    ("before", "caption"),
    [("Ships by port", "Ships by port"), ("Updated 3 May 2031", ""), ("The ports are busy.", "")],
)
def test_a_title_before_the_table_is_its_caption(before, caption):
    assert markdown("Port|Ships", "Orm|4", before=before).blocks[-1].caption == caption


def test_the_scale_spares_what_it_may_not_cover():
    document = markdown(
        "Item|2031",
        *("Sales|$1,200", "Share capital|300", "Dividend per share|2", "Diluted|1.25", "Growth|4%"),
        *("Founded|1987", "Stores|45", "Employees|800", "Loss|(30)"),
        before="(in millions, except stores and per share amounts)",
    )
    assert [value for (value,) in values(document)] == [
        *("$1,200 million", "$300 million", "2", "1.25", "4%", "1987", "45", "800", "-$30 million")
    ]


def test_a_scale_in_the_header_holds_for_its_column():
    document = markdown("|Sales|Margin", "|£m|%", "Orm|12|30")
    assert rows(document)[0][1:] == [("Sales", "£12 million"), ("Margin %", "30")]


def test_a_bracketed_year_or_mark_is_not_negative():
    assert values(markdown("Port|Since|See", "Orm|(1990)|(1)", "Tarn|(2001)|(2)"))[0] == ["(1990)", "(1)"]


CELLS = st.sampled_from(
    [
        "WORD",
        "WORD",
        "WORD:",
        "NUMBER",
        "NUMBER",
        "(NUMBER)",
        "",
        "",
        "$",
        "%",
        ")",
        "2031",
        "Total",
        "£m",
        "—",
    ]
)
SPANS = st.sampled_from([1, 1, 1, 1, 2, 3])


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(st.lists(st.lists(st.tuples(CELLS, SPANS, SPANS), max_size=6), min_size=1, max_size=7))
def test_any_grid_keeps_its_figures_in_order_and_in_place(grid):
    count = iter(range(70_001, 99_999, 7))
    source = re.sub(
        "WORD|NUMBER",
        lambda match: f"q{next(count)}z" if match[0] == "WORD" else str(next(count)),
        "<table>"
        + "".join(
            "<tr>" + "".join(f"<td colspan={wide} rowspan={tall}>{text}</td>" for text, wide, tall in row)
            for row in grid
        ),
    )
    document = read_text(source, "a.html", "html")
    starts, around = [], ""
    for block in document.blocks:
        shown = [block.text[cell.start : cell.end] for cell in block.cells]
        assert not shown or block.text == " ".join(" | ".join(shown).split())
        around += " ".join([block.caption, block.section, *(cell.header for cell in block.cells)])
        for token in re.finditer(r"\d{5}", block.text):
            if token.start() not in block.origin.added():
                span = document.span(block, *token.span())
                assert span.text == token[0]
                starts.append(span.start)
    assert starts == sorted(set(starts))
    for figure in re.finditer(r"(?<!q)\d{5}", source):
        assert figure.start() in starts or figure[0] in around


def test_a_scale_note_may_stand_under_its_table():
    table = "|Site|Visits|\n|-|-|\n|Mill|640|\n|Quay|95|\n\n"
    below = read_text(f"{table}Note: figures are in thousands.\n\nThe mill is busy.").blocks[0]
    between = read_text(f"{table}(in thousands)\n\n{table}").blocks
    assert [row.cells[1].text for row in (below, between[0], between[-1])] == [
        "640 thousand",
        "640",
        "95 thousand",
    ]
