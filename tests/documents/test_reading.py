import subprocess
import sys

import pytest

from documents.builders import make_docx, make_pdf, make_raw_docx, run
from documents.views import texts
from factcrew.documents import decode, limits, read_bytes, read_document
from factcrew.errors import InputError

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings(encoding):
    text = "The café’s fee is €5.\r\nIt was £4.\r\n"
    assert decode(text.encode(encoding), "a.txt") == text


@pytest.mark.parametrize(
    ("name", "format"), [("A.MD", "markdown"), ("a.log", "text"), ("a.TSV", "csv"), ("a.htm", "html")]
)
def test_the_suffix_gives_the_format(tmp_path, name, format):
    (tmp_path / name).write_text("a\tb\n1\t2\n")
    document = read_document(tmp_path / name, name="shown")
    assert (document.name, document.format) == ("shown", format)


def test_content_outranks_the_suffix():
    assert texts(read_bytes(make_pdf("It is a PDF."), "a.txt")) == ["It is a PDF."]


@pytest.mark.parametrize(
    ("name", "build", "cause"),
    [
        ("a.md", lambda: b"", "empty"),
        ("a.md", lambda: b"\xef\xbb\xbf \r\n", "empty"),
        ("a.docx", make_docx, "empty"),
        ("a.pdf", lambda: make_pdf([]), "empty"),
        ("a.md", lambda: bytes(range(256)), "binary"),
        ("a.pdf", lambda: make_pdf("Text.")[:300], "corrupt"),
        ("a.docx", lambda: make_raw_docx("<p>"), "corrupt"),
        ("a.xlsx", lambda: b"a,b", "corrupt"),
        ("a.pdf", lambda: make_pdf("Text.", password="word"), "encrypted"),
        ("a.docx", lambda: OLE + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
        ("a.doc", lambda: OLE, "save it as .docx"),
        ("a.jsonl", lambda: b"[1]\n", "no line holds a record"),
        ("a.html", lambda: b"<div>" * 300, "nested too deeply"),
        ("a.md", lambda: b"> " * 300 + b"x", "nested too deeply"),
        ("a.docx", lambda: make_raw_docx("<sdt>" * 300 + "</sdt>" * 300), "nested too deeply"),
    ],
)
def test_bad_input_names_the_file_and_the_cause(name, build, cause):
    with pytest.raises(InputError, match=f"^{name}:.*{cause}"):
        read_bytes(build(), name)


def test_bad_paths(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_document(tmp_path / "missing.md")
    with pytest.raises(InputError, match="folder"):
        read_document(tmp_path)


@pytest.mark.parametrize(
    ("limit", "name", "build"),
    [
        ("MAX_FILE_BYTES", "a.pdf", lambda: make_pdf("Text.")),
        ("MAX_MARKUP_BYTES", "a.md", lambda: b"Text."),
        ("MAX_PAGES", "a.pdf", lambda: make_pdf("One.", "Two.")),
        ("MAX_UNPACKED_BYTES", "a.docx", lambda: make_raw_docx(f"<p>{run('Text.')}</p>")),
        ("MAX_CELLS", "a.csv", lambda: b"a,b\n1,2\n"),
    ],
)
def test_limits(monkeypatch, limit, name, build):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(InputError, match="over the limit"):
        read_bytes(build(), name)


def test_importing_loads_no_parser():
    parsers = {"markdown_it", "pypdfium2", "lxml", "openpyxl", "docutils", "rapidocr"}
    code = f"import sys, factcrew.documents; assert not {parsers} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
