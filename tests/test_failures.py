"""Damaged inputs and caches, full disks, odd names and encodings, and edits that must leave markup alone."""

from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factcrew.documents.editing import apply_edits, changes_only_visible_words, visible_places
from factcrew.errors import InputError
from factcrew.handoff import DraftClaim
from factcrew.judging.fixes import suggested_text
from factcrew.research.source_index import SourceIndex
from factcrew.runtime import Runtime
from factcrew.schema import REPORT_MARK, Span


def dead_page(url):
    raise InputError(f"{url}: not found")


def index_of(*sources, **limits):
    return closing(SourceIndex(sources, dead_page, keep=True, runtime=Runtime(limits=limits)))


def test_sources_that_could_not_be_read_are_named_on_every_run(write):
    write("s/good.md", "The mill has 12 looms.")
    write("s/bad.docx", b"PK\x03\x04 word/document")
    write("s/some.jsonl", '{"text": "The mill opened in 1881."}\n{broken')
    write("s/report.md", f"{REPORT_MARK}\n\nThe mill has 14 looms.")
    write("s/photo.png", b"\x89PNG")
    write("s/blank.md", "\n")
    for _ in range(2):
        with index_of("s", "http://127.0.0.1:9/gone") as index:
            index.attach([("sent.pdf", b"%PDF-1.4 no more")], print)
            assert index.unread == ["http://127.0.0.1:9/gone", "s/bad.docx", "s/some.jsonl", "sent.pdf"]


@pytest.mark.parametrize(
    "format, raw",
    [
        ("html", '<a href="/looms/12" title="12">mill</a> has § looms<!-- 12 -->'),
        ("html", 'mill</a>&nbsp;has <b class="w-12">§</b> looms<img alt="12" src="12.png">'),
        ("markdown", '[The mill](/looms/12 "all 12") has **§** looms ![12](12.png)'),
        ("markdown", "mill](/looms/12) has § looms, says https://mill.example/12/"),
        ("markdown", "[The mill][12] has [§ looms][note 12] <!-- 12 --> and [12 more]"),
        ("markdown", '<span id="12">It</span> has\n  `§` looms <https://mill.example/12>'),
        ("rst", "`The mill <https://mill.example/12>`_ has *§* looms, see :ref:`part-12`"),
        ("rst", "mill <looms/12.html>`_ has ``§`` looms, as `plan 12`_ and |site 12| and plan-12_ say"),
        ("text", "It has § looms (https://mill.example/12/)"),
    ],
)
def test_only_the_figure_that_a_reader_sees_is_changed(format, raw):
    old, new = raw.replace("§", "12"), raw.replace("§", "14")
    span = Span(text=old, start=0, end=len(old))
    claim = DraftClaim(id="1", claim="The mill has 12 looms", span=span)
    assert suggested_text(claim, "The mill has ", "12", "14") == new
    assert changes_only_visible_words(format, old, new)
    assert apply_edits(old.encode(), "draft", format, [(span, new)]) == new.encode()
    for at in (at for at in range(len(old)) if raw.replace("§", "§§").startswith("12", at)):
        assert not changes_only_visible_words(format, old, f"{old[:at]}14{old[at + 2 :]}"), old[:at]


@pytest.mark.parametrize(
    "format, old, new, expected",
    [
        ("markdown", "12 looms [2].", "12 looms [1].", True),
        ("markdown", "12 looms [3][2].", "12 looms [3][10].", True),
        ("markdown", "12 looms.[^b]", "12 looms.[^a]", True),
        ("markdown", "`max_size`", "`maxsize`", True),
        ("rst", "12 looms [2]_.", "12 looms [1]_.", True),
        ("html", "12 looms<sup>[2]</sup>", "12 looms<sup>[1]</sup>", True),
        ("html", "&pound;12", "14 &euro;", True),
        ("markdown", "12 looms", "", True),
        ("markdown", "12** looms", "14 looms", False),
        ("markdown", "[12 looms](a.md)", "14 looms", False),
        ("html", "12 looms", "<b>14</b> looms", False),
    ],
)
def test_citation_markers_are_words_and_markup_is_not(format, old, new, expected):
    assert changes_only_visible_words(format, old, new) is expected


def test_words_that_move_past_a_tag_leave_it_a_tag():
    old, new = "one two three <b>Ann</b>", "<b>Ann</b> one two three"
    span = Span(text=old, start=0, end=len(old))
    assert apply_edits(old.encode(), "a.html", "html", [(span, new)]) == new.encode()


@settings(max_examples=60)
@given(st.sampled_from(["markdown", "html", "rst", "text"]), st.text("ab 1\n[]()<>`*_|:/&;!\\\t\x00"))
def test_every_character_of_any_span_has_its_place(format, raw):
    assert len(visible_places(format, raw)) == len(raw)
