"""The command line. Nothing heavy is imported until the arguments are known to be good."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from factcrew.cli.arguments import parse
from factcrew.errors import FactcrewError


def run(argv: Sequence[str] | None) -> int:
    """Runs a command and gives its exit status. With None, runs what `crewai run` stands for."""
    arguments = None if argv is None else parse(argv)
    try:
        from factcrew.cli import commands, project

        if arguments and "sources" in arguments:
            project.apply_defaults(arguments)
        status: int = getattr(commands, arguments.command)(arguments) if arguments else commands.crewai_run()
        sys.stdout.flush()
        return status
    except FactcrewError as error:
        print(f"factcrew: error: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        print("factcrew: interrupted", file=sys.stderr)
    except BrokenPipeError:
        pass
    return 2


def main(argv: Sequence[str] | None = None) -> NoReturn:
    _exit_after(sys.argv[1:] if argv is None else argv)


def run_crew() -> NoReturn:
    _exit_after(None)


def _exit_after(argv: Sequence[str] | None) -> NoReturn:
    # CrewAI's import makes millions of lasting objects, and collecting among them costs a second.
    gc.set_threshold(200_000, 20, 100)
    # The models run beside that import, and would wait 5 ms for the interpreter after every call.
    sys.setswitchinterval(0.0003)
    status = run(argv)
    sys.stderr.flush()
    # Tearing down CrewAI and the models takes another second, and a download would hold up Ctrl-C.
    os._exit(status)
