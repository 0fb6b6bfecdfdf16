"""Typesets book.pdf and reference.pdf, a small textbook with two errors and the work that it draws on.

uv run examples/textbook/make.py
"""

from pathlib import Path

from reportlab.lib.pagesizes import A5
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

BOOK = {
    "Chapter 1: The Orvel River": [
        "The Orvel River is 120<super>3</super> kilometres long. It rises on Mount Carrow.",
        "Its deepest pool is 31 metres deep. Would you dare to swim there?",
    ],
    "Chapter 2: Lake Senna": [
        "Lake Senna was first mapped in 1874. The lowest temperature ever recorded there is -18 °C.",
        "Draw a map of a lake that you know.",
    ],
}
REFERENCE = {
    "The Orvel River": [
        "From its source on Mount Carrow to the sea, the Orvel runs for 120 km.",
        "Soundings put the deepest pool of the river at 13 m.",
    ],
    "Lake Senna": [
        "Surveyors first mapped the lake in 1847.",
        "The coldest reading ever taken at the lake is -18 °C.",
    ],
}


def typeset(path: Path, title: str, chapters: dict[str, list[str]], first_page: int) -> None:
    def running_head(canvas: Canvas, document: SimpleDocTemplate) -> None:
        canvas.setFont("Helvetica", 8)
        canvas.drawString(72, A5[1] - 36, title)
        canvas.drawCentredString(A5[0] / 2, 36, str(first_page + document.page - 1))

    styles = getSampleStyleSheet()
    story = []
    for heading, paragraphs in chapters.items():
        story += [
            Paragraph(heading, styles["Heading1"]),
            *(Paragraph(text, styles["BodyText"]) for text in paragraphs),
            PageBreak(),
        ]
    SimpleDocTemplate(str(path), pagesize=A5, title=title, invariant=True).build(
        story, running_head, running_head
    )


if __name__ == "__main__":
    typeset(Path(__file__).with_name("book.pdf"), "Waters of the North", BOOK, first_page=11)
    typeset(Path(__file__).with_name("reference.pdf"), "Northern Gazetteer", REFERENCE, first_page=1)
