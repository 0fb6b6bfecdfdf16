import io
import subprocess
from datetime import datetime, timezone
from pathlib import Path
from zipfile import ZipFile

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from desk.harness import decide
from documents.builders import WORD, make_docx, make_raw_docx, run
from factcrew.desk.cuts import cut_changes
from factcrew.documents import read_bytes
from factcrew.documents.changes import word_changes
from factcrew.documents.docx_tracking import Revision, track_changes
from factcrew.schema import Span
from support import depots

WHEN = datetime(2026, 1, 2, 3, 4, 5, tzinfo=timezone.utc)
BOLD = '<r><rPr><b/></rPr><t xml:space="preserve">{}</t></r>'


def tracked(data, *fixes):
    text = read_bytes(data, "a.docx").text
    spans = [
        (Span(text=old, start=text.index(old), end=text.index(old) + len(old)), new) for old, new in fixes
    ]
    changes = [change for span, new in spans for change in word_changes(span, new)]
    return track_changes(data, "a.docx", [Revision(change, 'A "<desk>"', WHEN) for change in changes])


def select(data, path, part="document"):
    return etree.fromstring(ZipFile(io.BytesIO(data)).read(f"word/{part}.xml")).xpath(
        path, namespaces={"w": WORD}
    )


def rejected(data):
    return "".join(select(data, "//w:delText/text() | //w:t[not(ancestor::w:ins[@w:date])]/text()"))


def test_only_the_changed_words_are_tracked_in_their_own_style():
    data = make_raw_docx(
        f"<p>{run('A wire costs ')}{BOLD.format('$1')}{BOLD.format('5 today')}{run('.')}</p>"
    )
    copy = tracked(data, ("A wire costs $15 today.", "A wire costs <$25> today."))
    assert "".join(select(copy, "//w:del/w:r[w:rPr/w:b]/w:delText/text()")) == "$15"
    assert select(copy, "//w:ins/w:r[w:rPr/w:b]/w:t/text()") == ["<$25>"]
    assert select(copy, "//w:ins/@w:author | //w:ins/@w:date") == ['A "<desk>"', "2026-01-02T03:04:05Z"]


@pytest.mark.parametrize(
    "body",
    [
        run("It  costs\xa0$15 a\xadyear."),
        "<r><t>It</t><tab/><t>costs</t><br/><t>$15 ayear.</t></r>",
        run("It ") + f'<hyperlink r:id="link">{run("costs $15")}</hyperlink>' + run(" ayear."),
        f'<ins w:id="7" w:author="x">{run("It costs $15 ayear.")}</ins><del w:id="8"><r><delText>x</delText></r></del>',
        f"<sdt><sdtContent>{run('It costs $15 ayear.')}</sdtContent></sdt>",
    ],
)
def test_accepting_gives_the_fix_and_rejecting_the_draft(body):
    data = make_raw_docx(f"<p>{run('It costs $15 ayear.')}</p><p>{run('So: ')}{body}</p>")
    copy = tracked(data, ("So: It costs $15 ayear.", "And So: It is $25 ayear, or so."))
    assert read_bytes(copy, "a.docx").text == "It costs $15 ayear.\n\nAnd So: It is $25 ayear, or so."
    assert rejected(copy) == rejected(data)
    identifiers = select(copy, "//@w:id")
    assert len(set(identifiers)) == len(identifiers) and not select(copy, "//w:ins//w:ins")


def test_a_footnote_is_fixed_and_its_mark_is_kept():
    body = '<p><r><t>It costs $15.</t><footnoteReference w:id="2"/></r></p>'
    data = make_raw_docx(body, f'<footnote w:id="2"><p>{run("Since 1931.")}</p></footnote>')
    copy = tracked(data, ("It costs $15.", "It costs $25."), ("Since 1931.", "Since 1936."))
    assert read_bytes(copy, "a.docx").text == "It costs $25.\n\nSince 1936."
    assert select(copy, "//w:ins//w:t/text()", "footnotes") == ["1936"]


def test_a_table_is_fixed_in_its_cell_and_other_parts_are_untouched():
    data = make_docx("# Fees", [["Plan", "Fee"], ["Basic", "$9"], ["Plus", "$9"]])
    copy = tracked(data, ("Plus | $9", "Plus | $12"))
    assert select(copy, "//w:tr[3]/w:tc[2]//w:ins//w:t/text()") == ["$12"]
    assert docx.Document(io.BytesIO(copy)).tables[0].cell(1, 1).text == "$9"
    before, after = (ZipFile(io.BytesIO(file)) for file in (data, copy))
    assert [name for name in before.namelist() if before.read(name) != after.read(name)] == [
        "word/document.xml"
    ]


