import io

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from reportlab.graphics.charts.barcharts import VerticalBarChart
from reportlab.graphics.shapes import Drawing
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from documents.builders import Text, make_pdf
from documents.views import rows, span_of, texts
from factcrew.documents import read_bytes

STYLES = getSampleStyleSheet()
ALL = ((0, 0), (-1, -1))
GRID = ("GRID", *ALL, 0.5, "black")
FEES = [
    ["Quay", "Berths", "Fee", "Dues", "Tax"],
    ["North", "12", "40", "3", "1"],
    ["South", "7", "55", "4", "2"],
]


def prose(text, style="Normal"):
    return Paragraph(text, STYLES[style])


def read(*flowables):
    file = io.BytesIO()
    SimpleDocTemplate(file, invariant=True).build(list(flowables))
    return read_bytes(file.getvalue(), "tables.pdf")


def under_header(grid):
    return [list(zip(grid[0], row, strict=True)) for row in grid[1:]]


@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
def test_wrapped_cells(align):
    grid = [
        ["Name of the quay", "Use", "Fee"],
        ["North Quay by the Old Customs House", "Grain barges and the Sunday ferry to Holm", "40"],
        ["South", "Closed in winter. Pilots only.", "55"],
    ]
    table = Table(
        [[prose(cell) for cell in row] for row in grid], [70, 80, 40], style=[GRID, ("VALIGN", *ALL, align)]
    )
    document = read(prose("Quays", "Heading1"), prose("There are two."), table, prose("Both are old."))
    assert rows(document) == under_header(grid)
    assert [block.kind for block in document.blocks] == ["heading", "paragraph", "row", "row", "paragraph"]


def test_merged_cells_and_a_title():
    grid = [
        ["Harbour traffic", "", "", ""],
        ["Port", "Quay", "Ships", ""],
        ["", "", "In", "Out"],
        ["Holm", "North", "12", "11"],
        ["", "South", "7", "9"],
    ]
    spans = [((0, 0), (3, 0)), ((0, 1), (0, 2)), ((1, 1), (1, 2)), ((2, 1), (3, 1)), ((0, 3), (0, 4))]
    document = read(
        Table(grid, style=[GRID, ("VALIGN", *ALL, "MIDDLE"), *(("SPAN", *span) for span in spans)])
    )
    assert rows(document)[1] == [("Port", "Holm"), ("Quay", "South"), ("Ships In", "7"), ("Ships Out", "9")]
    assert document.blocks[0].text == document.blocks[1].caption == "Harbour traffic"


@pytest.mark.parametrize(
    "style",
    [
        [("BOX", *ALL, 0.5, "black"), ("LINEAFTER", *ALL, 0.5, "black")],
        [
            ("BOX", *ALL, 0.5, "black"),
            ("LINEAFTER", *ALL, 0.5, "black"),
            ("LINEBELOW", (0, 0), (-1, 0), 1, "black"),
        ],
        [("INNERGRID", *ALL, 0.5, "black")],
        [
            ("INNERGRID", *ALL, 0.5, "black"),
            ("LINEABOVE", *ALL, 0.5, "black"),
            ("LINEBELOW", *ALL, 0.5, "black"),
        ],
        [("GRID", (0, 1), (-1, -1), 0.5, "black")],
        [("LINEBELOW", *ALL, 0.5, "black"), ("ROWBACKGROUNDS", *ALL, ["white", "lightblue"])],
    ],
)
def test_some_of_the_rules(style):
    assert rows(read(Table(FEES, 60, style=style))) == under_header(FEES)


@pytest.mark.parametrize("repeat", [0, 1])
def test_a_table_of_words_runs_over_the_page(repeat):
    grid = [["Barge", "Cargo"], *([f"Barge {chr(65 + at % 26)}{at}", "Corn"] for at in range(50))]
    document = read(Table(grid, [90, 60], style=[GRID], repeatRows=repeat))
    assert rows(document) == under_header(grid)
    assert span_of(document, "X49").page == 2


def test_a_box_and_a_chart_are_not_tables():
    chart, drawing = VerticalBarChart(), Drawing(300, 150)
    chart.data, chart.barLabelFormat = [(3, 5, 8, 6)], "%d"
    chart.valueAxis.visibleGrid = chart.categoryAxis.visibleGrid = True
    drawing.add(chart)
    document = read(Table([[prose("Mind the tide.")], [prose("It is fast.")]], style=[GRID]), drawing)
    assert texts(document)[:2] == ["Mind the tide.", "It is fast."]
    assert not rows(document)


def test_a_statement_with_a_header_of_several_lines():
    def line(y, label, *figures):
        return [
            Text(label, 72, y),
            *(Text(f, 330 + 70 * at - 5.56 * len(f), y) for at, f in enumerate(figures)),
        ]

    page = [
        *(Text("Three months ended", 300, 100), Text("Nine months ended", 442, 100)),
        *(Text("June 30,", 326, 112), Text("June 30,", 466, 112)),
        *line(126, "", "2022", "2021", "2022", "2021")[1:],
        *line(142, "Tolls", "1204", "980", "3310", "2875"),
        *(Text("$", 286 + 70 * at, 142) for at in range(4)),
        *line(156, "Rents", "77", "75", "231", "219"),
    ]
    assert rows(read_bytes(make_pdf(page), "a.pdf"))[1] == [
        ("", "Rents"),
        ("Three months ended June 30, 2022", "77"),
        ("Three months ended June 30, 2021", "75"),
        ("Nine months ended June 30, 2022", "231"),
        ("Nine months ended June 30, 2021", "219"),
    ]


@seed(3)
@settings(max_examples=20, deadline=None, database=None)
@given(
    st.lists(st.lists(st.integers(0, 999_999), min_size=3, max_size=3), min_size=2, max_size=9),
    st.integers(1, 5),
)
def test_a_dense_table_with_a_rule_every_few_rows(figures, every):
    grid = [
        ["Quay", "In", "Out", "Held"],
        *([f"Q{at}", *(f"{n:,}" for n in row)] for at, row in enumerate(figures)),
    ]
    style = [
        ("BOX", *ALL, 0.3, "black"),
        ("LINEAFTER", *ALL, 0.3, "black"),
        ("FONT", *ALL, "Helvetica", 6, 7),
    ]
    style += [(f"{side}PADDING", *ALL, 1) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")]
    style += [("LINEBELOW", (0, at), (-1, at), 0.3, "black") for at in range(0, len(grid), every)]
    assert rows(read(Table(grid, style=style))) == under_header(grid)


def test_figures_of_two_cells_printed_as_one_spaced_word():
    file = io.BytesIO()
    canvas = Canvas(file)
    canvas.grid([70, 130, 190, 250], [700, 685, 670])
    for x, y, text in [(75, 690, "Quay"), (135, 690, "In"), (195, 690, "Out"), (75, 675, "North")]:
        canvas.drawString(x, y, text)
    canvas.drawString(135, 675, "37", charSpace=54)
    canvas.save()
    assert rows(read_bytes(file.getvalue(), "a.pdf")) == [[("Quay", "North"), ("In", "3"), ("Out", "7")]]
