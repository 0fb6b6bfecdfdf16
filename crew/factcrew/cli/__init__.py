"""The command line. Nothing heavy is imported until the arguments are known to be good."""

import gc
import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from factcrew.cli.arguments import parse
from factcrew.errors import FactcrewError


def main(argv: Sequence[str] | None = None) -> NoReturn:
    arguments = parse(argv)

    def command() -> int:
        from factcrew.cli import commands

        return int(getattr(commands, arguments.command)(arguments))

    _exit_with(command)


def run_crew() -> NoReturn:
    """What `crewai run` starts."""

    def command() -> int:
        from factcrew.cli import commands

        return commands.crewai_run()

    _exit_with(command)


def _exit_with(command: Callable[[], int]) -> NoReturn:
    # CrewAI's import makes millions of lasting objects, and collecting among them costs a second.
    gc.set_threshold(200_000, 20, 100)
    try:
        status = command()
        sys.stdout.flush()
    except FactcrewError as error:
        print(f"factcrew: error: {error}", file=sys.stderr)
        status = 2
    except KeyboardInterrupt:
        print("factcrew: interrupted", file=sys.stderr)
        status = 2
    except BrokenPipeError:
        status = 2
    sys.stderr.flush()
    # Tearing down CrewAI and the models takes another second, and a download would hold up Ctrl-C.
    os._exit(status)
