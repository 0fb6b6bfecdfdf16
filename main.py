"""`python main.py DOC [options]` is `factcrew check DOC [options]`; with no arguments, it is `crewai run`."""

import sys

from factcrew.cli import main, run_crew
from factcrew.cli.arguments import COMMANDS

if __name__ == "__main__":
    arguments = sys.argv[1:]
    if not arguments:
        run_crew()
    main(arguments if arguments[0] in COMMANDS else ["check", *arguments])
