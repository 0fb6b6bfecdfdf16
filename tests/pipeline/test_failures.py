"""Damaged inputs and caches, full disks, odd names and encodings, and edits that must leave markup alone."""

import os
import re
import resource
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Event

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factcrew.checks.fixes import suggested_text
from factcrew.cli.output import deliver, render
from factcrew.config.environment import prepare_environment
from factcrew.documents import decode, read_bytes, read_text
from factcrew.documents.editing import apply_edits, changes_only_visible_words, visible_places
from factcrew.errors import ConfigError, InputError
from factcrew.handoffs import DraftClaim
from factcrew.pipeline.inputs import file_input
from factcrew.reports import FORMATS
from factcrew.reports.baseline import Baseline
from factcrew.research.source_index import SourceIndex
from factcrew.runtime import Runtime
from factcrew.runtime.cache import Cache, home
from factcrew.schema import REPORT_MARK, DocumentReport, Evidence, Finding, Report, Span
from support import depots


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


@pytest.mark.parametrize("is_chat", [False, True])
def test_what_the_readable_sources_leave_open_is_unchecked(command, write, request, is_chat):
    if is_chat:
        request.getfixturevalue("model")
    write("s/good.md", "The mill has 12 looms.")
    write("s/bad.pdf", b"%PDF-1.4 no more")
    claims = write("claims.txt", "The mill has 12 looms.\nThe moon has 7 lakes.")
    result = command("verify", claims, "-s", "s", "-f", "json")
    assert (result.status, [one["verdict"] for one in result.findings]) == (2, ["supported", "unchecked"])
    assert "bad.pdf could not be read" in result.findings[1]["reasoning"]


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


PAGE = 4096


def zero(file, page):
    with file.open("r+b") as stream:
        stream.seek(page * PAGE)
        stream.write(bytes(PAGE))


