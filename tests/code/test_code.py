import re
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import factcrew
from factcrew.code.claims.examples import Examples
from factcrew.code.claims.fields import read_fields
from factcrew.code.index import Codebase
from factcrew.code.index.stated import stated_values
from support import ROOT

LIBRARY = {
    "pump/__init__.py": "from .core import Pump as Pump, Loose, Odd\nraise SystemExit('this was run')\n",
    "pump/core.py": """\
from elsewhere import Base, wraps

class Machine:
    def stop(self, hard=False): ...

class Pump(Machine):
    def __init__(self, timeout_ms=30_000, page_size=100): ...
    def tune(self, **options): ...
    @wraps
    def prime(self): ...

class Loose:
    def __getattr__(self, name): ...

class Odd(Base): ...
""",
}
STYLES = {
    "google": "Args:\n        size: Défaut. Defaults to 5.\n        colr: Paint.\n        when: Defaults to 9.\n\n"
    "    Raises:\n        KeyError: If negative.",
    "numpy": "Parameters\n    ----------\n    size : int, default 5\n        Défaut.\n    colr : str\n        Paint.\n"
    "    when : int, default 9\n\n    Raises\n    ------\n    KeyError\n        If negative.",
    "sphinx": ":param int size: Défaut (default: 5).\n    :param colr: Paint.\n    :param when: Defaults to 9.\n"
    "    :raises KeyError: If negative.",
}


def flagged(document):
    return [finding for finding in document.findings if finding.flagged]


def test_a_default_is_settled_without_a_model_and_follows_edits(check):
    draft = "The default timeout of `Pump` is two minutes.\n"
    (finding,) = check(draft, LIBRARY).findings
    assert (finding.verdict, finding.claim_type, finding.evidence[0].line) == ("contradicted", "api", 7)
    assert finding.evidence[0].quote in LIBRARY["pump/core.py"]
    edited = LIBRARY | {"pump/core.py": LIBRARY["pump/core.py"].replace("30_000", "120_000")}
    assert check(draft, edited).outcome == "pass"


def test_older_prose_makes_a_claim_outdated(check):
    changes = {"CHANGES.md": "# Changes\n\n## 1.0 (2020-01-01)\n\n- `page_size` is 50.\n"}
    (finding,) = check("`Pump` gives 50 rows per page by default.\n", LIBRARY | changes).findings
    assert (finding.verdict, finding.suggested_text) == (
        "outdated",
        "`Pump` gives 100 rows per page by default.",
    )


def test_examples_are_flagged_only_for_what_is_surely_missing(check):
    draft = """```python
import json
from pump import Loose, Odd, Pump
pump = Pump(page_sise=3)
pump.stop(hard=True), pump.tune(any=1), pump.prime(any=1), json.nothing(any=1)
Loose().anything, Odd(any=1).anything
```

```pycon
>>> pump.stopp()
done
```
"""
    found = [(one.span.text, one.suggested_text) for one in flagged(check(draft, LIBRARY))]
    assert found == [("page_sise=3", "page_size=3"), ("pump.stopp", "pump.stop")]


@pytest.mark.parametrize("style", STYLES)
def test_docstrings_are_checked_against_their_own_code(write, style):
    text = (
        f'def cut(size=4, colour="", when=None):\n    """Cuts.\n\n    {STYLES[style]}\n    """\n'
        "    if size < 0:\n        raise ValueError\n"
    ).replace("\n", "\r\n")
    report = factcrew.check(write("saw.py", text), web=False)
    default, name, exception = flagged(report.documents[0])
    assert default.suggested_text == default.span.text.replace("5", "4")
    assert "colour" in name.suggested_text and "ValueError" in exception.suggested_text
    assert all(text[one.span.start : one.span.end] == one.span.text for one in report.findings)
    assert report.usage.entailment_pairs == 0


def test_a_syntax_error_is_a_warning_and_built_files_are_not(check):
    extra = {"bad.py": "def (:\n", "pump/py.typed": "", "env/pyvenv.cfg": "", "env/lib/old.py": "def (:\n"}
    (warning,) = check("The default `page_size` of `Pump` is 100.\n", LIBRARY | extra).warnings
    assert "bad.py:1: not read as Python" in warning


def test_a_folder_stands_for_the_drafts_that_git_would_keep(write):
    for name in ("b.md", "a.md", "build/x.md", "deep/skip.md", "deep/z.md", ".hidden/y.md"):
        write(f"docs/{name}", "The default `page_size` of `Pump` is 100.\n")
    write("docs/report.md", f"{factcrew.schema.REPORT_MARK}\nOld findings.\n")
    write(".gitignore", "build/\n")
    write("docs/deep/.gitignore", "skip.md\n")
    for name, text in LIBRARY.items():
        write(f"src/{name}", text)
    paths = [Path(one.path).as_posix() for one in factcrew.check("docs", sources="src").documents]
    assert paths == ["docs/a.md", "docs/b.md", "docs/deep/z.md"]


def test_the_manual_shows_real_output(command, monkeypatch):
    shown = re.findall(r"```console\n\$ factcrew (.*?)\n(.*?)```", (ROOT / "docs/code.md").read_text(), re.S)
    monkeypatch.chdir(ROOT / "examples/library")
    assert len(shown) == 2
    for line, output in shown:
        status, printed, _ = command(*shlex.split(line))
        assert status == 1
        assert " ".join(output.split()) in " ".join(printed.split())


PIECES = [
    "Args:",
    "Raises",
    "---",
    ":param ",
    "\n",
    "\r\n",
    "    ",
    "x",
    "é",
    ":",
    "`",
    "(",
    ")",
    ">>> ",
    "5",
    '"',
    "*",
    ", ",
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_the_parsers_keep_their_places_on_any_text(text):
    assert all(text.startswith(field.name, field.at) for field in read_fields(text))
    assert all(text[value.start : value.end] == value.text for value in stated_values(text))
    assert Examples(Codebase([])).read(text) == []


def test_a_figure_with_a_comma_is_a_number(check):
    assert check("The default `timeout_ms` of `Pump` is 30,000.\n", LIBRARY).outcome == "pass"


def test_code_settles_a_claim_with_a_chat_judge_too(check, model):
    document = check("The default `page_size` of `Pump` is 50.", LIBRARY)
    assert [finding.suggested_text for finding in flagged(document)] == [
        "The default `page_size` of `Pump` is 100."
    ]
    assert not model.asked("verdict")


def test_rst_examples_and_claim_lists_are_checked_against_code(command, write):
    for name, text in LIBRARY.items():
        write(f"src/{name}", text)
    example = write(
        "a.rst", "Use\n===\n\n.. code-block:: python\n\n   from pump import Pump\n   Pump(page_sise=3)\n"
    )
    findings = command("check", example, "-s", "src", "-f", "json").findings
    assert [finding["suggested_text"] for finding in findings if finding["suggested_text"]] == ["page_size=3"]
    claims = write("claims.txt", "The default `page_size` of `Pump` is 50.")
    assert command("verify", claims, "-s", "src", "-f", "json").findings[0]["verdict"] == "contradicted"
