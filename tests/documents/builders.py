"""Builds small PDF, DOCX and XLSX files for tests. Each builder returns the file's bytes."""

import io
import textwrap
import zipfile
from typing import NamedTuple
from xml.sax.saxutils import escape

WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


class Text(NamedTuple):
    """A line at `x`, `y` points from a letter page's top left. What stands between two ^ is raised."""

    text: str
    x: float = 72
    y: float = 100
    size: float = 10
    font: str = "Helvetica"


def column(lines, x=72, y=100, **style):
    return [Text(line, x, y + 12 * index, **style) for index, line in enumerate(lines)]


def make_pdf(*pages, password=None, links=()):
    """A page is a list of Text, a picture, or a string of paragraphs, one a line, with "# " for a heading."""
    from reportlab.pdfgen.canvas import Canvas

    file = io.BytesIO()
    canvas = Canvas(file, pagesize=(612, 792), encrypt=password, invariant=True)
    for page in pages:
        if isinstance(page, str | list):
            for line in _typeset(page) if isinstance(page, str) else page:
                _draw(canvas, line)
        else:
            canvas.drawInlineImage(page, 0, 0, 612, 792)
        for url, box in links:
            canvas.linkURL(url, box)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def scan_of(page):
    """A picture of a page, for `make_pdf`."""
    import pypdfium2

    with pypdfium2.PdfDocument(make_pdf(page)) as pdf:
        return pdf[0].render(scale=2, grayscale=True).to_pil().copy()


def _typeset(page):
    y = 100
    for paragraph in filter(None, page.splitlines()):
        size = 16 if paragraph.startswith("# ") else 10
        for line in textwrap.wrap(paragraph.removeprefix("# "), 90):
            yield Text(line, 72, y, size)
            y += 1.2 * size
        y += 10


def _draw(canvas, line):
    pen = canvas.beginText(line.x, 792 - line.y)
    for index, piece in enumerate(line.text.split("^")):
        pen.setFont(line.font, line.size * (0.65 if index % 2 else 1))
        pen.setRise(line.size * 0.35 * (index % 2))
        pen.textOut(piece)
    canvas.drawText(pen)


def make_docx(*blocks):
    """A block is a paragraph ("# " for a heading, "- " for a list item) or a table as a list of rows."""
    import docx

    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Running head"
    for block in blocks:
        if not isinstance(block, str):
            table = document.add_table(0, len(block[0]))
            for row in block:
                for cell, text in zip(table.add_row().cells, row, strict=True):
                    cell.text = text
        elif block.startswith("#"):
            hashes, _, text = block.partition(" ")
            document.add_heading(text, len(hashes))
        else:
            document.add_paragraph(
                block.removeprefix("- "), "List Bullet" if block.startswith("- ") else None
            )
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def run(text):
    return f'<r><t xml:space="preserve">{escape(text)}</t></r>'


def make_raw_docx(body, footnotes="", url="https://example.org/"):
    """A DOCX file from WordprocessingML without prefixes. The relationship "link" leads to `url`."""
    names = f'xmlns="{WORD}" xmlns:w="{WORD}" xmlns:r="{RELATIONS}"'
    relations = (
        f'<Relationships><Relationship Id="link" Type="{RELATIONS}/hyperlink" Target="{url}"/>'
        f'<Relationship Id="notes" Type="{RELATIONS}/footnotes" Target="footnotes.xml"/></Relationships>'
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("word/document.xml", f"<document {names}><body>{body}</body></document>")
        package.writestr("word/footnotes.xml", f"<footnotes {names}>{footnotes}</footnotes>")
        package.writestr("word/_rels/document.xml.rels", relations)
        package.writestr("word/_rels/footnotes.xml.rels", relations)
    return file.getvalue()


def make_xlsx(sheets, merged=()):
    """`sheets` maps names to rows. A cell is a value, or a value and its number format."""
    import openpyxl

    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for number, row in enumerate(rows, 1):
            for place, cell in enumerate(row, 1):
                value, number_format = cell if isinstance(cell, tuple) else (cell, "General")
                sheet.cell(number, place, value).number_format = number_format
        for reference in merged:
            sheet.merge_cells(reference)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
