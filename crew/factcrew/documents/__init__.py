"""Reads drafts and sources into blocks of plain text that know their place in the file."""

from factcrew.documents.decoding import decode
from factcrew.documents.delimited import Row, Table, read_rows
from factcrew.documents.model import Block, BlockKind, Cell, Document, Link
from factcrew.documents.reading import DRAFT_SUFFIXES, SOURCE_SUFFIXES, read_bytes, read_document, read_text
from factcrew.documents.sentences import sentences_of, split_sentences

__all__ = [
    "DRAFT_SUFFIXES",
    "SOURCE_SUFFIXES",
    "Block",
    "BlockKind",
    "Cell",
    "Document",
    "Link",
    "Row",
    "Table",
    "decode",
    "read_bytes",
    "read_document",
    "read_rows",
    "read_text",
    "sentences_of",
    "split_sentences",
]
