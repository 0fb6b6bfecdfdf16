import io
from zipfile import ZipFile

import openpyxl
import pytest
from openpyxl.styles import Font

from documents.builders import make_xlsx
from documents.views import rows, texts
from factcrew.documents import read_bytes, read_text
from factcrew.errors import InputError
from factcrew.quantities.figures import find_figures


@pytest.mark.parametrize(
    ("source", "last"),
    [
        ("Farm,Cows\nAsh,40\nElm,9\n\nBarn,Builder\nOak,Cy\nYew,Di", [("Barn", "Yew"), ("Builder", "Di")]),
        ("Farm,Cows\nAsh,40\nElm,9\n\nOak,sold\nYew,sold", [("Farm", "Yew"), ("Cows", "sold")]),
        ("Farm,Owner,,Barn,Bales\nAsh,Al,,Oak,12\nElm,Bo,,Yew,7", [("Barn", "Yew"), ("Bales", "7")]),
        (
            "Farm,Cows\nAsh,40\nElm,9\nFlocks\nHill,Ewes,Rams\nOak,12,3\nYew,7,4",
            [("Hill", "Yew"), ("Ewes", "7"), ("Rams", "4")],
        ),
    ],
)
def test_where_a_second_table_begins(source, last):
    assert rows(read_text(source, "farms.csv", "csv"))[-1] == last


@pytest.mark.parametrize(("gap", "value"), [([], 12), ([[]], "Cy")])
def test_a_bold_header_begins_a_second_table(gap, value):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["Farm", "Cows"], ["Ash", value], ["Elm", value], *gap, ["Barn", "Bales"], ["Oak", value]]:
        book.active.append(row)
    for cell in (*book.active[1], *book.active[4 + len(gap)]):
        cell.font = Font(bold=True)
    book.save(file)
    assert rows(read_bytes(file.getvalue(), "farms.xlsx"))[-1] == [("Barn", "Oak"), ("Bales", str(value))]


def test_header_cells_begin_a_second_table():
    source = "<table><tr><th>Farm<th>Cows<tr><td>Ash<td>40<tr><th>Barn<th>Bales<tr><td>Oak<td>12</table>"
    assert rows(read_text(source, "farms", "html"))[-1] == [("Barn", "Oak"), ("Bales", "12")]


@pytest.mark.parametrize(
    ("number_format", "shown", "value"),
    [
        ('[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "730.4K", "730,400"),
        ('$0.0,," M USD"', "$0.7 M USD", "$730,400 USD"),
        ("0.0,,\\ \\m\\l\\n", "0.7 mln", "730,400"),
        ('#,##0," tonnes"', "730 tonnes", "730.4 tonnes"),
        ("0,.0", "730.4", "730,400"),
    ],
)
def test_a_format_changes_the_quote_but_not_the_value(number_format, shown, value):
    book = make_xlsx({"Hay": [["Farm", "Sold"], ["Ash", (730400, number_format)]]})
    document = read_bytes(book, "farms.xlsx")
    assert (texts(document)[-1], rows(document)[0][1][1]) == (f"Ash | {shown}", value)


def test_a_figure_typed_as_text_follows_the_other_sheets_or_is_warned_of():
    herds = {"Herds": [["Farm", "Cows"], ["Ash", "2.310"]]}
    document = read_bytes(make_xlsx(herds | {"Land": [["Farm", "Area"], ["Ash", "8,5"]]}), "farms.xlsx")
    assert (rows(document)[0][1], document.warnings) == (("Cows", "2310"), [])
    assert read_bytes(make_xlsx(herds), "farms.xlsx").warnings[0].startswith('farms.xlsx:Herds:2: "2.310"')


def test_a_string_of_plain_text_and_runs_is_whole():
    file = io.BytesIO()
    cell = b'<c r="A2" t="inlineStr"><is><t>Ash</t><r><t>ford</t></r></is></c>'
    with (
        ZipFile(io.BytesIO(make_xlsx({"Herds": [["Farm", "Cows"], [1, 40]]}))) as old,
        ZipFile(file, "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'<c r="A2" t="n"><v>1</v></c>', cell))
    assert texts(read_bytes(file.getvalue(), "farms.xlsx"))[-1] == "Ashford | 40"


@pytest.mark.parametrize("ending", ["\n", "\r"])
def test_too_many_rows_are_refused_but_empty_ones_at_the_end_do_not_count(ending):
    with pytest.raises(InputError, match="limit of 2,000,000 cells"):
        read_text(f"7{ending}" * 2_000_001, "farms.csv", "csv")
    padded = f"Farm,Cows{ending}Ash,{ending}Elm,9{ending}" + f",{ending}" * 2_000_001
    assert texts(read_text(padded, "farms.csv", "csv")) == ["Ash |", "Elm | 9"]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("2½ hours", [2.5]),
        ("2 3⁄4 miles", [2.75]),
        ("a 3/4 mile walk", [0.75]),
        ("6 1/4%", [6.25]),
        ("a score of 3/4", [3, 4]),
    ],
)
def test_fractions_in_figures(text, values):
    assert [figure.value for figure in find_figures(text)] == values
