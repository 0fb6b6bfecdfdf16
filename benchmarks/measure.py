"""Runs a program as a whole process and measures it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from typing import Any, NamedTuple


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    output: Any


def measure(*command: object) -> Measured:
    """The program must print JSON."""
    with tempfile.TemporaryFile() as output:
        started = time.monotonic()
        process = subprocess.Popen([str(part) for part in command], stdout=output, stderr=subprocess.DEVNULL)
        usage = os.wait4(process.pid, 0)[2]
        seconds = time.monotonic() - started
        output.seek(0)
        return Measured(seconds, usage.ru_maxrss / 1024, json.load(output))


def check(*arguments: object) -> Measured:
    return measure(
        sys.executable, "-m", "factcrew", "check", *arguments, "--no-web", "--model", "local", "-f", "json"
    )
