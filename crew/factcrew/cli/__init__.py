"""The command line. Nothing heavy is imported until the arguments are known to be good."""

import gc
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import NoReturn

from factcrew.cli.arguments import parse
from factcrew.cli.messages import say


def run(argv: Sequence[str], script: str | None = None) -> int:
    """Runs a command, or one of the scripts that CrewAI's command line calls, and gives its exit status."""
    try:
        if script:
            status: int = getattr(import_module("factcrew.cli.crewai_scripts"), script)(argv)
        elif (arguments := parse(argv)).command == "mcp":
            status = import_module("factcrew.cli.mcp").serve(arguments)
        else:
            from factcrew.cli import commands
            from factcrew.config import project

            if "sources" in arguments and arguments.command != "doctor":  # It goes on if they are bad.
                project.apply_defaults(arguments)
            status = getattr(commands, arguments.command)(arguments)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        say("factcrew: interrupted")
    except Exception as error:
        from factcrew.runtime import cause

        say(f"factcrew: error: {cause(error)}")
    return 2


def main(argv: Sequence[str] | None = None) -> NoReturn:
    _exit_after(sys.argv[1:] if argv is None else argv)


def _script(name: str) -> NoReturn:
    """A CrewAI project that depends on factcrew has a script of this name too, and one overwrites the other."""
    from importlib.metadata import entry_points

    for entry in entry_points(group="console_scripts", name=name):
        if entry.module != __name__:
            sys.exit(entry.load()())
    _exit_after(sys.argv[1:], name)


run_crew, replay, test, train = (partial(_script, name) for name in ("run_crew", "replay", "test", "train"))


def _open_closed_streams() -> None:
    """Otherwise the next file to be opened takes a closed stream's number. Writing to standard output still fails."""
    streams = (("stdin", os.O_RDONLY, "r"), ("stdout", os.O_RDONLY, "w"), ("stderr", os.O_WRONLY, "w"))
    for name, access, mode in streams:
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode, errors="backslashreplace"))


def _exit_after(argv: Sequence[str], script: str | None = None) -> NoReturn:
    # CrewAI's import makes millions of lasting objects, and collecting among them costs a second.
    gc.set_threshold(200_000, 20, 100)
    # The models run beside that import, and would wait 5 ms for the interpreter after every call.
    sys.setswitchinterval(0.0003)
    _open_closed_streams()
    try:
        status = run(argv, script)
    except SystemExit as exit:
        status = 2 if exit.code else 0
    try:
        sys.stdout.flush()
    except OSError as error:
        if status != 2:
            say(f"factcrew: error: cannot write to standard output ({error.strerror}); send it elsewhere")
        status = 2
    with suppress(OSError):
        sys.stderr.flush()
    # Tearing down CrewAI and the models takes another second, and a download would hold up Ctrl-C.
    os._exit(status)