@pytest.mark.parametrize(
    ("new", "bold"),
    [
        ("It costs $15 a year", []),
        ("It costs about $25 a year", [" $25"]),
        ("It takes $25", [" $25"]),
    ],
)
def test_added_words_take_no_emphasis_or_link_from_their_neighbour(new, bold):
    data = make_raw_docx(f'<p>{run("It costs ")}<hyperlink r:id="link">{BOLD.format("$15")}</hyperlink></p>')
    copy = tracked(data, ("It costs $15", new))
    assert select(copy, "//w:ins/w:r[w:rPr/w:b]/w:t/text()") == bold
    assert " a year" not in "".join(select(copy, "//w:hyperlink//w:t/text()"))
    assert (read_bytes(copy, "a.docx").text, rejected(copy)) == (new, "It costs $15")


def test_words_added_to_what_is_all_bold_are_bold():
    copy = tracked(make_raw_docx(f"<p>{BOLD.format('It is free')}</p>"), ("It is free", "It is free today"))
    assert select(copy, "//w:ins/w:r[w:rPr/w:b]/w:t/text()") == [" today"]


def test_a_cut_sentence_takes_its_footnote_along():
    body = f'<p>{run("It is big. It costs $15.")}<r><footnoteReference w:id="2"/></r>{run(" It is red.")}</p>'
    data = make_raw_docx(body, f'<footnote w:id="2"><p>{run("Since 1931.")}</p></footnote>')
    (changes,) = cut_changes(read_bytes(data, "a.docx"), {"c2": Span(text="", start=11, end=24)}).values()
    copy = track_changes(data, "a.docx", [Revision(change, "desk", WHEN, is_cut=True) for change in changes])
    assert read_bytes(copy, "a.docx").text == "It is big. It is red."
    assert select(copy, "//w:delText/text()", "footnotes") == ["Since 1931."]


@pytest.fixture
def download(client, checked):
    """With a cut item, a cut row, a rewrite and an accepted fix."""
    first, second, third, fourth = depots(4, wrong=[3])[0].split("\n\n")
    table = [["Depot", "Crates"], ["North", "7"], ["South", "none"]]
    run = checked(
        make_docx(f"- {first}", f"- {second}", f"{third} {fourth}", table), depots(4)[1], name="a.docx"
    )
    decide(client, run, "c1", "edit", "")
    decide(client, run, "c3", "edit", "The Coldford depot is full.")
    decide(client, run, "c4", "accept")
    decide(client, run, "c5", "edit", "")
    return client.get(f"{run}/corrected").content


ACCEPTED = [
    "The Bramford depot holds 101 crates.",
    "The Coldford depot is full. The Dunford depot holds 103 crates.",
    "South | none",
]


def test_a_cut_deletes_its_paragraph_or_row(download):
    assert [block.text for block in read_bytes(download, "a.docx").blocks] == ACCEPTED
    assert len(select(download, "//w:pPr/w:rPr/w:del")) == len(select(download, "//w:trPr/w:del")) == 1


@pytest.mark.live
def test_libreoffice_reads_cuts_and_rewrites_as_tracked_changes(download, write, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--convert-to", "fodt", write("a.docx", download)], check=True)
    root = etree.parse("a.fodt").getroot()
    changes = [etree.QName(region[0]).localname for region in root.iterfind(".//{*}changed-region")]
    assert changes.count("insertion") == 2 and changes.count("deletion") >= 4
    assert 'text-changes-only="false"' in Path("a.fodt").read_text()  # the row is deleted, not only its words


_SENTENCES = st.lists(st.sampled_from(["a", "bb", "1,200", "🚢", "&", "é."]), min_size=1, max_size=8).map(
    " ".join
)


@given(_SENTENCES, _SENTENCES, st.integers(1, 5))
def test_any_fix_survives_any_split_into_runs(old, new, size):
    data = make_raw_docx(f"<p>{''.join(run(old[at : at + size]) for at in range(0, len(old), size))}</p>")
    copy = tracked(data, (old, new))
    assert (read_bytes(copy, "a.docx").text, rejected(copy)) == (new, old)
