import json
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
EXAMPLE = ROOT / "examples" / "ferry"
PATIENCE = 120  # only so that a failure ends; nothing is asserted about speed


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def findings(self):
        return [finding for document in self.json["documents"] for finding in document["findings"]]


def process(*arguments, stdin="", timeout=300):
    """A program of this environment, run as a process of its own."""
    program = Path(sys.executable).with_name(arguments[0])
    done = subprocess.run(
        [program, *arguments[1:]], input=stdin, capture_output=True, text=True, timeout=timeout
    )
    return Result(done.returncode, done.stdout, done.stderr)


def verdicts(document):
    return [finding.verdict for finding in document.findings]


def depots(count, wrong=()):
    """A draft of `count` facts, and a source that words them alike but is no copy of it."""
    names = [f"{start}{end}" for end in _ENDS for start in _STARTS][:count]
    facts = [f"The {name} depot holds {100 + at} crates." for at, name in enumerate(names)]
    stated = [
        fact.replace(str(100 + at), str(9000 + at)) if at in wrong else fact for at, fact in enumerate(facts)
    ]
    notes = [f"{fact} Its gates are painted every spring by the staff." for fact in facts]
    return "\n\n".join(stated), "\n\n".join(notes)


_STARTS = "Ash Bram Cold Dun Elm Fen Gos Hart Ink Jor Kel Lang Mar Nor Oak Pen Quen Rad Sel Tal".split()  # noqa: SIM905
_ENDS = "ford wick by ton mere holt stead combe dale worth bury ham leigh well gate moor field bourne cote thorpe".split()  # noqa: SIM905