def test_any_zeroed_page_of_the_index_gives_the_same_passages_under_the_same_ids(write):
    write("s/a.md", "The mill has 12 looms.")
    write("s/b.md", depots(12)[1] + "\n\nThe depot sells " + "rope and " * 600 + "tar.")
    with index_of("s"):
        write("s/a.md", "The mill has 14 looms.")
    with index_of("s") as index:
        ids = index.search("mill depot", 99)
        expected = ids, index.passages(ids), index.marks(ids)
    (file,) = home().rglob("index-*.sqlite")
    sound = file.read_bytes()
    for page in range(len(sound) // PAGE):
        for is_open in (False, True):
            file.write_bytes(sound)
            if not is_open:
                zero(file, page)
            with index_of("s") as index:
                if is_open:
                    zero(file, page)
                found = ids if is_open else index.search("mill depot", 99)
                assert index.passages(found) == expected[1]
                assert list(index.marks(found).values()) == list(expected[2].values())
                assert index.search("mill depot", 99) == found


def test_any_zeroed_page_of_the_cache_loses_entries_and_no_more():
    values = {f"key {at}": f"{at}" * 1500 * at for at in range(1, 6)}
    with closing(Cache(keep=True, warn=pytest.fail)) as cache:
        for key, value in values.items():
            cache.put(key, value)
    file = home() / "cache" / "results.sqlite"
    sound = file.read_bytes()
    for page in range(len(sound) // PAGE):
        file.write_bytes(sound)
        zero(file, page)
        with closing(Cache(keep=True, warn=pytest.fail)) as cache:
            assert all(cache.get(key) in (None, value) for key, value in values.items())
            for key, value in values.items():
                cache.put(key, value)
                assert cache.get(key) == value


@contextmanager
def disk_of(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_an_index_that_fills_the_disk_is_made_for_the_run_alone(write):
    write("s/a.md", depots(400)[1])
    runtime = Runtime()
    with disk_of(120_000), closing(SourceIndex(["s"], dead_page, keep=True, runtime=runtime)) as index:
        assert index.search("Talthorpe", 1)
    assert "FACTCREW_HOME" in runtime.warnings[0]


def test_a_full_disk_leaves_the_stored_report_and_baseline_whole(write, capsys):
    old = '{"version": 1, "accepted": []}'
    report, baseline = write("out/report.md", old), write("out/baseline.json", old)
    with disk_of(10):
        with pytest.raises(InputError, match=r"report\.md: cannot write"):
            deliver("A report of some length.", report)
        with pytest.raises(InputError, match=r"baseline\.json: cannot write"):
            Baseline(baseline).update(Report(documents=[]), strict=False)
    assert [file.read_text() for file in Path("out").iterdir()] == [old, old]
    assert capsys.readouterr().out == "A report of some length."


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
def test_standard_output_that_is_full_or_closed_exits_2(redirection):
    program = Path(sys.executable).with_name("factcrew")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    done = subprocess.run(
        ["sh", "-c", f'"$0" --help {redirection}', program], capture_output=True, text=True, env=environment
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "cannot write to standard output" in done.stderr


def test_the_time_limit_ends_a_read_that_would_not_end():
    released, reads = Event(), []

    def slow_page(url):
        if reads:
            released.wait()
        reads.append(url)
        return read_text("The mill has 12 looms.", url)

    runtime = Runtime(limits={"seconds": 0.3})
    with closing(SourceIndex(["http://127.0.0.1:9/a"], slow_page, keep=True, runtime=runtime)):
        released.set()
    assert "0.3 seconds" in runtime.stopped


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_source_whose_name_is_not_utf_8_is_read(write):
    write(os.fsdecode(b"s/m\xfchle.md"), "The mill has 12 looms.")
    with index_of("s") as index:
        assert [one.source for one in index.passages(index.search("looms", 5))] == [r"s/m\xfchle.md"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_draft_whose_name_is_not_utf_8_is_reported_and_never_overwritten(command, write):
    draft = write(os.fsdecode(b"m\xfchle.md"), "The mill has 12 looms.")
    listed = command("extract", draft, os.fsdecode(b"gone\xfc.md"), "-f", "json").json["documents"]
    assert [document["path"] for document in listed] == [r"m\xfchle.md", r"gone\xfc.md"]
    assert "would be overwritten" in command("check", draft, "-o", draft).err


@pytest.mark.parametrize("start", [["check"], ["verify"], ["revise"], ["eval"], ["init", "a"]])
def test_a_name_stays_one_line_of_text_in_an_error(command, start):
    result = command(*start, "a\x1b[2J\n::error::b\u2028.md")
    assert (result.status, result.err.splitlines()[-1].count("a\ufffd[2J\ufffd::error::b\ufffd.md")) == (2, 1)


@pytest.mark.parametrize("format", FORMATS)
def test_a_name_stays_text_in_every_report(format):
    name = "a\x1b[2J\n::error::b.md"
    quoted = Evidence(source=name, stance="contradicts", quote="It has 12.")
    finding = Finding(id="c1", claim="It has 14.", verdict="contradicted", reasoning=name, evidence=[quoted])
    document = DocumentReport(path=name, warnings=[name], findings=[finding])
    assert not re.search("\x1b|\n::error::", render(Report(documents=[document]), format, None))


def test_a_huge_draft_is_refused_unparsed_but_its_pictures_do_not_count(command, write):
    result = command("check", write("long.md", "- *a*\n" * 2_000_000))
    assert (result.status, "over the limit of 10 MB" in result.err) == (2, True)
    assert read_bytes(b"Hi ![](data:image/png;base64," + b"A" * 999 + b")", "a.md", most_text=99).blocks


@pytest.mark.skipif(os.name != "posix", reason="needs a named pipe")
def test_the_time_limit_ends_the_reading_of_a_draft():
    os.mkfifo("endless.md")
    with pytest.raises(InputError, match=r"endless\.md: the time limit was reached"):
        file_input("endless.md", clock=Runtime(limits={"seconds": 0.1}))
    os.close(os.open("endless.md", os.O_RDWR))


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize(
    "text", ["Fee: £12", "Café, 12\r\n", "12 – “½” €\x0c", "x " * 150_000 + "12 °C"], ids=len
)
def test_a_file_is_read_and_edited_in_its_own_encoding(text, encoding):
    data, at = text.encode(encoding), text.index("12")
    assert decode(data, "a.txt") == text
    edited = apply_edits(data, "a.txt", "text", [(Span(text="12", start=at, end=at + 2), "14½")])
    assert edited == text.replace("12", "14½").encode(encoding)


def test_a_fix_to_an_ascii_file_is_written_as_utf_8():
    edit = Span(text="12", start=5, end=7), "£14"
    assert apply_edits(b"Fee: 12", "a.txt", "text", [edit]) == "Fee: £14".encode()


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "cp1252"])
def test_a_dotenv_in_another_encoding_gets_the_remedy(write, encoding):
    write(".env", "NAME=café\n".encode(encoding))
    with pytest.raises(ConfigError, match=r"^\.env: .* save it again as UTF-8"):
        prepare_environment()
