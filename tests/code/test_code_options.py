"""Command-line options, in help strings and in docs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import factcrew
from factcrew.code.claims.defaults import stated_default
from factcrew.code.claims.shell import command_uses
from factcrew.code.index import Codebase
from factcrew.code.index.commands import command_line

MANIFEST = '[project]\nname = "brew"\n[project.scripts]\nbrew = "brew:main"\n'
PROGRAMS = {
    "argparse": """\
import argparse
STEEP = 4
def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("-s", "--steep-time", default=STEEP, help="How long "
                        "(default: 6)")
    parser.add_argument("--leaf", default="green", help="Which tea. Defaults to 'green'.")
    parser.add_argument("--log", default="-", help="Where to write (default: stdout)")
    parser.add_argument("--cups", help="How many (default: 2)")
""",
    "click": """\
from click import command, option
@command()
@option("-s", "--steep-time", default=4, help="How long [default: 6]")
@option("--leaf", default="green", help="Which tea. Defaults to 'green'.")
@option("--log", default="-", help="Where to write (default: stdout)")
@option("--cups", help="How many (default: 2)")
def main(steep_time, leaf, log, cups): ...
""",
    "typer": """\
from typing import Annotated
import typer
app = typer.Typer()
@app.command()
def main(
    steep_time: Annotated[int, typer.Option(help="How long. Default is 6.")] = 4,
    kind: str = typer.Option("green", "--leaf", help="Which tea. Defaults to 'green'."),
    log: str = "-",
    cups: int = typer.Option(None, help="How many (default: 2)"),
): ...
""",
}
GUIDE = """\
The `--steep-time` option defaults to 9.

| Flag | Default |
|---|---|
| `--leaf` | `"black"` |
| `--log` | stdout |
| `--cups` | 2 |
| `--milk` | |

## `-s`, `--steep-time`

The default is 8.

```console
$ brew --leaf "--oolong" \\
    --steep-tme=3 | tee --append out
$ kettle --boil
```
"""


def fixes(document):
    return [(one.span.text, one.suggested_text) for one in document.findings if one.flagged]


@pytest.mark.parametrize("library", PROGRAMS)
def test_help_strings_are_held_to_their_own_defaults(write, library):
    document = factcrew.check(write("brew.py", PROGRAMS[library]), web=False).documents[0]
    ((wrong, right),) = fixes(document)
    assert "How long" in wrong and right == wrong.replace("6", "4")
    assert [one.verdict for one in document.findings].count("supported") == 1


@pytest.mark.parametrize("library", PROGRAMS)
def test_docs_are_held_to_the_options(check, model, library):
    found = fixes(check(GUIDE, {"pyproject.toml": MANIFEST, "brew.py": PROGRAMS[library]}))
    assert [right for _, right in found] == [
        "The `--steep-time` option defaults to 4.",
        '`--leaf` | `"green"`',
        None,
        "The default is 4.",
        "--steep-time",
    ]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Which tea, 'black' by default.", "'black'"),
        ("Litres to boil, 1.5 by default.", "1.5"),
        ("How long (4 minutes by default)", "4 minutes"),
        ("Which tea; `black` by default", "black"),
        ("Skip the rinse, enabled by default.", None),
        ("How long, 4 by default for green tea.", None),
        ("How long, 4 by default, or 6 with milk.", None),
    ],
)
def test_a_value_may_stand_before_by_default(text, value):
    found = stated_default(text)
    assert (text[found.start : found.end] if found and found.is_certain else None) == value


@pytest.mark.parametrize(
    "more",
    [
        "parser.parse_known_args()",
        "parser.add_argument(f'--{name}')",
        "parser.add_argument('--sugar-lumps')",
        "plugins.extend(parser)",
    ],
)
def test_an_option_that_might_be_accepted_is_not_called_missing(check, more):
    sources = {"pyproject.toml": MANIFEST, "brew.py": f"import plugins\n{PROGRAMS['argparse']}    {more}\n"}
    (finding,) = check("```sh\nbrew --sugar\n```\n", sources).findings
    assert finding.verdict == "unverifiable"


def test_the_readers_keep_their_places_on_any_text(write):
    line = command_line(Codebase([write("pyproject.toml", MANIFEST), write("brew.py", PROGRAMS["click"])]))
    pieces = [
        "brew ",
        "Usage: ",
        "--leaf",
        "--x1",
        " ",
        "  ",
        "\n",
        "\r\n",
        "\\",
        '"',
        "`",
        "[default: ",
        "5",
        ", ",
        " by default",
        "]",
    ]

    @settings(max_examples=200, derandomize=True)
    @given(st.lists(st.sampled_from(pieces), max_size=20).map("".join))
    def holds(text):
        assert all(
            text[one.probe.start : one.probe.end] == one.probe.stated for one in command_uses(line, text)
        )
        assert not (found := stated_default(text)) or found.cue <= found.start < found.end <= len(text)

    holds()
