"""PDF: rebuilds paragraphs, headings and tables from where the words stand on each page."""

from factcrew.documents.pdf.reader import read

__all__ = ["read"]
