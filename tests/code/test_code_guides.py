"""Guides against code: a flag needs proof."""

import pytest

LIBRARY = {
    "pyproject.toml": '[project]\nname = "loom"\nrequires-python = ">=3.11"\n',
    "loom/__init__.py": """\
COMMENT = 53

class Snapped(Exception): ...

class Tension:
    def __init__(self, warp=None, weft=None):
        if warp == weft:
            raise ValueError("the thread is unable to hold")

USUAL = Tension(warp=40, weft=12)

class Frame:
    def __init__(self, tension=USUAL, shuttles=2, edge="plain"): ...

def weave(pattern, rows=10): ...

def mend(pattern):
    if not pattern:
        raise KeyError("bad pattern")

names = locals()
setattr(names["weave"], "__module__", "loom")
""",
}


def verdicts(document):
    return [(one.verdict, one.suggested_text) for one in document.findings]


def test_what_only_resembles_the_code_is_not_flagged(check, model):
    draft = """# Using `Tension`

If the thread is unable to hold, a `Snapped` exception is raised.

Leave two spaces before a comment.

The `edge` of a `Frame` is one of "fringed", "hemmed" or "plain".

Spindle is a rival that needs Python 3.8 or newer.

A bad pattern raises `Snapped`: use `loom.mend()` to repair it.

Passing a plan made with the `tight=True` option to `loom.weave()` raises an error.

Drawing requires Python 3.13 or newer.
"""
    assert not [one for one in check(draft, LIBRARY).findings if one.flagged]


def test_a_default_in_a_list_is_checked_against_the_instance_in_use(check):
    draft = "`loom.Tension` takes:\n\n- `warp`, lengthwise. (Default 50)\n- `weft`, crosswise. (Default 12)\n"
    found = verdicts(check(draft, LIBRARY))
    assert ("contradicted", "(Default 40)") in found and ("supported", None) in found


@pytest.mark.parametrize(
    ("draft", "verdict"),
    [
        ("`loom.weave()` accepts the `rows` and `shuttles` arguments.", "contradicted"),
        ("Pass `shuttles=3` to `loom.weave`.", "contradicted"),
        (
            "`Frame` has `shuttles` and `edge` parameters. These are also accepted by `loom.weave`.",
            "contradicted",
        ),
        ("Call `loom.weave(plan, shuttles=3, ...)` to begin.", "contradicted"),
        ("`shuttles` is available in `loom.weave`.", "unverifiable"),
        ("`loom.weave()` does not take a `shuttles` argument.", "supported"),
    ],
)
def test_an_argument_that_a_function_lacks_does_not_pass(check, draft, verdict):
    assert check(draft, LIBRARY).findings[-1].verdict == verdict


def test_a_small_models_reading_of_code_is_no_proof(check):
    (finding,) = check("When the pattern is empty, `Snapped` is raised.\n", LIBRARY).findings
    assert finding.verdict == "unverifiable"


def test_a_module_that_only_reads_its_own_names_can_lack_one(check):
    assert verdicts(check("```python\nloom.wave(plan)\n```\n", LIBRARY)) == [("contradicted", "loom.weave")]


def test_a_fix_stands_in_the_quoted_code(check):
    padding = "".join(f"    knob_{number}=0,\n" for number in range(15))
    source = f"BASE = 25\nWIDE = BASE\n\ndef cut(\n{padding}    margin=WIDE,\n): ...\n"
    draft = "The `margin` of `shears.cut()` is 9 by default.\n\n```python\nshears.cut(margins=1)\n```\n"
    flags = [one for one in check(draft, {"shears.py": source}).findings if one.flagged]
    for finding, new in zip(flags, ("25", "margin="), strict=True):
        assert new in finding.suggested_text and any(new in one.quote for one in finding.evidence)
