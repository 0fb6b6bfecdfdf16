"""What code refutes, beside look-alikes that it does not."""

import pytest

from factcrew.code.claims.extractor import CodeExtractor
from factcrew.code.index import Codebase
from factcrew.code.index.facts import look_up
from factcrew.code.verdicts import rule_on_code
from factcrew.documents import read_document
from factcrew.extraction.draft import Draft
from factcrew.handoffs import Dossier
from factcrew.schema import Brief

MANIFEST = """\
[project]
name = "hive"
version = "3.2.0"
requires-python = ">=3.11"
dependencies = ["mongo>=2.0"]
[project.scripts]
hive = "hive:main"
"""
SOURCE = """\
import click, os, pluggy
MAX_FRAMES = 10
SMOKE = True
LEVELS = [1, 2]
HOME = os.getenv("HIVE_YARD")
class HiveError(Exception): ...
class Swarmed(HiveError): ...
class Stung(RuntimeError): ...
class Hive:
    def __init__(
        self,
        rest=2 * 60 * 60,  # 2 hours, in seconds
        max_wait=60,
    ): ...
    def inspect(self, max_depth=1): ...
class Nucleus(Hive):
    def split(self): ...
    async def inspect(self): ...
Stung.wax = 1
def harvest(): ...
@click.group()
def main(): ...
@main.command()
@click.option("--sugar", default="cane")
def feed(sugar): ...
"""


class NoProse:
    def claims(self, *_):
        return []


@pytest.fixture
def flags(write):
    """The fix of each flag. Code alone decides these, so the crew's start is spared."""
    code = Codebase([write("pyproject.toml", MANIFEST), write("hive.py", SOURCE)])

    def flags(text):
        draft = Draft(read_document(write("draft.md", text)))
        claims = CodeExtractor(NoProse(), code).claims(draft, Brief(), draft.sections[0])
        dossiers = (
            Dossier(claim=one, facts=[look_up(code, probe) for probe in one.probes]) for one in claims
        )
        return [
            one.suggested_text for one in map(rule_on_code, dossiers) if one and one.verdict != "supported"
        ]

    return flags


def table(name, value):
    return f"Settings of `Hive`:\n\n| Name | Default |\n|---|---|\n| {name} | {value} |\n"


@pytest.mark.parametrize(
    ("wrong", "sound"),
    [
        ("```py\nimport hive\nhive.inspect()\n```", "```py\nhive.inspect()\n```"),
        ("```py\nbox = Hive()\nbox.split()\n```", "```py\nbox = Hive()\n```\n\n```py\nbox.split()\n```"),
        ("`Stung.comb` is soft.", "`Stung.wax` is soft."),
        ("Python 3.8+ is required.", "(Python 3.8+)"),
        ("Call `Hive.melt`.", "Version 3.0 removed `Hive.melt`."),
        ("`Hive` has a `melt()` method.", "Hive provides a `harvest()` method."),
        ("`Stung` is a subclass of `HiveError`.", "Use a `Hive` subclass such as `Nucleus`."),
        ("`Stung` derives from `HiveError`.", "All errors derive from `HiveError`."),
        ("Call `hive.Hive.split()`.", "Call `Hive.split()`."),
        ("# Use\n\nCall `hive.melt()`.", "# Version 2.1.0\n\nCall `hive.melt()`."),
        ("By default the max frames are 2.", "By default the max frames are 2 centimeters."),
        ("Keep `hive.Skeps` dry.", "Keep `hive.Hives` dry."),
        ("`Hive.inspect()` is a coroutine.", "Of a `Hive`, `inspect()` is a coroutine."),
        ("Call `hive.melt()`.", "Call `hive.split()`."),
        ("```py\nbox = Hive()\nbox.comb\n```", "```py\nbox = Hive()\nbox.wax\n```"),
        ("`SMOKE` is `False`.", "Bees sting once `SMOKE` is `False`."),
        ("The `rest` of `Hive` defaults to 3 hours.", "The `rest` of `Hive` defaults to 120 minutes."),
        ("The current version is 3.0.", "Since hive 3.0 you can see the current queen."),
        ("hive requires Python 3.8 or newer.", "hive 2.0 requires Python 3.8 or newer."),
        ("hive requires mongo 1.0 or newer.", "hive requires mongo 4.0 or newer."),
        ("Set the `HIVE_YARDS` environment variable.", "Set the `HIVE_NO_COMPILE` environment variable."),
        ("```sh\nhive feed --pollen\n```", "```sh\nhive split --pollen\n```"),
        ("If you omit `--sugar`, it defaults to `beet`.", "If you omit `--sugar`, it defaults to `cane`."),
        (
            "When `--sugar` is not given, the default is `beet`.",
            "When it rains, `--sugar` defaults to `beet`.",
        ),
        ("`--sugar` defaults to `beet` if omitted.", "Without `--sugar`, it defaults to `beet` in winter."),
        (table("max_wait", "90s"), table("max_wait", "60s")),
        (table("LEVELS", "[1, 3]"), table("LEVELS", "[1, 2]")),
    ],
)
def test_a_flag_needs_proof(flags, wrong, sound):
    assert flags(wrong) and not flags(sound)


def test_only_a_slip_is_fixed(flags):
    example = "```py\nfrom hive import Hive\nHive().inspect(maxdepth=1)\nHive().inspect(min_depth=1)\n```"
    assert flags(example) == ["max_depth=1", None]


def test_a_missing_name_that_is_not_flagged_is_not_confirmed_either(check, model):
    text = "`Hive.split()` divides the colony."
    (finding,) = check(text, {"hive.py": SOURCE, "notes.md": text + " It takes an hour."}).findings
    assert finding.verdict == "unverifiable"


def test_a_name_that_hides_its_module_is_followed_through_packages(check, model):
    sources = {
        "hive/__init__.py": "from hive.bees import queen\n",
        "hive/bees/__init__.py": "from hive.bees.queen import queen\n",
        "hive/bees/queen.py": "queen = object()\n",
        "pyproject.toml": '[project]\nname = "hive"\nversion = "4.0.dev1"\n',
    }
    text = "The current release is 3.9.\n\n```py\nfrom hive import queen\nqueen.lay()\n```\n"
    assert not any(one.flagged for one in check(text, sources).findings)
