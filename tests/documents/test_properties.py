import re
from contextlib import suppress
from functools import cache

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from documents.builders import make_pdf, make_raw_docx, make_xlsx, run
from factcrew.documents import read_bytes, read_text, split_sentences
from factcrew.errors import InputError

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)

COMMON = [
    "WORD",
    "WORD",
    "WORD",
    " ",
    " ",
    "\n",
    "\r\n",
    "\n\n",
    "\t",
    "😀",
    "\xa0",
    "\xad",
    ".",
    "|",
    "- ",
    "\r",
]
MARKUP = {
    "markdown": "*,**,`,[,](u),],[^1],[^1]: ,> ,# ,1. ,&amp;,\\,<b>,</b>,<div>,|-|-|\n,```,![,~~,<,>,    ",
    "html": "<p>,</p>,<b>,</b>,<table>,<tr>,<td>,<th>,<td rowspan=2>,<li>,<dl>,<dt>,<dd>,<code>,</code>,"
    "<h1>,<br>,<pre>,&amp;,&,<,<!--,-->,<![,<sup>",
    "text": "1. ,====,# ,•",
    "csv": '",;,;,4.5,sep=',
    "rst": "*,**,``,`,`_,::,.. ,.. note:: ,:a:,=====,\\,  ,[1]_",
}


@st.composite
def sources(draw, format):
    """Markup at random around words that each occur once."""
    pieces = draw(st.lists(st.sampled_from(COMMON + MARKUP[format].split(",")), min_size=5, max_size=40))
    return "".join(f"q{index}z" if piece == "WORD" else piece for index, piece in enumerate(pieces))


def assert_words_are_located(source, format):
    try:
        document = read_text(source, "a", format)
    except InputError as error:
        assert "corrupt" not in str(error)
        return
    assert document.text == source
    for block in document.blocks:
        whole = document.span(block, 0, len(block.text))
        assert whole.text == source[whole.start : whole.end]
        if block.kind == "code":
            continue
        assert block.text == " ".join(block.text.split())
        added = block.origin.added()
        for word in re.finditer(r"q\d+z", block.text):
            if word.start() not in added:
                span = document.span(block, *word.span())
                lines = re.split(r"\r\n?|\n", source[: span.start])
                assert (span.text, span.line, span.column) == (word[0], len(lines), len(lines[-1]) + 1)


@pytest.mark.parametrize("format", MARKUP)
@seeded
@given(data=st.data())
def test_spans_slice_exactly(format, data):
    assert_words_are_located(data.draw(sources(format)), format)


@seeded
@given(st.binary(max_size=200) | st.text().map(str.encode))
def test_any_bytes_give_a_document_or_an_input_error(data):
    for suffix in ("md", "txt", "html", "rst", "csv", "jsonl", "pdf", "docx", "xlsx"):
        with suppress(InputError):
            read_bytes(data, f"a.{suffix}")


@cache
def sample(suffix):
    if suffix == "pdf":
        return make_pdf("# Mills\nThe mill is old.")
    return make_raw_docx(f"<p>{run('Old.')}</p>") if suffix == "docx" else make_xlsx({"A": [["a"], [1]]})


@pytest.mark.parametrize("suffix", ["pdf", "docx", "xlsx"])
@seeded
@given(st.lists(st.tuples(st.integers(0, 10_000), st.integers(0, 255)), min_size=1, max_size=4))
def test_damaged_files_give_a_document_or_an_input_error(suffix, changes):
    data = bytearray(sample(suffix))
    for at, byte in changes:
        data[at % len(data)] = byte
    with suppress(InputError):
        read_bytes(bytes(data), f"a.{suffix}")


@seeded
@given(st.text(st.sampled_from('Aa5. \n`"(😀?é')))
def test_sentences_cover_the_text_in_order(text):
    sentences = [text[start:end] for start, end in split_sentences(text)]
    assert all(sentence and sentence == sentence.strip() for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())
